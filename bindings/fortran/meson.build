have_fortran = false
have_mpi_fortran = false
wanted = get_option('fortran')
if not add_languages('fortran', required: wanted, native: false)
  subdir_done()
endif

# The shims rely on gfortran's type codes, and on the descriptors that it has made since 12.
fc = meson.get_compiler('fortran')
wanted = wanted.require(fc.get_id() == 'gcc' and fc.version().version_compare('>=12'),
  error_message: 'the Fortran modules need gfortran 12 or later')
if wanted.disabled()
  subdir_done()
endif

# The C compiler may have no such header, or that of another Fortran compiler.
header = run_command(fc.cmd_array(), '-print-file-name=include/ISO_Fortran_binding.h',
  check: false).stdout().strip()
wanted = wanted.require(
  cc.compiles(f'#include "@header@"\nCFI_cdesc_t *array;', name: 'ISO_Fortran_binding.h'),
  error_message: f'the C compiler cannot read gfortran\'s @header@')
if wanted.disabled()
  subdir_done()
endif
configure_file(input: header, output: 'ISO_Fortran_binding.h', copy: true)
have_fortran = true

verdict = run_command(vet_flags, 'words', 'FC, FFLAGS or fortran_link_args', fc.cmd_array(),
  get_option('fortran_link_args'), check: false)
assert(verdict.returncode() == 0, verdict.stderr())

# The prototypes of the shims are Fortran's interfaces.
shim_args = ['-isystem' + meson.current_build_dir(), '-fvisibility=hidden',
  '-Wno-missing-prototypes']
fortran_exports = meson.current_source_dir() / 'exports.map'
fortran_library = {
  'c_args': shim_args,
  'fortran_args': '-std=f2018',
  'implicit_include_directories': false, # the copies of the modules here may be stale
  'link_args': '-Wl,--version-script=' + fortran_exports,
  'link_depends': fortran_exports,
  'version': meson.project_version(),
  'soversion': soversion,
  'override_options': 'unity=off',
  'install': true,
  'install_rpath': '$ORIGIN',
}

liblockstep_fortran = both_libraries('lockstep-fortran', 'lockstep.f90', 'shims.f90',
  'error_stop.f90', 'call.c', 'contexts.c', 'kernels.c', 'primitives.c', 'views.c',
  dependencies: lockstep_dep,
  kwargs: fortran_library,
)
lockstep_fortran_dep = declare_dependency(
  link_with: liblockstep_fortran.get_shared_lib(),
  dependencies: lockstep_dep,
)
modules = {'lockstep': liblockstep_fortran}

# The library needs only MPI's C side, but its users need the Fortran side of the same MPI.
if have_mpi
  wrapper = mpicc.found() ? mpicc.full_path() : 'mpicc'
  mpifort = find_program(wrapper.replace('mpicc', 'mpifort'), wrapper.replace('mpicc', 'mpif90'),
    required: false)
  shown = mpifort.found() ? run_command(mpifort, '-show', check: false).stdout() : ''
  mpi_fortran_args = []
  mpi_fortran_link_args = []
  foreach word : shown.replace('"', '').replace('-Xlinker ', '-Wl,').split()
    if word.startswith('-I') and import('fs').is_dir(word.substring(2))
      mpi_fortran_args += word
    elif word.startswith('-L') or word.startswith('-l') or word.startswith('-Wl,')
      mpi_fortran_link_args += word
    endif
  endforeach
  have_mpi_fortran = fc.links('use mpi_f08\ncall MPI_Init()\nend', name: 'mpi_f08',
    args: mpi_fortran_args + mpi_fortran_link_args)
endif

if have_mpi_fortran
  # Where Meson links C with Fortran, it puts the system's folders first, which may hold another
  # MPI. So the libraries go by their paths.
  folders = []
  mpi_libraries = []
  foreach word : mpi_fortran_link_args
    if word.startswith('-L')
      folders += word.substring(2)
    endif
    found = dependency('', required: false)
    if word.startswith('-l')
      found = cc.find_library(word.substring(2), dirs: folders, required: false)
    endif
    mpi_libraries += found.found() ? found : declare_dependency(link_args: word)
  endforeach

  liblockstep_mpi_fortran = both_libraries('lockstep-mpi-fortran', 'lockstep_mpi.f90',
    'mpi_shims.f90', 'mpi.c',
    link_with: liblockstep_mpi.get_shared_lib(),
    dependencies: [lockstep_fortran_dep, mpi_dep.partial_dependency(compile_args: true),
      mpi_libraries],
    kwargs: fortran_library,
  )
  lockstep_mpi_fortran_dep = declare_dependency(
    link_with: liblockstep_mpi_fortran.get_shared_lib(),
    compile_args: mpi_fortran_args,
    dependencies: [lockstep_fortran_dep, mpi_libraries],
  )
  modules += {'lockstep_mpi': liblockstep_mpi_fortran}
endif

# Meson leaves a module among the objects of its library, and has no way to install it from there.
foreach name, library : modules
  shared = library.get_shared_lib()
  custom_target(name + '.mod',
    input: shared,
    output: name + '.mod',
    command: ['cp', shared.full_path() + f'.p/@name@.mod', '@OUTPUT@'],
    install: true,
    install_dir: get_option('includedir') / 'lockstep' / 'fortran',
    install_tag: 'devel',
  )
endforeach
