#include "fills.h"

#include <math.h>

uint64_t special_float(lks_type type, int which)
{
    static const uint64_t magnitudes[SPECIAL_FLOATS][2] = {
        [LEAST_SUBNORMAL] = {0x00000001, 0x0000000000000001},
        [LARGEST_SUBNORMAL] = {0x007fffff, 0x000fffffffffffff},
        [LEAST_NORMAL] = {0x00800000, 0x0010000000000000},
        [LARGEST_FINITE] = {0x7f7fffff, 0x7fefffffffffffff},
        [INFINITE] = {0x7f800000, 0x7ff0000000000000},
        [SIGNALLING_NAN] = {0x7f800001, 0x7ff0000000000001},
        [NAN_WITH_PAYLOAD] = {0x7fc12345, 0x7ff8000000012345},
    };
    const uint64_t sign = which % 2 ? sign_bit(type) : 0;
    return sign | magnitudes[which - which % 2][type == LKS_F64];
}

void fill_with_bits(lks_array view)
{
    for (int64_t i = 0, n = size_of(&view); i < n; i++)
        set_bits(&view, i, random_bits());
}

void fill_with_reals(lks_array view)
{
    for (int64_t i = 0, n = size_of(&view); i < n; i++) {
        const uint64_t bits = random_bits();
        set_real(&view, i, (double)(int64_t)bits * 0x1p-70 * (1 << bits % 16));
    }
}

void fill_with(lks_array view, uint64_t bits)
{
    for (int64_t i = 0, n = size_of(&view); i < n; i++)
        set_bits(&view, i, bits);
}

void sprinkle_special_floats(lks_array view, int count)
{
    for (int i = 0; i < count && size_of(&view) > 0; i++)
        set_bits(&view, random_below(size_of(&view)),
                 special_float(view.type, (int)random_below(SPECIAL_FLOATS)));
}

/* Odd integers never multiply to 0, and floats this near to 1 neither vanish nor overflow. */
static void fill_with_factors(lks_array view)
{
    const int64_t n = size_of(&view);
    const double spread = 1 / sqrt((double)n + 1);
    for (int64_t i = 0; i < n; i++) {
        const uint64_t bits = random_bits();
        if (is_float(view.type))
            set_real(&view, i,
                     copysign(1 + (random_fraction() - 0.5) * spread, (double)(int64_t)bits));
        else
            set_bits(&view, i, bits | 1);
    }
}

/* New records keep coming until one element, often the first or the last, beats all others.
 * Returns its position. */
static int64_t fill_with_records(lks_array view, bool rising)
{
    const int64_t n = size_of(&view), places[] = {0, n - 1, random_below(n + 1)};
    const int64_t peak = RANDOM_ENTRY(places);
    const uint64_t sign = (uint64_t)is_signed_integer(view.type) << 63;
    const double slope = 1 / (double)(peak + 1);
    for (int64_t i = 0; i < n; i++) {
        const double ceiling = i < peak ? (double)(i + 1) * slope : 1;
        const double height = i == peak ? 0.98 : 0.01 + 0.95 * ceiling * random_fraction();
        const double level = rising ? height : 1 - height;
        if (is_float(view.type))
            set_real(&view, i, (level - 0.5) * 1000);
        else
            set_bits(&view, i,
                     ((uint64_t)(int64_t)(level * 0x1p63) << 1 ^ sign) >>
                         (64 - 8 * width_of(view.type)));
    }
    return peak;
}

/* Each bit departs from the background in one element at most. */
static void fill_with_rare_bits(lks_array view, uint64_t background)
{
    const int64_t n = size_of(&view);
    if (n < 5) {
        fill_with_bits(view);
        return;
    }
    fill_with(view, background);
    for (int bit = 0; bit < 8 * width_of(view.type); bit++) {
        const int64_t i = random_below(4) == 0 ? (n - 1) * random_below(2) : random_below(n);
        set_bits(&view, i, get_bits(&view, i) ^ (uint64_t)(random_below(8) > 0) << bit);
    }
}

/* The record comes again, nearby and far on. Among floats it is sometimes a NaN. */
static void fill_with_ties(lks_array view, bool rising)
{
    const int64_t n = size_of(&view), peak = fill_with_records(view, rising);
    const bool nans = is_float(view.type) && random_below(4) == 0;
    for (int tie = 0; tie < 4 && peak < n; tie++) {
        const int64_t i = peak + random_below(tie % 2 && n - peak > 40 ? 40 : n - peak);
        set_bits(&view, i,
                 nans ? special_float(view.type, SIGNALLING_NAN + tie) : get_bits(&view, peak));
    }
}

