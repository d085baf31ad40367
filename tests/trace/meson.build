test_sources += files(
  'heat.c', 'tracing.c',
  'compare.c', 'diff.c', 'dumps.c', 'files.c', 'planted_bug.c', 'records.c',
)
if have_cuda
  test_sources += files('cuda.c')
endif
