if get_option('tests').disabled()
  subdir_done()
endif
subdir('packaging')
subdir('fortran')
subdir('manual')
test('guest', find_program('guest.sh'),
  args: [liblockstep.get_static_lib(), liblockstep.get_shared_lib()],
)

with_criterion = not get_option('b_sanitize').contains('thread')
if not with_criterion
  runner_dep = declare_dependency(sources: 'standalone/main.c', include_directories: 'standalone')
else
  criterion_dep = dependency('criterion',
    required: get_option('tests'),
    default_options: ['tests=false', 'samples=false', 'cxx-support=disabled', 'i18n=disabled',
      'theories=disabled', 'diffs=disabled', 'werror=false'],
  )
  if not criterion_dep.found()
    subdir_done()
  endif
  runner_dep = declare_dependency(sources: 'support/main.c', dependencies: criterion_dep.as_system())
endif

# What it takes to make and check trials, here and across ranks.
trial_sources = files(
  'support/arena.c',
  'support/describe.c',
  'support/elements.c',
  'support/fills.c',
  'support/harness.c',
  'support/histograms.c',
  'support/inputs.c',
  'support/orderings.c',
  'support/origin.c',
  'support/random_trials.c',
  'support/reference.c',
  'support/reference_exact.c',
  'support/reference_histogram.c',
  'support/reference_sort.c',
  'support/sanitizers.c',
  'support/signatures.c',
  'support/trial.c',
)
test_sources = trial_sources + files(
  'support/allocator.c',
  'support/batches.c',
  'support/configuration.c',
  'support/faults.c',
  'support/flaws.c',
  'support/kernels.c',
  'support/oracle.c',
  'support/products.c',
  'support/spy.c',
  'allocations.c',
  'axes.c',
  'bad_data.c',
  'bad_edges.c',
  'command.c',
  'command_chart.c',
  'command_check.c',
  'command_data.c',
  'command_histogram.c',
  'command_npy.c',
  'command_output.c',
  'command_parts.c',
  'command_primitives.c',
  'command_sort.c',
  'command_usage.c',
  'compare.c',
  'contexts.c',
  'copy.c',
  'digest.c',
  'dot.c',
  'driver.c',
  'exact.c',
  'examples.c',
  'examples_apriori.c',
  'examples_blowfish.c',
  'examples_numeric.c',
  'float_modes.c',
  'gather.c',
  'guest.c',
  'histogram.c',
  'histogram_edges.c',
  'histogram_methods.c',
  'histogram_weights.c',
  'huge_shapes.c',
  'kernel_cache.c',
  'kernel_map.c',
  'kernel_math.c',
  'kernel_planes.c',
  'kernel_raw.c',
  'kernel_reduce.c',
  'kernel_refusals.c',
  'layouts.c',
  'matmul.c',
  'matmul_cpu_paths.c',
  'memory.c',
  'origin.c',
  'overlap.c',
  'pitfalls.c',
  'properties.c',
  'random.c',
  'reduce_and_scan.c',
  'reference.c',
  'refusals.c',
  'scratch.c',
  'segments.c',
  'select.c',
  'sort.c',
  'sort_cpu_paths.c',
  'sort_without_keys_out.c',
  'split.c',
  'threads.c',
  'top_k.c',
  'verify.c',
  'views.c',
)
subdir('heavy')
subdir('trace')
if have_cuda
  test_sources += files('support/streams.c', 'cuda.c', 'cuda_guest.c', 'cuda_queues.c',
    'kernel_cuda.c', 'matmul_gpu_paths.c')
endif

# For support/allocator.c, and the last for support/spy.c and mpi/failures.c.
diverted = ['malloc', 'calloc', 'realloc', 'strdup', 'posix_memalign', 'free']
if have_cuda
  diverted += ['cudaMalloc', 'cudaMallocFromPoolAsync', 'cudaMemPoolCreate', 'cudaFree',
    'cudaFreeAsync', 'cudaMemPoolDestroy', 'cudaStreamCreateWithFlags', 'cudaStreamDestroy',
    'cudaEventCreateWithFlags', 'cudaEventDestroy']
endif
diversions = '-Wl,--wrap=' + ',--wrap='.join(diverted + 'lks_scratch_take')

mpfr_dep = dependency('mpfr', required: false)

suite = executable('lockstep-tests', test_sources,
  include_directories: private_include,
  c_args: [
    '-DHAVE_CUDA=@0@'.format(have_cuda.to_int()),
    '-DHAVE_MPFR=@0@'.format(mpfr_dep.found().to_int()),
  ],
  link_args: diversions,
  dependencies: [
    lockstep_static_dep, runner_dep, mpfr_dep, have_cuda ? cudart_dep : [],
  ],
)

