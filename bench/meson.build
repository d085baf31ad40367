# Every peer is optional: one that is missing drops out of the race.
add_languages('cpp', native: false)
cxx = meson.get_compiler('cpp')
assert(cxx.get_id() == cc.get_id(),
  'CC and CXX must be of one family, so that lockstep and its peers share an OpenMP runtime')
prefix = get_option('bench_prefix')
fs = import('fs')

peers = []
bench_sources = files('accuracy.c', 'check.c', 'histogram_inputs.c', 'inputs.c', 'kernels.c',
  'key_inputs.c', 'main.c', 'measure.c', 'names.c', 'problem.c', 'report.c', 'rows.c',
  'stopwatch.c', 'peers/flat.c', 'peers/sum.c', 'peers/uniform.c')
bench_deps = [lockstep_dep, math_dep, openmp_dep]
pragma_args = openmp_dep.found() ? [] : ['-Wno-unknown-pragmas']
bench_args = pragma_args

if openmp_dep.found()
  peers += ['openmp', 'openmp_kernels', 'read', 'heap', 'counting_sort']
  tbb_dep = dependency('tbb', required: false)
  if tbb_dep.found()
    peers += 'tbb'
    bench_deps += tbb_dep
  endif
  if cxx.has_header('boost/histogram.hpp')
    peers += 'boost'
  endif
  if prefix != '' and fs.exists(prefix / 'include/cccl/thrust')
    peers += 'thrust'
    bench_deps += declare_dependency(compile_args: ['-isystem', prefix / 'include/cccl'])
  endif
endif

from_prefix = {}
foreach name : ['openblas', 'blis', 'hwy_contrib']
  if prefix != '' and fs.exists(prefix / f'lib/lib@name@.so')
    from_prefix += {name: declare_dependency(
      compile_args: ['-isystem', prefix / 'include'],
      dependencies: cxx.find_library(name, dirs: prefix / 'lib'),
    )}
  endif
endforeach

openblas_dep = ('openblas' in from_prefix ? from_prefix['openblas']
  : dependency('openblas', required: false))
if openblas_dep.found()
  peers += 'openblas'
  bench_deps += openblas_dep
endif

# BLIS may have the names of CBLAS too, so it is linked after OpenBLAS.
blis_dep = ('blis' in from_prefix ? from_prefix['blis']
  : cxx.find_library('blis', has_headers: 'blis.h', required: false))
if blis_dep.found() and openmp_dep.found()
  peers += 'blis'
  bench_deps += blis_dep
endif

highway_dep = ('hwy_contrib' in from_prefix ? from_prefix['hwy_contrib']
  : dependency('libhwy-contrib', version: '>=1.2', required: false)) # for VQSelect
if highway_dep.found() and openmp_dep.found()
  peers += 'vqsort'
  bench_deps += highway_dep
endif

if have_cuda
  bench_args += '-DHAVE_CUDA'
  bench_deps += cudart_dep
  cublas_dep = cxx.find_library('cublas', dirs: cuda_library_dirs, required: false)
  if cublas_dep.found()
    peers += 'cublas'
    bench_deps += cublas_dep
  endif
endif

foreach name : peers
  bench_sources += 'peers' / name + '.cc'
endforeach

if 'cublas' in peers
  peers += 'cublas_stacked'
endif

if 'vqsort' in peers
  peers += ['vqsort_serial', 'vqsort_packed']
endif

if openmp_dep.found()
  peers += ['openmp_reduction', 'openmp_atomic']
  bench_sources += 'peers/openmp_histogram.cc'
endif

if have_cuda
  peers += ['cub', 'cub_reproducible', 'cub_segmented_sort', 'cub_segmented_radix',
    'atomic_global', 'atomic_shared']
  foreach name : ['cub', 'cub_sort', 'atomic']
    bench_sources += custom_target(name + '.cu.o',
      input: 'peers' / name + '.cu',
      output: name + '.cu.o',
      depfile: name + '.cu.d',
      command: nvcc_command + ['-DNDEBUG', '-Xcompiler=-fPIC', '-I' + meson.current_source_dir()]
        + (prefix != '' ? ['-I' + prefix / 'include/cccl'] : []),
    )
  endforeach
endif

peer_list = '&peer_flat_cpu,&peer_flat_gpu,&peer_uniform_cpu,&peer_uniform_gpu,'
peer_list += '&peer_sum_cpu,&peer_sum_gpu,'
foreach name : peers
  peer_list += '&peer_@0@,'.format(name)
endforeach

executable('lockstep-bench', bench_sources,
  c_args: bench_args + ['-DPEERS=' + peer_list],
  cpp_args: ['-O3', '-march=native', '-DNDEBUG'] + pragma_args,
  dependencies: bench_deps,
)
executable('lockstep-tiny-call', 'tiny_call.c', dependencies: lockstep_dep)
if have_mpi
  executable('lockstep-bench-mpi', 'mpi.c',
    c_args: ['-O3', '-march=native'] + pragma_args,
    dependencies: [lockstep_mpi_dep, openmp_dep],
  )
endif
summary({'Benchmark peers': peers}, list_sep: ', ')
