# These depend on no backend's configuration, so they run once and not as part of the suite.
test('table-reference',
  executable('table-reference', 'elementary.c', 'recompute.c', table_sources,
    objects: suite.extract_objects('support/arena.c', 'support/elements.c', 'support/harness.c',
      'support/reference.c', 'support/reference_exact.c', 'support/reference_histogram.c',
      'support/reference_sort.c', 'support/sanitizers.c'),
    include_directories: ['../../src', '../../tools'],
    dependencies: [lockstep_static_dep, criterion_dep.as_system(), have_cuda ? cudart_dep : []],
  ),
  timeout: 300,
)
# Other tests have the cores too, and threads that spin would take most of the time.
test('table', lockstep_command, args: ['check', '--table'], env: {'OMP_WAIT_POLICY': 'passive'},
  timeout: 300)