paths = {
  'LOCKSTEP_CACHE_DIR': meson.current_build_dir() / 'kernels',
  'LOCKSTEP_TEST_LIBRARY': liblockstep.get_shared_lib().full_path(),
  'LOCKSTEP_TEST_DATA': meson.project_source_root() / '..' / 'shared' / 'data',
}
programs = [liblockstep.get_shared_lib()]

mock_driver = shared_module('mock-driver', 'support/mock_driver.c',
  link_args: '-Wl,-soname,libcuda.so.1',
)
paths += {'LOCKSTEP_TEST_DRIVER': mock_driver.full_path()}
programs += mock_driver

# The command's own objects, with faults put between them and the libraries that they call.
faulty_command = executable('lockstep-faulty', 'command_faults.c',
  objects: lockstep_command.extract_all_objects(recursive: false),
  link_args: '-Wl,--wrap=lks_scan,--wrap=lks_digest,--wrap=fsync,--wrap=rename',
  dependencies: [lockstep_dep, math_dep],
)
paths += {
  'LOCKSTEP_TEST_COMMAND': lockstep_command.full_path(),
  'LOCKSTEP_TEST_FAULTY_COMMAND': faulty_command.full_path(),
  'LOCKSTEP_TEST_EXAMPLES': examples_folder,
}
programs += [lockstep_command, faulty_command] + examples

if with_criterion
  subdir('table')
else
  # A program that does not link to OpenMP itself has no run path to Archer.
  resources = run_command(cc.cmd_array(), '-print-resource-dir', check: true).stdout().strip()
  paths += {'OMP_TOOL_LIBRARIES': resources / '..' / '..' / 'libarcher.so'}
endif

configurations = {
  'cpu-portable': {'LOCKSTEP_BACKEND': 'cpu', 'LOCKSTEP_ISA': 'portable'},
  'cpu-avx2': {'LOCKSTEP_BACKEND': 'cpu', 'LOCKSTEP_ISA': 'avx2'},
  'cpu-avx512': {'LOCKSTEP_BACKEND': 'cpu', 'LOCKSTEP_ISA': 'avx512'},
  'cuda': {'LOCKSTEP_BACKEND': 'cuda'},
  'verify': {'LOCKSTEP_BACKEND': 'verify'},
}
foreach name, variables : configurations
  test(name, suite, env: paths + variables, depends: programs, timeout: 900)
endforeach

# These run only when they are asked for, with --suite.
if not meson.is_subproject()
  add_test_setup('default', exclude_suites: ['heavy', 'compute-sanitizer'], is_default: true)
  foreach backend : ['cpu', 'cuda']
    test('heavy-' + backend, suite, suite: 'heavy',
      args: ['--filter', '*_heavy/*', '--jobs', '1'],
      env: paths + {'LOCKSTEP_BACKEND': backend, 'LOCKSTEP_TEST_HEAVY': '1'},
      timeout: 3600,
    )
  endforeach
  foreach tool : ['memcheck', 'initcheck', 'racecheck', 'synccheck']
    test(tool, find_program('compute_sanitizer.sh'), suite: 'compute-sanitizer',
      args: [tool, lockstep_command, suite],
      env: paths,
      timeout: 3600,
    )
  endforeach
endif

# ThreadSanitizer is too slow for all of the above in CI. These run every primitive on threads.
if not with_criterion
  test('races', suite,
    args: ['--filter', '@(threads/*|random/*|kernel_cache/serves_threads*|contexts/each_thread*|' +
      'trace_diff/pairs_threads*|kernel_reduce/follows_the_tree_in_large*)'],
    env: paths + {'LOCKSTEP_BACKEND': 'cpu'},
    depends: programs,
    timeout: 900,
  )
endif

# OpenMP reads these when a process starts, and may then give fewer threads than were asked for.
if openmp_dep.found()
  foreach setting : ['OMP_THREAD_LIMIT=1', 'OMP_THREAD_LIMIT=2', 'OMP_DYNAMIC=true']
    test(setting, suite,
      args: ['--filter', 'threads/*'],
      env: ['LOCKSTEP_BACKEND=cpu', setting],
      timeout: 300,
    )
  endforeach
endif

if have_mpi
  subdir('mpi')
else
  test('mpi', find_program('sh'), args: ['-c', 'echo "This build has no MPI"; exit 77'])
endif
