have_fortran = false
