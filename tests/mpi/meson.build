launch = find_program('launch.sh')

mpi_suite = executable('lockstep-mpi-tests', 'failures.c', 'job.c', 'main.c', 'results.c',
  'tracing.c', 'traffic.c', '../support/allocator.c', trial_sources, mpi_sources,
  include_directories: ['..', '../standalone', private_include],
  c_args: '-DHAVE_CUDA=@0@'.format(have_cuda.to_int()),
  link_args: diversions,
  dependencies: [lockstep_static_dep, mpi_dep, have_cuda ? cudart_dep : []],
)

foreach backends, counts : {'cpu': ['1', '2', '3', '5', '8'], 'mixed': ['1', '3', '5']}
  foreach count : counts
    test(f'mpi-@backends@-@count@', launch, args: [count, mpi_suite, backends], timeout: 600)
  endforeach
  test(f'mpi-poisson-@backends@', find_program('poisson.sh'),
    args: [poisson, lockstep_command, backends],
    env: {'LOCKSTEP_CACHE_DIR': paths['LOCKSTEP_CACHE_DIR']},
    timeout: 600,
  )
endforeach
