/* Each rule on every type, size and alignment. */
#include "support/histograms.h"

static void check_at_any_alignment(struct trial trial)
{
    for (int i = 0; i <= OUT; i++)
        if (random_below(2))
            rearrange(&trial, i, 1, MISALIGNED);
    check(trial);
}

static void check_boundary_sizes(enum primitive_id rule)
{
    FOR_EACH_SAMPLE_TYPE(type, rule)
        FOR_EACH_SIZE(n, 17) {
            check_at_any_alignment(rule_trial(rule, type, n, 1 + random_below(300)));
            if (n < 10000 || random_below(8) == 0)
                check_at_any_alignment(
                    with_weights(rule_trial(rule, type, n, 1 + random_below(100)),
                                 random_signature(EXACT_SUMS | PARTIALS)));
        }
}

Test(bincount, boundary_sizes)
{
    check_boundary_sizes(BINCOUNT);
}

Test(histogram, boundary_sizes)
{
    check_boundary_sizes(HISTOGRAM);
}

Test(histogram, boundary_sizes_with_edges)
{
    check_boundary_sizes(HISTOGRAM_EDGES);
}

Test(histogram, every_type_of_sample_with_every_type_of_weight)
{
    FOR_EACH_RULE(rule)
        FOR_EACH_SAMPLE_TYPE(type, rule)
            FOR_EACH_SIGNATURE(signature, EXACT_SUMS | PARTIALS)
                check_at_any_alignment(
                    with_weights(rule_trial(rule, type, ragged_size(uses_gpu() ? 15 : 12),
                                            1 + random_below(150)),
                                 signature));
}

Test(histogram, samples_and_weights_at_every_distance_from_alignment)
{
    enum { N = 3000, SHIFTS = 16 };
    for (int shifts = 0; shifts < SHIFTS * SHIFTS; shifts++) {
        const enum primitive_id rule = random_rule();
        struct trial trial =
            with_weights(rule_trial(rule, random_sample_type(rule), N + SHIFTS, 40),
                         random_signature(EXACT_SUMS));
        lks_array *x = trial.operands;
        x[IN] = part_of(&x[IN], shifts / SHIFTS, N);
        x[WEIGHTS] = part_of(&x[WEIGHTS], shifts % SHIFTS, N);
        check(trial);
    }
}

static void check_bins(int64_t bins, int64_t n)
{
    check(bincount_trial(LKS_I32, n, bins));
    check(bincount_trial(random_integer_type(), n, bins));
    check(histogram_trial(random_float_type(), n, -1, 2.7, bins));
    check(histogram_trial(random_integer_type(), n, -100, 30000, bins));
}

Test(histogram, any_number_of_bins)
{
    FOR_EACH_SIZE(bins, 17)
        if (bins > 0)
            check_bins(bins, ragged_size(uses_gpu() ? 17 : 15));

    /* Where the counters outgrow a GPU's shared memory. */
    static const int64_t limits[] = {12288, 56000, 57344, 58112};
    FOR_EACH(limit, limits)
        for (int64_t bins = *limit - 1; bins <= *limit + 1; bins++)
            check_bins(bins, ragged_size(uses_gpu() ? 18 : 15));
    check_bins(1000003, ragged_size(18));
    check_bins(10000000, ragged_size(16));
}

Test(histogram, many_samples)
{
    static const int64_t bin_counts[] = {5, 256, 20000, 300000};
    const int exponent = uses_gpu() ? 23 : 20;
    FOR_EACH(bins, bin_counts) {
        check_on_all_threads(bincount_trial(LKS_U8, ragged_size(exponent + 1), *bins));
        check_on_all_threads(bincount_trial(LKS_I32, ragged_size(exponent + 1), *bins));
        check_on_all_threads(
            histogram_trial(random_float_type(), ragged_size(exponent - 1), 0.1, 0.7, *bins));
    }
}

/* Enough samples to overflow a 16-bit counter in every thread or block. */
Test(histogram, one_hot_bin)
{
    static const int64_t bin_counts[] = {1, 256, 4096, 40000, 100000};
    const int64_t n = ragged_size(uses_gpu() ? 24 : 21);
    FOR_EACH(bins, bin_counts)
        for (enum primitive_id primitive = BINCOUNT; primitive <= HISTOGRAM; primitive++) {
            const lks_type type = primitive == BINCOUNT ? random_integer_type() : random_type();
            const lks_array in = new_vector(type, n);
            fill_with(in, random_below(*bins < 100 ? *bins : 100));
            check((struct trial){primitive, .lo = -1, .hi = 100,
                                 .operands = {in, [OUT] = new_vector(LKS_I64, *bins)}});
        }
}

/* Stretches of one value, with or without a stray byte, of a few values, and of any. */
Test(histogram, long_bytes_that_change_their_manner)
{
    for (lks_type type = LKS_I8; type <= LKS_U8; type++) {
        const int64_t n = ragged_size(21);
        const struct trial trial = histogram_trial(type, n, -128.5, 255.5, 384);
        const lks_array *in = &trial.operands[IN];
        for (int64_t i = 0; i < n;) {
            const int64_t end = i + 1 + random_below(10000), first = random_below(256);
            const int64_t values = random_below(2) ? 1 : (int64_t)2 << random_below(8);
            for (; i < end && i < n; i++)
                set_bits(in, i, (first + random_below(values)) % 256);
            set_bits(in, i - 1 - random_below(i < 5000 ? i : 5000), random_below(256));
        }
        check_on_all_threads(trial);
    }
}
