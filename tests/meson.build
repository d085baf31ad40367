criterion_dep = dependency('criterion',
  required: get_option('tests'),
  default_options: ['tests=false', 'samples=false', 'cxx-support=disabled', 'i18n=disabled',
    'theories=disabled', 'diffs=disabled', 'werror=false'],
)
if not criterion_dep.found()
  subdir_done()
endif

test_sources = files(
  'support/harness.c',
  'support/main.c',
)

suite = executable('lockstep-tests', test_sources,
  include_directories: private_include,
  dependencies: [lockstep_static_dep, criterion_dep.as_system()],
)

paths = {
  'LOCKSTEP_TEST_LIBRARY': liblockstep.get_shared_lib().full_path(),
  'LOCKSTEP_TEST_DATA': meson.project_source_root() / '..' / 'shared' / 'data',
}
programs = [liblockstep.get_shared_lib()]
if is_variable('lockstep_command')
  paths += {'LOCKSTEP_TEST_COMMAND': lockstep_command.full_path()}
  programs += lockstep_command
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
