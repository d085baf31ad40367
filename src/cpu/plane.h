/* Copies of two-dimensional blocks, on one thread. */
#ifndef LKS_CPU_PLANE_H
#define LKS_CPU_PLANE_H

#include "core/common.h"

/* Strides count elements. */
struct axis {
    int64_t extent, in_stride, out_stride;
};

/* The elements have 1, 2, 4 or 8 bytes. */
void lks_copy_plane(void *out, const void *in, struct axis rows, struct axis columns,
                    int64_t width);

#endif
