# Refuses -ffast-math and its kind, at setup if Meson shows the flag.
vet_flags = find_program('vet.sh')
foreach place, flags : {'CC': cc.cmd_array(), 'CFLAGS or c_args': get_option('c_args'),
  'LDFLAGS or c_link_args': get_option('c_link_args')}
  verdict = run_command(vet_flags, 'words', place, flags, check: false)
  assert(verdict.returncode() == 0, verdict.stderr())
endforeach
verdict = run_command(cc.cmd_array(), get_option('c_args'), '-fsyntax-only', '-w', '-x', 'c',
  files('ieee.h'), check: false)
assert(verdict.returncode() == 0, verdict.stderr())

# It does not show a parent project's global arguments, or what a wrapper adds. Those reach this too.
flags_probe = shared_module('lockstep-flags', 'probe.c',
  c_args: cc.get_supported_arguments('-frecord-gcc-switches', '-fno-lto'),
  override_options: 'b_lto=false',
)
