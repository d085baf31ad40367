/* sin and cos. As in exp_log.h, every operation and constant is frozen, the float versions use no
 * doubles, and the polynomials were fitted in the way described there.
 *
 * Both write |x| as k pi/2 + r, with |r| at most a little over pi/4 and held as a pair, and pick
 * sin r or cos r and a sign by k modulo 4. A cosine is a sine that is one quarter turn ahead. */
#ifndef LKS_SIN_COS_H
#define LKS_SIN_COS_H

#include "exp_log.h"

/* Huge arguments take a long path, out of line. A branch to it would keep the user's whole loop
 * from vectorising. GCC can instead call a clone of a function that takes a vector and visits its
 * lanes, so there the call is always made, and the test is inside it. */
#if defined __GNUC__ && !defined __clang__ && !defined __CUDACC_RTC__ && defined __AVX2__
#define LKS_LANEWISE static __attribute__((simd("notinbranch"), const, noinline, unused))
#else
#define LKS_LANEWISE LKS_INLINE
#endif

/* An angle of quarters * pi/2 + r, where |r| = digits * 2^exponent. */
typedef struct {
    uint64_t digits; /* one of the top two bits is set */
    int exponent;
    uint32_t quarters;
    bool negative;
} lks_angle;

/* Reduces m 2^e, for m < 2^53 and e in [-62, 971], by the method of Payne and Hanek. Only 192 bits
 * of 2/pi matter: earlier ones add whole turns, and later ones less than 2^-137 of a quarter. No
 * double is within 2^-62 quarters of a multiple of pi/2, so 64 good bits always remain. */
LKS_INLINE lks_angle lks_reduce_angle(uint64_t m, int e)
{
    /* The integer part of 2/pi, and then its fraction. */
    static const uint64_t words[] = {
        0x0000000000000000, 0xa2f9836e4e441529, 0xfc2757d1f534ddc0, 0xdb6295993c439041,
        0xfe5163abdebbc561, 0xb7246e3a424dd2e0, 0x06492eea09d1921c, 0xfe1deb1cb129a73e,
        0xe88235f52ebb4484, 0xe99c7026b45f7e41, 0x3991d639835339f4, 0x9c845f8bbdf9283b,
        0x1ff897ffde05980f, 0xef2f118b5a0a6d1f, 0x6d367ecf27cb09b7, 0x4f463f669e5fea2d,
        0x7527bac7ebe5f17b, 0x3d0739f78a5292ea, 0x6bfb5fb11f8d5d08, 0x56033046fc7b6bab};
    const int first = (e + 62) / 64, skip = (e + 62) % 64;
    uint64_t window[3];
    for (int i = 0; i < 3; i++)
        window[i] = words[first + i] << skip | words[first + i + 1] >> 1 >> (63 - skip);

    /* The angle in turns, modulo 1, with 128 bits. */
    const uint64_t middle = m * window[1], bottom = middle + lks_mulhi_u64(m, window[2]);
    const uint64_t top = m * window[0] + lks_mulhi_u64(m, window[1]) + (bottom < middle);

    /* Past halfway the next quarter is nearer, and the complement is the distance to it. */
    const bool negative = top >> 61 & 1;
    const uint64_t complement = negative ? UINT64_MAX : 0;
    const uint64_t high = (top << 2 | bottom >> 62) ^ complement, low = bottom << 2 ^ complement;
    const int zeros = lks_clz_u64(high);
    const uint64_t distance = high << zeros | low >> 1 >> (63 - zeros);
    const uint64_t half_pi = 0xc90fdaa22168c235; /* times 2^63 */
    const lks_angle angle = {lks_mulhi_u64(distance, half_pi), -63 - zeros,
                             (uint32_t)(top >> 62) + negative, negative};
    return angle;
}

