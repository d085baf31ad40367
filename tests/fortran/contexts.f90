! Contexts, their memory, and sharing them with C.
program contexts
  use, intrinsic :: iso_c_binding
  use checks
  implicit none
  type(lks_context) :: context

  call start()
  call settings()
  call devices()
  call lks_context_create(context)
  call origins(context)
  call origins(lks_context())
  call own_memory()
  call lks_context_destroy(context)
  call check(.not. c_associated(context%handle), "a destroyed context is null")
  call finish()

contains

  subroutine settings()
    character(20) :: backend, isa, compared, against
    integer :: threads

    call lks_context_create(context, "abacus", stat=stat, errmsg=errmsg)
    call refused('lks_context_create: backend is "abacus"')
    call check(.not. c_associated(context%handle), "a failed context is null")

    backend = "cpu:portable"
    call lks_context_create(context, backend)
    call lks_context_set_threads(1, context)
    call lks_context_describe(backend, isa, threads, compared, context=context)
    call check(backend == "cpu" .and. isa == "portable" .and. threads == 1 .and. compared == "", &
        "the description of a context")
    call lks_context_set_threads(-1, context, stat, errmsg)
    call refused("threads is -1")
    call lks_context_destroy(context)

    call lks_context_create(context, "verify")
    call lks_context_describe(compared=compared, against=against, context=context)
    call check(index(compared, "c") == 1 .and. index(against, "cpu:") == 1, "what verify compares")
    call lks_context_destroy(context)
  end subroutine

  subroutine devices()
    character(256) :: name
    integer :: gpus, major, minor, multiprocessors
    integer(int64) :: memory

    call lks_device_count(gpus)
    if (gpus == 0) then
      call lks_device_count(gpus, stat, errmsg)
      call refused("lks_device_count: ", LKS_ERROR_UNAVAILABLE)
      call lks_device_describe(0, name, stat=stat, errmsg=errmsg)
      call refused("lks_device_describe: ", LKS_ERROR_UNAVAILABLE)
    else
      call lks_device_describe(0, name, major, minor, multiprocessors, memory)
      call check(name /= "" .and. major >= 7 .and. minor >= 0 .and. multiprocessors > 0 .and. &
          memory > 2**30, "the description of a GPU")
    end if
  end subroutine

  ! C finds its own origin again after any call.
  subroutine origins(shared)
    type(lks_context), intent(in) :: shared
    interface
      integer(c_int) function set_origin(handle, origin, previous) &
          bind(C, name="lks_context_set_origin")
        import
        type(c_ptr), value :: handle
        integer(c_int), value :: origin
        integer(c_int), intent(out) :: previous
      end function
    end interface
    integer(int64) :: at
    integer :: origin, found

    do origin = 1, 0, -1
      call check(set_origin(shared%handle, origin, found) == LKS_OK, "C sets an origin")
      call lks_reduce(LKS_ARGMAX, [5, 9, 7], at, context=shared)
      call check(at == 2, "Fortran counts from 1")
      call lks_reduce(LKS_ARGMAX, [5, 9, 7], at, dim=2, context=shared, stat=stat)
      call check(set_origin(shared%handle, 0, found) == LKS_OK, "C asks for the origin")
      call check(found == origin, "C's origin is back")
    end do
  end subroutine

  ! With a GPU this is device memory, which only the calls touch. Then they are queued.
  subroutine own_memory()
    type(c_ptr) :: memory
    integer, pointer :: grid(:, :)
    integer :: host(50, 40), sums(19), i
    logical, pointer :: flag
    logical :: truth

    host = reshape(integers(size(host), -99, 99), shape(host))
    call lks_alloc(c_sizeof(host), memory, context)
    call c_f_pointer(memory, grid, shape(host))
    call lks_copy(host, grid, context)
    call lks_context_set_stream(c_null_ptr, wait=.false., context=context)
    call lks_reduce(LKS_SUM, grid(49:2:-1, 2:39:2), grid(1, :19), dim=1, context=context)
    call lks_scan(LKS_SUM, LKS_INCLUSIVE, grid(1, :19), grid(1, :19), context=context)
    call lks_synchronize(context)
    call lks_context_set_stream(c_null_ptr, context=context, stat=stat, errmsg=errmsg)
    call lks_copy(grid(1, :19), sums, context)
    call check(all(sums == [(sum(host(2:49, 2:2*i:2)), i=1, 19)]), "sections of lks_alloc's memory")

    call c_f_pointer(memory, flag)
    call lks_copy(-1, grid(1, 1), context)
    call lks_reduce(LKS_ANY, grid(:, 2:), flag, context=context)
    call lks_copy(flag, truth, context)
    call check(transfer(truth, 0) == 1, "a LOGICAL result there")

    call lks_free(memory, context)
    call check(.not. c_associated(memory), "freed memory is null")
    call lks_alloc(-8_int64, memory, context, stat, errmsg)
    call refused("lks_alloc: bytes is -8, which is negative")
  end subroutine
end program
