/* Histograms too large for the arena and the reference, whose results follow from their inputs. */
#include "support/histograms.h"
#include "support/reference.h"

#include <math.h>
#include <sys/mman.h>

/* Zeros, which take memory only where they are written. */
static lks_array new_mapped(lks_type type, int64_t n)
{
    void *data = mmap(NULL, n * width_of(type), PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    cr_assert(data != MAP_FAILED);
    (void)madvise(data, n * width_of(type), MADV_HUGEPAGE);
    return lks_vector(data, type, n);
}

static void unmap(lks_array view)
{
    cr_assert(munmap(view.data, size_of(&view) * width_of(view.type)) == 0);
}

enum { MOST_BINS = 1 << 28 };

/* Takes each sample back out of its bin, which must leave zeros. The weights are whole numbers. */
static void assert_nothing_remains(const struct trial *trial)
{
    const lks_array *x = trial->operands;
    for (int64_t i = 0, n = size_of(&x[IN]); i < n; i++) {
        const int64_t bin = get_index(&x[IN], i);
        if (bin >= MOST_BINS)
            continue;
        if (is_float(x[OUT].type))
            set_real(&x[OUT], bin, get_real(&x[OUT], bin) - get_real(&x[WEIGHTS], i));
        else
            set_bits(&x[OUT], bin,
                     get_bits(&x[OUT], bin) - (x[WEIGHTS].type ? get_integer(&x[WEIGHTS], i) : 1));
    }
    for (int64_t bin = 0; bin < MOST_BINS; bin++)
        if (get_bits(&x[OUT], bin) != 0)
            cr_assert_fail("bin %" PRId64 " is off by %.17g%s", bin, get_real(&x[OUT], bin),
                           describe_trial(trial));
}

/* Under every rule, the integer v falls in bin v. The last bin is hot. */
static void check_most_bins(enum primitive_id rule, lks_type weight_type, lks_type out_type)
{
    require_heavy();
    const int64_t n = ragged_size(25);
    struct trial trial = {rule, .lo = -0.5, .hi = MOST_BINS - 0.5};
    lks_array *x = trial.operands;
    x[IN] = new_mapped(LKS_U32, n);
    x[OUT] = new_mapped(out_type, MOST_BINS);
    for (int64_t i = 0; i < n; i++) {
        const int64_t bin = i % 16 ? random_below(MOST_BINS + MOST_BINS / 16) : MOST_BINS - 1;
        set_bits(&x[IN], i, bin + (bin >= MOST_BINS));
    }
    if (weight_type) {
        x[WEIGHTS] = new_mapped(weight_type, n);
        for (int64_t i = 0; i < n; i++)
            set_near(&x[WEIGHTS], i, (double)((int64_t)random_bits() >> 34), 0);
    }
    if (rule == HISTOGRAM_EDGES) {
        x[EDGES] = new_mapped(LKS_I32, MOST_BINS + 1);
        for (int64_t i = 0; i <= MOST_BINS; i++)
            set_bits(&x[EDGES], i, i);
    }
    memset(x[OUT].data, 0x7b, (size_t)MOST_BINS * width_of(out_type));
    ASSERT_OK(run(&trial));
    assert_nothing_remains(&trial);
}

Test(histogram_heavy, the_most_bins_of_a_bincount)
{
    check_most_bins(BINCOUNT, 0, LKS_I64);
}

Test(histogram_heavy, the_most_bins_between_edges)
{
    check_most_bins(HISTOGRAM_EDGES, 0, LKS_I64);
}

Test(histogram_heavy, the_most_bins_with_integer_weights)
{
    check_most_bins(HISTOGRAM, LKS_I32, LKS_I32);
}

Test(histogram_heavy, the_most_bins_with_float_weights)
{
    check_most_bins(BINCOUNT, LKS_F64, LKS_F64);
}

/* All samples are 0 but the last, which is 1. A GPU makes them in its own memory. */
static lks_array new_long_samples(lks_type type, int64_t n)
{
    const lks_array ends = new_vector(type, 2);
    set_near(&ends, 0, 0, 0);
    set_near(&ends, 1, 1, 0);
    lks_array in = new_mapped(type, n);
    if (uses_gpu()) {
        unmap(in);
        ASSERT_OK(lks_alloc(NULL, n * width_of(type), &in.data));
        const lks_array zeros = {ends.data, type, 1, {n}, {0}};
        lks_context *gpu = new_context("cuda");
        ASSERT_OK(lks_copy(gpu, in_mirror(load_mirror(DEVICE), zeros), in));
        lks_context_destroy(gpu);
    }
    ASSERT_OK(lks_copy(NULL, part_of(&ends, 1, 1), part_of(&in, n - 1, 1)));
    return in;
}

/* On one thread, whose own counters must then pass 32 bits. */
static void check_long_count(enum primitive_id rule, lks_type type, int64_t bins)
{
    require_heavy();
    if (width_of(type) > 2 && uses_gpu() && backend_is("verify"))
        cr_skip_test("the CPU's copy of the samples would take 16 GiB");
    const int64_t n = ((int64_t)1 << 32) + ragged_size(20);
    const lks_array in = new_long_samples(type, n), out = new_vector(LKS_I64, bins);
    struct trial trial = {rule, .lo = -0.5, .hi = (double)bins - 0.5,
                          .operands = {in, [OUT] = out}};
    if (rule == HISTOGRAM_EDGES) {
        trial.operands[EDGES] = new_vector(LKS_F64, bins + 1);
        for (int64_t i = 0; i <= bins; i++)
            set_real(&trial.operands[EDGES], i, (double)i - 0.5);
    }
    ASSERT_OK(lks_context_set_threads(NULL, uses_gpu() ? 0 : 1));
    ASSERT_OK(run(&trial));
    for (int64_t bin = 0; bin < bins; bin++)
        if (get_index(&out, bin) != (bin == 0 ? n - 1 : bin == 1))
            cr_assert_fail("bin %" PRId64 " has %" PRId64 " of %" PRId64 " samples", bin,
                           get_index(&out, bin), n);
    if (uses_gpu())
        ASSERT_OK(lks_free(NULL, in.data));
}

Test(histogram_heavy, a_count_passes_32_bits_in_a_bincount)
{
    check_long_count(BINCOUNT, LKS_U16, 1000);
}

Test(histogram_heavy, a_count_passes_32_bits_in_even_bins)
{
    check_long_count(HISTOGRAM, LKS_I16, 30000);
}

Test(histogram_heavy, a_count_passes_32_bits_between_edges)
{
    check_long_count(HISTOGRAM_EDGES, LKS_U8, 7);
}

Test(histogram_heavy, a_count_passes_32_bits_among_millions_of_bins)
{
    check_long_count(BINCOUNT, LKS_U32, 1 << 22);
}

static lks_array new_repetition(const lks_array *pattern, int64_t copies)
{
    const int64_t n = size_of(pattern), bytes = n * width_of(pattern->type);
    const lks_array view = new_mapped(pattern->type, copies * n);
    for (int64_t copy = 0; copy < copies; copy++)
        memcpy((char *)view.data + copy * bytes, pattern->data, bytes);
    return view;
}

/* The samples and weights repeat a pattern, so a bin's partial is a multiple of the pattern's. Most
 * fall in the first bin, and all weights there have one sign and a mantissa of all ones. */
static void check_long_sums(int64_t bins, int spread)
{
    enum { PATTERN = 4099, COPIES = 5 << 15 };
    require_heavy();
    struct trial pattern =
        with_room_for_weights(histogram_trial(LKS_U8, PATTERN, 0, 3, bins),
                              (struct signature){LKS_SUM_PARTIAL, LKS_F32, LKS_I64});
    const lks_array *x = pattern.operands;
    for (int64_t i = 0; i < PATTERN; i++) {
        const int64_t sample = random_below(8) ? 0 : random_below(5);
        set_bits(&x[IN], i, sample);
        set_real(&x[WEIGHTS], i,
                 ldexp(sample % 2 ? -0xffffff : 0xffffff, (int)-random_below(spread + 1)));
    }
    solve(&pattern);
    int64_t *words = pattern.expected[OUT].data;
    for (int64_t i = 0; i < bins * LKS_PARTIAL_WORDS; i++)
        words[i] *= COPIES;
    const lks_array expected = new_vector(LKS_F64, bins), sums = new_vector(LKS_F64, bins);
    reference_round_partial(pattern.expected[OUT], expected);

    struct trial trial = pattern;
    trial.operands[IN] = new_repetition(&x[IN], COPIES);
    trial.operands[WEIGHTS] = new_repetition(&x[WEIGHTS], COPIES);
    ASSERT_OK(run(&trial));
    for (int64_t i = 0; i < bins * LKS_PARTIAL_WORDS; i++)
        words[i] -= get_index(&x[OUT], i);
    reference_round_partial(pattern.expected[OUT], sums);
    for (int64_t bin = 0; bin < bins; bin++)
        if (get_bits(&sums, bin) != 0)
            cr_assert_fail("the partial of bin %" PRId64 " is short by %a", bin,
                           get_real(&sums, bin));

    trial.operands[OUT] = sums;
    ASSERT_OK(lks_context_set_threads(NULL, uses_gpu() ? 0 : 1));
    ASSERT_OK(run(&trial));
    cr_expect_eq(first_difference(&sums, &expected), -1);
}

Test(histogram_heavy, narrow_weights_pass_many_rounds_of_carries)
{
    check_long_sums(3, 8);
}

Test(histogram_heavy, wide_weights_pass_many_rounds_of_carries)
{
    check_long_sums(100000, 104);
}