/* sin(quarters * pi/2 + r + low). */
LKS_INLINE double lks_sin_reduced_f64(uint64_t quarters, double r, double low)
{
    const double z = r * r;

    /* sin r = r + r z s(z) for z = r^2 in [0, 0.617], within 2^-63.2. */
    double s = -0x1.9ffd4c6e92aedp-41;
    s = lks_fma_f64(s, z, 0x1.6109bd4368909p-33);
    s = lks_fma_f64(s, z, -0x1.ae642c518a7d5p-26);
    s = lks_fma_f64(s, z, 0x1.71de3a33a5769p-19);
    s = lks_fma_f64(s, z, -0x1.a01a019ffe523p-13);
    s = lks_fma_f64(s, z, 0x1.1111111111069p-7);
    s = lks_fma_f64(s, z, -0x1.5555555555555p-3);

    /* cos r = 1 - z / 2 + z^2 c(z) there, within 2^-63.9. */
    double c = -0x1.8fa65ea4921a7p-37;
    c = lks_fma_f64(c, z, 0x1.1ee9db8e4a9fap-29);
    c = lks_fma_f64(c, z, -0x1.27e4f7f141279p-22);
    c = lks_fma_f64(c, z, 0x1.a01a019c8ed08p-16);
    c = lks_fma_f64(c, z, -0x1.6c16c16c15013p-10);
    c = lks_fma_f64(c, z, 0x1.555555555554bp-5);

    /* `low` enters through each function's slope, which is roughly the other function. */
    const lks_pair_f64 start = lks_fma_pair_f64(-0.5 * r, r, 1);
    const double sine = r + lks_fma_f64(r * z, s, low * start.high);
    const double cosine = start.high + lks_fma_f64(z * z, c, lks_fma_f64(-low, sine, start.low));
    return lks_flip_f64(quarters & 1 ? cosine : sine, quarters << 62);
}

/* sin(size + ahead * pi/2), for a size below 2^40. An infinity gives NaN. */
LKS_INLINE double lks_sin_near_f64(double size, uint32_t ahead)
{
    /* Adding this rounds to an integer, and leaves it in the low bits. */
    const double shift = 0x1.8p52;
    const double shifted = lks_fma_f64(size, 0x1.45f306dc9c883p-1, shift), k = shifted - shift;

    /* pi/2 is taken in three parts. Nothing is lost in subtracting the first two. */
    const double first = 0x1.921fb54442d18p0, second = 0x1.1a62633145c07p-54,
                 third = -0x1.f1976b7ed8fbcp-110;
    const double rough = lks_fma_f64(-k, first, size), step = k * second, r = rough - step;
    const double low = ((rough - r) - step) - lks_fma_f64(k, third, lks_fma_f64(k, second, -step));
    return lks_sin_reduced_f64(lks_raw_bits_f64(shifted) + ahead, r, low);
}

/* Likewise for a finite size from there on. */
LKS_OUTLINE double lks_sin_far_f64(double size, uint32_t ahead)
{
    const uint64_t bits = lks_raw_bits_f64(size), unit = 1ul << 52;
    const lks_angle angle = lks_reduce_angle(bits % unit + unit, (int)(bits >> 52) - 1023 - 52);
    const double scale = (angle.negative ? -1 : 1) * lks_two_to_f64(angle.exponent);
    const double r = (double)(int64_t)(angle.digits >> 11) * 0x1p11;
    const double low = (double)(int32_t)(angle.digits & 0x7ff);
    const double rounded = r + low;
    return lks_sin_reduced_f64(angle.quarters + ahead, rounded * scale,
                               ((r - rounded) + low) * scale);
}

LKS_LANEWISE double lks_sin_if_far_f64(double size, double usual)
{
    return __builtin_expect(size >= 0x1p40 && size <= DBL_MAX, 0) ? lks_sin_far_f64(size, 0)
                                                                  : usual;
}

LKS_LANEWISE double lks_cos_if_far_f64(double size, double usual)
{
    return __builtin_expect(size >= 0x1p40 && size <= DBL_MAX, 0) ? lks_sin_far_f64(size, 1)
                                                                  : usual;
}

