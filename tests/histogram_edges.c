/* A sample on an edge, or next to one, lands where a binary search of the edges puts it. */
#include "support/histograms.h"
#include "support/reference.h"

#include <float.h>
#include <math.h>

/* Many 64-bit integers round to one double, so their bin changes half way to the next double. */
static void set_near_rounding(const lks_array *probes, int64_t i, double edge, int side)
{
    const double gap = fmin(edge - nextafter(edge, -INFINITY), 4096);
    set_near(probes, i, edge, side);
    set_bits(probes, i, get_bits(probes, i) - (gap > 0 ? (uint64_t)(gap / 2) : 0));
}

/* Every edge and its two neighbours, and the values that a type has at its extremes. */
static lks_array new_probes(const struct trial *trial, lks_type type)
{
    const bool rounds = width_of(type) == 8 && !is_float(type);
    const int64_t edges = bins_of(trial) + 1;
    const lks_array probes = new_unmirrored(type, (rounds ? 6 : 3) * edges + SPECIAL_FLOATS);
    int64_t count = 0;
    for (int64_t i = 0; i < edges; i++)
        for (int side = -1; side <= 1; side++) {
            set_near(&probes, count++, edge_of(trial, i), side);
            if (rounds)
                set_near_rounding(&probes, count++, edge_of(trial, i), side);
        }
    for (int i = 0; i < SPECIAL_FLOATS; i++)
        set_bits(&probes, count++,
                 is_float(type) ? special_float(type, i) : i % 2 * sign_bit(type) - i / 2 % 2);
    return probes;
}

/* The probes come twice at least in a crowd. A vector or a warp may take the careful path as a
 * whole, so then each comes alone among `apart` samples from the middle of a bin. */
static struct trial probed(struct trial trial, int64_t apart)
{
    const lks_array probes = new_probes(&trial, trial.operands[IN].type);
    const int64_t count = size_of(&probes), crowd = 2 * count + ragged_size(11);
    const lks_array in = trial.operands[IN] = new_vector(probes.type, crowd + count * apart);
    for (int64_t i = 0; i < crowd; i++)
        set_bits(&in, i, get_bits(&probes, i < 2 * count ? i % count : random_below(count)));
    for (int64_t i = 0; i < count && apart > 0; i++) {
        const int64_t start = crowd + i * apart;
        put_in_bin(&trial, start, random_below(bins_of(&trial)));
        fill_with(part_of(&in, start, apart), get_bits(&in, start));
        set_bits(&in, start + apart / 2, get_bits(&probes, i));
    }
    return trial;
}

/* Two samples that trade bins leave the counts as they were, but not the sums of weights. */
static void check_probes(struct trial empty)
{
    const int64_t bins = bins_of(&empty);
    const bool lonely =
        bins <= 20000 && (bins < 100 || is_float(empty.operands[IN].type) || uses_gpu());
    struct trial trials[3] = {probed(empty, lonely ? 33 : 0)};
    trials[1] = trials[0];
    rearrange(&trials[1], IN, 1, MISALIGNED);
    rearrange(&trials[1], OUT, 1, DENSE);

    trials[2] = probed(empty, 0);
    rearrange(&trials[2], IN, 1, random_below(2) ? DENSE : MISALIGNED);
    rearrange(&trials[2], OUT, 1, DENSE);
    trials[2] =
        with_weighting(trials[2], bins > 20000 || random_below(2) ? INTEGERS : NARROW_FLOATS);

    solve(&trials[0]);
    trials[1].expected[OUT] = trials[0].expected[OUT];
    solve(&trials[2]);
    check_together(trials, COUNT_OF(trials));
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
    const bool valid = edges_rise(lo, hi, bins);
    if (valid)
        check_probes(histogram_trial(type, 0, lo, hi, bins));
    else
        CHECK_REFUSAL(histogram_trial(type, 100, lo, hi, bins), "too narrow");
    return valid;
}

static void check_awkward_ranges(lks_type first, lks_type last)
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
    for (lks_type type = first; type <= last; type++)
        FOR_EACH(range, ranges) {
            const int64_t bin_counts[] = {1 + random_below(2), 7, 256,
                                          random_below(2) ? 1000 : 126};
            FOR_EACH(bins, bin_counts)
                check_range(type, range->lo, range->hi, *bins);
        }
}

Test(histogram_edges, awkward_ranges_of_integers)
{
    check_awkward_ranges(LKS_I8, LKS_U64);
}

Test(histogram_edges, awkward_ranges_of_floats)
{
    check_awkward_ranges(LKS_F32, LKS_F64);
}

