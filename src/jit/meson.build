library_sources += files(
  # From a user's source to the text for a compiler
  'definitions.c', 'generate.c', 'glue.c', 'parameters.c', 'program.c', 'source.c', 'text.c',
  'tokens.c', 'translate.c', 'vet.c',
  # From that text to code that runs
  'cache.c', 'cc.c', 'diagnose.c', 'modules.c', 'nvrtc.c', 'shared_object.c',
)

embedded = {
  'prelude': files('embedded/prelude.h', 'embedded/exact_math.h',
    'embedded/exact_f64.h', 'embedded/exact_tmpl.h', 'embedded/exact_f32.h', 'embedded/exact_tmpl.h',
    'embedded/exp_log.h', 'embedded/sin_cos.h', 'embedded/functions.h', '../core/kernel_abi.h',
    'embedded/call.h'),
  'operators': files('embedded/operators_begin.h', '../core/operators_tmpl.h',
    'embedded/operators_end.h'),
  'cpu': files('../flags/ieee.h', 'embedded/values.h', '../cpu/kernel_loops.h', 'embedded/cpu.h',
    'embedded/cpu_sums.h', 'embedded/cpu_planes.h', 'embedded/cpu_table.h'),
  'gpu': files('embedded/values.h', '../core/exact.h', 'embedded/gpu_exact.cuh',
    'embedded/gpu_map.cuh', 'embedded/gpu_tree.cuh', 'embedded/gpu_reduce.cuh'),
}
embed_command = [find_program('embed.sh')]
foreach name, parts : embedded
  embed_command += [name + ':', parts]
endforeach
library_sources += custom_target('embedded.c', output: 'embedded.c', command: embed_command,
  capture: true)

jit_config = configuration_data()
jit_config.set_quoted('LKS_CUDA_MAJOR', have_cuda ? release.split('.')[0] : '13')
jit_config.set_quoted('LKS_CUDA_LIBRARIES', have_cuda and cuda_library_dirs.length() > 0
  ? cuda_library_dirs[-1] : '/usr/local/cuda/lib64')
foreach isa, flags : {'AVX2': avx2_flags, 'AVX512': avx512_flags}
  jit_config.set(f'LKS_@isa@_FLAGS', '"' + '", "'.join(flags) + '"')
endforeach
configure_file(output: 'config.h', configuration: jit_config)
