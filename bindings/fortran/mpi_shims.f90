! The C functions behind the module lockstep_mpi, declared as in shims.f90.
module lockstep_mpi_shims
  use, intrinsic :: iso_c_binding
  implicit none

  interface
    subroutine c_reduce(comm, op, in, out, dim, context, stat, errmsg) &
        bind(C, name="lks_mpi_fortran_reduce")
      import
      integer(c_int), value :: op
      type(*), dimension(..), optional :: comm, in, out, dim, errmsg
      type(*), optional :: context, stat
    end subroutine

    subroutine c_dot(comm, op, x, y, out, context, stat, errmsg) bind(C, name="lks_mpi_fortran_dot")
      import
      integer(c_int), value :: op
      type(*), dimension(..), optional :: comm, x, y, out, errmsg
      type(*), optional :: context, stat
    end subroutine

    subroutine c_scan(comm, op, kind, in, out, context, stat, errmsg) &
        bind(C, name="lks_mpi_fortran_scan")
      import
      integer(c_int), value :: op, kind
      type(*), dimension(..), optional :: comm, in, out, errmsg
      type(*), optional :: context, stat
    end subroutine

    subroutine c_bincount(comm, in, out, weights, context, stat, errmsg) &
        bind(C, name="lks_mpi_fortran_bincount")
      type(*), dimension(..), optional :: comm, in, out, weights, errmsg
      type(*), optional :: context, stat
    end subroutine

    subroutine c_histogram(comm, in, lo, hi, out, weights, context, stat, errmsg) &
        bind(C, name="lks_mpi_fortran_histogram")
      import
      real(c_double), value :: lo, hi
      type(*), dimension(..), optional :: comm, in, out, weights, errmsg
      type(*), optional :: context, stat
    end subroutine

    subroutine c_histogram_edges(comm, in, edges, out, weights, context, stat, errmsg) &
        bind(C, name="lks_mpi_fortran_histogram_edges")
      type(*), dimension(..), optional :: comm, in, edges, out, weights, errmsg
      type(*), optional :: context, stat
    end subroutine
  end interface
end module
