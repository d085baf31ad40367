! Device addresses from OpenACC or from OpenMP, whichever this is compiled for. Data regions are
! enough, so the compiler needs no offload target. With an argument, lockstep meets the GPU first.
program offload
  use checks
  use, intrinsic :: iso_c_binding
  implicit none
  real(real64), target :: u(0:65, 0:33), sums(64)
  real(real64) :: original(0:65, 0:33), total, expected_total, expected(32)
  type(c_ptr) :: on_host(2)
  type(lks_context) :: cpu
  logical :: on_device

  ! gfortran 12 takes an allocatable array in OpenMP's clause, but not in OpenACC's.
#ifdef _OPENMP
  real(real64), allocatable :: heap(:, :)
  real(real64) :: heap_total
#endif

  if (command_argument_count() > 0) call start()
  original = reshape(reals(size(original)), shape(original))
  u = original
  sums = 0
#ifdef _OPENMP
  allocate (heap, source=original)
#endif
  on_host = [c_loc(u), c_loc(sums)]

  !$acc data copyin(u) copy(sums)
  !$omp target data map(to: u, heap) map(tofrom: sums)
  if (command_argument_count() == 0) call start()

  !$acc host_data use_device(u, sums)
  !$omp target data use_device_addr(u, sums)
  on_device = .not. (c_associated(c_loc(u), on_host(1)) .or. c_associated(c_loc(sums), on_host(2)))
  !$omp end target data
  !$acc end host_data

  ! Now only the device has the data, and its sums will replace the host's.
  if (on_device) u = 0
#ifdef _OPENMP
  if (on_device) heap = 0
#endif

  !$acc host_data use_device(u, sums)
  !$omp target data use_device_addr(u, sums, heap)
  call lks_reduce(LKS_SUM, u(1:64, 1:32), total)
  call lks_reduce(LKS_SUM, u(64:1:-1, 1:32), sums(2::2), dim=1)
#ifdef _OPENMP
  call lks_reduce(LKS_SUM, heap(1:64, 1:32), heap_total)
#endif
  !$omp end target data
  !$acc end host_data

  !$omp end target data
  !$acc end data

  call lks_context_create(cpu, "cpu")
  call lks_reduce(LKS_SUM, original(1:64, 1:32), expected_total, context=cpu)
  call lks_reduce(LKS_SUM, original(64:1:-1, 1:32), expected, dim=1, context=cpu)
  call lks_context_destroy(cpu)
  call check(bits(total) == bits(expected_total), "a section as an input")
  call check(all(bits(sums(2::2)) == bits(expected)), "a section as an output")
  call check(all(bits(sums(1::2)) == 0), "the elements between")
#ifdef _OPENMP
  call check(bits(heap_total) == bits(expected_total), "a section of an allocatable array")
  deallocate (heap)
#endif
  if (.not. on_device) call skip("The offload runtime found no device")
  call finish()
end program
