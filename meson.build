project('lockstep', 'c',
  version: '0.1.0',
  license: 'Apache-2.0',
  meson_version: '>=0.61',
  default_options: ['c_std=c11', 'cpp_std=c++17', 'buildtype=release', 'warning_level=3'],
)

cc = meson.get_compiler('c')
fs = import('fs')

# The header is not generated, so that -Iinclude is all that a program needs of a checkout.
version_header = fs.read('include/lockstep/version.h')
version_parts = meson.project_version().split('.')
foreach name, value : {'MAJOR': version_parts[0], 'MINOR': version_parts[1],
  'PATCH': version_parts[2], 'STRING': '"@0@"'.format(meson.project_version())}
  assert(f'#define LKS_VERSION_@name@ @value@' in version_header.split('\n'),
    f'include/lockstep/version.h must define LKS_VERSION_@name@ as @value@, to agree with project()')
endforeach

# Contraction would fuse a multiply and an add that the contract keeps apart.
add_project_arguments('-ffp-contract=off', '-D_GNU_SOURCE', language: 'c')
add_project_arguments('-Wshadow', '-Wmissing-prototypes', '-Wstrict-prototypes', language: 'c')

# A parent's options replace our defaults. Its usual buildtype, debug, would leave the kernels
# unoptimised. Meson warns of the short spellings of these flags.
if meson.is_subproject()
  add_project_arguments('--std=c11', '--optimize=3', language: 'c')
endif

math_dep = cc.find_library('m')
dl_dep = cc.find_library('dl', required: false)
threads_dep = dependency('threads')
openmp_dep = dependency('openmp', required: get_option('openmp'))

public_include = include_directories('include')
private_include = include_directories('include', 'src')

subdir('src')
subdir('bindings/fortran')
subdir('bindings/python')
subdir('packaging')

# A parent project and pip get the tests only if they ask. The tests run the command and the examples.
embedded_build = meson.is_subproject() or get_option('python')
with_tests = embedded_build ? get_option('tests').enabled() : get_option('tests').allowed()
if with_tests or not get_option('python')
  subdir('tools')
endif
if with_tests or not embedded_build
  subdir('examples')
endif
if with_tests
  subdir('tests')
endif
if get_option('bench')
  subdir('bench')
endif

summary({'CUDA': have_cuda ? cuda_archs : false, 'OpenMP': openmp_dep.found(),
  'MPI': have_mpi, 'Fortran': have_fortran}, bool_yn: true, list_sep: ', ')
