if not have_fortran
  test('fortran', find_program('sh'), args: ['-c', 'echo "This build has no Fortran"; exit 77'])
  subdir_done()
endif

# Some checks compare with Fortran's own arithmetic, in which nothing may be fused.
strict = ['-std=f2018', '-ffp-contract=off']
checks = static_library('fortran-checks', 'checks.f90',
  fortran_args: strict,
  dependencies: lockstep_fortran_dep,
)
fortran_test = {'link_with': checks, 'dependencies': lockstep_fortran_dep,
  'link_language': 'fortran'}

fortran_tests = {}
foreach name, flags : {
  'arrangements': [],
  'contexts': [],
  'contract': [],
  'kernels': [],
  'products': [],
  'reductions': [],
  'refusals': ['-fpack-derived'],
}
  fortran_tests += {name: executable('fortran-' + name, name + '.f90',
    fortran_args: strict + flags,
    kwargs: fortran_test,
  )}
endforeach

# With the binding's own objects, so that the linker can put a spy behind them.
fortran_tests += {'sections': executable('fortran-sections', 'sections.f90', 'spy.c',
  objects: liblockstep_fortran.get_shared_lib().extract_all_objects(recursive: false),
  fortran_args: strict,
  link_args: '-Wl,--wrap=lks_copy',
  kwargs: fortran_test,
)}

cache = meson.current_build_dir() / 'kernels'
foreach name, program : fortran_tests
  foreach backend : ['cpu', 'cuda', 'verify']
    test(f'fortran-@name@-@backend@', program, suite: 'fortran', timeout: 120,
      env: {'LOCKSTEP_BACKEND': backend, 'LOCKSTEP_CACHE_DIR': cache})
  endforeach
endforeach

foreach model : ['openacc', 'openmp']
  flags = ['-f' + model, '-foffload=disable']
  program = executable('fortran-' + model, 'offload.F90',
    fortran_args: strict + flags,
    link_args: flags,
    kwargs: fortran_test,
  )
  foreach first, args : {model: [], 'lockstep': ['first']}
    test(f'fortran-@model@-@first@-first', program, args: args, suite: 'fortran',
      env: {'LOCKSTEP_BACKEND': 'auto'})
  endforeach
endforeach

test('fortran-outcomes', find_program('outcomes.sh'), suite: 'fortran', args: [
  executable('fortran-outcomes', 'outcomes.f90', fortran_args: strict, kwargs: fortran_test),
  meson.project_version(),
])

# As a user's build sees the module.
shared = liblockstep_fortran.get_shared_lib()
as_fortran = fc.cmd_array() + user_flags + ['-std=f2018', '-Wall', '-Wextra', '-Werror',
  '-I' + shared.full_path() + '.p', '-Wl,--no-as-needed', shared.full_path(),
  '-Wl,-rpath,' + import('fs').parent(shared.full_path())]
foreach script, subject : {'constants': 'include/lockstep', 'manual': 'docs/fortran.md'}
  test('fortran-' + script, find_program(script + '.sh'), suite: 'fortran', depends: shared,
    args: [meson.project_source_root() / subject] + as_fortran, env: {'LOCKSTEP_BACKEND': 'cpu'})
endforeach

if not have_mpi_fortran
  subdir_done()
endif
program = executable('fortran-ranks', 'ranks.f90',
  fortran_args: strict,
  kwargs: fortran_test + {'dependencies': lockstep_mpi_fortran_dep},
)
foreach backend, counts : {'cpu': ['1', '2', '3', '5'], 'cuda': ['1', '3'], 'verify': ['2']}
  foreach count : counts
    test(f'fortran-ranks-@backend@-@count@', find_program('../mpi/launch.sh'), suite: 'fortran',
      args: [count, program], env: {'LOCKSTEP_BACKEND': backend}, timeout: 120)
  endforeach
endforeach
test('fortran-global-sums', find_program('global_sums.sh'), suite: 'fortran', args: global_sums,
  env: {'LOCKSTEP_BACKEND': 'cpu'}, timeout: 300)