void fill_mask(lks_array view, double fraction)
{
    const uint64_t sign = is_float(view.type) ? sign_bit(view.type) : 0;
    const uint64_t nan = is_float(view.type) ? special_float(view.type, NAN_WITH_PAYLOAD) : 1;
    const uint64_t threshold = (uint64_t)(fraction * 0x1p32), last = 8 * width_of(view.type) - 1;
    for (int64_t i = 0, n = size_of(&view); i < n; i++) {
        const uint64_t bits = random_bits(), bit = (uint64_t)1 << (bits >> 32 & last);
        const uint64_t kept = (uint32_t)bits < threshold;
        set_bits(&view, i, (bits >> 63) * sign | kept * (bit == sign ? nan : bit));
    }
}

/* Half of the times one element, often the first or the last, differs from all others. */
static void fill_with_exception(lks_array view, bool nonzero)
{
    const int64_t n = size_of(&view);
    fill_mask(view, !nonzero);
    if (n > 0 && random_below(2)) {
        const int64_t places[] = {0, n - 1, random_below(n), random_below(n)};
        fill_mask(part_of(&view, RANDOM_ENTRY(places), 1), nonzero);
    }
}

void fill_with_spread(lks_array view, int spread)
{
    const int mantissa = view.type == LKS_F32 ? 23 : 52, finite = view.type == LKS_F32 ? 255 : 2047;
    const uint64_t exponents = spread < finite ? spread + 1 : finite;
    const uint64_t least = random_below(finite - (int64_t)exponents + 1);
    const uint64_t others = sign_bit(view.type) | (((uint64_t)1 << mantissa) - 1);
    for (int64_t i = 0, n = size_of(&view); i < n; i++) {
        const uint64_t exponent = least + ((random_bits() >> 32) * exponents >> 32);
        set_bits(&view, i, (random_bits() & others) | exponent << mantissa);
    }
}

static void swap(const lks_array *view, int64_t i, int64_t j)
{
    const uint64_t bits = get_bits(view, j);
    set_bits(view, j, get_bits(view, i));
    set_bits(view, i, bits);
}

void shuffle_together(lks_array view, lks_array companion)
{
    for (int64_t i = 1, n = size_of(&view); i < n; i++) {
        const int64_t other = random_below(i + 1);
        swap(&view, i, other);
        if (companion.type)
            swap(&companion, i, other);
    }
}

void shuffle(lks_array view)
{
    shuffle_together(view, LKS_NONE);
}

void make_cancel(lks_array view)
{
    const int64_t n = size_of(&view), pairs = (n - 1) / 2;
    for (int64_t i = 0; i < pairs; i++)
        set_bits(&view, n - 1 - i, get_bits(&view, i) ^ sign_bit(view.type));
    shuffle(view);
}

static void fill_for_exact_sum(lks_array view)
{
    static const int spreads[] = {0, 10, 40, 100, 200, INT_MAX};
    if (random_below(3))
        fill_with_spread(view, RANDOM_ENTRY(spreads));
    else
        fill_with_reals(view);
    if (random_below(2))
        make_cancel(view);
}

void fill_for(lks_op op, lks_array view)
{
    if (size_of(&view) == 0)
        return;
    switch (op) {
    case LKS_SUM_EXACT:
    case LKS_SUM_PARTIAL: (is_float(view.type) ? fill_for_exact_sum : fill_with_bits)(view); break;
    case LKS_PROD: fill_with_factors(view); break;
    case LKS_MIN:
    case LKS_MAX: fill_with_records(view, op == LKS_MAX); break;
    case LKS_ARGMIN:
    case LKS_ARGMAX: fill_with_ties(view, op == LKS_ARGMAX); break;
    case LKS_BIT_AND: fill_with_rare_bits(view, UINT64_MAX); break;
    case LKS_BIT_OR: fill_with_rare_bits(view, 0); break;
    case LKS_COUNT_NONZERO: fill_mask(view, random_fraction()); break;
    case LKS_ANY:
    case LKS_ALL: fill_with_exception(view, op == LKS_ANY); break;
    default: (is_float(view.type) ? fill_with_reals : fill_with_bits)(view);
    }
}
