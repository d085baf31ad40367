/* One problem, solved and timed on one backend. */
#ifndef TOOLS_TRIAL_H
#define TOOLS_TRIAL_H

#include "backends.h"
#include "workloads.h"

struct trial {
    const struct workload *workload;
    const struct problem *problem;
    const struct array *input, *guide;
    unsigned char poison; /* fills the output first, to expose what a backend leaves unwritten */

    struct array output;
    uint64_t digest; /* of the output, as the backend itself computes it */
    double seconds;  /* the median time of a call, with operands in the backend's own memory */
};

/* Fills in the results of a trial whose `output` is allocated, or reports why not. */
bool trial_run(struct trial *trial, const struct backend *backend);

#endif
