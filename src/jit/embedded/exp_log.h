/* exp, log and pow. The order of every operation and each constant here is frozen: changing one
 * changes users' results.
 *
 * They use selections in place of branches, no table, and no conversion between doubles and 64-bit
 * integers, so that loops over them vectorise with AVX2. The float versions use no doubles. Each
 * ends by adding a small correction to a leading part that has no error, so the total error is that
 * one rounding and a fraction of an ulp. Being under 1 ulp, it leaves representable results exact.
 *
 * Each polynomial is a minimax fit, on 1000 Chebyshev nodes of the interval stated, of the relative
 * error of the whole expression stated. Its coefficients were rounded one at a time, from the
 * constant up, and the rest fitted again after each. The long ones are summed as two chains, of the
 * odd and the even powers, which a CPU works on side by side. */
#ifndef LKS_EXP_LOG_H
#define LKS_EXP_LOG_H

/* The unrounded sum of two numbers, of which `low` is much the smaller. */
typedef struct {
    double high, low;
} lks_pair_f64;

/* a b + c, where the result is near enough to c for their difference to be exact. */
LKS_INLINE lks_pair_f64 lks_fma_pair_f64(double a, double b, double c)
{
    const double high = lks_fma_f64(a, b, c);
    const lks_pair_f64 sum = {high, lks_fma_f64(a, b, c - high)};
    return sum;
}

/* exp(high + low) = 2^k exp(r), where r = high + low - k log 2. The callers clamp `high` to a
 * little beyond where the result is 0 or infinite, which keeps k small. */
LKS_INLINE double lks_exp_pair_f64(double high, double low)
{
    /* Adding this rounds to an integer, and leaves k plus two exponent biases in the low bits. */
    const double shift = 0x1.8p52 + 2 * 1023;
    const double shifted = lks_fma_f64(high, 0x1.71547652b82fep0, shift), k = shifted - shift;
    const double r_high = lks_fma_f64(k, -0x1.62e42fefa39efp-1, high); /* exact */
    const double r_low = lks_fma_f64(k, -0x1.abc9e3b39803fp-56, low), r = r_high + r_low;

    /* exp(r) = 1 + r + r^2 p(r) on [-0.347, 0.347], within 2^-63.8. */
    const double square = r * r;
    double odd = 0x1.af691d40bfb66p-26;
    odd = lks_fma_f64(odd, square, 0x1.71ddf1de7c65ap-19);
    odd = lks_fma_f64(odd, square, 0x1.a01a01b2bef74p-13);
    odd = lks_fma_f64(odd, square, 0x1.111111110ee59p-7);
    odd = lks_fma_f64(odd, square, 0x1.555555555555bp-3);
    double even = 0x1.1e98dd60cd1fcp-29;
    even = lks_fma_f64(even, square, 0x1.27e5660b6c22cp-22);
    even = lks_fma_f64(even, square, 0x1.a01a0168e87fep-16);
    even = lks_fma_f64(even, square, 0x1.6c16c16c215e4p-10);
    even = lks_fma_f64(even, square, 0x1.5555555555541p-5);
    const double p = lks_fma_f64(lks_fma_f64(even, r, odd), r, 0.5);
    const double head = 1 + r_high, lost = (1 - head) + r_high;
    const double unscaled = head + lks_fma_f64(square, p, lost + r_low);

    /* 2^k may be out of range, but its two halves are not. The first product is exact. */
    const uint64_t biased = lks_raw_bits_f64(shifted), half = biased >> 1 << 52;
    return unscaled * lks_from_bits_f64(half) * lks_from_bits_f64((biased << 52) - half);
}

LKS_INLINE double lks_exp_f64(double x)
{
    return lks_exp_pair_f64(lks_fabs_f64(x) > 1000 ? lks_flip_f64(1000, lks_raw_bits_f64(x)) : x,
                            0);
}

/* A positive, finite number as 2^e (1 + f), with 1 + f in [sqrt(1/2), sqrt(2)). */
typedef struct {
    double e, f;
} lks_octave_f64;

LKS_INLINE lks_octave_f64 lks_find_octave_f64(double x)
{
    const uint64_t root = lks_raw_bits_f64(0x1.6a09e667f3bcdp-1), fraction = (1ul << 52) - 1;
    const double normal = x < DBL_MIN ? x * 0x1p52 : x;
    const double bias = x < DBL_MIN ? 0x1p52 + 1023 + 52 : 0x1p52 + 1023;
    const uint64_t bits = lks_raw_bits_f64(normal) + (lks_raw_bits_f64(1) - root);
    const lks_octave_f64 octave = {lks_from_bits_f64(bits >> 52 | lks_raw_bits_f64(0x1p52)) - bias,
                                   lks_from_bits_f64((bits & fraction) + root) - 1};
    return octave;
}

