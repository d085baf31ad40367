/* The functions that users call. Each name is a function-like macro, so that a variable may have
 * the same name, and a user's own function can replace it after an #undef. None uses another.
 *
 * As in <tgmath.h>, a call is in float if all of its real arguments are floats, and otherwise in
 * double. A macro mentions each argument once: that evaluates it once, and keeps the text of nested
 * calls from doubling at each level. */
#ifndef LKS_FUNCTIONS_H
#define LKS_FUNCTIONS_H

#include "exp_log.h"
#include "sin_cos.h"

/* Both languages define these, where `f` is the stem of a pair of functions:
 *
 * LKS_REAL_n(f, ...)        f_f32 or f_f64 of n real arguments
 * LKS_BY_FIRST(f, x, y)     likewise, chosen by x alone
 * LKS_BY_WIDTH(a, b, n)     a(n) for an integer of up to 32 bits, else b(n)
 * LKS_EXTREME(f, op, x, y)  in the type of x + y: f for reals, and x op y ? x : y for integers
 * LKS_POW, LKS_MODF and LKS_ABS, which have rules of their own */
#ifdef __cplusplus

template <class T>
constexpr bool lks_is_float = false;
template <>
constexpr bool lks_is_float<float> = true;
template <class T>
constexpr bool lks_is_integer = T(0.5) == T(0);

template <bool first, auto a, auto b, class... Arguments>
LKS_INLINE auto lks_call_either(Arguments... arguments)
{
    if constexpr (first)
        return a(arguments...);
    else
        return b(arguments...);
}

template <auto f32, auto f64, class... Reals>
LKS_INLINE auto lks_call_real(Reals... reals)
{
    return lks_call_either<(lks_is_float<Reals> && ...), f32, f64>(reals...);
}

template <auto f32, auto f64, class X, class Y>
LKS_INLINE auto lks_call_by_first(X x, Y y)
{
    return lks_call_either<lks_is_float<X>, f32, f64>(x, y);
}

template <auto narrow, auto wide, class N>
LKS_INLINE auto lks_call_by_width(N n)
{
    return lks_call_either<sizeof n == 4, narrow, wide>(n);
}

template <bool least, auto f32, auto f64, class X, class Y>
LKS_INLINE auto lks_call_extreme(X x, Y y)
{
    const decltype(x + y) a = x, b = y;
    if constexpr (lks_is_integer<decltype(x + y)>)
        return (least ? a < b : a > b) ? a : b;
    else
        return lks_call_real<f32, f64>(a, b);
}

template <class X, class Y>
LKS_INLINE auto lks_call_pow(X x, Y y)
{
    constexpr bool single = lks_is_float<X> && (lks_is_float<Y> || lks_is_integer<Y>);
    return lks_call_either<single, lks_pow_f32, lks_pow_f64>(x, y);
}

template <class X, class Y>
LKS_INLINE auto lks_call_modf(X x, Y *whole)
{
    return lks_call_either<lks_is_float<Y>, lks_modf_f32, lks_modf_f64>(x, whole);
}

/* Negated without a sign, so that the most negative integer wraps. */
template <class X>
LKS_INLINE auto lks_call_abs(X x)
{
    if constexpr (lks_is_integer<X>)
        return x > 0 ? x : X(0 - (uint64_t)x);
    else
        return lks_call_real<lks_fabs_f32, lks_fabs_f64>(x);
}

#define LKS_REAL_1(f, x) (lks_call_real<f##_f32, f##_f64>(+(x)))
#define LKS_REAL_2(f, x, y) (lks_call_real<f##_f32, f##_f64>(+(x), +(y)))
#define LKS_REAL_3(f, x, y, z) (lks_call_real<f##_f32, f##_f64>(+(x), +(y), +(z)))
#define LKS_BY_FIRST(f, x, y) (lks_call_by_first<f##_f32, f##_f64>(+(x), y))
#define LKS_BY_WIDTH(narrow, wide, n) (lks_call_by_width<narrow, wide>((n) | 0))
#define LKS_EXTREME(f, op, x, y) (lks_call_extreme<(0 op 1), f##_f32, f##_f64>(+(x), +(y)))
#define LKS_POW(x, y) lks_call_pow(+(x), +(y))
#define LKS_MODF(x, whole) lks_call_modf(+(x), whole)
#define LKS_ABS(x) lks_call_abs(+(x))

#else

/* `result` sees the arguments as lks_x, lks_y and lks_z. The plus signs promote a bit-field, whose
 * own type cannot be named. */
#define LKS_WITH_1(x, result)                                                                      \
    (__extension__({                                                                               \
        __auto_type lks_x = +(x);                                                                  \
        result;                                                                                    \
    }))
