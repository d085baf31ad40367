# The library as a user's build sees it.
user_flags = get_option('b_sanitize') == 'none' ? [] : ['-fsanitize=' + get_option('b_sanitize')]
inputs = [meson.project_source_root(), liblockstep.get_shared_lib()]
as_c = inputs + cc.cmd_array() + user_flags + ['-std=c11']
on_cpu = {'LOCKSTEP_BACKEND': 'cpu'}

foreach name, package : packages
  test(name.replace('lockstep', 'exports'), find_program('exports.sh'),
    args: [meson.project_source_root(), package['library'].get_shared_lib()],
    depends: package['library'].get_static_lib(),
  )
endforeach
foreach name, path : {'exports': 'tests/packaging/exports', 'digests': 'tools/table/digests.txt'}
  test(name + '-grow', find_program('only_grows.sh'), args: meson.project_source_root() / path)
endforeach
test('only-grows', find_program('only_grows_test.sh'))
foreach page : ['README.md', 'docs/kernels.md']
  test(page, find_program('snippet.sh'), args: as_c,
    env: {'PAGE': page, 'LOCKSTEP_CACHE_DIR': meson.current_build_dir() / 'kernels'})
endforeach
test('fast-math-user', find_program('fast_math_user.sh'), args: as_c,
  env: {'COMPILER': ' '.join(cc.cmd_array())}, timeout: 300)
test('fast-math-build', find_program('fast_math_build.sh'),
  args: [meson.project_source_root(), ' '.join(cc.cmd_array())],
  env: {'HAVE_FORTRAN': have_fortran.to_string(), 'HAVE_CUDA': have_cuda.to_string()},
  timeout: 300,
)
test('headers-c', find_program('headers.sh'), args: as_c, env: on_cpu)

# The C compiler's own driver knows C++ where that is installed, and shares its sanitizers.
as_cpp = ['-x', 'c++', '-std=c++11']
if run_command(cc.cmd_array(), as_cpp, '-fsyntax-only', '/dev/null', check: false).returncode() == 0
  # Clang's check of function types would need the C++ library.
  as_cpp += cc.get_supported_arguments('-fno-sanitize=function')
  test('headers-c++', find_program('headers.sh'),
    args: inputs + cc.cmd_array() + user_flags + as_cpp,
    env: on_cpu,
  )
endif

if not have_mpi
  subdir_done()
endif
# scripts/test-packaging builds this one. The target gives the linters its flags.
executable('ranks', 'programs/ranks.c', dependencies: lockstep_mpi_dep, build_by_default: false)

mpi_library = liblockstep_mpi.get_shared_lib()
if mpicc.found()
  compiler = ' '.join(cc.cmd_array())
  wrapped = on_cpu + {'MPI_LIBRARY': mpi_library.full_path(), 'OMPI_CC': compiler,
    'MPICH_CC': compiler}
  by_wrapper = inputs + [mpicc.full_path()] + user_flags + ['-std=c11']
  test('headers-mpi', find_program('headers.sh'), args: by_wrapper, env: wrapped,
    depends: mpi_library)
  test('docs/mpi.md', find_program('snippet.sh'), args: by_wrapper,
    env: wrapped + {'PAGE': 'docs/mpi.md', 'RANKS': '3'}, depends: mpi_library)
endif