/* e log 2 + high + low, where |high| < log 2. The first part of log 2 is short, so its product with
 * e is exact. */
LKS_INLINE lks_pair_f64 lks_add_octaves_f64(double e, double high, double low)
{
    const double whole = e * 0x1.62e42fefa38p-1, head = whole + high;
    const lks_pair_f64 sum = {head,
                              ((whole - head) + high) + lks_fma_f64(e, 0x1.ef35793c7673p-45, low)};
    return sum;
}

/* t = 2 f / (2 + f), for which log(1 + f) = 2 atanh(t / 2) = t + t^3 / 12 + t^5 / 80 + ... */
LKS_INLINE lks_pair_f64 lks_log_ratio_f64(double f)
{
    const double half = 0.5 * f, inverse = 1 / (1 + half), high = f * inverse;
    const lks_pair_f64 t = {high, lks_fma_f64(-high, half, f - high) * inverse};
    return t;
}

/* `usual` if x is positive and finite, and otherwise log x. */
LKS_INLINE double lks_log_or_limit_f64(double x, double usual)
{
    const double positive = x <= DBL_MAX ? usual : x, other = x == 0 ? -INFINITY : NAN;
    return x > 0 ? positive : other;
}

LKS_INLINE double lks_log_f64(double x)
{
    const lks_octave_f64 octave = lks_find_octave_f64(x);
    const lks_pair_f64 t = lks_log_ratio_f64(octave.f);
    const double z = t.high * t.high;

    /* 2 atanh(t / 2) = t + t z p(z) for z = t^2 in [0, 0.118], within 2^-59.5. */
    const double square = z * z;
    double odd = 0x1.39a05cf80ec47p-16;
    odd = lks_fma_f64(odd, square, 0x1.c71c51d0afc75p-12);
    odd = lks_fma_f64(odd, square, 0x1.999999997f9bap-7);
    double even = 0x1.2f140f2033dc8p-18;
    even = lks_fma_f64(even, square, 0x1.74664b86d2511p-14);
    even = lks_fma_f64(even, square, 0x1.2492494230891p-9);
    const double p = lks_fma_f64(lks_fma_f64(even, z, odd), z, 0x1.5555555555593p-4);
    const lks_pair_f64 sum =
        lks_add_octaves_f64(octave.e, t.high, lks_fma_f64(t.high * z, p, t.low));
    return lks_log_or_limit_f64(x, sum.high + sum.low);
}

/* log x with about 13 spare bits, since pow magnifies its error up to 745 times. */
LKS_INLINE lks_pair_f64 lks_log_pair_f64(double x)
{
    const lks_octave_f64 octave = lks_find_octave_f64(x);
    const lks_pair_f64 t = lks_log_ratio_f64(octave.f);
    const double z = t.high * t.high, z_low = lks_fma_f64(t.high, t.high, -z);
    const double cube = t.high * z,
                 cube_low = lks_fma_f64(t.high, z_low, lks_fma_f64(t.high, z, -cube));

    /* 2 atanh(t / 2) = t + t^3 (1/12 + z p(z)) for z = t^2 in [0, 0.118], within 2^-73.3. */
    const double square = z * z;
    double odd = 0x1.ec1699d9540e3p-23;
    odd = lks_fma_f64(odd, square, 0x1.11217dc9d6de7p-18);
    odd = lks_fma_f64(odd, square, 0x1.745d18460d71fp-14);
    odd = lks_fma_f64(odd, square, 0x1.2492492493193p-9);
    double even = 0x1.de13deb5dc73ep-21;
    even = lks_fma_f64(even, square, 0x1.3b135d7b0d088p-16);
    even = lks_fma_f64(even, square, 0x1.c71c71c557095p-12);
    const double p = lks_fma_f64(lks_fma_f64(even, z, odd), z, 0x1.9999999999995p-7);
    const lks_pair_f64 factor = lks_fma_pair_f64(z, p, 0x1.5555555555555p-4);
    const double factor_low = factor.low + lks_fma_f64(z_low, p, 0x1.5555555555555p-58);
    const lks_pair_f64 series = lks_fma_pair_f64(cube, factor.high, t.high);

    /* The series was taken at t.high, where its slope is 1 + z / 4 + z^2 / 16 + ... */
    const double slope = lks_fma_f64(z, lks_fma_f64(z, 0.0625, 0.25), 1);
    const double low =
        lks_fma_f64(cube, factor_low,
                    lks_fma_f64(cube_low, factor.high, lks_fma_f64(t.low, slope, series.low)));
    return lks_add_octaves_f64(octave.e, series.high, low);
}

