! lockstep for Fortran. docs/fortran.md says how it differs from the C headers, which give the rules
! of each call.
!
! Each subroutine only hands its arguments to a shim in C. Callers must not reach the shims
! themselves: passing cells%mass to a bind(C) procedure, gfortran 12 moves an allocatable `cells`.
!
! Outputs are intent(inout) because a call that fails leaves them as they were. Operands are targets
! because they may overlap, and because a queued call keeps their addresses. errmsg is a CHARACTER
! scalar. Declared as one, gfortran 12 would give it the length of a CHARACTER operand before it.
module lockstep
  use, intrinsic :: iso_c_binding
  use lockstep_shims
  implicit none
  private

  public :: lks_copy, lks_reduce, lks_reduce_segments, lks_reduce_parents, lks_dot, &
      lks_round_partial, lks_scan, lks_scan_segments, lks_nonzero, lks_select, lks_gather, &
      lks_bincount, lks_histogram, lks_histogram_edges, lks_split, lks_sort, lks_top_k, &
      lks_matmul, lks_digest, lks_compare, lks_checkpoint
  public :: lks_kernel_create, lks_kernel_run, lks_kernel_compile, lks_kernel_destroy
  public :: lks_context_create, lks_context_destroy, lks_context_set_threads, &
      lks_context_set_stream, lks_synchronize, lks_context_describe, lks_alloc, lks_free, &
      lks_device_count, lks_device_describe, lks_last_error, lks_version

  integer(c_int), parameter, public :: LKS_OK = 0, LKS_ERROR_ARGUMENT = 1, LKS_ERROR_DATA = 2, &
      LKS_ERROR_UNAVAILABLE = 3, LKS_ERROR_MEMORY = 4, LKS_ERROR_DEVICE = 5, &
      LKS_ERROR_COMPILE = 6, LKS_ERROR_MISMATCH = 7, LKS_ERROR_MPI = 8
  integer(c_int), parameter, public :: LKS_SUM = 1, LKS_SUM_EXACT = 2, LKS_SUM_PARTIAL = 3, &
      LKS_PROD = 4, LKS_MIN = 5, LKS_MAX = 6, LKS_ARGMIN = 7, LKS_ARGMAX = 8, LKS_BIT_AND = 9, &
      LKS_BIT_OR = 10, LKS_BIT_XOR = 11, LKS_COUNT_NONZERO = 12, LKS_ANY = 13, LKS_ALL = 14
  integer(c_int), parameter, public :: LKS_INCLUSIVE = 1, LKS_EXCLUSIVE = 2
  integer(c_int), parameter, public :: LKS_ASCENDING = 1, LKS_DESCENDING = 2
  integer(c_int), parameter, public :: LKS_PARTIAL_WORDS = 72, LKS_MAX_RANK = 8, &
      LKS_MAX_THREADS = 4096, LKS_MAX_PARAMETERS = 32

  ! A handle is C's pointer, so the two languages can share it. A null context is the default one.
  type, bind(C), public :: lks_context
    type(c_ptr) :: handle = c_null_ptr
  end type

  type, bind(C), public :: lks_kernel
    type(c_ptr) :: handle = c_null_ptr
  end type

  type, bind(C), public :: lks_difference
    integer(c_int64_t) :: count, first
    integer(c_int64_t) :: max_ulps ! unsigned: compare it with BGT. A NaN gives -1
    real(c_double) :: max_absolute
  end type

  ! Over all elements, or else over `dim`: one dimension, or a list of them.
  interface lks_reduce
    module procedure lks_reduce_dim, lks_reduce_dims
  end interface

