/* Edges that do not rise give LKS_ERROR_DATA, and no stray access, hang or lasting harm. */
#include "support/faults.h"
#include "support/histograms.h"

#include <math.h>

TestSuite(bad_edges, .init = end_a_hang);

static struct trial sound_trial(lks_type edge_type, int64_t n, int64_t bins)
{
    const lks_array edges = new_edges(edge_type, (enum spacing)random_below(SPACINGS), bins);
    const struct trial trial = edges_trial(random_sample_type(HISTOGRAM_EDGES), n, edges);
    return with_weighting(trial,
                          (enum weighting)random_below(bins > 1000 ? FLOAT_PARTIALS : WEIGHTINGS));
}

/* Tries each wrong value at one place, and leaves the trial sound. */
static void spoil_edge(const struct trial *trial, int64_t i)
{
    const lks_array *edges = &trial->operands[EDGES];
    const int64_t bins = bins_of(trial);
    const uint64_t right = get_bits(edges, i), equal = bad_bits(trial, i);
    const uint64_t values[] = {
        equal,
        get_bits(edges, i > bins / 2 ? 0 : bins),
        is_float(edges->type) ? special_float(edges->type, SIGNALLING_NAN + (int)random_below(4))
                              : equal,
        is_float(edges->type) ? special_float(edges->type, INFINITE + (i == bins)) : equal,
    };
    FOR_EACH(value, values)
        if (value == values || *value != equal) {
            set_bits(edges, i, *value);
            assert_fault(trial);
        }
    set_bits(edges, i, right);
}

/* Afterwards the mended trial gives its right result. */
static void check_single_edges(lks_type type, int64_t n, int64_t bins)
{
    const struct trial trial = sound_trial(type, n, bins);
    const int64_t power = (int64_t)1 << (63 - __builtin_clzll(bins));
    const int64_t places[] = {0, 1, bins / 2, power, random_below(bins), bins - 1, bins};
    FOR_EACH(i, places)
        spoil_edge(&trial, *i);
    check(trial);
}

Test(bad_edges, one_at_a_time)
{
    static const int64_t bin_counts[] = {1, 2, 3, 200}, sizes[] = {0, 3000};
    FOR_EACH_TYPE(type)
        FOR_EACH(bins, bin_counts)
            FOR_EACH(n, sizes)
                check_single_edges(type, *n, *bins);
}

Test(bad_edges, one_among_many)
{
    check_single_edges(LKS_F32, 100000, 5000);
    check_single_edges(LKS_F64, 0, 150000);
    check_single_edges(LKS_I32, 100000, uses_gpu() ? 1500000 : 150000);
}

Test(bad_edges, garbage_throughout)
{
    static const int64_t bin_counts[] = {30, 3000, 100000};
    FOR_EACH(bins, bin_counts)
        for (int garbage = 0; garbage < 5; garbage++) {
            struct trial trial = sound_trial(random_float_type(), 30000, *bins);
            lks_array *edges = &trial.operands[EDGES];
            switch (garbage) {
            case 0: fill_with_bits(*edges); break;
            case 1: fill_with(*edges, special_float(edges->type, NAN_WITH_PAYLOAD)); break;
            case 2: fill_with(*edges, get_bits(edges, *bins / 2)); break;
            case 3: shuffle(part_of(edges, 1, *bins - 1)); break;
            default: *edges = lks_slice(*edges, 0, *bins, -1, -1);
            }
            check_fault(trial);
        }
}

static lks_status count_between(lks_array edges)
{
    const int32_t x[] = {0, 1};
    int64_t counts[2];
    return lks_histogram_edges(NULL, LKS_VECTOR(x, 2), LKS_NONE, edges, LKS_VECTOR(counts, 2));
}

Test(bad_edges, are_compared_as_doubles)
{
    const int64_t close[] = {0, (int64_t)1 << 53, ((int64_t)1 << 53) + 1};
    EXPECT_FAILURE(count_between(LKS_VECTOR(close, 3)), LKS_ERROR_DATA,
                   "edges[2] is 9007199254740992");
    const uint64_t top[] = {0, UINT64_MAX - 1, UINT64_MAX};
    EXPECT_FAILURE(count_between(LKS_VECTOR(top, 3)), LKS_ERROR_DATA, "edges[2]");
    const float zeros[] = {-0.0F, 0, 1}, infinities[] = {0, INFINITY, INFINITY};
    EXPECT_FAILURE(count_between(LKS_VECTOR(zeros, 3)), LKS_ERROR_DATA,
                   "edges[1] is 0, which does not rise from the -0");
    EXPECT_FAILURE(count_between(LKS_VECTOR(infinities, 3)), LKS_ERROR_DATA, "edges[2] is inf");
}