/* exp(y log |x|). A zero or infinite operand makes that product infinite, which gives the right
 * limit. */
LKS_INLINE double lks_pow_f64(double x, double y)
{
    const double size = lks_fabs_f64(x);
    const lks_pair_f64 logarithm = lks_log_pair_f64(size);
    const double high = y * lks_log_or_limit_f64(size, logarithm.high);
    const double low = lks_fma_f64(y, logarithm.low, lks_fma_f64(y, logarithm.high, -high));
    const bool beyond = lks_fabs_f64(high) > 1000;
    double power = lks_exp_pair_f64(beyond ? lks_flip_f64(1000, lks_raw_bits_f64(high)) : high,
                                    beyond ? 0 : low);
    power = size == 1 ? 1 : power; /* even if y is infinite or NaN */

    const double half = 0.5 * y;
    const double with_sign =
        lks_rint_f64(half) == half ? power : lks_flip_f64(power, lks_raw_bits_f64(x));
    const double unsigned_or_nan = x < 0 && x >= -DBL_MAX ? NAN : power;
    power = lks_rint_f64(y) == y ? with_sign : unsigned_or_nan;
    power = y == 0 ? 1 : power;

    /* Where y is the constant 2, this lets the compiler drop all of the above. */
    return y == 2 ? x * x : power;
}

/* Floats, by the same methods. */

typedef struct {
    float high, low;
} lks_pair_f32;

LKS_INLINE lks_pair_f32 lks_fma_pair_f32(float a, float b, float c)
{
    const float high = lks_fma_f32(a, b, c);
    const lks_pair_f32 sum = {high, lks_fma_f32(a, b, c - high)};
    return sum;
}

LKS_INLINE float lks_exp_pair_f32(float high, float low)
{
    const float shift = 0x1.8p23f + 2 * 127;
    const float shifted = lks_fma_f32(high, 0x1.715476p0f, shift), k = shifted - shift;
    const float r_high = lks_fma_f32(k, -0x1.62e43p-1f, high); /* exact */
    const float r_low = lks_fma_f32(k, 0x1.05c61p-29f, low), r = r_high + r_low;

    /* exp(r) = 1 + r + r^2 p(r) on [-0.347, 0.347], within 2^-33.2. */
    float p = 0x1.9df818p-13f;
    p = lks_fma_f32(p, r, 0x1.6d4ce2p-10f);
    p = lks_fma_f32(p, r, 0x1.11131p-7f);
    p = lks_fma_f32(p, r, 0x1.5554e8p-5f);
    p = lks_fma_f32(p, r, 0x1.555554p-3f);
    p = lks_fma_f32(p, r, 0.5f);
    const float head = 1 + r_high, lost = (1 - head) + r_high;
    const float unscaled = head + lks_fma_f32(r * r, p, lost + r_low);

    const uint32_t biased = lks_raw_bits_f32(shifted), half = biased >> 1 << 23;
    return unscaled * lks_from_bits_f32(half) * lks_from_bits_f32((biased << 23) - half);
}

LKS_INLINE float lks_exp_f32(float x)
{
    return lks_exp_pair_f32(lks_fabs_f32(x) > 150 ? lks_flip_f32(150, lks_raw_bits_f32(x)) : x, 0);
}

typedef struct {
    float e, f;
} lks_octave_f32;

LKS_INLINE lks_octave_f32 lks_find_octave_f32(float x)
{
    const uint32_t root = lks_raw_bits_f32(0x1.6a09e6p-1f), fraction = (1u << 23) - 1;
    const float normal = x < FLT_MIN ? x * 0x1p23f : x;
    const float bias = x < FLT_MIN ? 0x1p23f + 127 + 23 : 0x1p23f + 127;
    const uint32_t bits = lks_raw_bits_f32(normal) + (lks_raw_bits_f32(1) - root);
    const lks_octave_f32 octave = {lks_from_bits_f32(bits >> 23 | lks_raw_bits_f32(0x1p23f)) - bias,
                                   lks_from_bits_f32((bits & fraction) + root) - 1};
    return octave;
}

LKS_INLINE lks_pair_f32 lks_add_octaves_f32(float e, float high, float low)
{
    const float whole = e * 0x1.62e4p-1f, head = whole + high;
    const lks_pair_f32 sum = {head, ((whole - head) + high) + lks_fma_f32(e, 0x1.7f7d1cp-20f, low)};
    return sum;
}

