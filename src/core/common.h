/* What lets one header serve C, C++ and CUDA device code. */
#ifndef LKS_CORE_COMMON_H
#define LKS_CORE_COMMON_H

#include <lockstep/lockstep.h>

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

/* A template inlines its body for each operator, and the optimiser keeps of each copy what that
 * operator needs. At -O0 all would stay, and the build would take many times as long. */
#ifdef __CUDACC__
#define LKS_INLINE static __host__ __device__ __forceinline__
#elif defined __OPTIMIZE__
#define LKS_INLINE static inline __attribute__((always_inline))
#else
#define LKS_INLINE static inline
#endif

/* Keeps nvcc from unrolling a long loop that is seldom run. */
#ifdef __CUDA_ARCH__
#define LKS_ROLLED _Pragma("unroll 1")
#else
#define LKS_ROLLED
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

/* Of an x that is not 0. */
LKS_INLINE int lks_trailing_zeros(uint64_t x)
{
#ifdef __CUDA_ARCH__
    return __ffsll((long long)x) - 1;
#else
    return __builtin_ctzll(x);
#endif
}

/* The binary digits of x: 0 for 0. */
LKS_INLINE int lks_bit_length(uint64_t x)
{
    return x ? 64 - lks_leading_zeros(x) : 0;
}

/* The largest power of two that is not above n >= 1. */
LKS_INLINE int64_t lks_top_bit(int64_t n)
{
    return (int64_t)1 << (63 - lks_leading_zeros((uint64_t)n));
}

LKS_INLINE uint64_t lks_bits_of(double x)
{
    uint64_t bits;
    memcpy(&bits, &x, sizeof bits);
    return bits;
}

LKS_INLINE double lks_double_of(uint64_t bits)
{
    double x;
    memcpy(&x, &bits, sizeof x);
    return x;
}

/* a / b rounded up, for a >= 0 and b > 0. */
LKS_INLINE int64_t lks_divide_up(int64_t a, int64_t b)
{
    return (a + b - 1) / b;
}

#endif
