/* The functions of <math.h> whose results IEEE 754 fixes, and some on integers and bits. Where C
 * leaves a case open, or a C library and CUDA might differ, the result is spelt out here.
 *
 * Machines differ in the sign and payload of the NaNs that they produce. So no function that users
 * can call lets either be seen, and none tells a signalling NaN from a quiet one. */
#ifndef LKS_EXACT_MATH_H
#define LKS_EXACT_MATH_H

#include "prelude.h"

#define FP_ILOGB0 INT_MIN
#define FP_ILOGBNAN INT_MIN

#define LKS_SIGN_F32 0x80000000u
#define LKS_SIGN_F64 0x8000000000000000ul

/* The compiler's own version of a function that is exact everywhere. */
#ifdef __CUDACC_RTC__
#define LKS_NATIVE(name) name
#else
#define LKS_NATIVE(name) __builtin_##name
#endif

/* Bits. The raw ones of a NaN must not reach a result, except as another NaN. */

LKS_INLINE uint64_t lks_raw_bits_f64(double x)
{
    uint64_t bits;
    lks_memcpy(&bits, &x, sizeof bits);
    return bits;
}

LKS_INLINE double lks_from_bits_f64(uint64_t bits)
{
    double x;
    lks_memcpy(&x, &bits, sizeof x);
    return x;
}

LKS_INLINE uint64_t lks_to_bits_f64(double x)
{
    return x != x ? 0x7ff8000000000000ul : lks_raw_bits_f64(x);
}

LKS_INLINE uint32_t lks_raw_bits_f32(float x)
{
    uint32_t bits;
    lks_memcpy(&bits, &x, sizeof bits);
    return bits;
}

LKS_INLINE float lks_from_bits_f32(uint32_t bits)
{
    float x;
    lks_memcpy(&x, &bits, sizeof x);
    return x;
}

LKS_INLINE uint32_t lks_to_bits_f32(float x)
{
    return x != x ? 0x7fc00000u : lks_raw_bits_f32(x);
}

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

/* Doubles. */

LKS_INLINE double lks_sqrt_f64(double x)
{
    return LKS_NATIVE(sqrt)(x);
}

LKS_INLINE double lks_fabs_f64(double x)
{
    return LKS_NATIVE(fabs)(x);
}

LKS_INLINE double lks_floor_f64(double x)
{
    return LKS_NATIVE(floor)(x);
}

LKS_INLINE double lks_ceil_f64(double x)
{
    return LKS_NATIVE(ceil)(x);
}

LKS_INLINE double lks_trunc_f64(double x)
{
    return LKS_NATIVE(trunc)(x);
}

LKS_INLINE double lks_rint_f64(double x)
{
    return LKS_NATIVE(rint)(x);
}

LKS_INLINE double lks_fma_f64(double x, double y, double z)
{
    return LKS_NATIVE(fma)(x, y, z);
}

LKS_INLINE double lks_fmod_f64(double x, double y)
{
    return LKS_NATIVE(fmod)(x, y);
}

LKS_INLINE double lks_remainder_f64(double x, double y)
{
    return LKS_NATIVE(remainder)(x, y);
}

LKS_INLINE int lks_isnan_f64(double x)
{
    return x != x;
}

LKS_INLINE int lks_isinf_f64(double x)
{
    return lks_fabs_f64(x) > DBL_MAX;
}

LKS_INLINE int lks_isfinite_f64(double x)
{
    return lks_fabs_f64(x) <= DBL_MAX;
}

LKS_INLINE int lks_isnormal_f64(double x)
{
    return (lks_fabs_f64(x) >= DBL_MIN) & lks_isfinite_f64(x);
}

LKS_INLINE int lks_signbit_f64(double x)
{
    return (int)(lks_to_bits_f64(x) >> 63);
}

/* Negates x if the top bit of `sign` is set. */
LKS_INLINE double lks_flip_f64(double x, uint64_t sign)
{
    return lks_from_bits_f64(lks_raw_bits_f64(x) ^ (sign & LKS_SIGN_F64));
}

LKS_INLINE double lks_copysign_f64(double x, double y)
{
    return lks_flip_f64(lks_fabs_f64(x), lks_to_bits_f64(y));
}

/* Adding a whole half would carry the number just below it up to 1. */
LKS_INLINE double lks_round_f64(double x)
{
    return lks_trunc_f64(x + lks_flip_f64(0x1.fffffffffffffp-2, lks_raw_bits_f64(x)));
}

/* A NaN gives 0, and what is out of range gives the nearest limit. */
LKS_INLINE int64_t lks_saturate_f64(double x)
{
    if (lks_fabs_f64(x) < 0x1p63)
        return (int64_t)x;
    return x > 0 ? INT64_MAX : x < 0 ? INT64_MIN : 0;
}

