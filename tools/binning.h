/* The bins of `lockstep histogram`: how they are chosen, and where their edges lie. */
#ifndef TOOLS_BINNING_H
#define TOOLS_BINNING_H

#include "array.h"
#include "options.h"

struct binning {
    enum { BY_INTEGER, EVEN, EXPLICIT } rule;
    int64_t count;
    double lo, hi;      /* of EVEN bins */
    struct array edges; /* of EXPLICIT bins; the caller frees them, after a failure too */
};

/* A bin for each integer from 0 to the largest in `samples`, which messages call `name`. */
bool bin_by_integer(struct binning *binning, const struct array *samples, const char *name);

/* The bins between the edges that an option lists, or that its file holds. */
bool bin_by_edges(struct binning *binning, const struct option *option);

/* Even bins over the finite samples. Notes the range, and how many samples it leaves out. */
struct binning bin_over_samples(const struct array *samples, int64_t count);

/* The lower edge of a bin, or for bin `count` the upper edge of the last. */
double edge_at(const struct binning *binning, int64_t bin);

/* Allocates and fills a float64 vector of all the edges. */
bool list_edges(const struct binning *binning, struct array *edges);

/* Fills `sums` with each bin's sum of weights, or its count if `weights` is LKS_NONE. */
bool fill_bins(lks_context *context, const struct binning *binning, lks_array samples,
               lks_array weights, lks_array sums);

#endif
