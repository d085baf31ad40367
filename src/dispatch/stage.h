/* Staging: giving a kernel its operands in the memory and layout that it takes.
 *
 * An operand is copied to scratch if it is in the wrong memory, has strides that the kernel has no
 * path for, or is aliased. So is every output of a call that is verified. */
#ifndef LKS_DISPATCH_STAGE_H
#define LKS_DISPATCH_STAGE_H

#include "dispatch/route.h"

/* One end of a move. */
struct end {
    struct engine *engine; /* one that can reach it */
    lks_array view;
    void *packed; /* contiguous on its side: what crosses between host and device */
};

/* Where a kernel found each operand. */
struct staging {
    const lks_array *views[MAX_OPERANDS]; /* the caller's own view, or that of the copy */
    struct end original[MAX_OPERANDS], copy[MAX_OPERANDS];
};

/* Stages a call for `engine` and launches it. */
lks_status lks_compute(const struct route *route, struct engine *engine, const struct call *call,
                       struct staging *staging);

/* Moves the staged outputs to the caller's memory. It takes no scratch. */
lks_status lks_deliver(const struct call *call, const struct staging *staging);

/* Copies an end to contiguous scratch of `engine`. */
lks_status lks_duplicate(struct end *from, struct engine *engine, struct end *copy);

/* Moves one operand straight into another. */
lks_status lks_move_operand(const struct route *route, const struct operand *from,
                            const struct operand *to);

#endif
