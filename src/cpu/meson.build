library_sources += files(
  'binning.c',
  'buckets.c',
  'byte_counts.c',
  'compare.c',
  'copy.c',
  'cuts.c',
  'digest.c',
  'digit_map.c',
  'engine.c',
  'fold.c',
  'gather.c',
  'histogram.c',
  'increment.c',
  'isa.c',
  'kernel.c',
  'kernel_columns.c',
  'kernel_feed.c',
  'kernel_nodes.c',
  'kernel_parts.c',
  'kernel_reduce.c',
  'kernel_rows.c',
  'leaves.c',
  'levels.c',
  'lines.c',
  'matmul.c',
  'matmul_grid.c',
  'nodes.c',
  'outlet.c',
  'pack.c',
  'pairs.c',
  'plane.c',
  'reduce.c',
  'reduce_flat.c',
  'round_partial.c',
  'scan.c',
  'scatter.c',
  'scratch.c',
  'segments.c',
  'select.c',
  'sort.c',
  'sorter.c',
  'split.c',
  'stretch.c',
  'tally.c',
  'team.c',
  'top_k.c',
)

# isa.c checks for the features that these flags allow.
avx2_flags = ['-mavx2', '-mfma', '-mbmi2']
avx512_flags = ['-mavx512f', '-mavx512bw', '-mavx512dq', '-mavx512vl', '-mprefer-vector-width=512']
cpu_isas = {'portable': {'vector_bytes': 16, 'flags': []}}
if host_machine.cpu_family() == 'x86_64'
  cpu_isas += {
    'avx2': {'vector_bytes': 32, 'flags': avx2_flags},
    'avx512': {'vector_bytes': 64, 'flags': avx2_flags + avx512_flags},
  }
endif

cpu_types = {
  'i8': 'int8_t', 'i16': 'int16_t', 'i32': 'int32_t', 'i64': 'int64_t',
  'u8': 'uint8_t', 'u16': 'uint16_t', 'u32': 'uint32_t', 'u64': 'uint64_t',
  'f32': 'float', 'f64': 'double',
}

# The variants of each template, as kernels_tmpl.c lists them. A variant reads the type that its
# name starts with, and computes in the one that it ends with.
unsigned_types = ['u8', 'u16', 'u32', 'u64']
float_types = ['f32', 'f64']
widenings = [
  'i8_to_u64', 'u8_to_u64', 'i16_to_u64', 'u16_to_u64', 'i32_to_u64', 'u32_to_u64', 'f32_to_f64',
]
cpu_templates = {
  'reduce': cpu_types.keys() + widenings,
  'scan': cpu_types.keys() + widenings,
  'locate': cpu_types.keys(),
  'count': unsigned_types + float_types,
  'exact_fold': float_types,
  'stubs': float_types,
  'exact': float_types,
  'select': unsigned_types,
  'binning': cpu_types.keys(),
  'weights': float_types,
  'split': unsigned_types,
  'sort': unsigned_types + float_types,
  'words': ['u32'],
  'top_k': unsigned_types + float_types,
  'matmul': float_types,
  'digest': unsigned_types + float_types,
  'compare': cpu_types.keys(),
}

cpu_parts = []
narrower = []
foreach isa, target : cpu_isas
  table_args = [f'-DISA=@isa@', f'-DTABLE=lks_kernels_@isa@', f'-DENGINE_NAME="cpu:@isa@"']
  cpu_parts += [[f'kernels_@isa@', 'kernels_tmpl.c', target['flags'] + table_args + narrower]]
  narrower = [f'-DNARROWER=lks_kernels_@isa@']
  foreach primitive, variants : cpu_templates
    foreach variant : variants
      types = variant.split('_to_')
      elem = primitive in ['binning', 'weights'] ? 'f64' : types[-1] # these work on doubles
      bits = elem.substring(1).to_int()
      args = target['flags'] + [
        f'-DISA=@isa@',
        f'-DVARIANT=@variant@',
        '-DINPUT=' + cpu_types[types[0]],
        '-DELEM=' + cpu_types[elem],
        f'-DELEM_BITS=uint@bits@_t',
        '-DVECTOR_BYTES=@0@'.format(target['vector_bytes']),
        '-DLANES=@0@'.format(target['vector_bytes'] * 8 / bits),
      ]
      cpu_parts += [[f'@primitive@_@variant@_@isa@', f'@primitive@_tmpl.c', args]]
    endforeach
  endforeach
endforeach

foreach part : cpu_parts
  library_parts += static_library(part[0], part[1],
    c_args: part[2],
    include_directories: private_include,
    gnu_symbol_visibility: 'hidden',
    pic: true,
  )
endforeach
