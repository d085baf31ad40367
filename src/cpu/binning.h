/* Finds the bins of a histogram's samples, by any of its three rules. */
#ifndef LKS_CPU_BINNING_H
#define LKS_CPU_BINNING_H

#include "cpu/engine.h"

enum { STRIP = 256 }; /* the most samples whose bins are found, or tallied, at a time */

/* Even bins in single precision. The bits of x * scale + offset, less `origin`, are x's place in
 * fixed point. It is too large by less than `doubt` units, so its integer part is the bin unless
 * its fraction is below that. */
struct coarse_bins {
    float scale, offset;
    uint32_t origin, doubt; /* doubt is 0 if single precision does not serve */
    int fraction_bits;
};

struct binning {
    const struct histogram_task *task;
    binning_kernel *kernel;
    struct coarse_bins coarse;
    /* For explicit edges. */
    struct edge_grid grid;
    const double *edges;
    const uint32_t *guide;
};

/* Checks any explicit edges, and takes scratch for them. */
lks_status lks_plan_binning(struct cpu_engine *cpu, const struct histogram_task *task,
                            struct binning *binning);

/* For the n <= STRIP samples from `first` on. One without a bin gets the number of bins. */
LKS_INLINE void lks_find_bins(const struct binning *binning, int64_t first, int64_t n,
                              uint32_t *bins)
{
    const struct histogram_task *task = binning->task;
    binning->kernel(binning, (const char *)task->in + first * lks_width(task->type), n, bins);
}

#endif