LKS_INLINE int64_t lks_lrint_f64(double x)
{
    return lks_saturate_f64(lks_rint_f64(x));
}

LKS_INLINE int64_t lks_lround_f64(double x)
{
    return lks_saturate_f64(lks_round_f64(x));
}

/* Equal numbers differ at most in the sign of a zero, and -0 counts as the smaller. */
LKS_INLINE double lks_fmin_f64(double x, double y)
{
    const double smaller = x < y ? x : y, number = y != y ? x : smaller;
    return lks_from_bits_f64(lks_raw_bits_f64(number) | (x == y ? lks_raw_bits_f64(x) : 0));
}

LKS_INLINE double lks_fmax_f64(double x, double y)
{
    const double larger = x > y ? x : y, number = y != y ? x : larger;
    return lks_from_bits_f64(lks_raw_bits_f64(number) &
                             (x == y ? lks_raw_bits_f64(x) : UINT64_MAX));
}

LKS_INLINE double lks_fdim_f64(double x, double y)
{
    return x <= y ? 0 : x - y;
}

LKS_INLINE double lks_modf_f64(double x, double *whole)
{
    *whole = lks_trunc_f64(x);
    return lks_copysign_f64(x == *whole ? 0 : x - *whole, x);
}

LKS_INLINE double lks_nextafter_f64(double x, double y)
{
    if (x != x || y != y)
        return x + y;
    if (x == y)
        return y;
    if (x == 0)
        return lks_copysign_f64(DBL_TRUE_MIN, y);
    const uint64_t bits = lks_raw_bits_f64(x);
    return lks_from_bits_f64((x < y) == (x > 0) ? bits + 1 : bits - 1);
}

/* 2^n, for a normal result. */
LKS_INLINE double lks_two_to_f64(int n)
{
    return lks_from_bits_f64((uint64_t)(n + 1023) << 52);
}

/* The largest step comes last. An earlier one can then round only if the result is 0 or infinite.
 */
LKS_INLINE double lks_ldexp_f64(double x, int64_t exponent)
{
    const int n = (int)lks_clamp_i64(exponent, -2200, 2200);
    const int last = (int)lks_clamp_i64(n, -1022, 1023),
              middle = (int)lks_clamp_i64(n - last, -1022, 1023);
    return x * lks_two_to_f64(n - last - middle) * lks_two_to_f64(middle) * lks_two_to_f64(last);
}

/* The exponent of a zero, an infinity or a NaN is 0. */
LKS_INLINE double lks_frexp_f64(double x, int *exponent)
{
    *exponent = 0;
    if (x == 0 || !lks_isfinite_f64(x))
        return x;
    const bool tiny = lks_fabs_f64(x) < DBL_MIN;
    const uint64_t bits = lks_raw_bits_f64(tiny ? x * 0x1p52 : x), field = 0x7fful << 52;
    *exponent = (int)((bits & field) >> 52) - 1022 - (tiny ? 52 : 0);
    return lks_from_bits_f64((bits & ~field) | lks_raw_bits_f64(0.5));
}

LKS_INLINE int lks_ilogb_f64(double x)
{
    int exponent;
    lks_frexp_f64(x, &exponent);
    return x == 0 ? FP_ILOGB0 : x != x ? FP_ILOGBNAN : lks_isinf_f64(x) ? INT_MAX : exponent - 1;
}

LKS_INLINE double lks_logb_f64(double x)
{
    return x == 0 ? -INFINITY : lks_isfinite_f64(x) ? (double)lks_ilogb_f64(x) : lks_fabs_f64(x);
}

/* Floats, by the same methods. */

LKS_INLINE float lks_sqrt_f32(float x)
{
    return LKS_NATIVE(sqrtf)(x);
}

LKS_INLINE float lks_fabs_f32(float x)
{
    return LKS_NATIVE(fabsf)(x);
}

LKS_INLINE float lks_floor_f32(float x)
{
    return LKS_NATIVE(floorf)(x);
}

LKS_INLINE float lks_ceil_f32(float x)
{
    return LKS_NATIVE(ceilf)(x);
}

LKS_INLINE float lks_trunc_f32(float x)
{
    return LKS_NATIVE(truncf)(x);
}

LKS_INLINE float lks_rint_f32(float x)
{
    return LKS_NATIVE(rintf)(x);
}

LKS_INLINE float lks_fma_f32(float x, float y, float z)
{
    return LKS_NATIVE(fmaf)(x, y, z);
}

LKS_INLINE float lks_fmod_f32(float x, float y)
{
    return LKS_NATIVE(fmodf)(x, y);
}

LKS_INLINE float lks_remainder_f32(float x, float y)
{
    return LKS_NATIVE(remainderf)(x, y);
}

