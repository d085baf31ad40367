library_sources += files(
  'conclude.c', 'contribute.c', 'exchange.c', 'local.c', 'meet.c', 'packet.c', 'run.c', 'scan.c',
)