/* Far from zero, a bin holds few floats, and the estimate of a sample's bin is at its worst. */
Test(histogram_edges, random_ranges)
{
    for (int round = 0; round < (uses_gpu() ? 400 : 100); round++) {
        const double width = ldexp(1 + random_fraction(), (int)random_below(60) - 30);
        const double lo =
            ldexp((random_fraction() - 0.6) * width, (int)random_below(round % 2 ? 3 : 24));
        const lks_type type = round % 4 < 2 ? LKS_F32 : random_sample_type(HISTOGRAM);
        check_range(type, lo, lo + width, 1 + random_below(2 << random_below(11)));
    }
}

Test(histogram_edges, many_even_bins)
{
    static const lks_type types[] = {LKS_F32, LKS_F64, LKS_I32};
    FOR_EACH(type, types) {
        const double scale = is_float(*type) ? 1 : 1e7;
        check_range(*type, 0, scale, 16384);
        check_range(*type, -0.7 * scale, 2.9 * scale, ragged_size(16));
        if (uses_gpu())
            check_range(*type, 0.1 * scale, 0.7 * scale, ragged_size(19));
    }
}

/* From bins that hold a few doubles down to those whose edges coincide. */
Test(histogram_edges, ranges_at_the_limit_of_precision)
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

Test(histogram_edges, of_every_type_and_spacing)
{
    FOR_EACH_TYPE(edge_type)
        FOR_EACH_SPACING(spacing) {
            const lks_type types[] = {edge_type, LKS_F32, LKS_F64, random_integer_type()};
            FOR_EACH(type, types) {
                const int64_t bins = 1 + random_below(random_below(2) ? 255 : 12);
                check_probes(edges_trial(*type, 0, new_edges(edge_type, spacing, bins)));
            }
        }
}

Test(histogram_edges, may_be_every_value_of_their_type)
{
    FOR_EACH_INTEGER_TYPE(type)
        if (width_of(type) <= 2)
            check_probes(
                edges_trial(type, 0, new_edges(type, WHOLE_RANGE, (1 << 8 * width_of(type)) - 1)));
}

Test(histogram_edges, may_be_infinite)
{
    static const int64_t bin_counts[] = {1, 2, 3, 4, 50};
    FOR_EACH_FLOAT_TYPE(edge_type)
        FOR_EACH_SPACING(spacing)
            FOR_EACH(bins, bin_counts)
                for (int ends = 0; ends < 4; ends++) {
                    const lks_array edges = new_edges(edge_type, spacing, *bins);
                    if (ends & 1)
                        set_real(&edges, 0, -INFINITY);
                    if (ends & 2)
                        set_real(&edges, *bins, INFINITY);
                    check_probes(edges_trial(random_sample_type(HISTOGRAM_EDGES), 0, edges));
                }
}

Test(histogram_edges, a_zero_of_either_sign_may_be_any_of_them)
{
    enum { BINS = 6 };
    FOR_EACH_FLOAT_TYPE(type)
        for (int zero = 0; zero <= BINS; zero++)
            for (int round = 0; round < 4; round++) {
                const lks_array edges = new_vector(random_float_type(), BINS + 1);
                /* Powers of ten above the zero invite a logarithmic scale. */
                for (int i = 0; i <= BINS; i++)
                    set_real(&edges, i, round < 2 || i < zero ? i - zero : pow(10, i));
                set_real(&edges, zero, round % 2 ? -0.0 : 0);
                check_probes(edges_trial(type, 0, edges));
            }
}

Test(histogram_edges, in_any_number)
{
    FOR_EACH_SIZE(bins, uses_gpu() ? 16 : 13)
        if (bins > 0) {
            const enum spacing spacing = (enum spacing)random_below(SPACINGS);
            const lks_type type = random_float_type();
            check_probes(
                edges_trial(type, 0, new_edges(random_below(2) ? type : LKS_F64, spacing, bins)));
        }
}

Test(histogram_edges, by_the_hundred_thousand)
{
    FOR_EACH_SPACING(spacing) {
        const lks_type type = random_float_type();
        const lks_array edges = new_edges(type, spacing, ragged_size(uses_gpu() ? 18 : 16));
        check(probed(edges_trial(type, 0, edges), 0));
    }
}

/* So many that a guide to them cannot give each a cell of its own. */
Test(histogram_edges, by_the_million)
{
    const lks_array edges = new_edges(LKS_F64, IRREGULAR, ragged_size(uses_gpu() ? 22 : 21));
    check(edges_trial(LKS_F64, ragged_size(uses_gpu() ? 20 : 17), edges));
    const lks_array logarithmic = new_edges(LKS_F32, LOGARITHMIC, ragged_size(21));
    check(with_weighting(edges_trial(LKS_F32, ragged_size(uses_gpu() ? 20 : 17), logarithmic),
                         NARROW_FLOATS));
}
