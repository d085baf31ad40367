# These depend on no backend's configuration, so they run once and not as part of the suite.
test('table-reference',
  executable('table-reference', 'recompute.c', table_sources,
    objects: suite.extract_objects(trial_sources),
    include_directories: '../../tools',
    dependencies: [lockstep_static_dep, criterion_dep.as_system(), have_cuda ? cudart_dep : []],
  ),
  timeout: 300,
)
# Other tests have the cores too, and threads that spin would take most of the time.
test('table', lockstep_command, args: ['check', '--table'], env: {'OMP_WAIT_POLICY': 'passive'},
  timeout: 300)
