library_sources += files(
  'checkpoint.c', 'dump.c', 'fields.c', 'journal.c', 'pieces.c', 'settings.c', 'trace.c',
)
