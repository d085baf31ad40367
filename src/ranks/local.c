/* The functions that have a counterpart across ranks. */
#include "ranks/job.h"

const char *lks_collective_name(enum collective_kind kind)
{
    static const char *const names[] = {
        [ACROSS_REDUCE] = "lks_mpi_reduce",
        [ACROSS_REDUCE_AXES] = "lks_mpi_reduce_axes",
        [ACROSS_DOT] = "lks_mpi_dot",
        [ACROSS_SCAN] = "lks_mpi_scan",
        [ACROSS_BINCOUNT] = "lks_mpi_bincount",
        [ACROSS_HISTOGRAM] = "lks_mpi_histogram",
        [ACROSS_HISTOGRAM_EDGES] = "lks_mpi_histogram_edges",
    };
    return (unsigned)kind < LKS_COUNT_OF(names) ? names[kind] : "unknown";
}

lks_status lks_call_locally(lks_context *context, const struct collective *call)
{
    switch (call->kind) {
    case ACROSS_REDUCE: return lks_reduce(context, call->op, call->in, call->out);
    case ACROSS_REDUCE_AXES:
        return lks_reduce_axes(context, call->op, call->in, call->axes, call->out);
    case ACROSS_DOT: return lks_dot(context, call->op, call->in, call->second, call->out);
    case ACROSS_SCAN: return lks_scan(context, call->op, call->scan_kind, call->in, call->out);
    case ACROSS_BINCOUNT: return lks_bincount(context, call->in, call->second, call->out);
    case ACROSS_HISTOGRAM:
        return lks_histogram(context, call->in, call->second, call->lo, call->hi, call->out);
    default: return lks_histogram_edges(context, call->in, call->second, call->edges, call->out);
    }
}