#define LKS_WITH_2(x, y, result) LKS_WITH_1(x, __auto_type lks_y = (y); result)
#define LKS_PICK(f, model) _Generic(model, float : f##_f32, default : f##_f64)
#define LKS_IF_REAL(x, yes, no) _Generic(x, float : (yes), double : (yes), default : (no))
#define LKS_AS_REAL(x) _Generic(x, float : 0.0f, default : 0.0)

#define LKS_REAL_1(f, x) LKS_WITH_1(x, LKS_PICK(f, lks_x)(lks_x))
#define LKS_REAL_2(f, x, y)                                                                        \
    LKS_WITH_2(x, +(y), LKS_PICK(f, LKS_AS_REAL(lks_x) + LKS_AS_REAL(lks_y))(lks_x, lks_y))
#define LKS_REAL_3(f, x, y, z)                                                                     \
    LKS_WITH_2(x, +(y), __auto_type lks_z = +(z);                                                  \
               LKS_PICK(f, LKS_AS_REAL(lks_x) + LKS_AS_REAL(lks_y) +                               \
                               LKS_AS_REAL(lks_z))(lks_x, lks_y, lks_z))
#define LKS_BY_FIRST(f, x, y) LKS_WITH_1(x, LKS_PICK(f, lks_x)(lks_x, y))
#define LKS_BY_WIDTH(narrow, wide, n)                                                              \
    LKS_WITH_1((n) | 0, __builtin_choose_expr(sizeof lks_x == 4, narrow, wide)(lks_x))
#define LKS_EXTREME(f, op, x, y)                                                                   \
    LKS_WITH_2(                                                                                    \
        x, +(y), __typeof__(lks_x + lks_y) lks_a = lks_x; __typeof__(lks_a) lks_b = lks_y;         \
        LKS_IF_REAL(lks_a, LKS_PICK(f, lks_a)(lks_a, lks_b), lks_a op lks_b ? lks_a : lks_b))
#define LKS_POW(x, y)                                                                              \
    LKS_WITH_2(x, +(y), LKS_PICK(lks_pow, LKS_AS_REAL(lks_x) + lks_y)(lks_x, lks_y))
#define LKS_MODF(x, whole) LKS_WITH_2(x, whole, LKS_PICK(lks_modf, *lks_y)(lks_x, lks_y))
#define LKS_ABS(x)                                                                                 \
    LKS_WITH_1(x, LKS_IF_REAL(lks_x, LKS_PICK(lks_fabs, lks_x)(lks_x), lks_x > 0 ? lks_x : -lks_x))

#endif

#define exp(x) LKS_REAL_1(lks_exp, x)
#define log(x) LKS_REAL_1(lks_log, x)
#define sin(x) LKS_REAL_1(lks_sin, x)
#define cos(x) LKS_REAL_1(lks_cos, x)
#define sqrt(x) LKS_REAL_1(lks_sqrt, x)
#define fabs(x) LKS_REAL_1(lks_fabs, x)
#define floor(x) LKS_REAL_1(lks_floor, x)
#define ceil(x) LKS_REAL_1(lks_ceil, x)
#define trunc(x) LKS_REAL_1(lks_trunc, x)
#define round(x) LKS_REAL_1(lks_round, x)
#define rint(x) LKS_REAL_1(lks_rint, x)
#define nearbyint(x) LKS_REAL_1(lks_rint, x)
#define lround(x) LKS_REAL_1(lks_lround, x)
#define llround(x) LKS_REAL_1(lks_lround, x)
#define lrint(x) LKS_REAL_1(lks_lrint, x)
#define llrint(x) LKS_REAL_1(lks_lrint, x)
#define ilogb(x) LKS_REAL_1(lks_ilogb, x)
#define logb(x) LKS_REAL_1(lks_logb, x)
#define fmod(x, y) LKS_REAL_2(lks_fmod, x, y)
#define remainder(x, y) LKS_REAL_2(lks_remainder, x, y)
#define copysign(x, y) LKS_REAL_2(lks_copysign, x, y)
#define fmin(x, y) LKS_REAL_2(lks_fmin, x, y)
#define fmax(x, y) LKS_REAL_2(lks_fmax, x, y)
#define fdim(x, y) LKS_REAL_2(lks_fdim, x, y)
#define nextafter(x, y) LKS_REAL_2(lks_nextafter, x, y)
#define fma(x, y, z) LKS_REAL_3(lks_fma, x, y, z)
#define ldexp(x, n) LKS_BY_FIRST(lks_ldexp, x, +(n))
#define scalbn(x, n) LKS_BY_FIRST(lks_ldexp, x, +(n))
#define frexp(x, exponent) LKS_BY_FIRST(lks_frexp, x, exponent)

