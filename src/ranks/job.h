/* One rank's view of a call across ranks, and its steps. They run on valid arguments, and make
 * ordinary calls on the context. */
#ifndef LKS_RANKS_JOB_H
#define LKS_RANKS_JOB_H

#include "dispatch/call.h"
#include "ranks/packet.h"
#include "ranks/ranks.h"

struct job {
    lks_context *context;
    const struct ranks *ranks;
    const struct collective *call;
    uint32_t axes;           /* of `in` that are reduced */
    int64_t results;         /* 1 in a scan */
    int64_t length;          /* this rank's elements of each */
    uint64_t edges_digest;   /* 0 without edges */
    int64_t position, total; /* the lengths of the earlier ranks, and of all. A meeting sets them */
    struct packet *packet;
};

/* The status of a function in struct ranks. */
LKS_INLINE lks_status lks_check_transport(const char *cause)
{
    return cause ? LKS_FAIL(LKS_ERROR_MPI, "%s", cause) : LKS_OK;
}

/* "lks_mpi_reduce" and so on. */
const char *lks_collective_name(enum collective_kind kind);

/* Calls the namesake in lockstep.h, on this rank's operands. */
lks_status lks_call_locally(lks_context *context, const struct collective *call);

/* The check of a step's primitive, which has nothing left to refuse. */
static inline lks_status lks_trust(struct call *call)
{
    (void)call;
    return LKS_OK;
}

/* Takes all the steps below. `status` is that of this rank's checks. */
lks_status lks_exchange(struct job *job, lks_status status);

/* All ranks learn each other's `status`, and whether their calls match. They return the same. A
 * rank whose status is a failure needs no valid arguments. */
lks_status lks_meet(struct job *job, lks_status status);

/* Fills the words of the packet, from this rank's part. */
lks_status lks_contribute(const struct job *job);

/* Writes the results, from the merger of all packets. A packet of PARTIALS has room for the
 * results behind its words. */
lks_status lks_conclude(const struct job *job);

/* Scans this rank's part, given its own packet and the merger of those before. */
lks_status lks_continue_scan(const struct job *job, const struct packet *earlier);

#endif
