have_mpi = false
if get_option('mpi').disabled()
  subdir_done()
endif

# The wrappers of Open MPI and of the MPICH family tell their flags alike, whereas older releases of
# Meson know only Open MPI. Without a wrapper, the compiler itself may be one.
mpicc = find_program(get_option('mpicc'), required: get_option('mpicc') != 'mpicc')
shown = mpicc.found() ? run_command(mpicc, '-show', check: false).stdout() : ''
# In C++, mpi.h would otherwise bring bindings that need a further library.
mpi_compile_args = ['-DOMPI_SKIP_MPICXX', '-DMPICH_SKIP_MPICXX']
mpi_link_args = []
foreach word : shown.replace('"', '').replace('-Xlinker ', '-Wl,').split()
  if word.startswith('-I')
    mpi_compile_args += '-isystem' + word.substring(2) # not held to our warnings
  elif word.startswith('-L') or word.startswith('-l') or word.startswith('-Wl,')
    mpi_link_args += word
  endif
endforeach
mpi_dep = declare_dependency(compile_args: mpi_compile_args, link_args: mpi_link_args)

have_mpi = get_option('mpi').require(
  cc.links('#include <mpi.h>\nint main(void) { return MPI_Init(0, 0); }', name: 'MPI',
    args: mpi_compile_args + mpi_link_args),
  error_message: 'no MPI program links; name the compiler wrapper of your MPI with -Dmpicc=PATH',
).allowed()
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
  soversion: soversion,
  install: true,
  install_rpath: '$ORIGIN',
)
install_headers('../../include/lockstep/mpi.h', subdir: 'lockstep')

lockstep_mpi_dep = declare_dependency(
  link_with: liblockstep_mpi.get_shared_lib(),
  dependencies: [lockstep_dep, mpi_dep],
)
