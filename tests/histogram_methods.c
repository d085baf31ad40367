/* A backend picks its method by the number of bins, the words that each takes and the number of
 * samples, and takes shortcuts on skewed data. These sweeps assume none of its thresholds. */
#include "support/histograms.h"

#include <math.h>

enum { MOST_EDGES = 1 << 22, MOST_PARTIALS = 1 << 12, MANY_SAMPLES = 1 << 20 };

static void check_method(enum weighting weighting, enum skew skew, int64_t n, int64_t bins)
{
    const enum primitive_id rule = bins > MOST_EDGES ? BINCOUNT + random_below(2) : random_rule();
    struct trial trial = skewed_trial(rule, skew, n, bins);
    const bool partials = weighting == WIDE_FLOATS && bins <= MOST_PARTIALS && random_below(2);
    trial = with_weighting(trial, partials ? FLOAT_PARTIALS : weighting);
    if (weighting == WIDE_FLOATS) {
        const lks_array *weights = &trial.operands[WEIGHTS];
        if (random_below(2))
            cancel_weights_from(&trial, fabs(get_real(weights, random_below(n))));
        sprinkle_special_floats(*weights, random_below(4) ? 0 : 10);
    }

    lks_context *cpu = trial.stand_in = uses_gpu() && n >= MANY_SAMPLES ? new_context("cpu") : NULL;
    if (cpu)
        ASSERT_OK(lks_context_set_threads(cpu, 2));
    check(trial);
    lks_context_destroy(cpu);
}

/* The sweep from 2^first to 2^last bins, in steps of `step` octaves. Each skew takes other points
 * of it, so that between them the steps are far finer. */
struct sweep {
    double first, last, step;
    int least_samples, most_samples; /* as exponents */
};

static void check_sweep(enum weighting weighting, enum skew skew, struct sweep sweep)
{
    const double phase = ((3 * skew + 2 * weighting) % SKEWS + random_fraction()) / SKEWS;
    for (int i = 0; sweep.first + (i + phase) * sweep.step < sweep.last; i++) {
        const int64_t bins = (int64_t)exp2(sweep.first + (i + phase) * sweep.step);
        const int exponent =
            sweep.least_samples + (int)random_below(sweep.most_samples - sweep.least_samples + 1);
        check_method(weighting, skew, ragged_size(exponent), bins);
    }
}

static void check_sweeps(enum weighting weighting, enum skew skew)
{
    static const struct sweep on_gpu[] = {
        {0, 18, 0.5, 13, 18}, {0, 18, 6, 21, 22}, {18, 25, 3.5, 14, 19}, {18, 25, 1.75, 22, 23}};
    static const struct sweep on_cpu[] = {{0, 16, 2, 12, 16}, {16, 22, 3, 15, 18}};
    if (uses_gpu())
        FOR_EACH(sweep, on_gpu)
            check_sweep(weighting, skew, *sweep);
    else
        FOR_EACH(sweep, on_cpu)
            check_sweep(weighting, skew, *sweep);
}

#define TEST_SKEW(name, weighting, suffix, skew)                                                   \
    Test(histogram_methods, name##_##suffix)                                                       \
    {                                                                                              \
        check_sweeps(weighting, skew);                                                             \
    }
#define TEST_WEIGHTING(name, weighting)                                                            \
    TEST_SKEW(name, weighting, uniform, UNIFORM)                                                   \
    TEST_SKEW(name, weighting, in_one_hot_bin, ONE_HOT)                                            \
    TEST_SKEW(name, weighting, half_in_a_hot_bin, HALF_HOT)                                        \
    TEST_SKEW(name, weighting, sorted, SORTED)                                                     \
    TEST_SKEW(name, weighting, in_short_runs, SHORT_RUNS)                                          \
    TEST_SKEW(name, weighting, periodic, PERIODIC)                                                 \
    TEST_SKEW(name, weighting, by_zipfs_law, ZIPF)                                                 \
    TEST_SKEW(name, weighting, all_outside, OUTSIDE)                                               \
    Test(histogram_methods, name##_in_powers_of_two_of_bins)                                       \
    {                                                                                              \
        check_powers_of_two(weighting);                                                            \
    }                                                                                              \
    Test(histogram_methods, name##_at_the_largest_sizes)                                           \
    {                                                                                              \
        check_largest(weighting);                                                                  \
    }

/* A table of bins is then just full, or has one bin to spare or one over. */
static void check_powers_of_two(enum weighting weighting)
{
    for (int exponent = 1; exponent <= (uses_gpu() ? 22 : 17); exponent++)
        for (int over = -1; over <= 1; over++) {
            const int samples = !uses_gpu() ? 13 : exponent < 19 ? 17 : 22;
            if (exponent < 19 || over == exponent % 2)
                check_method(weighting, HALF_HOT, ragged_size(samples), (1 << exponent) + over);
        }
}

static void check_largest(enum weighting weighting)
{
    if (uses_gpu()) {
        check_method(weighting, UNIFORM, ragged_size(24), 1 << 25);
        check_method(weighting, ZIPF, ragged_size(24), ragged_size(20));
    } else {
        check_method(weighting, UNIFORM, ragged_size(21), weighting == COUNTS ? 1 << 18 : 1 << 16);
        check_method(weighting, HALF_HOT, ragged_size(20), 1 << (weighting == COUNTS ? 25 : 23));
    }
}

TEST_WEIGHTING(counts, COUNTS)
TEST_WEIGHTING(integers, INTEGERS)
TEST_WEIGHTING(narrow_floats, NARROW_FLOATS)
TEST_WEIGHTING(wide_floats, WIDE_FLOATS)
