/* Turns doubles into fixed point by adding an anchor. Position p stands for 2^(p - 1074). */
#ifndef LKS_CORE_ANCHORS_H
#define LKS_CORE_ANCHORS_H

#include "core/common.h"

enum { LKS_HIGHEST_ANCHOR = 2044 };

/* The bits of 1.5 * 2^52 units of the given position. Adding a value of up to 2^51 units to that
 * rounds it to whole units, and changes the bits by their number. */
LKS_INLINE uint64_t lks_anchor_bits(int position)
{
    return (uint64_t)(position + 1) << 52 | (uint64_t)1 << 51;
}

#endif