LKS_INLINE double lks_sin_f64(double x)
{
    const double size = lks_fabs_f64(x);
    return lks_flip_f64(lks_sin_if_far_f64(size, lks_sin_near_f64(size, 0)), lks_raw_bits_f64(x));
}

LKS_INLINE double lks_cos_f64(double x)
{
    const double size = lks_fabs_f64(x);
    return lks_cos_if_far_f64(size, lks_sin_near_f64(size, 1));
}

/* Floats, by the same methods. */

LKS_INLINE float lks_sin_reduced_f32(uint32_t quarters, float r, float low)
{
    const float z = r * r;

    /* sin r = r + r z s(z) for z = r^2 in [0, 0.64], within 2^-32.5. */
    float s = 0x1.7a8aa6p-19f;
    s = lks_fma_f32(s, z, -0x1.a053fap-13f);
    s = lks_fma_f32(s, z, 0x1.11117p-7f);
    s = lks_fma_f32(s, z, -0x1.555556p-3f);

    /* cos r = 1 - z / 2 + z^2 c(z) there, within 2^-32.6. */
    float c = 0x1.99911cp-16f;
    c = lks_fma_f32(c, z, -0x1.6c0af4p-10f);
    c = lks_fma_f32(c, z, 0x1.555548p-5f);

    const lks_pair_f32 start = lks_fma_pair_f32(-0.5f * r, r, 1);
    const float sine = r + lks_fma_f32(r * z, s, low * start.high);
    const float cosine = start.high + lks_fma_f32(z * z, c, lks_fma_f32(-low, sine, start.low));
    return lks_flip_f32(quarters & 1 ? cosine : sine, quarters << 30);
}

LKS_INLINE float lks_sin_near_f32(float size, uint32_t ahead)
{
    const float shift = 0x1.8p23f;
    const float shifted = lks_fma_f32(size, 0x1.45f306p-1f, shift), k = shifted - shift;

    const float first = 0x1.921fb6p0f, second = -0x1.777a5cp-25f, third = -0x1.ee59dap-50f;
    const float rough = lks_fma_f32(-k, first, size), step = k * second, r = rough - step;
    const float low = ((rough - r) - step) - lks_fma_f32(k, third, lks_fma_f32(k, second, -step));
    return lks_sin_reduced_f32(lks_raw_bits_f32(shifted) + ahead, r, low);
}

LKS_OUTLINE float lks_sin_far_f32(float size, uint32_t ahead)
{
    const uint32_t bits = lks_raw_bits_f32(size), unit = 1u << 23;
    const lks_angle angle = lks_reduce_angle(bits % unit + unit, (int)(bits >> 23) - 127 - 23);
    const float scale = (angle.negative ? -1.0f : 1.0f) * lks_two_to_f32(angle.exponent + 16);
    const float r = (float)(int32_t)(angle.digits >> 40) * 0x1p24f;
    const float low = (float)(int32_t)(angle.digits >> 16 & 0xffffff);
    const float rounded = r + low;
    return lks_sin_reduced_f32(angle.quarters + ahead, rounded * scale,
                               ((r - rounded) + low) * scale);
}

LKS_LANEWISE float lks_sin_if_far_f32(float size, float usual)
{
    return __builtin_expect(size >= 0x1p18f && size <= FLT_MAX, 0) ? lks_sin_far_f32(size, 0)
                                                                   : usual;
}

LKS_LANEWISE float lks_cos_if_far_f32(float size, float usual)
{
    return __builtin_expect(size >= 0x1p18f && size <= FLT_MAX, 0) ? lks_sin_far_f32(size, 1)
                                                                   : usual;
}

LKS_INLINE float lks_sin_f32(float x)
{
    const float size = lks_fabs_f32(x);
    return lks_flip_f32(lks_sin_if_far_f32(size, lks_sin_near_f32(size, 0)), lks_raw_bits_f32(x));
}

LKS_INLINE float lks_cos_f32(float x)
{
    const float size = lks_fabs_f32(x);
    return lks_cos_if_far_f32(size, lks_sin_near_f32(size, 1));
}

#endif
