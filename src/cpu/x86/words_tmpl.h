/* Partitions and partial stores in AVX2 and AVX-512. This file is a part of words_tmpl.c. */
#ifndef LKS_CPU_X86_WORDS_TMPL_H
#define LKS_CPU_X86_WORDS_TMPL_H

#if VECTOR_BYTES == 64

/* GCC would make the padding by an instruction that waits for its register's last value, and so for
 * the network before. */
LKS_INLINE vector load_first(const elem *from, int64_t count)
{
    vector v;
    __asm__("vpbroadcastd %1, %0" : "=v"(v) : "r"(UINT32_MAX));
    __asm__("vmovdqu32 %1, %0%{%2%}"
            : "+v"(v)
            : "m"(*(const unaligned_vector *)from), "Yk"((uint16_t)((1 << count) - 1)));
    return v;
}

LKS_INLINE void store_first(elem *to, vector v, int64_t count)
{
    unaligned_vector *whole = (unaligned_vector *)to;
    __asm__("vmovdqu32 %1, %0%{%2%}" : "+m"(*whole) : "v"(v), "Yk"((uint16_t)((1 << count) - 1)));
}

LKS_INLINE unsigned lanes_above(vector v, vector pivot)
{
    uint16_t lanes;
    __asm__("vpcmpnleud %2, %1, %0" : "=k"(lanes) : "v"(v), "v"(pivot));
    return lanes;
}

/* It merges into its source, because the zeroing form waits for its destination on AMD. */
LKS_INLINE vector compress(vector v, unsigned lanes)
{
    __asm__("vpcompressd %0, %0%{%1%}" : "+v"(v) : "Yk"((uint16_t)lanes));
    return v;
}

#else

#include "cpu/x86/orders.h"

LKS_INLINE void store_first(elem *to, vector v, int64_t count)
{
    unaligned_vector *whole = (unaligned_vector *)to;
    __asm__("vpmaskmovd %1, %2, %0" : "+m"(*whole) : "x"(v), "x"(lanes_before(count)));
}

LKS_INLINE unsigned lanes_above(vector v, vector pivot)
{
    unsigned lanes;
    __asm__("vmovmskps %1, %0" : "=r"(lanes) : "x"(v > pivot));
    return lanes;
}

LKS_INLINE vector compress(vector v, unsigned lanes)
{
    vector order;
    __asm__("vpmovzxbd %1, %0" : "=x"(order) : "m"(orders[lanes % (1 << LANES)]));
    __asm__("vpermd %0, %1, %0" : "+x"(v) : "x"(order));
    return v;
}

#endif

#define HAVE_PARTITION

/* Moves the words above the pivot to `above`, closes up the others, and returns how many it moved.
 */
LKS_INLINE int64_t partition(elem *words, int64_t n, elem pivot, elem *above)
{
    const vector pivots = splat(pivot);
    int64_t i = 0, moved = 0;
#pragma GCC unroll 2
    for (; i + LANES <= n; i += LANES) {
        const vector v = load(words + i);
        const unsigned high = lanes_above(v, pivots);
        store(words + i - moved, compress(v, ~high));
        store(above + moved, compress(v, high));
        moved += __builtin_popcount(high);
    }
    const vector v = load(words + i);
    const unsigned high = lanes_above(v, pivots) & ((1U << (n - i)) - 1);
    const int count = __builtin_popcount(high);
    store_first(words + i - moved, compress(v, ~high), n - i - count);
    store_first(above + moved, compress(v, high), count);
    return moved + count;
}

#endif
