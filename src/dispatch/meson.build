library_sources += files(
  # The path that every call takes
  'check.c', 'overlap.c', 'route.c', 'run.c', 'stage.c', 'verify.c',
  # Contexts, memory and views
  'context.c', 'describe.c', 'memory.c', 'stream.c', 'view.c',
  # The primitives, and what some of them share
  'compare.c', 'copy.c', 'digest.c', 'dot.c', 'gather.c', 'histogram.c', 'kernel.c', 'matmul.c',
  'reduce.c', 'round_partial.c', 'scan.c', 'segments.c', 'select.c', 'sort.c', 'split.c', 'top_k.c',
  'kernel_axes.c', 'lines.c', 'operators.c', 'ordering.c',
)
