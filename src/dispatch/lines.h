/* Turns a reduction or a scan over axes into one over lines. */
#ifndef LKS_DISPATCH_LINES_H
#define LKS_DISPATCH_LINES_H

#include "core/backend.h"

/* The axes of a view whose bits are set in `axes`. */
lks_array lks_pick_axes(const lks_array *view, uint32_t axes);

/* `view` in the shape of `like`. It is a vector, or has that shape but for extents of 1. */
lks_array lks_conform(const lks_array *view, const lks_array *like);

/* Fills in a task's lines, count and length. A line of `in` runs along `axes`, and `out_across`
 * has the other axes. The task's operator is set; `out.along` becomes a single element. */
void lks_cut_lines(const lks_array *in, uint32_t axes, const lks_array *out_across,
                   struct axes_task *task);

/* Puts the elements of a line in the order of memory, for an operator to which order is nothing. */
void lks_order_by_address(struct lines *lines);

#endif
