library_sources += files(
  # The path that every call takes
  'check.c', 'overlap.c', 'route.c', 'run.c', 'stage.c', 'verify.c',
  # Contexts, memory and views
  'context.c', 'describe.c', 'memory.c', 'stream.c', 'view.c',
  # The primitives
  'copy.c', 'digest.c', 'histogram.c', 'matmul.c', 'reduce.c', 'scan.c', 'split.c',
)
