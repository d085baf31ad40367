# MPI's own headers are not held to our warnings.
mpi_dep = dependency('mpi', language: 'c', required: get_option('mpi'), include_type: 'system')
have_mpi = mpi_dep.found()
if not have_mpi
  subdir_done()
endif

mpi_sources = files('communicator.c', 'functions.c')
liblockstep_mpi = both_libraries('lockstep-mpi', mpi_sources,
  include_directories: private_include,
  dependencies: [lockstep_dep, mpi_dep],
  gnu_symbol_visibility: 'hidden',
  link_args: '-Wl,--version-script=' + exports,
  link_depends: exports,
  version: meson.project_version(),
  install: true,
  install_rpath: '$ORIGIN',
)
install_headers('../../include/lockstep/mpi.h', subdir: 'lockstep')

lockstep_mpi_dep = declare_dependency(
  link_with: liblockstep_mpi.get_shared_lib(),
  dependencies: [lockstep_dep, mpi_dep],
)
