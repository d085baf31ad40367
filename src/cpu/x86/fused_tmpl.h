/* The part of fused_tmpl.h for AVX2 and AVX-512. */
#ifndef LKS_CPU_X86_FUSED_TMPL_H
#define LKS_CPU_X86_FUSED_TMPL_H

#include <immintrin.h>

/* Given the choice of the instruction's three forms, compilers move sums between registers. */
LKS_INLINE vector fused(vector a, vector b, vector c)
{
    if (sizeof(elem) == 4)
        __asm__("vfmadd231ps %2, %1, %0" : "+v"(c) : "v"(a), "v"(b));
    else
        __asm__("vfmadd231pd %2, %1, %0" : "+v"(c) : "v"(a), "v"(b));
    return c;
}

/* The masks count 32-bit words, which serves both types. */
enum { WORDS_PER_LANE = sizeof(elem) / 4 };

#if VECTOR_BYTES == 64

LKS_INLINE __mmask16 first_lanes(int64_t count)
{
    return (__mmask16)((1U << count * WORDS_PER_LANE) - 1);
}

LKS_INLINE vector load_first(const elem *from, int64_t count)
{
    return (vector)_mm512_maskz_loadu_ps(first_lanes(count), from);
}

LKS_INLINE void store_first(elem *to, vector v, int64_t count)
{
    _mm512_mask_storeu_ps(to, first_lanes(count), (__m512)v);
}

#else

LKS_INLINE __m256i first_lanes(int64_t count)
{
    return _mm256_cmpgt_epi32(_mm256_set1_epi32((int)count * WORDS_PER_LANE),
                              _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7));
}

LKS_INLINE vector load_first(const elem *from, int64_t count)
{
    return (vector)_mm256_maskload_ps((const float *)from, first_lanes(count));
}

/* In pieces, since a masked store takes dozens of steps on AMD's processors. */
LKS_INLINE void store_first(elem *to, vector v, int64_t count)
{
    if (count == LANES) {
        store(to, v);
        return;
    }
    const int64_t words = count * WORDS_PER_LANE;
    __m128 rest = _mm256_castps256_ps128((__m256)v);
    if (words & 4) {
        memcpy(to, &rest, 16);
        rest = _mm256_extractf128_ps((__m256)v, 1);
    }
    if (words & 2) {
        memcpy((char *)to + 4 * (words & 4), &rest, 8);
        rest = _mm_movehl_ps(rest, rest);
    }
    if (words & 1)
        memcpy((char *)to + 4 * (words & 6), &rest, 4);
}

#endif

#endif
