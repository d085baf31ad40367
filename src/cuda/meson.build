have_cuda = false
library_sources += files('driver.c', 'absent.c')
