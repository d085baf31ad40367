! Reductions and scans, against Fortran's intrinsics.
program reductions
  use, intrinsic :: iso_c_binding
  use checks
  implicit none

  call start()
  call whole_arrays()
  call every_kind()
  call dimensions()
  call truth_values()
  call empty_arrays()
  call segments()
  call scans()
  call exact_sums()
  call finish()

contains

  subroutine whole_arrays()
    integer :: x(-3:5000), r
    integer(int64) :: wide

    x = integers(size(x), -999, 999)
    call lks_reduce(LKS_SUM, x, r)
    call check(r == sum(x), "SUM")
    call lks_reduce(LKS_SUM, x*2000000, wide)
    call check(wide == 2000000*sum(int(x, int64)), "a sum that widens")
    call lks_reduce(LKS_PROD, [2, -3, 7], r)
    call check(r == -42, "PRODUCT")
    call lks_reduce(LKS_MIN, x, r)
    call check(r == minval(x), "MINVAL")
    call lks_reduce(LKS_MAX, x, r)
    call check(r == maxval(x), "MAXVAL")
    call lks_reduce(LKS_ARGMIN, x, wide)
    call check(wide == minloc(x, 1), "MINLOC")
    call lks_reduce(LKS_ARGMAX, x(5000:-3:-3), wide)
    call check(wide == maxloc(x(5000:-3:-3), 1), "MAXLOC")
    call lks_reduce(LKS_BIT_AND, x(1:2), r)
    call check(r == iall(x(1:2)), "IALL")
    call lks_reduce(LKS_BIT_OR, x(1:2), r)
    call check(r == iany(x(1:2)), "IANY")
    call lks_reduce(LKS_BIT_XOR, x, r)
    call check(r == iparity(x), "IPARITY")
    call lks_reduce(LKS_COUNT_NONZERO, x > 0, wide)
    call check(wide == count(x > 0), "COUNT")
    call lks_dot(LKS_SUM, x(1:900), x(2000:1101:-1), r)
    call check(r == dot_product(x(1:900), x(2000:1101:-1)), "DOT_PRODUCT")
    call lks_dot(LKS_SUM, x, x > 0, wide)
    call check(wide == sum(x, mask=x > 0), "a dot with a mask")
  end subroutine

  subroutine every_kind()
    integer :: x(300)
    integer(int64) :: n(7)
    real(real64) :: r(2)

    x = integers(size(x), -100, 100)
    call lks_reduce(LKS_SUM, int(x, int8), n(1))
    call lks_reduce(LKS_SUM, int(x, int16), n(2))
    call lks_reduce(LKS_SUM, int(x, int64), n(3))
    call lks_reduce(LKS_SUM, real(x, real32), r(1))
    call lks_reduce(LKS_SUM, real(x, real64), r(2))
    call check(all(n(1:3) == sum(x)) .and. all(nint(r) == sum(x)), "each kind of number")
    call lks_reduce(LKS_COUNT_NONZERO, logical(x > 0, 1), n(4))
    call lks_reduce(LKS_COUNT_NONZERO, logical(x > 0, 2), n(5))
    call lks_reduce(LKS_COUNT_NONZERO, logical(x > 0, 8), n(6))
    call lks_reduce(LKS_SUM, x > 0, n(7))
    call check(all(n(4:7) == count(x > 0)), "each kind of LOGICAL")
  end subroutine

  subroutine dimensions()
    integer :: x(0:6, 5, -2:8), r1(5, 11), r2(7, 11), r3(7, 5), middle(5), same(7, 5, 11), total
    integer :: list(3)
    integer(int64) :: at(7, 11)

    x = reshape(integers(size(x), -99, 99), shape(x))
    call lks_reduce(LKS_SUM, x, r1, dim=1)
    call lks_reduce(LKS_MAX, x, r2, dim=2)
    call lks_reduce(LKS_MIN, x, r3, dim=3)
    call check(all(r1 == sum(x, 1)), "SUM with dim=1")
    call check(all(r2 == maxval(x, 2)), "MAXVAL with dim=2")
    call check(all(r3 == minval(x, 3)), "MINVAL with dim=3")
    call lks_reduce(LKS_ARGMAX, x, at, dim=2)
    call check(all(at == maxloc(x, 2)), "MAXLOC with dim=2")
    list = [1, 2, 3]
    call lks_reduce(LKS_SUM, x, middle, dim=list(3:1:-2))
    call check(all(middle == sum(sum(x, 3), 1)), "a list of dimensions")
    call lks_reduce(LKS_SUM, x, total, dim=list)
    call check(total == sum(x), "all dimensions")
    call lks_reduce(LKS_SUM, x, same, dim=[integer ::])
    call check(all(same == x), "no dimensions")
  end subroutine

  ! The results start as garbage, and their neighbours must stay so.
  subroutine truth_values()
    logical :: mask(3, 40)
    logical(1) :: one(40)
    logical(2), target :: two(40)
    logical(4), target :: four(80), single
    logical(8), target :: eight(40)

    mask = reshape(integers(size(mask), 0, 1) == 1, shape(mask))
    call spoil(c_loc(two), 80)
    call spoil(c_loc(four), 320)
    call spoil(c_loc(eight), 320)
    call lks_reduce(LKS_ANY, mask, one, dim=1)
    call lks_reduce(LKS_ALL, mask, two, dim=1)
    call lks_reduce(LKS_ANY, mask, four(80:1:-2), dim=1)
    call lks_reduce_segments(LKS_ALL, mask, arithmetic(41, 3), eight)
    call check(all(transfer(one, [0_int8]) == merge(1, 0, any(mask, 1))), "ANY to LOGICAL(1)")
    call check(all(transfer(two, [0_int16]) == merge(1, 0, all(mask, 1))), "ALL to LOGICAL(2)")
    call check(all(transfer(four(80:1:-2), [0]) == merge(1, 0, any(mask, 1))), "ANY to a section")
    call check(count(transfer(four, [0]) == -1) == 40, "the elements between")
    call check(all(transfer(eight, [0_int64]) == merge(1, 0, all(mask, 1))), "ALL to LOGICAL(8)")
    call lks_reduce(LKS_ANY, [0.0, 2.0], single)
    call check(single, "ANY of numbers")
    call lks_reduce(LKS_ALL, [0.0, 2.0], single)
    call check(.not. single, "ALL of numbers")
  end subroutine

  pure function arithmetic(n, step)
    integer, intent(in) :: n, step
    integer :: arithmetic(n), i
    arithmetic = [(1 + step*i, i=0, n - 1)]
  end function

  subroutine empty_arrays()
    integer, allocatable :: x(:, :)
    integer :: r, each(4)
    integer(int64) :: at
    logical :: truth, none(0)

    allocate (x(9:2, 4))
    r = 7
    each = 7
    call lks_reduce(LKS_SUM, x, r)
    call lks_reduce(LKS_PROD, x, each, dim=1)
    call check(r == 0 .and. all(each == 1), "bounds that cross")
    call lks_reduce(LKS_ARGMAX, [real ::], at)
    call check(at == 0, "no position is 0")
    call lks_reduce(LKS_ALL, each(3:2) > 0, truth)
    call check(truth, "ALL of an empty expression")
    call lks_reduce(LKS_ANY, x, none, dim=2, stat=stat)
    call check(stat == LKS_OK, "no results")
  end subroutine

  subroutine segments()
    integer, parameter :: m = 50
    integer :: counts(m), offsets(m + 1), sums(m), i, j
    integer, allocatable :: x(:), y(:)
    integer(int64) :: at(m)

    counts = integers(m, 0, 9)
    counts(7) = 0
    offsets = [(1 + sum(counts(:i)), i=0, m)]
    allocate (x(sum(counts)), y(sum(counts)))
    x(:) = integers(size(x), -99, 99)
    call lks_reduce_segments(LKS_ARGMIN, x, offsets, at)
    call check(all(at == [(minloc(x(offsets(i):offsets(i + 1) - 1), 1), i=1, m)]), "offsets")
    call lks_reduce_parents(LKS_SUM, x, [((i, j=1, counts(i)), i=1, m)], sums)
    call check(all(sums == [(sum(x(offsets(i):offsets(i + 1) - 1)), i=1, m)]), "parents")
    call lks_scan_segments(LKS_SUM, LKS_INCLUSIVE, x, int(offsets, int64), y)
    call check(all(y == [((sum(x(offsets(i):j)), j=offsets(i), offsets(i + 1) - 1), i=1, m)]), &
        "a scan of segments")
    call lks_scan(LKS_SUM, LKS_INCLUSIVE, [1, counts(:m - 1)], sums)
    call check(all(sums == offsets(:m)), "offsets from counts, as the manual has it")
  end subroutine

  subroutine scans()
    integer :: x(20, 30), y(20, 30), flat(600), more(601), i, j

    flat = integers(600, -99, 99)
    x = reshape(flat, shape(x))
    call lks_scan(LKS_SUM, LKS_EXCLUSIVE, x, more)
    call check(all(more == [(sum(flat(:i)), i=0, 600)]), "a scan in array element order")
    call lks_scan(LKS_MAX, LKS_INCLUSIVE, x, y, dim=1)
    call check(all([y] == [((maxval(x(:i, j)), i=1, 20), j=1, 30)]), "a scan with dim=1")
    y = x
    call lks_scan(LKS_SUM, LKS_INCLUSIVE, y, y, dim=2)
    call check(all([y] == [((sum(x(i, :j)), i=1, 20), j=1, 30)]), "in place, with dim=2")
    more(:600) = flat
    call lks_scan(LKS_SUM, LKS_INCLUSIVE, more(:600), more(601:2:-1))
    call check(all(more(601:2:-1) == [(sum(flat(:i)), i=1, 600)]), "onto its own reverse")
  end subroutine

  subroutine exact_sums()
    real(real64) :: x(1001, 2), total(2)
    integer(int64) :: words(LKS_PARTIAL_WORDS, 2), more(LKS_PARTIAL_WORDS, 2)

    x(1:500, :) = reshape(reals(1000), [500, 2])
    x(501, :) = [1e-30_real64, -3e-40_real64]
    x(502:, :) = -x(1:500, :)
    call lks_reduce(LKS_SUM_EXACT, x, total, dim=1)
    call check(all(bits(total) == bits(x(501, :))), "exact sums")
    total = 0
    call lks_reduce(LKS_SUM_PARTIAL, x(:300, :), words, dim=1)
    call lks_reduce(LKS_SUM_PARTIAL, x(301:, :), more, dim=1)
    call lks_round_partial(words + more, total)
    call check(all(bits(total) == bits(x(501, :))), "partials, with their words first")
  end subroutine
end program
