/* What `lockstep check` computes: one problem for each primitive. Users compare its digests
 * between machines and releases, so neither the problems nor their inputs may change. */
#ifndef TOOLS_WORKLOADS_H
#define TOOLS_WORKLOADS_H

#include "array.h"

enum guide { UNGUIDED, BY_OFFSETS, BY_PARENTS, BY_MASK, BY_INDICES, BY_EDGES, BY_BINS };

/* A problem's operands are packed into one input vector and one output vector. A third, the guide,
 * says which elements to take, or where they go. */
struct problem {
    char description[128];
    int64_t size; /* the elements, or for matmul the scale of the matrices */
    lks_type in_type, out_type;
    int64_t in_count, guide_count, out_count;
    enum guide guide;
    int spread;       /* 2^k - 1: a float lies within 2^s of zero, for a random s up to this */
    double work;      /* the bytes read and written, or the floating-point operations */
    const char *unit; /* of 10^9 of those in a second */
};

struct call {
    lks_context *context;
    const struct problem *problem;
    lks_array in, guide, out; /* in the context's own memory */
};

struct workload {
    const char *primitive;
    struct problem (*pose)(int64_t size);
    lks_status (*solve)(const struct call *call);
};

extern const struct workload workloads[]; /* a NULL primitive ends them */

#endif
