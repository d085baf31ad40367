/* Turns a test of many elements into bits. A loop that writes a byte for each becomes vector
 * instructions, which one that sets bits does not. */
#ifndef LKS_CPU_MARKS_H
#define LKS_CPU_MARKS_H

#include "cpu/kernels.h"
#include "cpu/memory.h"

/* A bit for each of 16, 32, 48 or 64 bytes, which are all zeros or all ones. */
LKS_INLINE uint64_t lks_marks_of(const uint8_t *bytes, int count)
{
    uint64_t word = 0;
#ifdef __SSE2__
    UNROLL
    for (int j = 0; j < count; j += 16)
        word |= (uint64_t)_mm_movemask_epi8(_mm_loadu_si128((const __m128i *)(bytes + j))) << j;
#else
    for (int j = 0; j < count; j++)
        word |= (uint64_t)(bytes[j] & 1) << j;
#endif
    return word;
}

#endif
