/* A bin holds the exact sum of its weights, however many digits that takes. */
#include "support/histograms.h"

#include <math.h>

static const struct signature float_weights[] = {
    {LKS_SUM_EXACT, LKS_F32, LKS_F32},   {LKS_SUM_EXACT, LKS_F32, LKS_F64},
    {LKS_SUM_EXACT, LKS_F64, LKS_F64},   {LKS_SUM_PARTIAL, LKS_F32, LKS_I64},
    {LKS_SUM_PARTIAL, LKS_F64, LKS_I64},
};

static int precision_of(lks_type type)
{
    return type == LKS_F32 ? 24 : 53;
}

static double special_value(lks_type type, int which)
{
    double room;
    const lks_array view = lks_scalar(&room, type);
    set_bits(&view, 0, special_float(type, which));
    return get_real(&view, 0);
}

static double random_sign(void)
{
    return random_bits() % 2 ? 1 : -1;
}

/* From thousands of weights in a bin down to one or none. `fill` may move the samples too. */
static void check_weights(void (*fill)(const struct trial *trial))
{
    static const int64_t bin_counts[] = {1, 13, 300, 2500, 70000};
    FOR_EACH(signature, float_weights)
        FOR_EACH(bins, bin_counts) {
            if (signature->op == LKS_SUM_PARTIAL && *bins > 10000)
                continue;
            const int64_t n = ragged_size(uses_gpu() && random_below(2) ? 17 : 13);
            const struct trial trial =
                with_room_for_weights(skewed_trial(random_rule(), UNIFORM, n, *bins), *signature);
            fill(&trial);
            check(trial);
        }
}

