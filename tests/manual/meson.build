# The manual's snippets and transcripts, run from the pages themselves. A template (*.in) gives
# snippets their variables, and checks their results.
python3 = find_program('python3')
manual_pages = files('../../README.md', '../../docs/api.md', '../../docs/backends.md',
  '../../docs/cross-checking.md', '../../docs/kernels.md', '../../docs/mpi.md')

templates = ['api.c', 'diffuse-cpu.c', 'diffuse-emulated.c', 'heat.c', 'kernels.c', 'readme.c']
templates += have_cuda ? ['backends.c', 'diffuse-gpu.cu'] : []
templates += have_mpi ? ['mpi.c', 'mpi-example.c'] : []
filled = {}
foreach name : templates
  filled += {name: custom_target('manual-' + name,
    input: name + '.in',
    output: name,
    command: [python3, '-B', files('fill.py'), '@INPUT@'],
    capture: true,
    depend_files: manual_pages + files('pages.py'),
  )}
endforeach

manual_programs = [lockstep_command]
foreach name : ['api', 'kernels', 'readme']
  manual_programs += executable(name, filled[name + '.c'], dependencies: [lockstep_dep, math_dep])
endforeach
foreach name : ['cpu', 'emulated']
  manual_programs += executable('heat-' + name, filled['heat.c'], filled[f'diffuse-@name@.c'],
    dependencies: lockstep_dep)
endforeach

if have_cuda
  diffuse = custom_target('diffuse-gpu.cu.o',
    input: filled['diffuse-gpu.cu'],
    output: 'diffuse-gpu.cu.o',
    depfile: 'diffuse-gpu.cu.d',
    command: nvcc_command + ['--fmad=false', '-Xcompiler=' + host_flags,
      '-I' + meson.current_source_dir()],
  )
  foreach name, sources : {'backends': filled['backends.c'], 'heat-gpu': [filled['heat.c'], diffuse]}
    manual_programs += executable(name, sources, dependencies: [lockstep_dep, cudart_dep])
  endforeach
endif

manual_scopes = {'manual': []}
if have_mpi
  manual_scopes += {'manual-mpi': ['mpi']}
  manual_programs += poisson
  foreach name : ['mpi', 'mpi-example']
    manual_programs += executable(name, filled[name + '.c'], dependencies: lockstep_mpi_dep)
  endforeach
endif

foreach scope, args : manual_scopes
  foreach backend : ['cpu', 'cuda']
    test(f'@scope@-@backend@', python3,
      args: ['-B', files('sessions.py'), meson.project_build_root(), backend] + args,
      env: {'LOCKSTEP_CACHE_DIR': meson.current_build_dir() / 'cache'},
      depends: manual_programs,
      suite: 'manual',
      timeout: 120,
    )
  endforeach
endforeach
test('manual-references', python3, args: ['-B', files('references.py')], suite: 'manual')
