! lockstep across MPI ranks, and all of the module lockstep. `comm` is a type(MPI_Comm) of mpi_f08,
! or an integer handle. lockstep/mpi.h gives the rules.
module lockstep_mpi
  use, intrinsic :: iso_c_binding, only: c_double, c_int
  use lockstep
  implicit none
  private :: c_double, c_int

  ! mpi.c
  interface
    ! With an empty list for `dim`, it combines the ranks' arrays element by element.
    subroutine lks_mpi_reduce(comm, op, in, out, dim, context, stat, errmsg) &
        bind(C, name="lks_mpi_fortran_reduce")
      import
      type(*), dimension(..), intent(in) :: comm
      integer(c_int), value :: op
      type(*), dimension(..), target, intent(in) :: in
      type(*), dimension(..), target, intent(inout) :: out
      integer(c_int), dimension(..), intent(in), optional :: dim
      type(lks_context), intent(in), optional :: context
      integer(c_int), intent(out), optional :: stat
      type(*), dimension(..), intent(inout), optional :: errmsg
    end subroutine

    subroutine lks_mpi_dot(comm, op, x, y, out, context, stat, errmsg) &
        bind(C, name="lks_mpi_fortran_dot")
      import
      type(*), dimension(..), intent(in) :: comm
      integer(c_int), value :: op
      type(*), dimension(..), target, intent(in) :: x, y
      type(*), dimension(..), target, intent(inout) :: out
      type(lks_context), intent(in), optional :: context
      integer(c_int), intent(out), optional :: stat
      type(*), dimension(..), intent(inout), optional :: errmsg
    end subroutine

    subroutine lks_mpi_scan(comm, op, kind, in, out, context, stat, errmsg) &
        bind(C, name="lks_mpi_fortran_scan")
      import
      type(*), dimension(..), intent(in) :: comm
      integer(c_int), value :: op, kind
      type(*), dimension(..), target, intent(in) :: in
      type(*), dimension(..), target, intent(inout) :: out
      type(lks_context), intent(in), optional :: context
      integer(c_int), intent(out), optional :: stat
      type(*), dimension(..), intent(inout), optional :: errmsg
    end subroutine

    subroutine lks_mpi_bincount(comm, in, out, weights, context, stat, errmsg) &
        bind(C, name="lks_mpi_fortran_bincount")
      import
      type(*), dimension(..), intent(in) :: comm
      type(*), dimension(..), target, intent(in) :: in
      type(*), dimension(..), target, intent(inout) :: out
      type(*), dimension(..), target, intent(in), optional :: weights
      type(lks_context), intent(in), optional :: context
      integer(c_int), intent(out), optional :: stat
      type(*), dimension(..), intent(inout), optional :: errmsg
    end subroutine

    subroutine lks_mpi_histogram(comm, in, lo, hi, out, weights, context, stat, errmsg) &
        bind(C, name="lks_mpi_fortran_histogram")
      import
      type(*), dimension(..), intent(in) :: comm
      type(*), dimension(..), target, intent(in) :: in
      real(c_double), value :: lo, hi
      type(*), dimension(..), target, intent(inout) :: out
      type(*), dimension(..), target, intent(in), optional :: weights
      type(lks_context), intent(in), optional :: context
      integer(c_int), intent(out), optional :: stat
      type(*), dimension(..), intent(inout), optional :: errmsg
    end subroutine

    subroutine lks_mpi_histogram_edges(comm, in, edges, out, weights, context, stat, errmsg) &
        bind(C, name="lks_mpi_fortran_histogram_edges")
      import
      type(*), dimension(..), intent(in) :: comm
      type(*), dimension(..), target, intent(in) :: in, edges
      type(*), dimension(..), target, intent(inout) :: out
      type(*), dimension(..), target, intent(in), optional :: weights
      type(lks_context), intent(in), optional :: context
      integer(c_int), intent(out), optional :: stat
      type(*), dimension(..), intent(inout), optional :: errmsg
    end subroutine
  end interface
end module
