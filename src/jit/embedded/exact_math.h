/* Functions on integers, and what else exact_tmpl.h needs for both of its types. */
#ifndef LKS_EXACT_MATH_H
#define LKS_EXACT_MATH_H

#define FP_ILOGB0 INT_MIN
#define FP_ILOGBNAN INT_MIN

/* The compiler's own version of a function that is exact everywhere. */
#ifdef __CUDACC_RTC__
#define LKS_NATIVE(name) name
#else
#define LKS_NATIVE(name) __builtin_##name
#endif

/* Integers. Zero has as many leading and trailing zeros as it has bits. */

#ifdef __CUDACC_RTC__
LKS_INLINE int lks_popcount_u32(uint32_t x)
{
    return __popc(x);
}

LKS_INLINE int lks_popcount_u64(uint64_t x)
{
    return __popcll(x);
}

LKS_INLINE int lks_clz_u32(uint32_t x)
{
    return __clz((int)x);
}

LKS_INLINE int lks_clz_u64(uint64_t x)
{
    return __clzll((long long)x);
}

LKS_INLINE int lks_ctz_u32(uint32_t x)
{
    return __clz((int)__brev(x));
}

LKS_INLINE int lks_ctz_u64(uint64_t x)
{
    return __clzll((long long)__brevll(x));
}

LKS_INLINE uint64_t lks_mulhi_u64(uint64_t a, uint64_t b)
{
    return __umul64hi(a, b);
}
#else
LKS_INLINE int lks_popcount_u32(uint32_t x)
{
    return __builtin_popcount(x);
}

LKS_INLINE int lks_popcount_u64(uint64_t x)
{
    return __builtin_popcountl(x);
}

LKS_INLINE int lks_clz_u32(uint32_t x)
{
    return x ? __builtin_clz(x) : 32;
}

LKS_INLINE int lks_clz_u64(uint64_t x)
{
    return x ? __builtin_clzl(x) : 64;
}

LKS_INLINE int lks_ctz_u32(uint32_t x)
{
    return x ? __builtin_ctz(x) : 32;
}

LKS_INLINE int lks_ctz_u64(uint64_t x)
{
    return x ? __builtin_ctzl(x) : 64;
}

LKS_INLINE uint64_t lks_mulhi_u64(uint64_t a, uint64_t b)
{
    return (uint64_t)((__uint128_t)a * b >> 64);
}
#endif

LKS_INLINE int64_t lks_clamp_i64(int64_t n, int64_t least, int64_t most)
{
    return n < least ? least : n > most ? most : n;
}

#endif
