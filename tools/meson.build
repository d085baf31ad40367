# The examples read their data with these too.
npy_reader_sources = files('array.c', 'dtype.c', 'message.c', 'npy_header.c', 'npy_read.c')

# The tests give these rows to their serial reference.
table_sources = [
  files('table/fills.c', 'table/row.c'),
  custom_target('digests.c', input: 'table/digests.txt', output: 'digests.c', capture: true,
    command: [find_program('table/embed.sh'), '@INPUT@']),
]

lockstep_command = executable('lockstep', npy_reader_sources, table_sources,
  files(
    'backends.c', 'bars.c', 'binning.c', 'chart.c', 'check.c', 'help.c', 'histogram.c', 'info.c',
    'inputs.c', 'main.c', 'matmul.c', 'nonzero.c', 'npy_write.c', 'number.c', 'options.c',
    'ordering.c', 'parts.c', 'reduce.c', 'replace.c', 'results.c', 'sort.c', 'split.c', 'trial.c',
    'workloads.c', 'table/solve.c', 'table/table.c',
    # Cross-checking
    'compare.c', 'diff.c', 'join.c', 'parting.c', 'trace_file.c', 'trace_line.c', 'trace_ranks.c',
    'trace_threads.c', 'walk.c',
  ),
  dependencies: [lockstep_dep, math_dep],
  install: true,
  install_rpath: '$ORIGIN' / relative['bindir to libdir'],
  override_options: 'unity=off',
)
meson.override_find_program('lockstep', lockstep_command)
