/* The collectives of lockstep_mpi.f90. */
#include "views.h"

#include <lockstep/mpi.h>

#include <stdlib.h>
#include <string.h>

/* mpi_f08's type(MPI_Comm) holds just the integer handle. So one interface takes both, and the
 * module depends on none of MPI's. */
static MPI_Comm communicator(struct call *call, descriptor *comm)
{
    const bool may_be_handle =
        comm->type == CFI_type_struct || (comm->type & CFI_type_mask) == CFI_type_Integer;
    if (!may_be_handle || comm->rank != 0 || comm->elem_len != sizeof(MPI_Fint) ||
        !comm->base_addr) {
        lks_refuse_(call, "comm needs to be a type(MPI_Comm), or an INTEGER handle");
        return MPI_COMM_NULL;
    }
    /* MPI_Comm_f2c would abort. The core says what is wrong. */
    int initialized, finalized;
    MPI_Initialized(&initialized);
    MPI_Finalized(&finalized);
    return initialized && !finalized ? MPI_Comm_f2c(*(const MPI_Fint *)comm->base_addr)
                                     : MPI_COMM_NULL;
}

/* The rank that the core blames in a failure that all ranks share; -1 for any other. */
static int blamed_rank(void)
{
    static const char mark[] = ": rank ";
    const char *colon = strchr(lks_last_error(), ':');
    if (!colon || strncmp(colon, mark, strlen(mark)) != 0)
        return -1;
    return (int)strtol(colon + strlen(mark), NULL, 10);
}

/* If the binding refused an argument, the core has told the ranks only whose it was. That rank now
 * tells them why. */
static void end(struct call *call, MPI_Comm comm, lks_status status)
{
    const int rank = status == LKS_OK ? -1 : blamed_rank();
    if (rank >= 0) {
        char cause[sizeof call->cause];
        memcpy(cause, call->cause, sizeof cause);
        call->status = LKS_OK;
        if (MPI_Bcast(cause, sizeof cause, MPI_CHAR, rank, comm) == MPI_SUCCESS && cause[0]) {
            lks_refuse_(call, "rank %d: %s", rank, cause);
            call->status = status;
        }
    }
    lks_end_(call, status);
}

void lks_mpi_fortran_reduce(descriptor *comm, int op, descriptor *in, descriptor *out,
                            descriptor *dim, lks_context *const *context, int *stat,
                            descriptor *errmsg)
{
    struct call call = lks_begin_("lks_mpi_reduce", context, stat, errmsg);
    MPI_Comm ranks = communicator(&call, comm);
    const unsigned use = dim ? SHAPED : NUMBERS;
    const lks_array from = VIEW(in, LOGICALS | use), to = lks_results_(&call, op, out, use);
    end(&call, ranks,
        use == SHAPED ? lks_mpi_reduce_axes(call.context, ranks, op, from,
                                            lks_axes_(&call, dim, "in", from.rank), to)
                      : lks_mpi_reduce(call.context, ranks, op, from, to));
}

void lks_mpi_fortran_dot(descriptor *comm, int op, descriptor *x, descriptor *y, descriptor *out,
                         lks_context *const *context, int *stat, descriptor *errmsg)
{
    struct call call = lks_begin_("lks_mpi_dot", context, stat, errmsg);
    MPI_Comm ranks = communicator(&call, comm);
    end(&call, ranks,
        lks_mpi_dot(call.context, ranks, op, VIEW(x, LOGICALS), VIEW(y, LOGICALS),
                    VIEW(out, NUMBERS)));
}

void lks_mpi_fortran_scan(descriptor *comm, int op, int kind, descriptor *in, descriptor *out,
                          lks_context *const *context, int *stat, descriptor *errmsg)
{
    struct call call = lks_begin_("lks_mpi_scan", context, stat, errmsg);
    MPI_Comm ranks = communicator(&call, comm);
    end(&call, ranks,
        lks_mpi_scan(call.context, ranks, op, kind, VIEW(in, LOGICALS), VIEW(out, NUMBERS)));
}

void lks_mpi_fortran_bincount(descriptor *comm, descriptor *in, descriptor *out,
                              descriptor *weights, lks_context *const *context, int *stat,
                              descriptor *errmsg)
{
    struct call call = lks_begin_("lks_mpi_bincount", context, stat, errmsg);
    MPI_Comm ranks = communicator(&call, comm);
    end(&call, ranks,
        lks_mpi_bincount(call.context, ranks, VIEW(in, NUMBERS), VIEW(weights, LOGICALS | OPTIONAL),
                         VIEW(out, SHAPED)));
}

void lks_mpi_fortran_histogram(descriptor *comm, descriptor *in, double lo, double hi,
                               descriptor *out, descriptor *weights, lks_context *const *context,
                               int *stat, descriptor *errmsg)
{
    struct call call = lks_begin_("lks_mpi_histogram", context, stat, errmsg);
    MPI_Comm ranks = communicator(&call, comm);
    end(&call, ranks,
        lks_mpi_histogram(call.context, ranks, VIEW(in, NUMBERS),
                          VIEW(weights, LOGICALS | OPTIONAL), lo, hi, VIEW(out, SHAPED)));
}

void lks_mpi_fortran_histogram_edges(descriptor *comm, descriptor *in, descriptor *edges,
                                     descriptor *out, descriptor *weights,
                                     lks_context *const *context, int *stat, descriptor *errmsg)
{
    struct call call = lks_begin_("lks_mpi_histogram_edges", context, stat, errmsg);
    MPI_Comm ranks = communicator(&call, comm);
    end(&call, ranks,
        lks_mpi_histogram_edges(call.context, ranks, VIEW(in, NUMBERS),
                                VIEW(weights, LOGICALS | OPTIONAL), VIEW(edges, NUMBERS),
                                VIEW(out, SHAPED)));
}
