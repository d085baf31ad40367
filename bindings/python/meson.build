if not get_option('python')
  subdir_done()
endif

python = import('python').find_installation()

# The module holds its own copy of the library, and shows none of its names to the process.
core = {
  'sources': files('core/calls.c', 'core/dlpack.c', 'core/handles.c', 'core/module.c', 'core/view.c'),
  'dependencies': [lockstep_static_dep, python.dependency().as_system()],
  'link_args': ['-Wl,--exclude-libs,ALL', '-Wl,-z,nodelete'],
  'subdir': 'lockstep',
  'install': true,
  'install_tag': 'python-runtime',
}
if meson.version().version_compare('>=1.3') # as with pip. The wheel then serves later Pythons too
  python.extension_module('_core', limited_api: '3.10', kwargs: core)
else
  python.extension_module('_core', kwargs: core)
endif

sources = ['py.typed', '_core.pyi']
foreach name : ['__init__', '_call', '_context', '_cross_check', '_errors', '_histogram', '_kernel',
  '_libraries', '_operators', '_products', '_reduce', '_scan', '_select', '_sort', '_types']
  sources += name + '.py'
endforeach
foreach source : sources
  python.install_sources('lockstep' / source, subdir: 'lockstep', pure: false)
endforeach
