/* The reference is tested first, on the values in docs/contract.md. The library must match them. */
#include "support/reference.h"
#include "support/histograms.h"
#include "support/oracle.h"

#include <math.h>

static const struct known {
    lks_type type;
    uint64_t x_digest, sum, exact_sum, scan_digest, first_of_c, c_digest;
} known_values[] = {
    {LKS_F32, 0x74352dcead438185, 0x466e16cc, 0x466e16ca, 0xd55f73a863ddcd78, 0x48c1184e,
     0x50cee42728f36b4a},
    {LKS_F64, 0x5211bced2836c5b3, 0x40cdc2d945d48c85, 0x40cdc2d945d48c7d, 0x271c15eef85a97ce,
     0x41182305ec633f09, 0x845982ee5b308727},
};

enum { X_SIZE = 1000003 };

static void fill_with_g(lks_array view, int64_t first)
{
    for (int64_t i = first; i < first + size_of(&view); i++) {
        const double above = (double)(i * 7919 % 2003 - 1001), below = (double)(i % 97 + 1);
        set_real(&view, i - first,
                 view.type == LKS_F32 ? (float)above / (float)below : above / below);
    }
}

/* The reference's output, once the library has given the same. */
static lks_array agreed_output(struct trial trial)
{
    solve(&trial);
    const struct trial loaded = load(&trial);
    ASSERT_OK(run(&loaded));
    assert_outputs(&trial);
    return trial.expected[OUT];
}

static lks_array output_on_x(struct trial trial)
{
    fill_with_g(trial.operands[IN], 0);
    return agreed_output(trial);
}

Test(reference, gives_the_known_values_on_x)
{
    FOR_EACH(known, known_values) {
        const struct signature sum = {LKS_SUM, known->type, known->type};
        const lks_array digest = output_on_x(digest_trial(known->type, 0, X_SIZE));
        cr_expect_eq(get_bits(&digest, 0), known->x_digest);
        const lks_array total = output_on_x(reduce_trial(sum, X_SIZE));
        cr_expect_eq(get_bits(&total, 0), known->sum);
        const lks_array exact =
            output_on_x(reduce_trial((struct signature){LKS_SUM_EXACT, sum.in, sum.out}, X_SIZE));
        cr_expect_eq(get_bits(&exact, 0), known->exact_sum);
        const lks_array sums = output_on_x(scan_trial(sum, INCLUSIVE, X_SIZE));
        cr_expect_eq(reference_digest(sums, LKS_NONE), known->scan_digest);
        clear_arena();
    }
}

Test(reference, gives_the_known_partial_of_one)
{
    FOR_EACH_FLOAT_TYPE(type) {
        const struct trial trial =
            reduce_trial((struct signature){LKS_SUM_PARTIAL, type, LKS_I64}, 1);
        set_real(&trial.operands[IN], 0, 1);
        const int64_t *words = agreed_output(trial).data;
        EXPECT_ELEMENTS(words, [33] = 262144, [LKS_PARTIAL_WORDS - 1] = 0);
    }
}

Test(reference, gives_the_known_product)
{
    FOR_EACH(known, known_values) {
        struct trial trial = matmul_trial(known->type, (struct matmul_shape){3, 2, .k = 9001});
        trial.alpha = 0.7;
        trial.beta = 0.3;
        fill_with_g(trial.operands[A], 0);
        fill_with_g(trial.operands[B], 5);
        fill_with_g(trial.operands[C], 11);
        const lks_array c = agreed_output(trial);
        cr_expect_eq(get_bits(&c, 0), known->first_of_c);
        cr_expect_eq(reference_digest(c, LKS_NONE), known->c_digest);
    }
}

Test(reference, sums_seven_values_in_the_order_of_the_tree)
{
    for (int round = 0; round < 100; round++) {
        float x[7] = {0}, sum = 0;
        fill_with_reals(LKS_VECTOR(x, 7));
        reference_reduce(LKS_SUM, LKS_VECTOR(x, 7), LKS_SCALAR(&sum));
        cr_assert_eq(sum, (((x[0] + x[1]) + (x[2] + x[3])) + (x[4] + x[5])) + x[6]);
    }
}

static void assert_entries_are_reductions(struct signature signature, enum scan_form form)
{
    struct trial trial = scan_trial(signature, form, 150);
    solve(&trial);
    const lks_array entry = new_vector(signature.out, 1), *entries = &trial.expected[OUT];
    for (int64_t i = 0; i < size_of(entries); i++) {
        trial.operands[IN].shape[0] = i + (form == INCLUSIVE);
        reference_reduce(signature.op, trial.operands[IN], entry);
        cr_assert_eq(get_bits(entries, i), get_bits(&entry, 0));
    }
    clear_arena();
}

Test(reference, scans_to_the_reduction_of_each_prefix)
{
    FOR_EACH_SIGNATURE(signature, SCAN_OPERATORS)
        for (enum scan_form form = INCLUSIVE; form < SCAN_FORMS; form++)
            assert_entries_are_reductions(signature, form);
}

