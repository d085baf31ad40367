test_sources += files('copies.c', 'histograms.c', 'indexing.c', 'orderings.c', 'repeats.c', 'trees.c')
if have_cuda
  test_sources += files('too_large.c')
endif
