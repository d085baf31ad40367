lockstep_command = executable('lockstep',
  files(
    'array.c', 'backends.c', 'check.c', 'dtype.c', 'help.c', 'histogram.c', 'info.c', 'main.c',
    'matmul.c', 'message.c', 'npy_header.c', 'npy_read.c', 'npy_write.c', 'number.c', 'options.c',
    'reduce.c', 'replace.c', 'results.c', 'split.c', 'trial.c', 'workloads.c',
  ),
  c_args: '-DLOCKSTEP_VERSION="@0@"'.format(meson.project_version()),
  dependencies: [lockstep_dep, math_dep],
  install: true,
  install_rpath: get_option('prefix') / get_option('libdir'),
)
