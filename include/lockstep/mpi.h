/* lockstep across the ranks of an MPI communicator. Link liblockstep-mpi as well as liblockstep.
 *
 * The ranks' inputs, end to end in rank order, make one array. Each call gives the very bits that
 * its namesake in lockstep.h gives for that array, however it is cut. A rank's part may be empty.
 * - Every rank of `comm`, an intracommunicator, makes the call, as with any MPI collective.
 * - The ranks pass the same scalar arguments, types and number of results. Each may have its own
 *   backend, memory and strides. MPI sees only host memory, and only on the calling thread.
 * - If a rank's arguments are bad, or differ from the others', or its share of the work fails, all
 *   ranks return the same status and message, and write nothing. Only a failure in the last step,
 *   which writes `out`, is known to its rank alone.
 * - A call waits for the context's stream, and cannot be captured in a CUDA graph. */
#ifndef LOCKSTEP_MPI_H
#define LOCKSTEP_MPI_H

#include "lockstep.h"

#include <mpi.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Every rank receives the result. The positions of LKS_ARGMIN and LKS_ARGMAX count from the first
 * element of rank 0. */
LKS_API lks_status lks_mpi_reduce(lks_context *context, MPI_Comm comm, lks_op op, lks_array in,
                                  lks_array out);

/* Many reductions in one message. The axes that are not reduced are the same on all ranks, and the
 * elements of a result are those of each rank in turn. So with `axes` 0 it combines the ranks'
 * arrays element by element, like MPI_Allreduce but in the order of the tree. */
LKS_API lks_status lks_mpi_reduce_axes(lks_context *context, MPI_Comm comm, lks_op op, lks_array in,
                                       uint32_t axes, lks_array out);

LKS_API lks_status lks_mpi_dot(lks_context *context, MPI_Comm comm, lks_op op, lks_array x,
                               lks_array y, lks_array out);

/* Each rank receives the entries of its own elements. In an exclusive scan, any rank's `out` may
 * have one more, which receives the reduction up to the end of its part. */
LKS_API lks_status lks_mpi_scan(lks_context *context, MPI_Comm comm, lks_op op, lks_scan_kind kind,
                                lks_array in, lks_array out);

/* Every rank receives all bins. */
LKS_API lks_status lks_mpi_bincount(lks_context *context, MPI_Comm comm, lks_array in,
                                    lks_array weights, lks_array out);

LKS_API lks_status lks_mpi_histogram(lks_context *context, MPI_Comm comm, lks_array in,
                                     lks_array weights, double lo, double hi, lks_array out);

/* Each rank passes all the edges. */
LKS_API lks_status lks_mpi_histogram_edges(lks_context *context, MPI_Comm comm, lks_array in,
                                           lks_array weights, lks_array edges, lks_array out);

#ifdef __cplusplus
}
#endif

#endif
