! Each bad argument gives a status and a message that names it. Derived types are packed here.
program refusals
  use checks
  implicit none
  type packed
    real :: value
    integer(int8) :: tag
  end type
  real :: x(4, 6), total, columns(6)

  call start()
  x = 1
  total = -1
  columns = -1
  call types()
  call layouts(x)
  call dimensions()
  call products()
  call words_of_the_core()
  call check(all(nint([total, columns]) == -1), "the outputs are as they were")
  call status_and_message()
  call passed_on()
  call passed_on(x, 3, lks_context(), stat, errmsg)
  call refused("dim is 3")
  call finish()

contains

  subroutine types()
    integer, parameter :: widest = maxval(real_kinds)
    type pair
      real :: a, b
    end type
    logical :: flag
    integer :: default

    call lks_reduce(LKS_SUM, [(1.0, 2.0)], total, stat=stat, errmsg=errmsg)
    call refused("lks_reduce: in is COMPLEX: pass its real and imaginary parts")
    call lks_copy(["abcd"], total, stat=stat, errmsg=errmsg)
    call refused("lks_copy: in is CHARACTER")
    call lks_dot(LKS_SUM, x, [pair(1, 2)], total, stat=stat, errmsg=errmsg)
    call refused("lks_dot: y has a derived type")
    call lks_reduce(LKS_SUM, [1.0_widest], total, stat=stat, errmsg=errmsg)
    call refused("in is REAL(16), and lockstep has no type of that kind")
    call lks_gather(x, [.true.], columns(:4), stat=stat, errmsg=errmsg)
    call refused("indices is LOGICAL, and needs to hold numbers")
    call lks_reduce(LKS_SUM, x > 0, flag, stat=stat, errmsg=errmsg)
    call refused("out is LOGICAL, and needs to hold numbers")
    call lks_sort(LKS_ASCENDING, [1], values_out=flag, stat=stat, errmsg=errmsg)
    call refused("values_out is LOGICAL")
    call lks_reduce(LKS_ANY, x, total, stat=stat, errmsg=errmsg)
    call refused("out holds truth values, and needs to be LOGICAL")
    call lks_digest(x, default, stat=stat, errmsg=errmsg)
    call refused("out needs to be INTEGER(int64)")
  end subroutine

  subroutine layouts(sized)
    real, intent(in) :: sized(4, *)
    type(packed), target :: records(3)
    real, pointer :: values(:)
    real, allocatable, save :: never(:)
    real, allocatable :: gone(:)
    real, pointer, save :: nowhere(:, :) => null()
    real, allocatable :: deep(:, :, :, :, :, :, :, :, :)

    call lks_reduce(LKS_SUM, sized, total, stat=stat, errmsg=errmsg)
    call refused("in has no known size: it is an assumed-size array")
    call lks_reduce(LKS_SUM, never, total, stat=stat, errmsg=errmsg)
    call refused("in is not allocated")
    allocate (gone(24))
    deallocate (gone)
    call lks_copy(x, gone, stat=stat, errmsg=errmsg)
    call refused("out is not allocated")
    call lks_reduce(LKS_SUM, nowhere, total, stat=stat, errmsg=errmsg)
    call refused("a pointer that is not associated")
    records = packed(1, 2)
    call point(values, records)
    call lks_reduce(LKS_SUM, values, total, stat=stat, errmsg=errmsg)
    call refused("in has a stride of 5 bytes in dimension 1, which is no multiple")

    allocate (deep(3, 3, 3, 3, 3, 3, 3, 3, 3), source=1.0)
    call lks_reduce(LKS_SUM, deep(:2, :2, :2, :2, :2, :2, :2, :2, :2), total, stat=stat, &
        errmsg=errmsg)
    call refused("in has rank 9, and its strides keep more than 8 dimensions apart")
    call lks_reduce(LKS_SUM, deep, total, dim=1, stat=stat, errmsg=errmsg)
    call refused("in has rank 9, and may have 8 at most where its shape matters")
  end subroutine

  ! If gfortran saw this assignment where the pointer is passed, it would pass a copy.
  subroutine point(values, records)
    real, pointer, intent(out) :: values(:)
    type(packed), target, intent(in) :: records(:)
    values => records%value
  end subroutine

  subroutine dimensions()
    real :: y(4, 6)

    call lks_reduce(LKS_SUM, x, columns, dim=0, stat=stat, errmsg=errmsg)
    call refused("lks_reduce: dim is 0, and in has rank 2")
    call lks_reduce(LKS_SUM, x, total, dim=[1, 3], stat=stat, errmsg=errmsg)
    call refused("dim is 3, and in has rank 2")
    call lks_reduce(LKS_SUM, x, columns, dim=[1, 1], stat=stat, errmsg=errmsg)
    call refused("dim lists 1 twice")
    call lks_scan(LKS_SUM, LKS_INCLUSIVE, columns, columns, dim=2, stat=stat, errmsg=errmsg)
    call refused("lks_scan: dim is 2, and in has rank 1")
    call lks_sort(LKS_ASCENDING, x, keys_out=y, dim=-1, stat=stat, errmsg=errmsg)
    call refused("dim is -1, and keys has rank 2")
    call lks_top_k(LKS_ASCENDING, x, columns, dim=2, stat=stat, errmsg=errmsg)
    call refused("out has rank 1, and with dim needs the 2 of in")
    call lks_top_k(LKS_ASCENDING, x, y(:3, :2), dim=2, stat=stat, errmsg=errmsg)
    call refused("out has extent 3 in dimension 1, and in has 4")
  end subroutine

  subroutine products()
    real :: a(2, 2, 3), c(2, 2, 4)

    a = 1
    call lks_matmul(x(1, :), x(2, :), total, stat=stat, errmsg=errmsg)
    call refused("a, b and c have ranks 1, 1 and 0")
    call lks_matmul(a, a, c(:, :, 1), stat=stat, errmsg=errmsg)
    call refused("a, b and c have ranks 3, 3 and 2")
    call lks_matmul(a(:, :, 1), a, c, stat=stat, errmsg=errmsg)
    call refused("b has a batch of 3, and c of 4")
    call lks_matmul(x, x, c(:, :, 1), stat=stat, errmsg=errmsg)
    call refused("a has 6 columns, and b has 4 rows")
    call lks_matmul(a, a, a, stat=stat, errmsg=errmsg)
    call refused("overlaps")
  end subroutine

  subroutine words_of_the_core()
    integer :: position
    real :: y(6, 4)

    call lks_reduce(LKS_ARGMAX, x, position, stat=stat, errmsg=errmsg)
    call refused("out has type I32, and needs I64: that is what LKS_ARGMAX gives "// &
        "[I32 is INTEGER(int32)] [I64 is INTEGER(int64)]")
    call lks_scan(LKS_SUM, LKS_INCLUSIVE, x, y, dim=1, stat=stat, errmsg=errmsg)
    call refused("lks_scan: out has shape (4, 6), and needs (6, 4): that of in [shapes are in C's")
    call lks_gather(x(1, :), [6, 0], y(:2, 1), stat=stat, errmsg=errmsg)
    call refused("indices(2) is 0", LKS_ERROR_DATA)
    call lks_reduce(99, x, total, stat=stat, errmsg=errmsg)
    call refused("op is 99")
  end subroutine

  subroutine status_and_message()
    character(12) :: short

    call lks_reduce(99, x, total, stat=stat, errmsg=short)
    call check(short == "lks_reduce: ", "a short errmsg is cut")
    call lks_reduce(LKS_SUM, x, total, stat=stat, errmsg=short)
    call check(stat == LKS_OK .and. short == "lks_reduce: ", "success leaves errmsg alone")
    call lks_reduce(98, x, total, stat=stat)
    call check(index(lks_last_error(), "op is 98") > 0, "stat without errmsg")
  end subroutine

  subroutine passed_on(weights, dim, context, stat, errmsg)
    real, intent(in), optional :: weights(:, :)
    integer, intent(in), optional :: dim
    type(lks_context), intent(in), optional :: context
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer(int64) :: counts(1)

    if (present(weights)) then
      call lks_bincount(nint(x), columns(:1), weights, context, stat, errmsg)
      call check(nint(columns(1)) == 24, "weights that are passed on")
    else
      call lks_bincount(nint(x), counts, weights, context, stat, errmsg)
      call check(counts(1) == 24, "absent weights that are passed on")
    end if
    call lks_reduce(LKS_SUM, x, total, dim, context, stat, errmsg)
  end subroutine
end program
