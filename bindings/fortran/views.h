/* Fortran's arrays and dimensions as lockstep's views and axes. */
#ifndef LKS_FORTRAN_VIEWS_H
#define LKS_FORTRAN_VIEWS_H

#include "call.h"

/* Every call of the core refuses this view. */
#define REFUSED lks_scalar(NULL, INT32_MIN)

/* What an operand may be, besides an array of numbers of which only the order matters. */
enum use {
    NUMBERS = 0,
    LOGICALS = 1, /* as unsigned integers, which Fortran has no other use for */
    SHAPED = 2,   /* its dimensions are kept as they are */
    OPTIONAL = 4, /* absent, it is LKS_NONE */
};

/* SIZE(array, d + 1). */
ptrdiff_t lks_extent_of(descriptor *array, int d);

/* The dimensions are reversed, which makes array element order the logical order. */
LKS_API lks_array lks_view_(struct call *call, const char *name, descriptor *array, unsigned use);

/* The `out` of a reduction by `op`. */
LKS_API lks_array lks_results_(struct call *call, int op, descriptor *out, unsigned use);

/* The mask of axes for a dimension, or a list of them, of something with that name and rank. */
LKS_API uint32_t lks_axes_(struct call *call, descriptor *dim, const char *name, int rank);

/* The axis for one dimension; -1 if it is refused. */
int lks_axis(struct call *call, int dim, const char *name, int rank);

/* LOGICALs of any kind as C's bools: the lowest byte of each. */
lks_array lks_truths(struct call *call, const char *name, descriptor *array, unsigned use);

/* Completes such LOGICALs once the core has written them. */
lks_status lks_clear_high_bytes(struct call *call, descriptor *out);

/* The name of an operand is that of its variable. */
#define VIEW(array, use) lks_view_(&call, #array, array, use)

#endif
