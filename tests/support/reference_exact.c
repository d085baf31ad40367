/* Partials, and their rounding. oracle.c holds both against MPFR. */
#include "reference.h"

#include "elements.h"

#include <math.h>

enum { DIGITS = 68, NANS = 68, PLUS_INFINITIES, MINUS_INFINITIES, UNIT = -1074 };

static const int64_t base = (int64_t)1 << 32;

/* Brings each digit but the last into [0, base). */
static void carry(int64_t *words)
{
    for (int i = 0; i < DIGITS - 1; i++) {
        const int64_t digit = (int64_t)((uint64_t)words[i] % base);
        words[i + 1] += (words[i] - digit) / base;
        words[i] = digit;
    }
}

/* Peels digits off the top of x. Each step is exact. */
static void add_finite(int64_t *words, double x)
{
    static double units[DIGITS];
    for (int i = 0; units[(2047 + 51) / 32] == 0; i++)
        units[i] = ldexp(1, 32 * i + UNIT);
    const int exponent = (int)(get_bits(&(lks_array){&x, LKS_F64, .rank = 0}, 0) >> 52 & 0x7ff);
    for (int i = (exponent + 51) / 32; x != 0; i--) {
        const int64_t digit = (int64_t)(x / units[i]);
        words[i] += digit;
        x -= (double)digit * units[i];
    }
}

/* The digits have room for 2^31 elements. */
void reference_partial(lks_array in, int64_t *words)
{
    memset(words, 0, LKS_PARTIAL_WORDS * sizeof *words);
    for (int64_t i = 0, n = size_of(&in); i < n; i++) {
        const double x = get_real(&in, i);
        if (isfinite(x))
            add_finite(words, x);
        else
            words[isnan(x) ? NANS : x > 0 ? PLUS_INFINITIES : MINUS_INFINITIES]++;
    }
    carry(words);
}

static int bit_of(const int64_t *digits, int place)
{
    return (int)(digits[place / 32] >> place % 32 & 1);
}

static bool has_bits_below(const int64_t *digits, int place)
{
    bool some = digits[place / 32] % ((int64_t)1 << place % 32) != 0;
    for (int i = 0; i < place / 32; i++)
        some |= digits[i] != 0;
    return some;
}

/* The digits are carried, and none is negative. */
static double round_magnitude(const int64_t *digits, lks_type type)
{
    const int precision = type == LKS_F32 ? 24 : 53, finest = type == LKS_F32 ? -149 - UNIT : 0;
    if (digits[DIGITS - 1] > 0)
        return INFINITY;
    int end = 32 * (DIGITS - 1);
    while (end > 0 && digits[end / 32 - 1] == 0)
        end -= 32;
    while (end > 0 && !bit_of(digits, end - 1))
        end--;

    const int last = end - precision > finest ? end - precision : finest;
    int64_t mantissa = 0;
    for (int place = end - 1; place >= last; place--)
        mantissa = 2 * mantissa + bit_of(digits, place);
    if (last > 0 && bit_of(digits, last - 1) && (mantissa % 2 || has_bits_below(digits, last - 1)))
        mantissa++;
    return ldexp((double)mantissa, last + UNIT);
}

static double rounded(const int64_t *partial, lks_type type)
{
    if (partial[NANS] || (partial[PLUS_INFINITIES] && partial[MINUS_INFINITIES]))
        return NAN;
    if (partial[PLUS_INFINITIES] || partial[MINUS_INFINITIES])
        return partial[PLUS_INFINITIES] ? INFINITY : -INFINITY;
    int64_t digits[DIGITS];
    carry(memcpy(digits, partial, sizeof digits));
    if (digits[DIGITS - 1] >= 0)
        return round_magnitude(digits, type);
    for (int i = 0; i < DIGITS; i++)
        digits[i] = -digits[i];
    carry(digits);
    return -round_magnitude(digits, type);
}

/* C's NAN is the canonical one in both types. */
void reference_round_partial(lks_array words, lks_array out)
{
    for (int64_t i = 0; i < size_of(&out); i++)
        set_real(&out, i, rounded((int64_t *)words.data + i * LKS_PARTIAL_WORDS, out.type));
}
