/* What lets one header serve C, C++ and CUDA device code. */
#ifndef LKS_CORE_COMMON_H
#define LKS_CORE_COMMON_H

#include <lockstep/lockstep.h>

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#if defined __FAST_MATH__ || __FINITE_MATH_ONLY__
#error "lockstep's results depend on IEEE arithmetic: build it without -ffast-math"
#endif

#ifdef __CUDACC__
#define LKS_INLINE static __host__ __device__ __forceinline__
#else
#define LKS_INLINE static inline __attribute__((always_inline))
#endif

#ifdef __cplusplus
#define LKS_BEGIN_C extern "C" {
#define LKS_END_C }
#else
#define LKS_BEGIN_C
#define LKS_END_C
#endif

#define LKS_COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

LKS_INLINE int64_t lks_min(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

LKS_INLINE int64_t lks_max(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

/* Of an x that is not 0. */
LKS_INLINE int lks_leading_zeros(uint64_t x)
{
#ifdef __CUDA_ARCH__
    return __clzll((long long)x);
#else
    return __builtin_clzll(x);
#endif
}

/* a / b rounded up, for a >= 0 and b > 0. */
LKS_INLINE int64_t lks_divide_up(int64_t a, int64_t b)
{
    return (a + b - 1) / b;
}

#endif
