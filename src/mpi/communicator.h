#ifndef LKS_MPI_COMMUNICATOR_H
#define LKS_MPI_COMMUNICATOR_H

#include "ranks/ranks.h"

#include <lockstep/mpi.h>

/* Has the core run a call on the ranks of `comm`. */
lks_status lks_run_on(lks_context *context, MPI_Comm comm, const struct collective *collective);

#endif
