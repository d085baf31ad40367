! The global budgets of an ocean model: masked, area-weighted sums of several fields, on a grid that
! is cut into blocks with halos. They have the same bits on any number of ranks.
!
!     mpirun -n 6 global_sums [--plain]
!
! With --plain, SUM and MPI_Allreduce add the same terms, and the last digits depend on the blocks.
program global_sums
  use, intrinsic :: iso_fortran_env, only: int64, real64
  use lockstep_mpi
  use mpi_f08
  implicit none

  integer, parameter :: nx = 720, ny = 360, halo = 2
  character(*), parameter :: names(*) = [character(11) :: "temperature", "salinity", "heat flux"]
  real(real64), parameter :: missing = 1e20_real64 ! on land, and in halos that nobody has filled

  type(MPI_Comm) :: grid
  real(real64), allocatable :: fields(:, :, :), wet_area(:, :)
  real(real64) :: ocean, totals(size(names))
  integer(int64) :: cells
  integer :: is, ie, js, je, rank, k
  character(8) :: option

  call MPI_Init()
  call get_command_argument(1, option)
  if (command_argument_count() > 1 .or. (option /= "" .and. option /= "--plain")) &
      error stop "usage: global_sums [--plain]"
  call decompose()
  call fill()

  ! Blocks take the cells in an order that changes with the number of ranks, so the sums are exact.
  ! The interiors go to lockstep where they lie.
  call lks_mpi_reduce(grid, LKS_COUNT_NONZERO, wet_area(is:ie, js:je), cells)
  call lks_mpi_reduce(grid, LKS_SUM_EXACT, wet_area(is:ie, js:je), ocean)
  do k = 1, size(names)
    if (option == "--plain") then
      call MPI_Allreduce(sum(fields(is:ie, js:je, k)*wet_area(is:ie, js:je)), totals(k), 1, &
          MPI_DOUBLE_PRECISION, MPI_SUM, grid)
    else
      call lks_mpi_dot(grid, LKS_SUM_EXACT, fields(is:ie, js:je, k), wet_area(is:ie, js:je), &
          totals(k))
    end if
  end do

  if (rank == 0) then
    print '(i0, " wet cells, of area", es23.16)', cells, ocean
    print '(a, "  sum", es24.16, "  mean", es24.16)', &
        (names(k), totals(k), totals(k)/ocean, k=1, size(names))
  end if
  deallocate (fields, wet_area)
  call MPI_Comm_free(grid)
  call MPI_Finalize()

contains

  ! This rank gets the cells (is:ie, js:je).
  subroutine decompose()
    integer :: ranks, blocks(2), own(2)

    call MPI_Comm_size(MPI_COMM_WORLD, ranks)
    blocks = 0
    call MPI_Dims_create(ranks, 2, blocks)
    call MPI_Cart_create(MPI_COMM_WORLD, 2, blocks, [.true., .false.], .false., grid)
    call MPI_Comm_rank(grid, rank)
    call MPI_Cart_coords(grid, rank, 2, own)
    is = nx*own(1)/blocks(1) + 1
    ie = nx*(own(1) + 1)/blocks(1)
    js = ny*own(2)/blocks(2) + 1
    je = ny*(own(2) + 1)/blocks(2)
  end subroutine

  ! No COS here: where a compiler vectorises it, a cell's bits depend on its place in the loop.
  subroutine fill()
    real(real64) :: x, y
    integer :: i, j

    allocate (wet_area(is - halo:ie + halo, js - halo:je + halo), source=missing)
    allocate (fields(is - halo:ie + halo, js - halo:je + halo, size(names)), source=missing)
    do j = js, je
      do i = is, ie
        x = real(2*i - 1, real64)/nx - 1
        y = real(2*j - 1, real64)/ny - 1
        if ((x + 0.3_real64)**2 + (y - 0.2_real64)**2 < 0.2_real64 .or. y < -0.8_real64) then
          wet_area(i, j) = 0
        else
          wet_area(i, j) = 3.09e9_real64*(1 - y**2)
          fields(i, j, :) = [28 - 30*y**2 + x*y, 34.7_real64 + x*(1 - x**2), 60 - 300*y**2 + 9*x]
        end if
      end do
    end do
  end subroutine
end program
