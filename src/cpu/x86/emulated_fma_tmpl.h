/* fused() from SSE2, for processors on which the C library takes hundreds of cycles for each lane.
 * This file is a part of fused_tmpl.h.
 *
 * Rounding twice goes wrong where the first rounding lands on a tie of the second. Rounding first
 * to odd cannot (Boldo and Melquiond, "Emulation of FMA and correctly rounded sums"). */
#ifndef LKS_CPU_X86_EMULATED_FMA_TMPL_H
#define LKS_CPU_X86_EMULATED_FMA_TMPL_H

#include <emmintrin.h>
#include <float.h>

/* What the rounding of sum = x + y lost. It is NaN unless the sum is finite. */
LKS_INLINE __m128d error_of_sum(__m128d x, __m128d y, __m128d sum)
{
    const __m128d from_y = sum - x;
    return (x - (sum - from_y)) + (y - from_y);
}

LKS_INLINE __m128d magnitude(__m128d x)
{
    return _mm_andnot_pd(_mm_set1_pd(-0.0), x);
}

/* x + y rounded towards zero, with the last bit set if that was inexact. */
LKS_INLINE __m128d add_to_odd(__m128d x, __m128d y)
{
    const __m128d sum = x + y, error = error_of_sum(x, y, sum);
    const __m128i inexact =
        _mm_srli_epi64((__m128i)_mm_cmpgt_pd(magnitude(error), (__m128d){0}), 63);
    const __m128i overshot = _mm_srli_epi64((__m128i)_mm_xor_pd(sum, error), 63) & inexact;
    return (__m128d)(_mm_sub_epi64((__m128i)sum, overshot) | inexact);
}

/* Of the two lower lanes. As doubles, their products are exact and in range. */
LKS_INLINE __m128 fused_floats(__m128 a, __m128 b, __m128 c)
{
    return _mm_cvtpd_ps(add_to_odd(_mm_cvtps_pd(a) * _mm_cvtps_pd(b), _mm_cvtps_pd(c)));
}

LKS_INLINE __m128 upper_lanes(vector v)
{
    return _mm_movehl_ps((__m128)v, (__m128)v);
}

/* The leading 26 bits. The rest has no more, so products of such halves are exact. */
LKS_INLINE __m128d leading_half(__m128d x)
{
    const __m128d scaled = x * (0x1p27 + 1);
    return scaled - (scaled - x);
}

LKS_INLINE __m128d fused_doubles(__m128d a, __m128d b, __m128d c)
{
    const __m128d zero = {0}, product = a * b, sum = product + c;
    const __m128d a1 = leading_half(a), a2 = a - a1, b1 = leading_half(b), b2 = b - b1;
    const __m128d product_error = (((a1 * b1 - product) + a1 * b2) + a2 * b1) + a2 * b2;
    const __m128d error = add_to_odd(error_of_sum(product, c, sum), product_error);
    const __m128d result = sum - (zero - error); /* adding an error of +0 would spoil a -0 */

    /* The error of a tiny product may underflow. An overflow at any step shows in the result. */
    const __m128d exact = _mm_or_pd(_mm_cmpge_pd(magnitude(product), _mm_set1_pd(0x1p-900)),
                                    _mm_or_pd(_mm_cmpeq_pd(a, zero), _mm_cmpeq_pd(b, zero)));
    const __m128d finite = _mm_cmple_pd(magnitude(result), _mm_set1_pd(DBL_MAX));
    if (_mm_movemask_pd(_mm_and_pd(exact, finite)) == 3)
        return result;
    return (__m128d)fused_by_lanes((vector)a, (vector)b, (vector)c);
}

/* It is too long to be copied into every tile. */
__attribute__((noinline)) static vector fused(vector a, vector b, vector c)
{
    if (sizeof(elem) == 8)
        return (vector)fused_doubles((__m128d)a, (__m128d)b, (__m128d)c);
    return (vector)_mm_movelh_ps(fused_floats((__m128)a, (__m128)b, (__m128)c),
                                 fused_floats(upper_lanes(a), upper_lanes(b), upper_lanes(c)));
}

#endif
