! lockstep across MPI ranks, and all of the module lockstep. `comm` is a type(MPI_Comm) of mpi_f08,
! or an integer handle. lockstep/mpi.h gives the rules.
module lockstep_mpi
  use, intrinsic :: iso_c_binding, only: c_double, c_int
  use lockstep
  implicit none
  private :: c_double, c_int, lks_mpi_reduce_dim, lks_mpi_reduce_dims

  ! With an empty list for `dim`, it combines the ranks' arrays element by element.
  interface lks_mpi_reduce
    module procedure lks_mpi_reduce_dim, lks_mpi_reduce_dims
  end interface

contains

  subroutine lks_mpi_reduce_dim(comm, op, in, out, dim, context, stat, errmsg)
    use lockstep_mpi_shims, only: c_reduce
    type(*), dimension(..), intent(in) :: comm
    integer(c_int), intent(in) :: op
    type(*), dimension(..), target, intent(in) :: in
    type(*), dimension(..), target, intent(inout) :: out
    integer(c_int), intent(in), optional :: dim
    type(lks_context), intent(in), optional :: context
    integer(c_int), intent(out), optional :: stat
    type(*), dimension(..), intent(inout), optional :: errmsg
    call c_reduce(comm, op, in, out, dim, context, stat, errmsg)
  end subroutine

  subroutine lks_mpi_reduce_dims(comm, op, in, out, dim, context, stat, errmsg)
    use lockstep_mpi_shims, only: c_reduce
    type(*), dimension(..), intent(in) :: comm
    integer(c_int), intent(in) :: op
    type(*), dimension(..), target, intent(in) :: in
    type(*), dimension(..), target, intent(inout) :: out
    integer(c_int), dimension(:), intent(in) :: dim
    type(lks_context), intent(in), optional :: context
    integer(c_int), intent(out), optional :: stat
    type(*), dimension(..), intent(inout), optional :: errmsg
    call c_reduce(comm, op, in, out, dim, context, stat, errmsg)
  end subroutine

  subroutine lks_mpi_dot(comm, op, x, y, out, context, stat, errmsg)
    use lockstep_mpi_shims, only: c_dot
    type(*), dimension(..), intent(in) :: comm
    integer(c_int), intent(in) :: op
    type(*), dimension(..), target, intent(in) :: x, y
    type(*), dimension(..), target, intent(inout) :: out
    type(lks_context), intent(in), optional :: context
    integer(c_int), intent(out), optional :: stat
    type(*), dimension(..), intent(inout), optional :: errmsg
    call c_dot(comm, op, x, y, out, context, stat, errmsg)
  end subroutine

  subroutine lks_mpi_scan(comm, op, kind, in, out, context, stat, errmsg)
    use lockstep_mpi_shims, only: c_scan
    type(*), dimension(..), intent(in) :: comm
    integer(c_int), intent(in) :: op, kind
    type(*), dimension(..), target, intent(in) :: in
    type(*), dimension(..), target, intent(inout) :: out
    type(lks_context), intent(in), optional :: context
    integer(c_int), intent(out), optional :: stat
    type(*), dimension(..), intent(inout), optional :: errmsg
    call c_scan(comm, op, kind, in, out, context, stat, errmsg)
  end subroutine

  subroutine lks_mpi_bincount(comm, in, out, weights, context, stat, errmsg)
    use lockstep_mpi_shims, only: c_bincount
    type(*), dimension(..), intent(in) :: comm
    type(*), dimension(..), target, intent(in) :: in
    type(*), dimension(..), target, intent(inout) :: out
    type(*), dimension(..), target, intent(in), optional :: weights
    type(lks_context), intent(in), optional :: context
    integer(c_int), intent(out), optional :: stat
    type(*), dimension(..), intent(inout), optional :: errmsg
    call c_bincount(comm, in, out, weights, context, stat, errmsg)
  end subroutine

  subroutine lks_mpi_histogram(comm, in, lo, hi, out, weights, context, stat, errmsg)
    use lockstep_mpi_shims, only: c_histogram
    type(*), dimension(..), intent(in) :: comm
    type(*), dimension(..), target, intent(in) :: in
    real(c_double), intent(in) :: lo, hi
    type(*), dimension(..), target, intent(inout) :: out
    type(*), dimension(..), target, intent(in), optional :: weights
    type(lks_context), intent(in), optional :: context
    integer(c_int), intent(out), optional :: stat
    type(*), dimension(..), intent(inout), optional :: errmsg
    call c_histogram(comm, in, lo, hi, out, weights, context, stat, errmsg)
  end subroutine

  subroutine lks_mpi_histogram_edges(comm, in, edges, out, weights, context, stat, errmsg)
    use lockstep_mpi_shims, only: c_histogram_edges
    type(*), dimension(..), intent(in) :: comm
    type(*), dimension(..), target, intent(in) :: in, edges
    type(*), dimension(..), target, intent(inout) :: out
    type(*), dimension(..), target, intent(in), optional :: weights
    type(lks_context), intent(in), optional :: context
    integer(c_int), intent(out), optional :: stat
    type(*), dimension(..), intent(inout), optional :: errmsg
    call c_histogram_edges(comm, in, edges, out, weights, context, stat, errmsg)
  end subroutine
end module
