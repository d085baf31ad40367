library_sources = files('core/bins.c', 'core/error.c', 'core/fault.c', 'core/layout.c',
  'core/version.c')
library_parts = [] # static libraries that are compiled with flags of their own
library_deps = [math_dep, dl_dep, threads_dep, openmp_dep]

subdir('flags')
# An empty header, without which nothing of the library is built.
library_sources += custom_target('vetted.h', input: flags_probe, output: 'vetted.h', capture: true,
  command: [vet_flags, 'probe', '@INPUT@'])

subdir('cpu')
subdir('cuda')
subdir('jit')
subdir('dispatch')
subdir('trace')
subdir('ranks')

# It never changes, since every release runs the programs of the earlier ones.
soversion = '0'
exports = meson.current_source_dir() / 'exports.map'
liblockstep = both_libraries('lockstep', library_sources,
  include_directories: private_include,
  link_whole: library_parts,
  dependencies: library_deps,
  gnu_symbol_visibility: 'hidden',
  # Without nodelete, dlclose would unmap code that OpenMP's and CUDA's threads still run.
  link_args: ['-Wl,-z,nodelete', '-Wl,--version-script=' + exports],
  link_depends: exports,
  version: meson.project_version(),
  soversion: soversion,
  override_options: 'unity=off', # static functions of different files share names
  install: true,
)
install_subdir('../include/lockstep', install_dir: get_option('includedir'), exclude_files: 'mpi.h')

lockstep_dep = declare_dependency(
  link_with: liblockstep.get_shared_lib(),
  include_directories: public_include,
)
# For the tests, which share the library's flags.
lockstep_static_dep = declare_dependency(
  link_with: liblockstep.get_static_lib(),
  include_directories: public_include,
  dependencies: library_deps,
)

subdir('mpi')
