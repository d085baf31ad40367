! What the test programs share.
module checks
  use, intrinsic :: iso_fortran_env
  use lockstep
  implicit none

  integer, private :: passed = 0, failed = 0

  ! Set by a call that should fail, for `refused`.
  integer :: stat = -1
  character(600) :: errmsg = ""

  interface bits
    module procedure bits32, bits64
  end interface

contains

  ! Seeds the generator, and skips the program if LOCKSTEP_BACKEND asks for a GPU in vain.
  subroutine start()
    integer :: n, i

    call random_seed(size=n)
    call random_seed(put=[(20270101 + 7919*i, i=1, n)])
    call lks_synchronize(stat=stat, errmsg=errmsg)
    if (stat == LKS_ERROR_UNAVAILABLE) call skip(trim(errmsg))
    call check(stat == LKS_OK, errmsg)
  end subroutine

  subroutine skip(reason)
    character(*), intent(in) :: reason
    character :: required

    print '(a)', reason
    call get_environment_variable("LOCKSTEP_TEST_REQUIRE_GPU", required)
    if (failed > 0 .or. required == "1") stop 1, quiet=.true.
    stop 77, quiet=.true.
  end subroutine

  subroutine finish()
    print '(i0, " checks passed, and ", i0, " failed")', passed, failed
    if (failed > 0) stop 1, quiet=.true.
  end subroutine

  subroutine check(holds, what)
    logical, intent(in) :: holds
    character(*), intent(in) :: what

    if (holds) then
      passed = passed + 1
    else
      failed = failed + 1
      write (error_unit, '("FAILED: ", a)') trim(what)
    end if
  end subroutine

  ! The latest call must have given this status, by default LKS_ERROR_ARGUMENT, and such a message.
  subroutine refused(phrase, status)
    character(*), intent(in) :: phrase
    integer, intent(in), optional :: status
    integer :: expected

    expected = LKS_ERROR_ARGUMENT
    if (present(status)) expected = status
    call check(stat == expected .and. index(errmsg, phrase) > 0, phrase//" / "//errmsg)
    call check(errmsg == lks_last_error(), "lks_last_error() after "//phrase)
    stat = -1
    errmsg = ""
  end subroutine

  ! Sets every bit, as in a LOGICAL that was never defined.
  subroutine spoil(address, bytes)
    use, intrinsic :: iso_c_binding, only: c_f_pointer, c_ptr
    type(c_ptr), intent(in) :: address
    integer, intent(in) :: bytes
    integer(int8), pointer :: memory(:)

    call c_f_pointer(address, memory, [bytes])
    memory = -1
  end subroutine

  elemental integer(int32) function bits32(x)
    real(real32), intent(in) :: x
    bits32 = transfer(x, bits32)
  end function

  elemental integer(int64) function bits64(x)
    real(real64), intent(in) :: x
    bits64 = transfer(x, bits64)
  end function

  function integers(n, lo, hi)
    integer, intent(in) :: n, lo, hi
    integer :: integers(n)
    real(real64) :: u(n)

    call random_number(u)
    integers = lo + int(u*(hi - lo + 1))
  end function

  ! Of mixed sign and size, so that the order of a sum shows.
  function reals(n)
    integer, intent(in) :: n
    real(real64) :: reals(n)

    call random_number(reals)
    reals = scale(reals - 0.5_real64, integers(n, -20, 20))
  end function
end module
