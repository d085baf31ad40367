/* The fused multiply-add of AVX2 and AVX-512, for which vector extensions have no operator. */
#ifndef LKS_CPU_X86_FMA_TMPL_H
#define LKS_CPU_X86_FMA_TMPL_H

#include "cpu/vector_tmpl.h"

#include <immintrin.h>

LKS_INLINE vector fused_vectors(vector a, vector b, vector c)
{
#if VECTOR_BYTES == 64
    return sizeof(elem) == 4 ? (vector)_mm512_fmadd_ps((__m512)a, (__m512)b, (__m512)c)
                             : (vector)_mm512_fmadd_pd((__m512d)a, (__m512d)b, (__m512d)c);
#else
    return sizeof(elem) == 4 ? (vector)_mm256_fmadd_ps((__m256)a, (__m256)b, (__m256)c)
                             : (vector)_mm256_fmadd_pd((__m256d)a, (__m256d)b, (__m256d)c);
#endif
}

#endif
