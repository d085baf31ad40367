test_sources += files('copies.c', 'histograms.c', 'indexing.c', 'orderings.c', 'repeats.c',
  'too_large.c', 'trees.c')
