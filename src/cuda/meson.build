have_cuda = false