contains

  subroutine lks_copy(in, out, context, stat, errmsg)
    type(*), dimension(..), target, intent(in) :: in
    type(*), dimension(..), target, intent(inout) :: out
    type(lks_context), intent(in), optional :: context
    integer(c_int), intent(out), optional :: stat
    type(*), dimension(..), intent(inout), optional :: errmsg
    call c_copy(in, out, context, stat, errmsg)
  end subroutine

  subroutine lks_reduce_dim(op, in, out, dim, context, stat, errmsg)
    integer(c_int), intent(in) :: op
    type(*), dimension(..), target, intent(in) :: in
    type(*), dimension(..), target, intent(inout) :: out
    integer(c_int), intent(in), optional :: dim
    type(lks_context), intent(in), optional :: context
    integer(c_int), intent(out), optional :: stat
    type(*), dimension(..), intent(inout), optional :: errmsg
    call c_reduce(op, in, out, dim, context, stat, errmsg)
  end subroutine

  subroutine lks_reduce_dims(op, in, out, dim, context, stat, errmsg)
    integer(c_int), intent(in) :: op
    type(*), dimension(..), target, intent(in) :: in
    type(*), dimension(..), target, intent(inout) :: out
    integer(c_int), dimension(:), intent(in) :: dim
    type(lks_context), intent(in), optional :: context
    integer(c_int), intent(out), optional :: stat
    type(*), dimension(..), intent(inout), optional :: errmsg
    call c_reduce(op, in, out, dim, context, stat, errmsg)
  end subroutine

  ! out(i) is the reduction of in(offsets(i):offsets(i + 1) - 1).
  subroutine lks_reduce_segments(op, in, offsets, out, context, stat, errmsg)
    integer(c_int), intent(in) :: op
    type(*), dimension(..), target, intent(in) :: in, offsets
    type(*), dimension(..), target, intent(inout) :: out
    type(lks_context), intent(in), optional :: context
    integer(c_int), intent(out), optional :: stat
    type(*), dimension(..), intent(inout), optional :: errmsg
    call c_reduce_segments(op, in, offsets, out, context, stat, errmsg)
  end subroutine

  subroutine lks_reduce_parents(op, in, parents, out, context, stat, errmsg)
    integer(c_int), intent(in) :: op
    type(*), dimension(..), target, intent(in) :: in, parents
    type(*), dimension(..), target, intent(inout) :: out
    type(lks_context), intent(in), optional :: context
    integer(c_int), intent(out), optional :: stat
    type(*), dimension(..), intent(inout), optional :: errmsg
    call c_reduce_parents(op, in, parents, out, context, stat, errmsg)
  end subroutine

  subroutine lks_dot(op, x, y, out, context, stat, errmsg)
    integer(c_int), intent(in) :: op
    type(*), dimension(..), target, intent(in) :: x, y
    type(*), dimension(..), target, intent(inout) :: out
    type(lks_context), intent(in), optional :: context
    integer(c_int), intent(out), optional :: stat
    type(*), dimension(..), intent(inout), optional :: errmsg
    call c_dot(op, x, y, out, context, stat, errmsg)
  end subroutine

  ! The first extent of `words` is LKS_PARTIAL_WORDS.
  subroutine lks_round_partial(words, out, context, stat, errmsg)
    type(*), dimension(..), target, intent(in) :: words
    type(*), dimension(..), target, intent(inout) :: out
    type(lks_context), intent(in), optional :: context
    integer(c_int), intent(out), optional :: stat
    type(*), dimension(..), intent(inout), optional :: errmsg
    call c_round_partial(words, out, context, stat, errmsg)
  end subroutine

  ! Over all elements, or else each line along `dim`.
  subroutine lks_scan(op, kind, in, out, dim, context, stat, errmsg)
    integer(c_int), intent(in) :: op, kind
    type(*), dimension(..), target, intent(in) :: in
    type(*), dimension(..), target, intent(inout) :: out
    integer(c_int), intent(in), optional :: dim
    type(lks_context), intent(in), optional :: context
    integer(c_int), intent(out), optional :: stat
    type(*), dimension(..), intent(inout), optional :: errmsg
    call c_scan(op, kind, in, out, dim, context, stat, errmsg)
  end subroutine

  subroutine lks_scan_segments(op, kind, in, offsets, out, context, stat, errmsg)
    integer(c_int), intent(in) :: op, kind
    type(*), dimension(..), target, intent(in) :: in, offsets
    type(*), dimension(..), target, intent(inout) :: out
    type(lks_context), intent(in), optional :: context
    integer(c_int), intent(out), optional :: stat
    type(*), dimension(..), intent(inout), optional :: errmsg
    call c_scan_segments(op, kind, in, offsets, out, context, stat, errmsg)
  end subroutine

  subroutine lks_nonzero(in, indices, count, context, stat, errmsg)
    type(*), dimension(..), target, intent(in) :: in
    type(*), dimension(..), target, intent(inout) :: indices
    type(*), dimension(..), target, intent(inout), optional :: count
    type(lks_context), intent(in), optional :: context
    integer(c_int), intent(out), optional :: stat
    type(*), dimension(..), intent(inout), optional :: errmsg
    call c_nonzero(in, indices, count, context, stat, errmsg)
  end subroutine

  ! out = pack(in, mask)
  subroutine lks_select(in, mask, out, count, context, stat, errmsg)
    type(*), dimension(..), target, intent(in) :: in, mask
    type(*), dimension(..), target, intent(inout) :: out
    type(*), dimension(..), target, intent(inout), optional :: count
    type(lks_context), intent(in), optional :: context
    integer(c_int), intent(out), optional :: stat
    type(*), dimension(..), intent(inout), optional :: errmsg
    call c_select(in, mask, out, count, context, stat, errmsg)
  end subroutine

  ! out = in(:, ..., :, indices)
  subroutine lks_gather(in, indices, out, context, stat, errmsg)
    type(*), dimension(..), target, intent(in) :: in, indices
    type(*), dimension(..), target, intent(inout) :: out
    type(lks_context), intent(in), optional :: context
    integer(c_int), intent(out), optional :: stat
    type(*), dimension(..), intent(inout), optional :: errmsg
    call c_gather(in, indices, out, context, stat, errmsg)
  end subroutine

  ! The sample v falls in out(v).
  subroutine lks_bincount(in, out, weights, context, stat, errmsg)
    type(*), dimension(..), target, intent(in) :: in
    type(*), dimension(..), target, intent(inout) :: out
    type(*), dimension(..), target, intent(in), optional :: weights
    type(lks_context), intent(in), optional :: context
    integer(c_int), intent(out), optional :: stat
    type(*), dimension(..), intent(inout), optional :: errmsg
    call c_bincount(in, out, weights, context, stat, errmsg)
  end subroutine

  subroutine lks_histogram(in, lo, hi, out, weights, context, stat, errmsg)
    type(*), dimension(..), target, intent(in) :: in
    real(c_double), intent(in) :: lo, hi
    type(*), dimension(..), target, intent(inout) :: out
    type(*), dimension(..), target, intent(in), optional :: weights
    type(lks_context), intent(in), optional :: context
    integer(c_int), intent(out), optional :: stat
    type(*), dimension(..), intent(inout), optional :: errmsg
    call c_histogram(in, lo, hi, out, weights, context, stat, errmsg)
  end subroutine

  subroutine lks_histogram_edges(in, edges, out, weights, context, stat, errmsg)
    type(*), dimension(..), target, intent(in) :: in, edges
    type(*), dimension(..), target, intent(inout) :: out
    type(*), dimension(..), target, intent(in), optional :: weights
    type(lks_context), intent(in), optional :: context
    integer(c_int), intent(out), optional :: stat
    type(*), dimension(..), intent(inout), optional :: errmsg
    call c_histogram_edges(in, edges, out, weights, context, stat, errmsg)
  end subroutine

  ! By the digit ibits(keys, first_bit, bits).
  subroutine lks_split(first_bit, bits, keys, values, keys_out, values_out, offsets, context, &
      stat, errmsg)
    integer(c_int), intent(in) :: first_bit, bits
    type(*), dimension(..), target, intent(in) :: keys
    type(*), dimension(..), target, intent(in), optional :: values
    type(*), dimension(..), target, intent(inout), optional :: keys_out, values_out, offsets
    type(lks_context), intent(in), optional :: context
    integer(c_int), intent(out), optional :: stat
    type(*), dimension(..), intent(inout), optional :: errmsg
    call c_split(first_bit, bits, keys, values, keys_out, values_out, offsets, context, stat, &
        errmsg)
  end subroutine

  ! Each line along `dim`, which is 1 if it is absent.
  subroutine lks_sort(order, keys, values, keys_out, values_out, dim, context, stat, errmsg)
    integer(c_int), intent(in) :: order
    type(*), dimension(..), target, intent(in) :: keys
    type(*), dimension(..), target, intent(in), optional :: values
    type(*), dimension(..), target, intent(inout), optional :: keys_out, values_out
    integer(c_int), intent(in), optional :: dim
    type(lks_context), intent(in), optional :: context
    integer(c_int), intent(out), optional :: stat
    type(*), dimension(..), intent(inout), optional :: errmsg
    call c_sort(order, keys, values, keys_out, values_out, dim, context, stat, errmsg)
  end subroutine

  ! Likewise. k is the outputs' extent in that dimension.
  subroutine lks_top_k(order, in, out, indices, dim, context, stat, errmsg)
    integer(c_int), intent(in) :: order
    type(*), dimension(..), target, intent(in) :: in
    type(*), dimension(..), target, intent(inout), optional :: out, indices
    integer(c_int), intent(in), optional :: dim
    type(lks_context), intent(in), optional :: context
    integer(c_int), intent(out), optional :: stat
    type(*), dimension(..), intent(inout), optional :: errmsg
    call c_top_k(order, in, out, indices, dim, context, stat, errmsg)
  end subroutine

  ! c = alpha * matmul(a, b) + beta * c, by default with 1 and 0. A third dimension is a batch,
  ! and a factor without it is shared.
  subroutine lks_matmul(a, b, c, alpha, beta, context, stat, errmsg)
    type(*), dimension(..), target, intent(in) :: a, b
    type(*), dimension(..), target, intent(inout) :: c
    real(c_double), intent(in), optional :: alpha, beta
    type(lks_context), intent(in), optional :: context
    integer(c_int), intent(out), optional :: stat
    type(*), dimension(..), intent(inout), optional :: errmsg
    call c_matmul(a, b, c, alpha, beta, context, stat, errmsg)
  end subroutine

  ! `out` is an integer(int64) with the digest's bits.
  subroutine lks_digest(in, out, ids, context, stat, errmsg)
    type(*), dimension(..), target, intent(in) :: in
    type(*), dimension(..), target, intent(inout) :: out
    type(*), dimension(..), target, intent(in), optional :: ids
    type(lks_context), intent(in), optional :: context
    integer(c_int), intent(out), optional :: stat
    type(*), dimension(..), intent(inout), optional :: errmsg
    call c_digest(in, out, ids, context, stat, errmsg)
  end subroutine

  subroutine lks_compare(a, b, difference, context, stat, errmsg)
    type(*), dimension(..), target, intent(in) :: a, b
    type(lks_difference), target, intent(inout) :: difference
    type(lks_context), intent(in), optional :: context
    integer(c_int), intent(out), optional :: stat
    type(*), dimension(..), intent(inout), optional :: errmsg
    call c_compare(a, b, difference, context, stat, errmsg)
  end subroutine

  subroutine lks_checkpoint(label, in, ids, context, stat, errmsg)
    character(*), intent(in) :: label
    type(*), dimension(..), target, intent(in) :: in
    type(*), dimension(..), target, intent(in), optional :: ids
    type(lks_context), intent(in), optional :: context
    integer(c_int), intent(out), optional :: stat
    type(*), dimension(..), intent(inout), optional :: errmsg
    call c_checkpoint(label, in, ids, context, stat, errmsg)
  end subroutine

  subroutine lks_kernel_create(kernel, params, map, preamble, reduce, identity, post, stat, errmsg)
    type(lks_kernel), intent(out) :: kernel
    character(*), intent(in) :: params, map
    character(*), intent(in), optional :: preamble, reduce, identity, post
    integer(c_int), intent(out), optional :: stat
    type(*), dimension(..), intent(inout), optional :: errmsg
    call c_kernel_create(kernel, params, map, preamble, reduce, identity, post, stat, errmsg)
  end subroutine

  ! The kernel's arguments follow it, in order. It reduces all dimensions, or else `dim`.
  subroutine lks_kernel_run(kernel, a1, a2, a3, a4, a5, a6, a7, a8, a9, a10, a11, a12, a13, a14, &
      a15, a16, a17, a18, a19, a20, a21, a22, a23, a24, a25, a26, a27, a28, a29, a30, a31, a32, &
      dim, context, stat, errmsg)
    type(lks_kernel), intent(in) :: kernel
    type(*), dimension(..), target, optional :: a1, a2, a3, a4, a5, a6, a7, a8, a9, a10, a11, a12, &
        a13, a14, a15, a16, a17, a18, a19, a20, a21, a22, a23, a24, a25, a26, a27, a28, a29, a30, &
        a31, a32
    integer(c_int), dimension(..), intent(in), optional :: dim
    type(lks_context), intent(in), optional :: context
    integer(c_int), intent(out), optional :: stat
    type(*), dimension(..), intent(inout), optional :: errmsg
    call c_kernel_run(kernel, a1, a2, a3, a4, a5, a6, a7, a8, a9, a10, a11, a12, a13, a14, a15, &
        a16, a17, a18, a19, a20, a21, a22, a23, a24, a25, a26, a27, a28, a29, a30, a31, a32, dim, &
        context, stat, errmsg)
  end subroutine

  subroutine lks_kernel_compile(kernel, target, a1, a2, a3, a4, a5, a6, a7, a8, a9, a10, a11, a12, &
      a13, a14, a15, a16, a17, a18, a19, a20, a21, a22, a23, a24, a25, a26, a27, a28, a29, a30, &
      a31, a32, stat, errmsg)
    type(lks_kernel), intent(in) :: kernel
    character(*), intent(in) :: target
    type(*), dimension(..), target, optional :: a1, a2, a3, a4, a5, a6, a7, a8, a9, a10, a11, a12, &
        a13, a14, a15, a16, a17, a18, a19, a20, a21, a22, a23, a24, a25, a26, a27, a28, a29, a30, &
        a31, a32
    integer(c_int), intent(out), optional :: stat
    type(*), dimension(..), intent(inout), optional :: errmsg
    call c_kernel_compile(kernel, target, a1, a2, a3, a4, a5, a6, a7, a8, a9, a10, a11, a12, a13, &
        a14, a15, a16, a17, a18, a19, a20, a21, a22, a23, a24, a25, a26, a27, a28, a29, a30, a31, &
        a32, stat, errmsg)
  end subroutine

  subroutine lks_kernel_destroy(kernel)
    type(lks_kernel), intent(inout) :: kernel
    call c_kernel_destroy(kernel)
  end subroutine

  subroutine lks_context_create(context, backend, stat, errmsg)
    type(lks_context), intent(out) :: context
    character(*), intent(in), optional :: backend
    integer(c_int), intent(out), optional :: stat
    type(*), dimension(..), intent(inout), optional :: errmsg
    call c_context_create(context, backend, stat, errmsg)
  end subroutine

  subroutine lks_context_destroy(context)
    type(lks_context), intent(inout) :: context
    call c_context_destroy(context)
  end subroutine

  subroutine lks_context_set_threads(threads, context, stat, errmsg)
    integer(c_int), intent(in) :: threads
    type(lks_context), intent(in), optional :: context
    integer(c_int), intent(out), optional :: stat
    type(*), dimension(..), intent(inout), optional :: errmsg
    call c_context_set_threads(threads, context, stat, errmsg)
  end subroutine

  ! `stream` is a cudaStream_t. Calls wait for it unless `wait` is false.
  subroutine lks_context_set_stream(stream, wait, context, stat, errmsg)
    type(c_ptr), intent(in) :: stream
    logical, intent(in), optional :: wait
    type(lks_context), intent(in), optional :: context
    integer(c_int), intent(out), optional :: stat
    type(*), dimension(..), intent(inout), optional :: errmsg
    integer(c_int) :: waits

    waits = 1
    if (present(wait)) waits = merge(1, 0, wait)
    call c_context_set_stream(stream, waits, context, stat, errmsg)
  end subroutine

  subroutine lks_synchronize(context, stat, errmsg)
    type(lks_context), intent(in), optional :: context
    integer(c_int), intent(out), optional :: stat
    type(*), dimension(..), intent(inout), optional :: errmsg
    call c_synchronize(context, stat, errmsg)
  end subroutine

  ! Sets the arguments that are present, as INQUIRE does. The last two are blank outside "verify".
  subroutine lks_context_describe(backend, isa, threads, compared, against, context, stat, errmsg)
    character(*), intent(inout), optional :: backend, isa, compared, against
    type(*), dimension(..), intent(inout), optional :: errmsg
    integer(c_int), intent(inout), optional :: threads
    type(lks_context), intent(in), optional :: context
    integer(c_int), intent(out), optional :: stat
    call c_context_describe(backend, isa, threads, compared, against, context, stat, errmsg)
  end subroutine

  ! C_F_POINTER makes an array of `data`.
  subroutine lks_alloc(bytes, data, context, stat, errmsg)
    integer(c_int64_t), intent(in) :: bytes
    type(c_ptr), intent(out) :: data
    type(lks_context), intent(in), optional :: context
    integer(c_int), intent(out), optional :: stat
    type(*), dimension(..), intent(inout), optional :: errmsg
    call c_alloc(bytes, data, context, stat, errmsg)
  end subroutine

  subroutine lks_free(data, context, stat, errmsg)
    type(c_ptr), intent(inout) :: data
    type(lks_context), intent(in), optional :: context
    integer(c_int), intent(out), optional :: stat
    type(*), dimension(..), intent(inout), optional :: errmsg
    call c_free(data, context, stat, errmsg)
  end subroutine

  ! Without a GPU, `count` is 0 and the program goes on. `stat` and `errmsg` then say why.
  subroutine lks_device_count(count, stat, errmsg)
    integer(c_int), intent(out) :: count
    integer(c_int), intent(out), optional :: stat
    type(*), dimension(..), intent(inout), optional :: errmsg
    call c_device_count(count, stat, errmsg)
  end subroutine

  ! Devices count from 0, as in CUDA.
  subroutine lks_device_describe(device, name, major, minor, multiprocessors, memory, stat, errmsg)
    integer(c_int), intent(in) :: device
    character(*), intent(inout), optional :: name
    type(*), dimension(..), intent(inout), optional :: errmsg
    integer(c_int), intent(inout), optional :: major, minor, multiprocessors
    integer(c_int64_t), intent(inout), optional :: memory
    integer(c_int), intent(out), optional :: stat
    call c_device_describe(device, name, major, minor, multiprocessors, memory, stat, errmsg)
  end subroutine

  ! The message of this thread's latest failure in a call from Fortran.
  function lks_last_error() result(text)
    character(:), allocatable :: text
    call from_c(c_last_error(), text)
  end function

  function lks_version() result(text)
    character(:), allocatable :: text
    call from_c(c_version(), text)
  end function

  ! As a function it would not be safe in threads: gfortran keeps a result's length in a static.
  subroutine from_c(string, text)
    type(c_ptr), intent(in) :: string
    character(:), allocatable, intent(out) :: text
    character(kind=c_char), pointer :: chars(:)

    call c_f_pointer(string, chars, [c_strlen(string)])
    allocate (character(size(chars)) :: text)
    text = transfer(chars, text)
  end subroutine
end module
