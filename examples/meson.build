examples = [
  executable('jagged', 'jagged.c', npy_reader_sources,
    include_directories: '../tools',
    dependencies: lockstep_dep,
  ),
]
foreach name, readers : {
  'apriori': ['fimi.c', 'reader.c'],
  'blowfish': ['reader.c'],
  'jacobi': [],
  'particles': [],
  'regression': ['nist.c', 'reader.c'],
  'vortices': [],
}
  examples += executable(name, name + '.c', readers, dependencies: [lockstep_dep, math_dep])
endforeach
if have_mpi
  poisson = executable('poisson', 'poisson.c', dependencies: [lockstep_mpi_dep, math_dep])
endif
if have_mpi_fortran
  global_sums = executable('global_sums', 'global_sums.f90',
    fortran_args: ['-std=f2018', '-ffp-contract=off'],
    dependencies: lockstep_mpi_fortran_dep,
  )
endif
examples_folder = meson.current_build_dir()