/* An integer exponent leaves a float a float, since people write pow(x, 2). */
#define pow(x, y) LKS_POW(x, y)

/* In the type that `whole` points to. */
#define modf(x, whole) LKS_MODF(x, whole)

#define expf(x) LKS_REAL_1(lks_exp, (float)(x))
#define logf(x) LKS_REAL_1(lks_log, (float)(x))
#define sinf(x) LKS_REAL_1(lks_sin, (float)(x))
#define cosf(x) LKS_REAL_1(lks_cos, (float)(x))
#define sqrtf(x) LKS_REAL_1(lks_sqrt, (float)(x))
#define fabsf(x) LKS_REAL_1(lks_fabs, (float)(x))
#define floorf(x) LKS_REAL_1(lks_floor, (float)(x))
#define ceilf(x) LKS_REAL_1(lks_ceil, (float)(x))
#define truncf(x) LKS_REAL_1(lks_trunc, (float)(x))
#define roundf(x) LKS_REAL_1(lks_round, (float)(x))
#define rintf(x) LKS_REAL_1(lks_rint, (float)(x))
#define nearbyintf(x) LKS_REAL_1(lks_rint, (float)(x))
#define lroundf(x) LKS_REAL_1(lks_lround, (float)(x))
#define llroundf(x) LKS_REAL_1(lks_lround, (float)(x))
#define lrintf(x) LKS_REAL_1(lks_lrint, (float)(x))
#define llrintf(x) LKS_REAL_1(lks_lrint, (float)(x))
#define ilogbf(x) LKS_REAL_1(lks_ilogb, (float)(x))
#define logbf(x) LKS_REAL_1(lks_logb, (float)(x))
#define fmodf(x, y) LKS_REAL_2(lks_fmod, (float)(x), (float)(y))
#define remainderf(x, y) LKS_REAL_2(lks_remainder, (float)(x), (float)(y))
#define copysignf(x, y) LKS_REAL_2(lks_copysign, (float)(x), (float)(y))
#define fminf(x, y) LKS_REAL_2(lks_fmin, (float)(x), (float)(y))
#define fmaxf(x, y) LKS_REAL_2(lks_fmax, (float)(x), (float)(y))
#define fdimf(x, y) LKS_REAL_2(lks_fdim, (float)(x), (float)(y))
#define nextafterf(x, y) LKS_REAL_2(lks_nextafter, (float)(x), (float)(y))
#define fmaf(x, y, z) LKS_REAL_3(lks_fma, (float)(x), (float)(y), (float)(z))
#define ldexpf(x, n) LKS_BY_FIRST(lks_ldexp, (float)(x), +(n))
#define scalbnf(x, n) LKS_BY_FIRST(lks_ldexp, (float)(x), +(n))
#define frexpf(x, exponent) LKS_BY_FIRST(lks_frexp, (float)(x), exponent)
#define powf(x, y) LKS_REAL_2(lks_pow, (float)(x), (float)(y))
#define modff(x, whole) LKS_BY_FIRST(lks_modf, (float)(x), whole)

#define isnan(x) LKS_REAL_1(lks_isnan, x)
#define isinf(x) LKS_REAL_1(lks_isinf, x)
#define isfinite(x) LKS_REAL_1(lks_isfinite, x)
#define isnormal(x) LKS_REAL_1(lks_isnormal, x)
#define signbit(x) LKS_REAL_1(lks_signbit, x)

/* For integers and reals alike, with the conversions of arithmetic. */
#define abs(x) LKS_ABS(x)
#define labs(x) LKS_ABS((x) + 0l)
#define llabs(x) LKS_ABS((x) + 0ll)
#define min(x, y) LKS_EXTREME(lks_fmin, <, x, y)
#define max(x, y) LKS_EXTREME(lks_fmax, >, x, y)

#define lks_popcount(n) LKS_BY_WIDTH(lks_popcount_u32, lks_popcount_u64, n)
#define lks_clz(n) LKS_BY_WIDTH(lks_clz_u32, lks_clz_u64, n)
#define lks_ctz(n) LKS_BY_WIDTH(lks_ctz_u32, lks_ctz_u64, n)
#define lks_mulhi(a, b) lks_mulhi_u64(a, b)
#define lks_to_bits(x) LKS_REAL_1(lks_to_bits, x)
#define lks_from_bits(n) LKS_BY_WIDTH(lks_from_bits_f32, lks_from_bits_f64, n)

#endif
