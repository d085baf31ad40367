program harmonic
  use lockstep
  implicit none
  real, allocatable :: x(:)
  real :: total
  integer :: i

  allocate (x(1000000))
  do i = 1, size(x)
    x(i) = 1.0 / real(i)
  end do
  call lks_reduce(LKS_SUM, x, total)
  print '(f0.7)', total
end program
