! The sum of sum.f90, with a share of the terms on each rank.
program harmonic
  use mpi_f08
  use lockstep
  use lockstep_mpi
  implicit none
  integer, parameter :: length = 1000000
  real, allocatable :: x(:)
  real :: total
  integer :: rank, ranks, i

  call MPI_Init()
  call MPI_Comm_rank(MPI_COMM_WORLD, rank)
  call MPI_Comm_size(MPI_COMM_WORLD, ranks)
  allocate (x(length * rank / ranks + 1:length * (rank + 1) / ranks))
  do i = lbound(x, 1), ubound(x, 1)
    x(i) = 1.0 / real(i)
  end do
  call lks_mpi_reduce(MPI_COMM_WORLD, LKS_SUM, x, total)
  if (rank == 0) print '(f0.7)', total
  call MPI_Finalize()
end program
