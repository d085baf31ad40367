examples = [
  executable('jagged', 'jagged.c', npy_reader_sources,
    include_directories: '../tools',
    dependencies: lockstep_dep,
  ),
  executable('particles', 'particles.c', dependencies: lockstep_dep),
]
examples_folder = meson.current_build_dir()
