/* The public functions, which only describe their calls. */
#include "mpi/communicator.h"

lks_status lks_mpi_reduce(lks_context *context, MPI_Comm comm, lks_op op, lks_array in,
                          lks_array out)
{
    const struct collective call = {ACROSS_REDUCE, op, .in = in, .out = out};
    return lks_run_on(context, comm, &call);
}

lks_status lks_mpi_reduce_axes(lks_context *context, MPI_Comm comm, lks_op op, lks_array in,
                               uint32_t axes, lks_array out)
{
    const struct collective call = {ACROSS_REDUCE_AXES, op, .axes = axes, .in = in, .out = out};
    return lks_run_on(context, comm, &call);
}

lks_status lks_mpi_dot(lks_context *context, MPI_Comm comm, lks_op op, lks_array x, lks_array y,
                       lks_array out)
{
    const struct collective call = {ACROSS_DOT, op, .in = x, .second = y, .out = out};
    return lks_run_on(context, comm, &call);
}

lks_status lks_mpi_scan(lks_context *context, MPI_Comm comm, lks_op op, lks_scan_kind kind,
                        lks_array in, lks_array out)
{
    const struct collective call = {ACROSS_SCAN, op, kind, .in = in, .out = out};
    return lks_run_on(context, comm, &call);
}

lks_status lks_mpi_bincount(lks_context *context, MPI_Comm comm, lks_array in, lks_array weights,
                            lks_array out)
{
    const struct collective call = {ACROSS_BINCOUNT, .in = in, .second = weights, .out = out};
    return lks_run_on(context, comm, &call);
}

lks_status lks_mpi_histogram(lks_context *context, MPI_Comm comm, lks_array in, lks_array weights,
                             double lo, double hi, lks_array out)
{
    const struct collective call = {ACROSS_HISTOGRAM, .lo = lo,          .hi = hi,
                                    .in = in,         .second = weights, .out = out};
    return lks_run_on(context, comm, &call);
}

lks_status lks_mpi_histogram_edges(lks_context *context, MPI_Comm comm, lks_array in,
                                   lks_array weights, lks_array edges, lks_array out)
{
    const struct collective call = {ACROSS_HISTOGRAM_EDGES, .in = in, .second = weights,
                                    .edges = edges, .out = out};
    return lks_run_on(context, comm, &call);
}
