#include "support/inputs.h"
#include "support/reference.h"

#include <float.h>

Test(bincount, boundary_sizes)
{
    FOR_EACH_INTEGER_TYPE(type)
        FOR_EACH_SIZE(n, 17) {
            struct trial trial = bincount_trial(type, n, 1 + random_below(300));
            rearrange_all(&trial, 1, random_below(2) ? DENSE : MISALIGNED);
            check(trial);
        }
}

Test(histogram, boundary_sizes)
{
    FOR_EACH_TYPE(type)
        FOR_EACH_SIZE(n, 17) {
            struct trial trial = histogram_trial(type, n, -20.5, 111.3, 1 + random_below(300));
            rearrange_all(&trial, 1, random_below(2) ? DENSE : MISALIGNED);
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

static bool edges_rise(double lo, double hi, int64_t bins)
{
    for (int64_t i = 0; i < bins; i++)
        if (reference_edge(lo, hi, bins, i) >= reference_edge(lo, hi, bins, i + 1))
            return false;
    return true;
}

/* Returns whether the range had room for the bins. */
static bool check_range(lks_type type, double lo, double hi, int64_t bins)
{
    const struct trial trial = histogram_trial(type, 3000, lo, hi, bins);
    const bool valid = edges_rise(lo, hi, bins);
    if (valid)
        check(trial);
    else
        CHECK_REFUSAL(trial, "too narrow");
    return valid;
}

Test(histogram, awkward_ranges)
{
    static const struct {
        double lo, hi;
    } ranges[] = {
        {0, 1},
        {0.9, 1.1},
        {-1e-3, 1e-3},
        {-7, -0.0},
        {0, 126},
        {-128, 127},
        {0, 256},
        {-0.5, 255.5},
        {-1000.25, 70000},
        {-0x1p31, 0x1p32},
        {0x1p24, 0x1p24 + 10},
        {1e15, 1e15 + 1e4},
        {0x1p53, 0x1p53 + 0x1p13},
        {0x1p63 - 0x1p22, 0x1p63 + 0x1p22},
        {-0x1p63, 0x1p63},
        {0, 0x1p64},
        {1e38, 1e39},
        {-8e307, 8e307},
        {0, DBL_MAX},
        {0, 1e-40},
        {-1e-310, 1e-310},
        {0, 1e-320},
        {-1e-305, 3e-305},
    };
    static const int64_t bin_counts[] = {1, 7, 256, 1000};
    FOR_EACH_TYPE(type)
        FOR_EACH(range, ranges)
            FOR_EACH(bins, bin_counts)
                check_range(type, range->lo, range->hi, *bins);
}

/* From bins that hold a few doubles down to those whose edges coincide. */
Test(histogram, ranges_at_the_limit_of_precision)
{
    enum { ROUNDS = 400 };
    int valid = 0;
    for (int round = 0; round < ROUNDS; round++) {
        const int64_t bins = 2 + random_below(200), spacings = 1 + random_below(4 * bins);
        const bool subnormal = round % 4 == 0;
        const double lo = subnormal ? 0 : round % 2 ? 1 - 50 * DBL_EPSILON : -1.5;
        const double hi = lo + (double)spacings * (subnormal ? DBL_TRUE_MIN : DBL_EPSILON);
        valid += check_range(LKS_F64, lo, hi, bins);
    }
    cr_expect(valid > ROUNDS / 10 && valid < ROUNDS - ROUNDS / 10);
}
