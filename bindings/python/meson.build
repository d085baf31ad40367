if not get_option('python')
  subdir_done()
endif

python = import('python').find_installation(pure: false)

# One wheel then serves all later releases of Python.
stable_abi = {}
if meson.version().version_compare('>=1.3')
  stable_abi = {'limited_api': '3.10'}
endif

# The module holds its own copy of the library, and shows none of its names to the process.
python.extension_module('_core', 'core/calls.c', 'core/dlpack.c', 'core/handles.c', 'core/module.c',
  'core/view.c',
  dependencies: [lockstep_static_dep, python.dependency().as_system()],
  link_args: ['-Wl,--exclude-libs,ALL', '-Wl,-z,nodelete'],
  subdir: 'lockstep',
  install: true,
  install_tag: 'python-runtime',
  kwargs: stable_abi,
)

sources = ['py.typed', '_core.pyi']
foreach name : ['__init__', '_call', '_context', '_cross_check', '_errors', '_histogram', '_kernel',
  '_libraries', '_operators', '_products', '_reduce', '_scan', '_select', '_sort', '_types']
  sources += name + '.py'
endforeach
foreach source : sources
  python.install_sources('lockstep' / source, subdir: 'lockstep')
endforeach
