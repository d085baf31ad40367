/* The functions of <math.h> whose results IEEE 754 fixes, and some on bits. Where C leaves a case
 * open, or a C library and CUDA might differ, the result is spelt out here.
 *
 * Machines differ in the sign and payload of the NaNs that they produce. So no function that users
 * can call lets either be seen, and none tells a signalling NaN from a quiet one.
 *
 * This text comes twice: behind exact_f64.h and behind exact_f32.h, which describe its type. */
#define LKS_SIGN_BIT (8 * (int)sizeof(LKS_WORD) - 1)
#define LKS_FRACTION_BITS (LKS_LIMIT(MANT_DIG) - 1)

/* Bits. The raw ones of a NaN must not reach a result, except as another NaN. */

LKS_INLINE LKS_WORD LKS_FUNCTION(raw_bits)(LKS_FLOAT x)
{
    LKS_WORD bits;
    lks_memcpy(&bits, &x, sizeof bits);
    return bits;
}

LKS_INLINE LKS_FLOAT LKS_FUNCTION(from_bits)(LKS_WORD bits)
{
    LKS_FLOAT x;
    lks_memcpy(&x, &bits, sizeof x);
    return x;
}

LKS_INLINE LKS_WORD LKS_FUNCTION(to_bits)(LKS_FLOAT x)
{
    return x != x ? LKS_QUIET_NAN : LKS_FUNCTION(raw_bits)(x);
}

LKS_INLINE LKS_FLOAT LKS_FUNCTION(sqrt)(LKS_FLOAT x)
{
    return LKS_LIBM(sqrt)(x);
}

LKS_INLINE LKS_FLOAT LKS_FUNCTION(fabs)(LKS_FLOAT x)
{
    return LKS_LIBM(fabs)(x);
}

LKS_INLINE LKS_FLOAT LKS_FUNCTION(floor)(LKS_FLOAT x)
{
    return LKS_LIBM(floor)(x);
}

LKS_INLINE LKS_FLOAT LKS_FUNCTION(ceil)(LKS_FLOAT x)
{
    return LKS_LIBM(ceil)(x);
}

LKS_INLINE LKS_FLOAT LKS_FUNCTION(trunc)(LKS_FLOAT x)
{
    return LKS_LIBM(trunc)(x);
}

LKS_INLINE LKS_FLOAT LKS_FUNCTION(rint)(LKS_FLOAT x)
{
    return LKS_LIBM(rint)(x);
}

LKS_INLINE LKS_FLOAT LKS_FUNCTION(fma)(LKS_FLOAT x, LKS_FLOAT y, LKS_FLOAT z)
{
    return LKS_LIBM(fma)(x, y, z);
}

LKS_INLINE LKS_FLOAT LKS_FUNCTION(fmod)(LKS_FLOAT x, LKS_FLOAT y)
{
    return LKS_LIBM(fmod)(x, y);
}

LKS_INLINE LKS_FLOAT LKS_FUNCTION(remainder)(LKS_FLOAT x, LKS_FLOAT y)
{
    return LKS_LIBM(remainder)(x, y);
}

LKS_INLINE int LKS_FUNCTION(isnan)(LKS_FLOAT x)
{
    return x != x;
}

LKS_INLINE int LKS_FUNCTION(isinf)(LKS_FLOAT x)
{
    return LKS_FUNCTION(fabs)(x) > LKS_LIMIT(MAX);
}

LKS_INLINE int LKS_FUNCTION(isfinite)(LKS_FLOAT x)
{
    return LKS_FUNCTION(fabs)(x) <= LKS_LIMIT(MAX);
}

LKS_INLINE int LKS_FUNCTION(isnormal)(LKS_FLOAT x)
{
    return (LKS_FUNCTION(fabs)(x) >= LKS_LIMIT(MIN)) & LKS_FUNCTION(isfinite)(x);
}

LKS_INLINE int LKS_FUNCTION(signbit)(LKS_FLOAT x)
{
    return (int)(LKS_FUNCTION(to_bits)(x) >> LKS_SIGN_BIT);
}

/* Negates x if the top bit of `sign` is set. */
LKS_INLINE LKS_FLOAT LKS_FUNCTION(flip)(LKS_FLOAT x, LKS_WORD sign)
{
    return LKS_FUNCTION(from_bits)(LKS_FUNCTION(raw_bits)(x) ^
                                   (sign & (LKS_WORD)1 << LKS_SIGN_BIT));
}

LKS_INLINE LKS_FLOAT LKS_FUNCTION(copysign)(LKS_FLOAT x, LKS_FLOAT y)
{
    return LKS_FUNCTION(flip)(LKS_FUNCTION(fabs)(x), LKS_FUNCTION(to_bits)(y));
}

/* Adding a whole half would carry the number just below it up to 1. */
LKS_INLINE LKS_FLOAT LKS_FUNCTION(round)(LKS_FLOAT x)
{
    return LKS_FUNCTION(trunc)(
        x + LKS_FUNCTION(flip)((LKS_FLOAT)0.5 - LKS_LIMIT(EPSILON) / 4, LKS_FUNCTION(raw_bits)(x)));
}

/* A NaN gives 0, and what is out of range gives the nearest limit. */
LKS_INLINE int64_t LKS_FUNCTION(saturate)(LKS_FLOAT x)
{
    if (LKS_FUNCTION(fabs)(x) < (LKS_FLOAT)0x1p63)
        return (int64_t)x;
    return x > 0 ? INT64_MAX : x < 0 ? INT64_MIN : 0;
}

