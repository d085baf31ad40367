// mpi.h is another header in C++, with other needs.
#include "ranks.c"