LKS_INLINE lks_pair_f32 lks_log_ratio_f32(float f)
{
    const float half = 0.5f * f, inverse = 1 / (1 + half), high = f * inverse;
    const lks_pair_f32 t = {high, lks_fma_f32(-high, half, f - high) * inverse};
    return t;
}

LKS_INLINE float lks_log_or_limit_f32(float x, float usual)
{
    const float positive = x <= FLT_MAX ? usual : x, other = x == 0 ? -INFINITY : NAN;
    return x > 0 ? positive : other;
}

/* A polynomial in f itself is short enough for floats, and saves the division. */
LKS_INLINE float lks_log_f32(float x)
{
    const lks_octave_f32 octave = lks_find_octave_f32(x);
    const float f = octave.f;

    /* log(1 + f) = f + f^2 (f p(f) - 1/2) on [-0.293, 0.415], within 2^-30.3. */
    const float square = f * f;
    float odd = -0x1.dd9cfp-4f;
    odd = lks_fma_f32(odd, square, -0x1.fc3e3cp-4f);
    odd = lks_fma_f32(odd, square, -0x1.555b8ap-3f);
    odd = lks_fma_f32(odd, square, -0x1.000008p-2f);
    float even = 0x1.13900ap-4f;
    even = lks_fma_f32(even, square, 0x1.e6ee78p-4f);
    even = lks_fma_f32(even, square, 0x1.233a1ep-3f);
    even = lks_fma_f32(even, square, 0x1.99a47ep-3f);
    const float p = lks_fma_f32(lks_fma_f32(even, f, odd), f, 0x1.555548p-2f);
    const lks_pair_f32 start = lks_fma_pair_f32(-0.5f * f, f, f);
    const lks_pair_f32 sum =
        lks_add_octaves_f32(octave.e, start.high, lks_fma_f32(square * f, p, start.low));
    return lks_log_or_limit_f32(x, sum.high + sum.low);
}

LKS_INLINE lks_pair_f32 lks_log_pair_f32(float x)
{
    const lks_octave_f32 octave = lks_find_octave_f32(x);
    const lks_pair_f32 t = lks_log_ratio_f32(octave.f);
    const float z = t.high * t.high, z_low = lks_fma_f32(t.high, t.high, -z);
    const float cube = t.high * z,
                cube_low = lks_fma_f32(t.high, z_low, lks_fma_f32(t.high, z, -cube));

    /* 2 atanh(t / 2) = t + t^3 (1/12 + z p(z)) for z = t^2 in [0, 0.118], within 2^-43.7. */
    float p = 0x1.908346p-14f;
    p = lks_fma_f32(p, z, 0x1.c63dacp-12f);
    p = lks_fma_f32(p, z, 0x1.2493b6p-9f);
    p = lks_fma_f32(p, z, 0x1.999998p-7f);
    const lks_pair_f32 factor = lks_fma_pair_f32(z, p, 0x1.555556p-4f);
    const float factor_low = factor.low + lks_fma_f32(z_low, p, -0x1.555556p-29f);
    const lks_pair_f32 series = lks_fma_pair_f32(cube, factor.high, t.high);

    const float slope = lks_fma_f32(z, lks_fma_f32(z, 0.0625f, 0.25f), 1);
    const float low =
        lks_fma_f32(cube, factor_low,
                    lks_fma_f32(cube_low, factor.high, lks_fma_f32(t.low, slope, series.low)));
    return lks_add_octaves_f32(octave.e, series.high, low);
}

LKS_INLINE float lks_pow_f32(float x, float y)
{
    const float size = lks_fabs_f32(x);
    const lks_pair_f32 logarithm = lks_log_pair_f32(size);
    const float high = y * lks_log_or_limit_f32(size, logarithm.high);
    const float low = lks_fma_f32(y, logarithm.low, lks_fma_f32(y, logarithm.high, -high));
    const bool beyond = lks_fabs_f32(high) > 150;
    float power = lks_exp_pair_f32(beyond ? lks_flip_f32(150, lks_raw_bits_f32(high)) : high,
                                   beyond ? 0 : low);
    power = size == 1 ? 1 : power; /* even if y is infinite or NaN */

    const float half = 0.5f * y;
    const float with_sign =
        lks_rint_f32(half) == half ? power : lks_flip_f32(power, lks_raw_bits_f32(x));
    const float unsigned_or_nan = x < 0 && x >= -FLT_MAX ? NAN : power;
    power = lks_rint_f32(y) == y ? with_sign : unsigned_or_nan;
    power = y == 0 ? 1 : power;

    return y == 2 ? x * x : power;
}

#endif
