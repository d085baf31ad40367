/* Moves a part of some lines between their own layout and a buffer. */
#ifndef LKS_CPU_PACK_H
#define LKS_CPU_PACK_H

#include "core/backend.h"

/* The elements [first, first + n) of the lines [line, line + lines). */
struct patch {
    int64_t line, lines, first, n;
};

/* Strides count elements. */
struct buffer {
    void *data;
    int64_t line_stride, element_stride;
};

void lks_pack_patch(const struct lines *from, const struct patch *patch, struct buffer to);
void lks_unpack_patch(const struct lines *to, const struct patch *patch, struct buffer from);

#endif