LKS_INLINE int lks_isnan_f32(float x)
{
    return x != x;
}

LKS_INLINE int lks_isinf_f32(float x)
{
    return lks_fabs_f32(x) > FLT_MAX;
}

LKS_INLINE int lks_isfinite_f32(float x)
{
    return lks_fabs_f32(x) <= FLT_MAX;
}

LKS_INLINE int lks_isnormal_f32(float x)
{
    return (lks_fabs_f32(x) >= FLT_MIN) & lks_isfinite_f32(x);
}

LKS_INLINE int lks_signbit_f32(float x)
{
    return (int)(lks_to_bits_f32(x) >> 31);
}

LKS_INLINE float lks_flip_f32(float x, uint32_t sign)
{
    return lks_from_bits_f32(lks_raw_bits_f32(x) ^ (sign & LKS_SIGN_F32));
}

LKS_INLINE float lks_copysign_f32(float x, float y)
{
    return lks_flip_f32(lks_fabs_f32(x), lks_to_bits_f32(y));
}

LKS_INLINE float lks_round_f32(float x)
{
    return lks_trunc_f32(x + lks_flip_f32(0x1.fffffep-2f, lks_raw_bits_f32(x)));
}

LKS_INLINE int64_t lks_saturate_f32(float x)
{
    if (lks_fabs_f32(x) < 0x1p63f)
        return (int64_t)x;
    return x > 0 ? INT64_MAX : x < 0 ? INT64_MIN : 0;
}

LKS_INLINE int64_t lks_lrint_f32(float x)
{
    return lks_saturate_f32(lks_rint_f32(x));
}

LKS_INLINE int64_t lks_lround_f32(float x)
{
    return lks_saturate_f32(lks_round_f32(x));
}

LKS_INLINE float lks_fmin_f32(float x, float y)
{
    const float smaller = x < y ? x : y, number = y != y ? x : smaller;
    return lks_from_bits_f32(lks_raw_bits_f32(number) | (x == y ? lks_raw_bits_f32(x) : 0));
}

LKS_INLINE float lks_fmax_f32(float x, float y)
{
    const float larger = x > y ? x : y, number = y != y ? x : larger;
    return lks_from_bits_f32(lks_raw_bits_f32(number) &
                             (x == y ? lks_raw_bits_f32(x) : UINT32_MAX));
}

LKS_INLINE float lks_fdim_f32(float x, float y)
{
    return x <= y ? 0 : x - y;
}

LKS_INLINE float lks_modf_f32(float x, float *whole)
{
    *whole = lks_trunc_f32(x);
    return lks_copysign_f32(x == *whole ? 0 : x - *whole, x);
}

LKS_INLINE float lks_nextafter_f32(float x, float y)
{
    if (x != x || y != y)
        return x + y;
    if (x == y)
        return y;
    if (x == 0)
        return lks_copysign_f32(FLT_TRUE_MIN, y);
    const uint32_t bits = lks_raw_bits_f32(x);
    return lks_from_bits_f32((x < y) == (x > 0) ? bits + 1 : bits - 1);
}

LKS_INLINE float lks_two_to_f32(int n)
{
    return lks_from_bits_f32((uint32_t)(n + 127) << 23);
}

LKS_INLINE float lks_ldexp_f32(float x, int64_t exponent)
{
    const int n = (int)lks_clamp_i64(exponent, -300, 300);
    const int last = (int)lks_clamp_i64(n, -126, 127),
              middle = (int)lks_clamp_i64(n - last, -126, 127);
    return x * lks_two_to_f32(n - last - middle) * lks_two_to_f32(middle) * lks_two_to_f32(last);
}

LKS_INLINE float lks_frexp_f32(float x, int *exponent)
{
    *exponent = 0;
    if (x == 0 || !lks_isfinite_f32(x))
        return x;
    const bool tiny = lks_fabs_f32(x) < FLT_MIN;
    const uint32_t bits = lks_raw_bits_f32(tiny ? x * 0x1p23f : x), field = 0xffu << 23;
    *exponent = (int)((bits & field) >> 23) - 126 - (tiny ? 23 : 0);
    return lks_from_bits_f32((bits & ~field) | lks_raw_bits_f32(0.5f));
}

LKS_INLINE int lks_ilogb_f32(float x)
{
    int exponent;
    lks_frexp_f32(x, &exponent);
    return x == 0 ? FP_ILOGB0 : x != x ? FP_ILOGBNAN : lks_isinf_f32(x) ? INT_MAX : exponent - 1;
}

LKS_INLINE float lks_logb_f32(float x)
{
    return x == 0 ? -INFINITY : lks_isfinite_f32(x) ? (float)lks_ilogb_f32(x) : lks_fabs_f32(x);
}

#endif
