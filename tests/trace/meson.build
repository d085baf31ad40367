test_sources += files('tracing.c', 'diff.c', 'dumps.c', 'files.c', 'records.c')
