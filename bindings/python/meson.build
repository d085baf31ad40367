if not get_option('python')
  subdir_done()
endif
