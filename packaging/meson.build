# How other builds find the libraries: as a Meson subproject, by pkg-config and by CMake.

# Installed files name one another by relative paths only, so that the prefix can move.
prefix = get_option('prefix')
libdir = prefix / get_option('libdir')
relative = {}
foreach name, ends : {
  'libdir to prefix': [libdir, prefix],
  'libdir to includedir': [libdir, prefix / get_option('includedir')],
  'bindir to libdir': [prefix / get_option('bindir'), libdir],
}
  relative += {name: run_command('realpath', '--canonicalize-missing', '--no-symlinks',
    '--relative-to', ends, check: true).stdout().strip()}
endforeach

# What the static library needs. -fopenmp would give the runtime of the user's compiler, so ask ours
# what that flag adds to a link.
system_libs = []
if openmp_dep.found()
  dry_run = cc.cmd_array() + ['-###', '-x', 'c', '/dev/null']
  plain = run_command(dry_run, check: false).stderr().replace('"', '').split()
  foreach word : run_command(dry_run, '-fopenmp', check: false).stderr().replace('"', '').split()
    if (word.startswith('-L') or word.startswith('-l')) and word not in plain + ['-lpthread']
      system_libs += word
    endif
  endforeach
endif
system_libs += ['-lm', '-ldl', '-lrt', '-lpthread']

# It also needs the CUDA runtime that it was compiled for. With a copy in the prefix, the user's
# machine needs no toolkit.
cudart_libs = []
if have_cuda
  configure_file(input: cudart_archive, output: 'libcudart_static.a', copy: true,
    install_dir: get_option('libdir') / 'lockstep', install_tag: 'devel')
  cudart_libs = ['-L${libdir}/lockstep', '-lcudart_static']
endif

packages = {
  'lockstep': {
    'description': 'Parallel primitives that give the same bits on GPUs and CPUs',
    'library': liblockstep,
    'dependency': lockstep_dep,
    'cflags': ['-I${includedir}'],
    'private_libs': cudart_libs + system_libs,
  },
}
if have_mpi
  packages += {'lockstep-mpi': {
    'description': 'lockstep across MPI ranks',
    'library': liblockstep_mpi,
    'dependency': lockstep_mpi_dep,
    'needs': ['lockstep'],
    'cflags': mpi_compile_args,
    'libs': mpi_link_args,
  }}
endif
if have_fortran
  packages += {'lockstep-fortran': {
    'description': 'lockstep for Fortran',
    'library': liblockstep_fortran,
    'dependency': lockstep_fortran_dep,
    'needs': ['lockstep'],
    # pkg-config would drop -I/usr/include, where gfortran does not look for modules.
    'cflags': ['-I${includedir}/lockstep/fortran'],
  }}
endif
if have_mpi_fortran
  packages += {'lockstep-mpi-fortran': {
    'description': 'lockstep across MPI ranks, for Fortran',
    'library': liblockstep_mpi_fortran,
    'dependency': lockstep_mpi_fortran_dep,
    'needs': ['lockstep-fortran', 'lockstep-mpi'],
    'cflags': mpi_fortran_args,
    'libs': mpi_fortran_link_args,
  }}
endif

components = []
static_deps = {}
foreach name, package : packages
  needs = package.get('needs', [])
  components += name.replace('lockstep-', '').underscorify()

  if name == 'lockstep'
    static_dep = declare_dependency(link_with: liblockstep.get_static_lib(),
      include_directories: public_include)
  else
    # Meson would follow the installed archive with the shared libraries that its twin links to.
    shared = package['library'].get_shared_lib()
    static_needs = []
    foreach need : needs
      static_needs += static_deps[need]
    endforeach
    static_dep = declare_dependency(
      link_with: static_library(name + '-alone', build_by_default: false, pic: true,
        objects: shared.extract_all_objects(recursive: true)),
      compile_args: name.endswith('fortran') ? '-I' + shared.full_path() + '.p' : [], # the module
      link_args: package.get('libs', []),
      dependencies: [package['dependency'].partial_dependency(compile_args: true, includes: true),
        static_needs],
    )
  endif
  static_deps += {name: static_dep}

  # The first of these also answers a parent that does not say which it wants.
  foreach static : get_option('default_library') == 'static' ? [true, false] : [false, true]
    meson.override_dependency(name, static ? static_dep : package['dependency'], static: static)
  endforeach

  # For a static dependency, Meson takes the archive of each -l, and an MPI's archives need more
  # than its wrapper names. So name the shared libraries of the MPI, if it has them.
  libs = []
  foreach word : package.get('libs', [])
    if not word.startswith('-l')
      libs += word
    elif word.contains('mpi')
      libs += '-l:lib@0@.so'.format(word.substring(2))
    endif
  endforeach
  if libs != [] and not cc.links('int main(void) { return 0; }', args: libs,
      name: 'a shared MPI for ' + name)
    libs = package['libs']
  endif
  requires = []
  foreach need : needs
    requires += '@0@ = @1@'.format(need, meson.project_version())
  endforeach
  configure_file(input: 'lockstep.pc.in', output: name + '.pc',
    configuration: {
      'PREFIX': relative['libdir to prefix'],
      'INCLUDEDIR': relative['libdir to includedir'],
      'NAME': name,
      'DESCRIPTION': package['description'],
      'VERSION': meson.project_version(),
      'REQUIRES': ', '.join(requires),
      'CFLAGS': ' '.join(package['cflags']),
      'LIBS': ' '.join(['-l' + name] + libs),
      'PRIVATE_LIBS': ' '.join(package.get('private_libs', [])),
    },
    install_dir: get_option('libdir') / 'pkgconfig',
    install_tag: 'devel',
  )
endforeach

cmake_config = {
  'VERSION': meson.project_version(),
  'SOVERSION': soversion,
  'INCLUDEDIR': relative['libdir to includedir'],
  'COMPONENTS': ' '.join(components),
  'CUDART': have_cuda ? '${libdir}/lockstep/libcudart_static.a' : '',
  'SYSTEM_LIBS': ' '.join(system_libs),
}
foreach key, name : {'MPI': 'lockstep-mpi', 'MPI_FORTRAN': 'lockstep-mpi-fortran'}
  cmake_config += {
    key + '_CFLAGS': ' '.join(packages.get(name, {}).get('cflags', [])),
    key + '_LIBS': ' '.join(packages.get(name, {}).get('libs', [])),
  }
endforeach
foreach name : ['lockstep-config.cmake', 'lockstep-config-version.cmake']
  configure_file(input: name + '.in', output: name, configuration: cmake_config, format: 'cmake@',
    install_dir: get_option('libdir') / 'cmake' / 'lockstep', install_tag: 'devel')
endforeach