LKS_INLINE int64_t LKS_FUNCTION(lrint)(LKS_FLOAT x)
{
    return LKS_FUNCTION(saturate)(LKS_FUNCTION(rint)(x));
}

LKS_INLINE int64_t LKS_FUNCTION(lround)(LKS_FLOAT x)
{
    return LKS_FUNCTION(saturate)(LKS_FUNCTION(round)(x));
}

/* Equal numbers differ at most in the sign of a zero, and -0 counts as the smaller. */
LKS_INLINE LKS_FLOAT LKS_FUNCTION(fmin)(LKS_FLOAT x, LKS_FLOAT y)
{
    const LKS_FLOAT smaller = x < y ? x : y, number = y != y ? x : smaller;
    return LKS_FUNCTION(from_bits)(LKS_FUNCTION(raw_bits)(number) |
                                   (x == y ? LKS_FUNCTION(raw_bits)(x) : 0));
}

LKS_INLINE LKS_FLOAT LKS_FUNCTION(fmax)(LKS_FLOAT x, LKS_FLOAT y)
{
    const LKS_FLOAT larger = x > y ? x : y, number = y != y ? x : larger;
    return LKS_FUNCTION(from_bits)(LKS_FUNCTION(raw_bits)(number) &
                                   (x == y ? LKS_FUNCTION(raw_bits)(x) : ~(LKS_WORD)0));
}

LKS_INLINE LKS_FLOAT LKS_FUNCTION(fdim)(LKS_FLOAT x, LKS_FLOAT y)
{
    return x <= y ? 0 : x - y;
}

LKS_INLINE LKS_FLOAT LKS_FUNCTION(modf)(LKS_FLOAT x, LKS_FLOAT *whole)
{
    *whole = LKS_FUNCTION(trunc)(x);
    return LKS_FUNCTION(copysign)(x == *whole ? 0 : x - *whole, x);
}

LKS_INLINE LKS_FLOAT LKS_FUNCTION(nextafter)(LKS_FLOAT x, LKS_FLOAT y)
{
    if (x != x || y != y)
        return x + y;
    if (x == y)
        return y;
    if (x == 0)
        return LKS_FUNCTION(copysign)(LKS_LIMIT(TRUE_MIN), y);
    const LKS_WORD bits = LKS_FUNCTION(raw_bits)(x);
    return LKS_FUNCTION(from_bits)((x < y) == (x > 0) ? bits + 1 : bits - 1);
}

/* 2^n, for a normal result. */
LKS_INLINE LKS_FLOAT LKS_FUNCTION(two_to)(int n)
{
    return LKS_FUNCTION(from_bits)((LKS_WORD)(n + LKS_BIAS) << LKS_FRACTION_BITS);
}

/* The largest step comes last. An earlier one can then round only if the result is 0 or infinite.
 */
LKS_INLINE LKS_FLOAT LKS_FUNCTION(ldexp)(LKS_FLOAT x, int64_t exponent)
{
    const int n = (int)lks_clamp_i64(exponent, -LKS_FAR_EXPONENT, LKS_FAR_EXPONENT);
    const int last = (int)lks_clamp_i64(n, 1 - LKS_BIAS, LKS_BIAS),
              middle = (int)lks_clamp_i64(n - last, 1 - LKS_BIAS, LKS_BIAS);
    return x * LKS_FUNCTION(two_to)(n - last - middle) * LKS_FUNCTION(two_to)(middle) *
           LKS_FUNCTION(two_to)(last);
}

/* The exponent of a zero, an infinity or a NaN is 0. */
LKS_INLINE LKS_FLOAT LKS_FUNCTION(frexp)(LKS_FLOAT x, int *exponent)
{
    *exponent = 0;
    if (x == 0 || !LKS_FUNCTION(isfinite)(x))
        return x;
    const bool tiny = LKS_FUNCTION(fabs)(x) < LKS_LIMIT(MIN);
    const LKS_WORD bits = LKS_FUNCTION(raw_bits)(tiny ? x * (1 / LKS_LIMIT(EPSILON)) : x),
                   field = (LKS_WORD)(2 * LKS_BIAS + 1) << LKS_FRACTION_BITS;
    *exponent = (int)((bits & field) >> LKS_FRACTION_BITS) - (LKS_BIAS - 1) -
                (tiny ? LKS_FRACTION_BITS : 0);
    return LKS_FUNCTION(from_bits)((bits & ~field) | LKS_FUNCTION(raw_bits)(0.5f));
}

LKS_INLINE int LKS_FUNCTION(ilogb)(LKS_FLOAT x)
{
    int exponent;
    LKS_FUNCTION(frexp)(x, &exponent);
    return x == 0                   ? FP_ILOGB0
           : x != x                 ? FP_ILOGBNAN
           : LKS_FUNCTION(isinf)(x) ? INT_MAX
                                    : exponent - 1;
}

LKS_INLINE LKS_FLOAT LKS_FUNCTION(logb)(LKS_FLOAT x)
{
    return x == 0                      ? -INFINITY
           : LKS_FUNCTION(isfinite)(x) ? (LKS_FLOAT)LKS_FUNCTION(ilogb)(x)
                                       : LKS_FUNCTION(fabs)(x);
}

#undef LKS_FLOAT
#undef LKS_WORD
#undef LKS_FUNCTION
#undef LKS_LIBM
#undef LKS_LIMIT
#undef LKS_BIAS
#undef LKS_FAR_EXPONENT
#undef LKS_QUIET_NAN
