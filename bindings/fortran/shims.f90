! The C functions behind the module lockstep, which has checked the types. C receives a descriptor
! for each type(*), dimension(..), and an address for each other type(*).
module lockstep_shims
  use, intrinsic :: iso_c_binding
  implicit none

  interface
    subroutine c_copy(in, out, context, stat, errmsg) bind(C, name="lks_fortran_copy")
      type(*), dimension(..), optional :: in, out, errmsg
      type(*), optional :: context, stat
    end subroutine

    subroutine c_reduce(op, in, out, dim, context, stat, errmsg) bind(C, name="lks_fortran_reduce")
      import
      integer(c_int), value :: op
      type(*), dimension(..), optional :: in, out, dim, errmsg
      type(*), optional :: context, stat
    end subroutine

    subroutine c_reduce_segments(op, in, offsets, out, context, stat, errmsg) &
        bind(C, name="lks_fortran_reduce_segments")
      import
      integer(c_int), value :: op
      type(*), dimension(..), optional :: in, offsets, out, errmsg
      type(*), optional :: context, stat
    end subroutine

    subroutine c_reduce_parents(op, in, parents, out, context, stat, errmsg) &
        bind(C, name="lks_fortran_reduce_parents")
      import
      integer(c_int), value :: op
      type(*), dimension(..), optional :: in, parents, out, errmsg
      type(*), optional :: context, stat
    end subroutine

    subroutine c_dot(op, x, y, out, context, stat, errmsg) bind(C, name="lks_fortran_dot")
      import
      integer(c_int), value :: op
      type(*), dimension(..), optional :: x, y, out, errmsg
      type(*), optional :: context, stat
    end subroutine

    subroutine c_round_partial(words, out, context, stat, errmsg) &
        bind(C, name="lks_fortran_round_partial")
      type(*), dimension(..), optional :: words, out, errmsg
      type(*), optional :: context, stat
    end subroutine

    subroutine c_scan(op, kind, in, out, dim, context, stat, errmsg) &
        bind(C, name="lks_fortran_scan")
      import
      integer(c_int), value :: op, kind
      type(*), dimension(..), optional :: in, out, errmsg
      type(*), optional :: dim, context, stat
    end subroutine

    subroutine c_scan_segments(op, kind, in, offsets, out, context, stat, errmsg) &
        bind(C, name="lks_fortran_scan_segments")
      import
      integer(c_int), value :: op, kind
      type(*), dimension(..), optional :: in, offsets, out, errmsg
      type(*), optional :: context, stat
    end subroutine

    subroutine c_nonzero(in, indices, count, context, stat, errmsg) &
        bind(C, name="lks_fortran_nonzero")
      type(*), dimension(..), optional :: in, indices, count, errmsg
      type(*), optional :: context, stat
    end subroutine

    subroutine c_select(in, mask, out, count, context, stat, errmsg) &
        bind(C, name="lks_fortran_select")
      type(*), dimension(..), optional :: in, mask, out, count, errmsg
      type(*), optional :: context, stat
    end subroutine

    subroutine c_gather(in, indices, out, context, stat, errmsg) bind(C, name="lks_fortran_gather")
      type(*), dimension(..), optional :: in, indices, out, errmsg
      type(*), optional :: context, stat
    end subroutine

    subroutine c_bincount(in, out, weights, context, stat, errmsg) &
        bind(C, name="lks_fortran_bincount")
      type(*), dimension(..), optional :: in, out, weights, errmsg
      type(*), optional :: context, stat
    end subroutine

    subroutine c_histogram(in, lo, hi, out, weights, context, stat, errmsg) &
        bind(C, name="lks_fortran_histogram")
      import
      real(c_double), value :: lo, hi
      type(*), dimension(..), optional :: in, out, weights, errmsg
      type(*), optional :: context, stat
    end subroutine

    subroutine c_histogram_edges(in, edges, out, weights, context, stat, errmsg) &
        bind(C, name="lks_fortran_histogram_edges")
      type(*), dimension(..), optional :: in, edges, out, weights, errmsg
      type(*), optional :: context, stat
    end subroutine

    subroutine c_split(first_bit, bits, keys, values, keys_out, values_out, offsets, context, &
        stat, errmsg) bind(C, name="lks_fortran_split")
      import
      integer(c_int), value :: first_bit, bits
      type(*), dimension(..), optional :: keys, values, keys_out, values_out, offsets, errmsg
      type(*), optional :: context, stat
    end subroutine

    subroutine c_sort(order, keys, values, keys_out, values_out, dim, context, stat, errmsg) &
        bind(C, name="lks_fortran_sort")
      import
      integer(c_int), value :: order
      type(*), dimension(..), optional :: keys, values, keys_out, values_out, errmsg
      type(*), optional :: dim, context, stat
    end subroutine

    subroutine c_top_k(order, in, out, indices, dim, context, stat, errmsg) &
        bind(C, name="lks_fortran_top_k")
      import
      integer(c_int), value :: order
      type(*), dimension(..), optional :: in, out, indices, errmsg
      type(*), optional :: dim, context, stat
    end subroutine

    subroutine c_matmul(a, b, c, alpha, beta, context, stat, errmsg) &
        bind(C, name="lks_fortran_matmul")
      type(*), dimension(..), optional :: a, b, c, errmsg
      type(*), optional :: alpha, beta, context, stat
    end subroutine

    subroutine c_digest(in, out, ids, context, stat, errmsg) bind(C, name="lks_fortran_digest")
      type(*), dimension(..), optional :: in, out, ids, errmsg
      type(*), optional :: context, stat
    end subroutine

    subroutine c_compare(a, b, difference, context, stat, errmsg) &
        bind(C, name="lks_fortran_compare")
      type(*), dimension(..), optional :: a, b, errmsg
      type(*), optional :: difference, context, stat
    end subroutine

    subroutine c_checkpoint(label, in, ids, context, stat, errmsg) &
        bind(C, name="lks_fortran_checkpoint")
      type(*), dimension(..), optional :: label, in, ids, errmsg
      type(*), optional :: context, stat
    end subroutine

    subroutine c_kernel_create(kernel, params, map, preamble, reduce, identity, post, stat, &
        errmsg) bind(C, name="lks_fortran_kernel_create")
      type(*), dimension(..), optional :: params, map, preamble, reduce, identity, post, errmsg
      type(*), optional :: kernel, stat
    end subroutine

    subroutine c_kernel_run(kernel, a1, a2, a3, a4, a5, a6, a7, a8, a9, a10, a11, a12, a13, a14, &
        a15, a16, a17, a18, a19, a20, a21, a22, a23, a24, a25, a26, a27, a28, a29, a30, a31, a32, &
        dim, context, stat, errmsg) bind(C, name="lks_fortran_kernel_run")
      type(*), dimension(..), optional :: a1, a2, a3, a4, a5, a6, a7, a8, a9, a10, a11, a12, a13, &
          a14, a15, a16, a17, a18, a19, a20, a21, a22, a23, a24, a25, a26, a27, a28, a29, a30, &
          a31, a32, dim, errmsg
      type(*), optional :: kernel, context, stat
    end subroutine

    subroutine c_kernel_compile(kernel, target, a1, a2, a3, a4, a5, a6, a7, a8, a9, a10, a11, a12, &
        a13, a14, a15, a16, a17, a18, a19, a20, a21, a22, a23, a24, a25, a26, a27, a28, a29, a30, &
        a31, a32, stat, errmsg) bind(C, name="lks_fortran_kernel_compile")
      type(*), dimension(..), optional :: target, a1, a2, a3, a4, a5, a6, a7, a8, a9, a10, a11, &
          a12, a13, a14, a15, a16, a17, a18, a19, a20, a21, a22, a23, a24, a25, a26, a27, a28, &
          a29, a30, a31, a32, errmsg
      type(*), optional :: kernel, stat
    end subroutine

    subroutine c_kernel_destroy(kernel) bind(C, name="lks_fortran_kernel_destroy")
      type(*), optional :: kernel
    end subroutine

    subroutine c_context_create(context, backend, stat, errmsg) &
        bind(C, name="lks_fortran_context_create")
      type(*), dimension(..), optional :: backend, errmsg
      type(*), optional :: context, stat
    end subroutine

    subroutine c_context_destroy(context) bind(C, name="lks_fortran_context_destroy")
      type(*), optional :: context
    end subroutine

    subroutine c_context_set_threads(threads, context, stat, errmsg) &
        bind(C, name="lks_fortran_context_set_threads")
      import
      integer(c_int), value :: threads
      type(*), dimension(..), optional :: errmsg
      type(*), optional :: context, stat
    end subroutine

    subroutine c_context_set_stream(stream, wait, context, stat, errmsg) &
        bind(C, name="lks_fortran_context_set_stream")
      import
      type(c_ptr), value :: stream
      integer(c_int), value :: wait
      type(*), dimension(..), optional :: errmsg
      type(*), optional :: context, stat
    end subroutine

    subroutine c_synchronize(context, stat, errmsg) bind(C, name="lks_fortran_synchronize")
      type(*), dimension(..), optional :: errmsg
      type(*), optional :: context, stat
    end subroutine

    subroutine c_context_describe(backend, isa, threads, compared, against, context, stat, errmsg) &
        bind(C, name="lks_fortran_context_describe")
      type(*), dimension(..), optional :: backend, isa, compared, against, errmsg
      type(*), optional :: threads, context, stat
    end subroutine

    subroutine c_alloc(bytes, data, context, stat, errmsg) bind(C, name="lks_fortran_alloc")
      import
      integer(c_int64_t), value :: bytes
      type(*), dimension(..), optional :: errmsg
      type(*), optional :: data, context, stat
    end subroutine

    subroutine c_free(data, context, stat, errmsg) bind(C, name="lks_fortran_free")
      type(*), dimension(..), optional :: errmsg
      type(*), optional :: data, context, stat
    end subroutine

    subroutine c_device_count(count, stat, errmsg) bind(C, name="lks_fortran_device_count")
      type(*), dimension(..), optional :: errmsg
      type(*), optional :: count, stat
    end subroutine

    subroutine c_device_describe(device, name, major, minor, multiprocessors, memory, stat, &
        errmsg) bind(C, name="lks_fortran_device_describe")
      import
      integer(c_int), value :: device
      type(*), dimension(..), optional :: name, errmsg
      type(*), optional :: major, minor, multiprocessors, memory, stat
    end subroutine

    type(c_ptr) function c_last_error() bind(C, name="lks_fortran_last_error")
      import
    end function

    type(c_ptr) function c_version() bind(C, name="lks_version")
      import
    end function

    integer(c_size_t) function c_strlen(string) bind(C, name="strlen")
      import
      type(c_ptr), value :: string
    end function
  end interface
end module