Test(reference, has_the_values_on_no_elements)
{
    static const struct {
        lks_op op;
        lks_type type;
        uint64_t bits;
    } cases[] = {
        {LKS_SUM, LKS_F64, 0},          {LKS_PROD, LKS_F32, 0x3f800000}, {LKS_PROD, LKS_I16, 1},
        {LKS_MIN, LKS_F32, 0x7f800000}, {LKS_MAX, LKS_F32, 0xff800000},  {LKS_MIN, LKS_I8, 0x7f},
        {LKS_MAX, LKS_I32, 0x80000000}, {LKS_MIN, LKS_U64, UINT64_MAX},  {LKS_MAX, LKS_U16, 0},
        {LKS_BIT_AND, LKS_I16, 0xffff}, {LKS_BIT_OR, LKS_U8, 0},         {LKS_BIT_XOR, LKS_I64, 0},
    };
    FOR_EACH(c, cases) {
        const lks_array out = new_vector(c->type, 1);
        reference_reduce(c->op, new_vector(c->type, 0), out);
        cr_expect_eq(get_bits(&out, 0), c->bits, "op %d on type %d", c->op, c->type);
    }
}

Test(reference, splits_stably_by_the_bits_of_signed_keys)
{
    const int8_t keys[] = {-1, 4, 2, -128, 3, -2};
    int8_t keys_out[6];
    int32_t positions[6], offsets[5];
    reference_split(1, 2, LKS_VECTOR(keys, 6), LKS_NONE, LKS_VECTOR(keys_out, 6),
                    LKS_VECTOR(positions, 6), LKS_VECTOR(offsets, 5));
    EXPECT_ELEMENTS(keys_out, -128, 2, 3, 4, -1, -2);
    EXPECT_ELEMENTS(positions, 3, 2, 4, 1, 0, 5);
    EXPECT_ELEMENTS(offsets, 0, 1, 3, 4, 6);
}

Test(reference, bins_by_the_edges)
{
    const double x[] = {-0.0, 0.5, 1, 2.999, 3, 3.001, -1e-300, NAN, INFINITY};
    int64_t counts[3];
    reference_histogram(LKS_VECTOR(x, COUNT_OF(x)), LKS_NONE, 0, 3, LKS_VECTOR(counts, 3));
    EXPECT_ELEMENTS(counts, 2, 1, 2);
    const int16_t v[] = {2, -1, 0, 3, 2, 258};
    reference_bincount(LKS_VECTOR(v, COUNT_OF(v)), LKS_NONE, LKS_VECTOR(counts, 3));
    EXPECT_ELEMENTS(counts, 1, 0, 2);
    const float edges[] = {-INFINITY, 0, 3, INFINITY};
    reference_histogram_edges(LKS_VECTOR(x, COUNT_OF(x)), LKS_NONE, LKS_VECTOR(edges, 4),
                              LKS_VECTOR(counts, 3));
    EXPECT_ELEMENTS(counts, 1, 4, 3);
}

Test(reference, sums_the_weights_of_each_bin)
{
    const int8_t v[] = {0, 2, 0, -1, 0, 3, 4, 4}, bytes[] = {100, -5, 100, 1, 1, 0, -128, -1};
    const float weights[] = {0x1p24F, -0.0F, 1, NAN, 0x1p-40F, -NAN, INFINITY, -INFINITY};
    float sums[5];
    reference_bincount(LKS_VECTOR(v, 8), LKS_VECTOR(weights, 8), LKS_VECTOR(sums, 5));
    EXPECT_ELEMENTS(sums, 16777218, 0, 0, NAN, NAN);
    int8_t wrapped[5];
    reference_bincount(LKS_VECTOR(v, 8), LKS_VECTOR(bytes, 8), LKS_VECTOR(wrapped, 5));
    EXPECT_ELEMENTS(wrapped, -55, 0, -5, 0, 127);
}

/* This holds the shortcut for one or two weights against the long way. */
Test(reference, sums_a_bin_as_mpfr_does)
{
    require_mpfr();
    for (int round = 0; round < 3000; round++) {
        const struct trial trial =
            with_weights(skewed_trial(BINCOUNT, ONE_HOT, 1 + random_below(4), 1),
                         random_weights(round % 2 ? NARROW_FLOATS : FLOAT_PARTIALS));
        const lks_array *x = trial.operands, sum = new_unmirrored_copy(x[OUT]);
        sprinkle_special_floats(x[WEIGHTS], (int)random_below(3));
        reference_bincount(x[IN], x[WEIGHTS], x[OUT]);
        reference_reduce(trial.op, x[WEIGHTS], sum);
        cr_assert_eq(first_difference(&x[OUT], &sum), -1);
        assert_mpfr_agrees_on_sum(x[WEIGHTS]);
        clear_arena();
    }
}

/* Signatures that the loop missed would go untested in silence. */
Test(reference, lists_every_signature)
{
    int counts[LKS_ALL] = {0};
    FOR_EACH_SIGNATURE(signature, ALL_OPERATORS)
        counts[signature.op - LKS_SUM]++;
    EXPECT_ELEMENTS(counts, 21, 21, 2, 21, 10, 10, 10, 10, 8, 8, 8, 10, 10, 10);
}
