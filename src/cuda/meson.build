# nvcc runs as a custom command. Meson's CUDA language would make it the linker of every program
# that uses lockstep, and in Meson 1.0 misses changed headers.
library_sources += files('driver.c')

nvcc = find_program('nvcc', required: get_option('cuda'))
have_cuda = nvcc.found()

if have_cuda
  release = run_command(nvcc, '--version', check: true).stdout().split('release ')[1].split(',')[0]

  # A trial shows that nvcc accepts the host's C++ compiler, and prints where the toolkit is.
  trial = run_command(nvcc, '--verbose', '-x', 'cu', '-c', '/dev/null',
    '-o', meson.current_build_dir() / 'trial.o', check: false)
  cuda_include_args = []
  cuda_library_dirs = []
  complaints = []
  foreach line : trial.stderr().split('\n')
    if line.startswith('#$ INCLUDES=') or line.startswith('#$ LIBRARIES=')
      foreach word : line.replace('"', ' ').split()
        if word.startswith('-I')
          cuda_include_args += ['-isystem', word.substring(2)]
        elif word.startswith('-L')
          cuda_library_dirs += word.substring(2)
        endif
      endforeach
    elif not line.startswith('#')
      complaints += line
    endif
  endforeach
  cudart_archive = run_command(cc.cmd_array(), '-print-file-name=libcudart_static.a',
    check: false).stdout().strip()
  foreach folder : cuda_library_dirs
    if fs.is_file(folder / 'libcudart_static.a')
      cudart_archive = folder / 'libcudart_static.a'
    endif
  endforeach
  cudart = cc.find_library('cudart_static', dirs: cuda_library_dirs, required: false)

  cuda_archs = get_option('cuda-archs')
  assert(cuda_archs.length() > 0, 'cuda-archs is empty')
  if cuda_archs == ['native']
    cuda_archs = run_command(find_program('native-archs.sh'), nvcc, check: true).stdout().split()
  endif

  obstacle = ''
  if release.version_compare('<12')
    obstacle = f'nvcc is release @release@, and lockstep needs 12 or later'
  elif trial.returncode() != 0
    obstacle = 'nvcc cannot compile an empty file:\n' + '\n'.join(complaints)
  elif not cudart.found() or not fs.is_file(cudart_archive)
    obstacle = 'the toolkit has no libcudart_static'
  elif cuda_archs.length() == 0
    obstacle = 'cuda-archs is native, and nvidia-smi shows no GPU of architecture 75 or later'
  endif
  if obstacle != ''
    assert(not get_option('cuda').enabled(), obstacle)
    warning('Building without CUDA, because ' + obstacle)
    have_cuda = false
  endif
endif

if not have_cuda
  library_sources += files('absent.c')
  subdir_done()
endif

# The runtime is static, so that the library loads where CUDA is not installed.
cudart_dep = declare_dependency(
  compile_args: cuda_include_args,
  dependencies: [cudart, dl_dep, threads_dep, cc.find_library('rt', required: false)],
)
library_deps += cudart_dep

# nvcc takes flags from the environment, which may change after setup.
verdict = run_command(vet_flags, 'nvcc', 'true', check: false)
assert(verdict.returncode() == 0, verdict.stderr())
nvcc_command = [vet_flags, 'nvcc', nvcc, '-std=c++17', '-O3',
  '-I' + meson.project_source_root() / 'include',
  '-c', '@INPUT@', '-o', '@OUTPUT@', '-MD', '-MF', '@DEPFILE@']
foreach arch : cuda_archs
  number = arch.split('-')[0]
  letters = number
  foreach digit : range(10)
    letters = letters.replace(digit.to_string(), '')
  endforeach
  assert(arch in [number, number + '-virtual'] and letters == '' and number.version_compare('>=75'),
    'cuda-archs takes native alone, or values such as 90 and 75-virtual from 75 up, and not ' + arch)
  if arch == number
    nvcc_command += '-gencode=arch=compute_@0@,code=sm_@0@'.format(number)
  endif
  if arch != number or arch == cuda_archs[-1]
    nvcc_command += '-gencode=arch=compute_@0@,code=compute_@0@'.format(number)
  endif
endforeach
if release.version_compare('>=12.8')
  nvcc_command += '--compress-mode=size'
endif
if get_option('debug')
  nvcc_command += '-lineinfo'
endif
if get_option('werror')
  nvcc_command += ['-Werror=all-warnings', '-Xcompiler=-Werror']
endif

# Without exceptions and guarded statics, the objects need no C++ library.
host_flags = '-fPIC,-fvisibility=hidden,-fno-exceptions,-fno-threadsafe-statics,-Wall,-Wextra'
library_sources += files('engine.c', 'kernel.c', 'resident.c')
cuda_units = [
  'axes', 'columns', 'compare', 'copy', 'digest', 'edges', 'exact', 'exact_segments',
  'exact_short_lines', 'exact_strands', 'gather', 'histogram', 'histogram_floats', 'increment',
  'matmul', 'matmul_direct', 'matmul_fma', 'matmul_panels', 'matmul_tensor', 'matmul_vectors',
  'partition', 'probe', 'radix', 'reduce', 'reduce_any_order', 'reduce_nodes', 'reduce_segments',
  'reduce_strands', 'reduce_tree', 'scan', 'scan_segments', 'segments', 'select', 'short_lines',
  'sort', 'sort_in_pieces', 'sort_short_rows', 'split', 'strands', 'tensor_trial', 'top_k',
  'top_k_short_rows',
]
foreach name : cuda_units
  library_sources += custom_target(name + '.cu.o',
    input: name + '.cu',
    output: name + '.cu.o',
    depfile: name + '.cu.d',
    command: nvcc_command + ['--fmad=false', '-Xcompiler=' + host_flags,
      '-I' + meson.project_source_root() / 'src'],
  )
endforeach
