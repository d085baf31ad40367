/* Turns the axes of a user's kernel into lines. */
#ifndef LKS_DISPATCH_KERNEL_AXES_H
#define LKS_DISPATCH_KERNEL_AXES_H

#include "core/backend.h"

/* Fills in a task's axes, and reorders and merges its slots' strides to match. So far those are for
 * the axes of `whole`, the broadcast shape, and `axes` are the ones that are reduced. */
void lks_cut_kernel_lines(struct kernel_task *task, const lks_array *whole, uint32_t axes);

#endif
