! The check values of docs/contract.md: Fortran gets the bits that C does.
program contract
  use checks
  implicit none
  integer(int64), parameter :: n = 1000003
  integer(int64), allocatable :: each(:)
  real(real32), allocatable :: single(:)
  real(real64), allocatable :: double(:)
  integer(int64) :: i

  call start()
  allocate (each(n))
  do i = 1, n
    each(i) = i
  end do
  single = real(mod((each - 1)*7919, 2003_int64) - 1001, real32)/real(mod(each - 1, 97_int64) + 1)
  double = real(mod((each - 1)*7919, 2003_int64) - 1001, real64)/(mod(each - 1, 97_int64) + 1)
  call check_digest(single, "74352DCEAD438185", "x in F32")
  call check_digest(double, "5211BCED2836C5B3", "x in F64")
  call parts_and_differences()
  call in_single()
  call in_double()
  deallocate (each, single, double)
  call finish()

contains

  subroutine check_digest(array, expected, what)
    type(*), intent(in) :: array(..)
    character(*), intent(in) :: expected, what
    integer(int64) :: digest
    character(16) :: shown

    call lks_digest(array, digest)
    write (shown, '(z16.16)') digest
    call check(shown == expected, "the digest of "//what)
  end subroutine

  ! The contract's matrices are row-major, so their memory holds the transposes.
  subroutine in_single()
    real(real32) :: total, c(3, 2)

    call lks_reduce(LKS_SUM, single, total)
    call check(bits(total) == int(z'466E16CC', int32), "the sum in F32")
    c = transpose(reshape(single(12:), [2, 3]))
    call lks_matmul(transpose(reshape(single, [9001, 3])), &
        transpose(reshape(single(6:), [2, 9001])), c, 0.7_real64, 0.3_real64)
    call check(bits(c(1, 1)) == int(z'48C1184E', int32), "c(1, 1) in F32")
    call check_digest(transpose(c), "50CEE42728F36B4A", "C in F32")
    call lks_scan(LKS_SUM, LKS_INCLUSIVE, single, single)
    call check_digest(single, "D55F73A863DDCD78", "the scan in F32")
  end subroutine

  subroutine in_double()
    real(real64) :: total, c(3, 2)

    call lks_reduce(LKS_SUM, double, total)
    call check(bits(total) == int(z'40CDC2D945D48C85', int64), "the sum in F64")
    c = transpose(reshape(double(12:), [2, 3]))
    call lks_matmul(transpose(reshape(double, [9001, 3])), &
        transpose(reshape(double(6:), [2, 9001])), c, 0.7_real64, 0.3_real64)
    call check(bits(c(1, 1)) == int(z'41182305EC633F09', int64), "c(1, 1) in F64")
    call check_digest(transpose(c), "845982EE5B308727", "C in F64")
    call lks_scan(LKS_SUM, LKS_INCLUSIVE, double, double)
    call check_digest(double, "271C15EEF85A97CE", "the scan in F64")
  end subroutine

  subroutine parts_and_differences()
    integer(int64) :: whole, reversed
    real(real64) :: other(100)
    type(lks_difference) :: difference

    call lks_digest(double, whole)
    call lks_digest(double(n:1:-1), reversed, ids=each(n:1:-1))
    call check(reversed == whole, "ids count from 1")

    other = double(:100)
    call lks_compare(double(:100), other, difference)
    call check(difference%count == 0 .and. difference%first == 0, "no difference")
    other(41) = nearest(nearest(other(41), 1.0), 1.0)
    other(77) = nearest(other(77), -1.0)
    call lks_compare(double(:100), other, difference)
    call check(difference%count == 2 .and. difference%first == 41 .and. difference%max_ulps == 2 &
        .and. bits(difference%max_absolute) == bits(maxval(abs(other - double(:100)))), &
        "two differences")
  end subroutine
end program
