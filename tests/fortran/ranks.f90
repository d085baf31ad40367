! Each rank knows the whole array, and checks the collectives on its part against one process.
program ranks
  use checks
  use lockstep_mpi
  use mpi_f08
  implicit none
  integer, parameter :: n = 3001
  type(MPI_Comm) :: world
  real(real64) :: x(n), total
  integer :: k(n), rank, last_rank, first, last

  call start()
  world = MPI_COMM_WORLD
  call lks_mpi_reduce(world, LKS_SUM, 1.0_real64, total, stat=stat, errmsg=errmsg)
  call refused("MPI_Init has not been called")

  call MPI_Init()
  call MPI_Comm_rank(world, rank)
  call MPI_Comm_size(world, last_rank)
  last_rank = last_rank - 1
  x = reals(n)
  k = integers(n, -20, 20)
  first = cut(rank) + 1
  last = cut(rank + 1)
  call reductions()
  call scans_and_bins()
  call failures()
  call MPI_Finalize()

  call lks_mpi_reduce(world, LKS_SUM, x, total, stat=stat, errmsg=errmsg)
  call refused("MPI_Finalize has been called")
  call finish()

contains

  ! Uneven parts. With three ranks or more, that of rank 1 is empty.
  integer function cut(r)
    integer, intent(in) :: r
    cut = n*merge(1, r, r == 2 .and. last_rank > 1)**2/(last_rank + 1)**2
  end function

  subroutine reductions()
    real(real64) :: expected, fields(2, n), totals(2), each(2)
    integer(int64) :: at
    integer :: mine(3)
    logical :: found

    call lks_reduce(LKS_SUM, x, expected)
    call lks_mpi_reduce(MPI_COMM_WORLD, LKS_SUM, x(first:last), total)
    call check(bits(total) == bits(expected), "a type(MPI_Comm)")
    call lks_mpi_reduce(world%MPI_VAL, LKS_SUM, -x(first:last), total)
    call check(bits(total) == bits(-expected), "an integer handle, and an expression")
    call lks_mpi_reduce(MPI_COMM_SELF, LKS_SUM, x, total)
    call check(bits(total) == bits(expected), "another communicator")
    call lks_mpi_reduce(world, LKS_ARGMAX, x(first:last), at)
    call check(at == maxloc(x, 1), "MAXLOC")
    call lks_mpi_reduce(world, LKS_ANY, rank == last_rank, found)
    call check(found, "ANY")
    call lks_dot(LKS_SUM, x, x(n:1:-1), expected)
    call lks_mpi_dot(world, LKS_SUM, x(first:last), x(n + 1 - first:n + 1 - last:-1), total)
    call check(bits(total) == bits(expected), "a dot")

    fields = reshape(reals(2*n), shape(fields))
    call lks_reduce(LKS_SUM, fields, each, dim=2)
    call lks_mpi_reduce(world, LKS_SUM, fields(:, first:last), totals, dim=2)
    call check(all(bits(totals) == bits(each)), "dim=2")
    mine = [1, rank, last - first + 1]
    call lks_mpi_reduce(world, LKS_SUM, mine, mine, dim=[integer ::])
    call check(all(mine == [last_rank + 1, last_rank*(last_rank + 1)/2, n]), "no dimensions")
  end subroutine

  subroutine scans_and_bins()
    real(real64) :: whole(n), part(n), bins(8), expected(8)
    integer(int64) :: counts(8)
    integer :: i

    call lks_scan(LKS_SUM, LKS_EXCLUSIVE, x, whole)
    call lks_mpi_scan(world, LKS_SUM, LKS_EXCLUSIVE, x(first:last), part(first:last))
    call check(all(bits(part(first:last)) == bits(whole(first:last))), "a scan")
    call lks_mpi_bincount(world, k(first:last), counts)
    call check(all(counts == [(count(k == i), i=1, 8)]), "the sample v falls in out(v)")
    call lks_histogram(k, -9.0_real64, 9.0_real64, expected, 2*x)
    call lks_mpi_histogram(world, k(first:last), -9.0_real64, 9.0_real64, bins, 2*x(first:last))
    call check(all(bits(bins) == bits(expected)), "weights, which may be an empty expression")
    call lks_mpi_histogram_edges(world, k(first:last) + 0.5, [(2*i, i=0, 8)], counts)
    call check(all(counts == [(count(k == 2*i .or. k == 2*i + 1), i=0, 7)]), "edges")
  end subroutine

  subroutine failures()
    character(20) :: blamed
    integer :: ranks_left

    write (blamed, '("rank ", i0, ":")') last_rank
    total = -1
    if (rank == last_rank) then
      call lks_mpi_reduce(world, LKS_SUM, [(1.0, 0.0)], total, stat=stat, errmsg=errmsg)
    else
      call lks_mpi_reduce(world, LKS_SUM, x, total, stat=stat, errmsg=errmsg)
    end if
    call refused("lks_mpi_reduce: "//trim(blamed)//" in is COMPLEX")
    call lks_mpi_reduce(world, LKS_SUM, x, total, dim=merge(2, 1, rank == last_rank), stat=stat, &
        errmsg=errmsg)
    call refused(trim(blamed)//" dim is 2, and in has rank 1")
    ! Every rank reports the first fault, which the core finds, and not its own.
    call lks_mpi_reduce(world, merge(99, LKS_SUM, rank == 0), x, total, &
        dim=merge(1, 2, rank == 0), stat=stat, errmsg=errmsg)
    call refused("rank 0: op is 99")
    call lks_mpi_reduce(MPI_COMM_NULL, LKS_SUM, x, total, stat=stat, errmsg=errmsg)
    call refused("comm is MPI_COMM_NULL")
    call lks_mpi_reduce(1.0, LKS_SUM, x, total, stat=stat, errmsg=errmsg)
    call refused("comm needs to be a type(MPI_Comm), or an INTEGER handle")
    call check(nint(total) == -1, "failures write nothing")
    call lks_mpi_reduce(world, LKS_SUM, 1, ranks_left)
    call check(ranks_left == last_rank + 1, "the ranks are still in step")
  end subroutine
end program