#define TEST_WEIGHTS(name)                                                                         \
    Test(histogram_weights, name)                                                                  \
    {                                                                                              \
        check_weights(fill_with_##name);                                                           \
    }

#define FOR_EACH_WEIGHT(i, trial)                                                                  \
    for (int64_t i = 0, n_ = size_of(&(trial)->operands[WEIGHTS]); (i) < n_; (i)++)

static lks_type weight_type(const struct trial *trial)
{
    return trial->operands[WEIGHTS].type;
}

static void set_weight(const struct trial *trial, int64_t i, double weight)
{
    set_real(&trial->operands[WEIGHTS], i, weight);
}

static void fill_with_whole_numbers(const struct trial *trial)
{
    const int64_t limit = (int64_t)1 << random_below(40);
    FOR_EACH_WEIGHT(i, trial)
        set_weight(trial, i, (double)(random_below(2 * limit + 1) - limit));
}
TEST_WEIGHTS(whole_numbers)

static void fill_with_fractions(const struct trial *trial)
{
    FOR_EACH_WEIGHT(i, trial)
        set_weight(trial, i, random_fraction());
}
TEST_WEIGHTS(fractions)

static void fill_with_a_normal_law(const struct trial *trial)
{
    FOR_EACH_WEIGHT(i, trial) {
        const double radius = sqrt(-2 * log(1 - random_fraction()));
        set_weight(trial, i, radius * cos(2 * M_PI * random_fraction()));
    }
}
TEST_WEIGHTS(a_normal_law)

static void fill_with_zeros(const struct trial *trial)
{
    const int64_t negative_share = random_below(3);
    FOR_EACH_WEIGHT(i, trial)
        set_weight(trial, i, random_below(2) < negative_share ? -0.0 : 0);
}
TEST_WEIGHTS(zeros)

/* Half of the times, some sums are normal. */
static void fill_with_subnormals(const struct trial *trial)
{
    const lks_type type = weight_type(trial);
    const int most = precision_of(type) - 1,
              bits = random_below(2) ? most : 1 + (int)random_below(most);
    FOR_EACH_WEIGHT(i, trial)
        set_bits(&trial->operands[WEIGHTS], i,
                 random_bits() & (sign_bit(type) | (((uint64_t)1 << bits) - 1)));
}
TEST_WEIGHTS(subnormals)

/* Some sums come back from beyond the largest float, and some tie with infinity. */
static void fill_with_the_largest_floats(const struct trial *trial)
{
    const double largest = special_value(weight_type(trial), LARGEST_FINITE);
    const double half_ulp = ldexp(1, ilogb(largest) - precision_of(weight_type(trial)));
    const double sizes[] = {largest, largest, half_ulp, random_below(2) ? half_ulp / 2 : 1};
    FOR_EACH_WEIGHT(i, trial)
        set_weight(trial, i, random_sign() * sizes[random_below(COUNT_OF(sizes))]);
    if (random_below(2))
        cancel_weights_from(trial, largest);
}
TEST_WEIGHTS(the_largest_floats)

static void fill_with_pairs_that_cancel(const struct trial *trial)
{
    fill_for(LKS_SUM_EXACT, trial->operands[WEIGHTS]);
    cancel_weights_from(trial, 0);
}
TEST_WEIGHTS(pairs_that_cancel)

/* Mantissas of all ones and of one sign carry as often as any can. */
static void fill_with_carries(const struct trial *trial)
{
    const double full = random_sign() * (ldexp(1, precision_of(weight_type(trial))) - 1);
    const int64_t least = random_below(100) - 100, spread = 1 + random_below(2) * random_below(70);
    FOR_EACH_WEIGHT(i, trial)
        set_weight(trial, i, ldexp(full, (int)(least + random_below(spread))));
}
TEST_WEIGHTS(carries)

/* A bin gets a float, half of its last place in the output, and perhaps a crumb that decides. */
static void fill_with_ties(const struct trial *trial)
{
    const lks_type type = weight_type(trial), out = trial->operands[OUT].type;
    const int precision = precision_of(is_float(out) ? out : type);
    const int depth = 1 + (int)random_below(type == LKS_F32 ? 70 : 1 << random_below(10));
    const int64_t bins = bins_of(trial), spread = 1 + random_below(40);
    double half_ulp = 0;
    FOR_EACH_WEIGHT(i, trial) {
        put_in_bin(trial, i, i / 4 < bins ? i / 4 : -1);
        if (i % 4 == 0) {
            const int exponent = (int)random_below(spread);
            set_weight(trial, i, random_sign() * ldexp(1 + random_fraction(), exponent));
            half_ulp = ldexp(1, exponent - precision);
            continue;
        }
        const double sizes[] = {0, half_ulp, 2 * half_ulp, ldexp(half_ulp, -depth)};
        set_weight(trial, i,
                   sizes[i % 4] * (i % 4 == 1 ? random_sign() : (double)(random_below(3) - 1)));
    }
    shuffle_together(trial->operands[IN], trial->operands[WEIGHTS]);
}
TEST_WEIGHTS(ties)

static void set_not_finite(const struct trial *trial, int64_t i)
{
    static const int kinds[] = {INFINITE, INFINITE, SIGNALLING_NAN, NAN_WITH_PAYLOAD};
    const int kind = RANDOM_ENTRY(kinds);
    set_bits(&trial->operands[WEIGHTS], i,
             special_float(weight_type(trial), kind + (int)random_below(2)));
}

/* About half of the bins stay finite. */
static void fill_with_nans_and_infinities(const struct trial *trial)
{
    const int64_t n = size_of(&trial->operands[WEIGHTS]), bins = bins_of(trial);
    fill_for(LKS_SUM_EXACT, trial->operands[WEIGHTS]);
    for (int64_t i = 0; i <= (bins < n ? bins : n) * 2 / 3; i++)
        set_not_finite(trial, random_below(n));
}
TEST_WEIGHTS(nans_and_infinities)

static void fill_with_nothing_finite(const struct trial *trial)
{
    FOR_EACH_WEIGHT(i, trial)
        set_not_finite(trial, i);
}
TEST_WEIGHTS(nothing_finite)

static void fill_with_extremes_on_samples_left_out(const struct trial *trial)
{
    const lks_array *in = &trial->operands[IN], *weights = &trial->operands[WEIGHTS];
    fill_with_reals(*weights);
    for (int round = 0; round < 200; round++) {
        const int64_t i = random_below(size_of(in));
        put_in_bin(trial, i, round % 2 ? -1 : bins_of(trial));
        if (is_float(in->type) && round % 3 == 0)
            set_real(in, i, NAN);
        set_bits(weights, i, special_float(weights->type, round % SPECIAL_FLOATS));
    }
}
TEST_WEIGHTS(extremes_on_samples_left_out)

/* Too few to be noticed among some of the weights, and anywhere in the type's range. Those that are
 * not tiny cancel, or rounding would hide the others. */
static void fill_with_a_few_strays(const struct trial *trial)
{
    const lks_array *weights = &trial->operands[WEIGHTS];
    const int finest = ilogb(special_value(weights->type, LEAST_SUBNORMAL));
    const int range = ilogb(special_value(weights->type, LARGEST_FINITE)) - finest;
    fill_with_fractions(trial);
    for (int stray = 0; stray < 8; stray++)
        set_weight(trial, random_below(size_of(weights)),
                   ldexp(random_sign() * random_fraction(), finest + (int)random_below(range)));
    cancel_weights_from(trial, random_below(2) ? 2 : 0x1p-60);
}
TEST_WEIGHTS(a_few_strays)

/* The weights span `span` bits exactly, from a random place on, and many are full to the top. */
static void fill_span(const struct trial *trial, int span)
{
    const lks_type type = weight_type(trial);
    const int finest = ilogb(special_value(type, LEAST_SUBNORMAL));
    const int room = ilogb(special_value(type, LARGEST_FINITE)) + 1 - finest - span;
    const int lowest = finest + (int)random_below(room + 1);
    const int bits = span < precision_of(type) ? span : precision_of(type),
              shifts = span - bits + 1;
    FOR_EACH_WEIGHT(i, trial) {
        const uint64_t mantissa = (i % 8 < 2 ? UINT64_MAX : random_bits()) >> (64 - bits);
        const int shift = i % 8 == 0 ? 0 : i % 8 == 1 ? shifts - 1 : (int)random_below(shifts);
        set_weight(trial, i, random_sign() * ldexp((double)mantissa, lowest + shift));
    }
}

static void check_span(struct signature signature, int span)
{
    const int64_t bins =
        1 + random_below(2 << random_below(signature.op == LKS_SUM_PARTIAL ? 8 : 14));
    const int64_t n = ragged_size(uses_gpu() ? 15 : 11);
    const struct trial trial =
        with_room_for_weights(skewed_trial(random_rule(), UNIFORM, n, bins), signature);
    fill_span(&trial, span);
    if (random_below(2))
        cancel_weights_from(&trial, fabs(get_real(&trial.operands[WEIGHTS], random_below(n))));
    if (random_below(4) == 0)
        set_not_finite(&trial, random_below(n));
    check(trial);
}

/* Every short span, and of the long ones those that fill their 32-bit digits or need one more. */
Test(histogram_weights, of_every_span)
{
    FOR_EACH(signature, float_weights) {
        const int widest = signature->in == LKS_F32 ? 277 : 2098;
        for (int span = 1; span <= widest; span++)
            if (span <= 130 || span % 32 <= 1 || span == widest)
                check_span(*signature, span);
    }
}

/* A guess at the weights' range from some of them would miss it. */
static void check_outlier(lks_type type, int64_t bins)
{
    static const int outliers[] = {LEAST_SUBNORMAL, LARGEST_FINITE + 1, NAN_WITH_PAYLOAD};
    const int64_t n = ragged_size(uses_gpu() ? 21 : 18), places[] = {0, n - 1, random_below(n)};
    struct trial trial = with_room_for_weights(
        skewed_trial(bins > 1000 ? BINCOUNT : random_rule(), UNIFORM, n, bins),
        (struct signature){LKS_SUM_EXACT, type, type});
    const lks_array *x = trial.operands;
    fill_with_fractions(&trial);

    /* The outlier has the last bin to itself, where nothing hides it. */
    for (int64_t i = 0; i < n; i++)
        if (get_real(&x[IN], i) >= edge_of(&trial, bins - 1))
            put_in_bin(&trial, i, 0);
    FOR_EACH(place, places) {
        put_in_bin(&trial, *place, bins - 1);
        set_weight(&trial, *place, 0);
    }
    solve(&trial);
    FOR_EACH(place, places) {
        FOR_EACH(outlier, outliers) {
            set_bits(&x[WEIGHTS], *place, special_float(type, *outlier));
            const double weight = get_real(&x[WEIGHTS], *place);
            set_real(&trial.expected[OUT], bins - 1, isnan(weight) ? NAN : weight);
            const struct trial loaded = load(&trial);
            ASSERT_OK(run(&loaded));
            assert_outputs(&trial);
        }
        set_weight(&trial, *place, 0);
    }
    clear_arena();
}

Test(histogram_weights, a_lone_outlier_counts_wherever_it_lies)
{
    FOR_EACH_FLOAT_TYPE(type) {
        check_outlier(type, 1000);
        check_outlier(type, uses_gpu() ? 600000 : 30000);
    }
}

/* So many of the extremes that any counter narrower than the output would overflow. */
Test(histogram_weights, integers_wrap_in_the_type_of_the_output_alone)
{
    static const int64_t bin_counts[] = {3, 70000};
    FOR_EACH_SIGNATURE(signature, EXACT_SUMS)
        FOR_EACH(bins, bin_counts) {
            if (is_float(signature.in))
                continue;
            const int64_t n = ragged_size(uses_gpu() ? 20 : 17);
            const struct trial trial =
                with_room_for_weights(skewed_trial(BINCOUNT, HALF_HOT, n, *bins), signature);
            const uint64_t sign = sign_bit(signature.in), extremes[] = {UINT64_MAX, sign, sign - 1};
            fill_with(trial.operands[WEIGHTS], RANDOM_ENTRY(extremes));
            check(trial);
        }
}

Test(histogram_weights, partials_of_many_bins)
{
    FOR_EACH_FLOAT_TYPE(type) {
        const struct trial trial =
            skewed_trial(random_rule(), ZIPF, ragged_size(uses_gpu() ? 20 : 17),
                         ragged_size(uses_gpu() ? 18 : 15));
        check(with_weights(trial, (struct signature){LKS_SUM_PARTIAL, type, LKS_I64}));
    }
}
