! The calls that move, order and bin elements, against Fortran's intrinsics.
program arrangements
  use checks
  implicit none
  integer, parameter :: n = 700
  integer :: x(n), each(n), i

  call start()
  x = integers(n, -50, 50)
  each = [(i, i=1, n)]
  call selections()
  call histograms()
  call splits()
  call sorts()
  call sorts_along_dimensions()
  call finish()

contains

  subroutine selections()
    integer :: kept(n), picks(30), table(4, 7, 25), picked(4, 7, 30), turned(25, 28)
    integer(int64) :: found
    logical :: flags(n)

    call lks_nonzero(x > 20, kept, found)
    call check(found == count(x > 20), "the count of lks_nonzero")
    call check(all(kept(:found) == pack(each, x > 20)), "the positions of lks_nonzero")
    call lks_select(x, logical(x < 0, 1), kept, count=found)
    call check(found == count(x < 0) .and. all(kept(:found) == pack(x, x < 0)), "PACK")
    call lks_select(x > 9, x > 0, flags)
    call check(all(flags(:count(x > 0)) .eqv. pack(x > 9, x > 0)), "PACK of LOGICALs")

    picks = integers(size(picks), 1, 25)
    picks(1:2) = [1, 25]
    table = reshape(x, shape(table))
    call lks_gather(table, picks, picked)
    call check(all(picked == table(:, :, picks)), "a vector subscript in the last dimension")
    call lks_copy(transpose(reshape(x, [28, 25])), turned)
    call check(all(turned == transpose(reshape(x, [28, 25]))), "a copy of a transpose")
  end subroutine

  subroutine histograms()
    integer(int64) :: counts(10), words(LKS_PARTIAL_WORDS, 10)
    integer :: sums(10)
    integer, allocatable :: no_weights(:)
    real(real64) :: rounded(10)

    call lks_bincount(x, counts)
    call check(all(counts == [(count(x == i), i=1, 10)]), "the sample v falls in out(v)")
    call lks_bincount(x, sums, weights=each)
    call check(all(sums == [(sum(each, mask=x == i), i=1, 10)]), "weights")
    call lks_bincount(x, words, weights=real(each))
    call lks_round_partial(words, rounded)
    call check(all(nint(rounded) == sums), "a partial for each bin")
    allocate (no_weights(3))
    deallocate (no_weights)
    call lks_bincount(x + 5, counts, weights=no_weights)
    call check(all(counts == [(count(x + 5 == i), i=1, 10)]), "unallocated weights are absent")

    call lks_histogram(x + 0.5, 0.0_real64, 30.0_real64, counts)
    call check(all(counts == [(count(x >= 3*i .and. x < 3*i + 3), i=0, 9)]), "even bins")
    call lks_histogram_edges(x + 0.5, [(i*i, i=0, 10)], counts, weights=each > 99)
    call check(all(counts == [(count(x(100:) >= i*i .and. x(100:) < (i + 1)**2), i=0, 9)]), &
        "edges, with a mask for weights")
  end subroutine

  subroutine splits()
    integer :: keys(n), positions(n), starts(9)

    call lks_split(2, 3, x, keys_out=keys, values_out=positions, offsets=starts)
    call check(all(positions == [(pack(each, ibits(x, 2, 3) == i), i=0, 7)]), "a split by IBITS")
    call check(all(keys == x(positions)), "the keys of a split")
    call check(all(starts == [(1 + count(ibits(x, 2, 3) < i), i=0, 8)]), "the offsets of a split")
    call lks_split(0, 1, x > 0, values=x, values_out=keys)
    call check(all(keys == [pack(x, x <= 0), pack(x, x > 0)]), "a split by a mask")
  end subroutine

  ! The positions that a stable ascending sort gives.
  function ranking(keys)
    integer, intent(in) :: keys(:)
    integer :: ranking(size(keys)), key
    ranking = [(pack(each(:size(keys)), keys == key), key=minval(keys), maxval(keys))]
  end function

  subroutine sorts()
    integer :: keys(n), positions(n), best(5)
    integer(int64) :: at(5)
    logical :: flags(n)

    call lks_sort(LKS_ASCENDING, x, values_out=positions)
    call check(all(positions == ranking(x)), "the positions of a sort")
    keys = x
    flags = mod(each, 3) == 0
    call lks_sort(LKS_DESCENDING, keys, flags, keys, flags)
    positions = ranking(-x)
    call check(all(keys == x(positions)), "a sort in place")
    call check(all(flags .eqv. mod(positions, 3) == 0), "LOGICAL values")
    call lks_top_k(LKS_DESCENDING, x, best, at)
    call check(all(best == keys(:5)) .and. all(at == positions(:5)), "top-k")
  end subroutine

  subroutine sorts_along_dimensions()
    integer :: cube(4, 25, 7), positions(4, 25, 7), keys(4, 25, 7), firsts(2, 25, 7), top(4, 3, 7)
    integer :: j

    cube = reshape(x, shape(cube))
    call lks_sort(LKS_ASCENDING, cube, values_out=positions)
    call check(all([positions] == [((ranking(cube(:, i, j)), i=1, 25), j=1, 7)]), "dim is 1")
    call lks_top_k(LKS_ASCENDING, cube, indices=firsts)
    call check(all(firsts == positions(:2, :, :)), "top-k's dim is 1")
    call lks_sort(LKS_ASCENDING, cube, keys_out=keys, values_out=positions, dim=2)
    call check(all([((positions(i, :, j) == ranking(cube(i, :, j)), i=1, 4), j=1, 7)]), "dim=2")
    call lks_top_k(LKS_ASCENDING, cube, out=top, dim=2)
    call check(all(top == keys(:, :3, :)), "top-k with dim=2")
    call lks_sort(LKS_ASCENDING, cube, values_out=positions, dim=3)
    call check(all([((positions(i, j, :) == ranking(cube(i, j, :)), i=1, 4), j=1, 25)]), "dim=3")
  end subroutine
end program
