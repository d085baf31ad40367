/* Reduce and scan share the tree and the operators, and so their tests. */
#include "support/inputs.h"

#include <math.h>
#include <stdlib.h>

static struct trial scan_somewhere(struct signature signature, enum scan_form form, int64_t n)
{
    return maybe_in_place(scan_trial(signature, form, n));
}

static struct trial make(enum primitive_id primitive, struct signature signature, int64_t n)
{
    if (primitive == REDUCE)
        return reduce_trial(signature, n);
    return scan_somewhere(signature, (enum scan_form)random_below(SCAN_FORMS), n);
}

static void check_boundary_sizes(enum primitive_id primitive, enum family family)
{
    FOR_EACH_SIGNATURE(signature, family)
        FOR_EACH_SIZE(n, family & SCAN_OPERATORS || is_float(signature.in) ? 17 : 15) {
            if (primitive == REDUCE) {
                check(reduce_trial(signature, n));
                continue;
            }
            check(scan_somewhere(signature, INCLUSIVE, n));
            check(scan_somewhere(signature, random_below(2) ? EXCLUSIVE : EXCLUSIVE_WITH_TOTAL, n));
        }
}

TEST_REDUCE_FAMILIES(reduce, boundary_sizes, check_boundary_sizes, REDUCE)
TEST_SCAN_FAMILIES(scan, boundary_sizes, check_boundary_sizes, SCAN)

static void check_misaligned(enum primitive_id primitive, enum family family)
{
    FOR_EACH_SIGNATURE(signature, family)
        for (int exponent = 4; exponent <= 19; exponent += 5) {
            struct trial trial = make(primitive, signature, ragged_size(exponent));
            const int64_t which = random_below(3);
            rearrange(&trial, IN, 1, which == 0 ? DENSE : MISALIGNED);
            rearrange(&trial, OUT, 1, which == 1 ? DENSE : MISALIGNED);
            check(trial);
        }
}

TEST_REDUCE_FAMILIES(reduce, misaligned, check_misaligned, REDUCE)
TEST_FAMILY(scan, misaligned, check_misaligned, SCAN, SCAN_OPERATORS)

/* The tree's upper levels, where tiles and threads meet. */
static void check_large_boundary_sizes(enum primitive_id primitive)
{
    FOR_EACH_SIZE(n, uses_gpu() ? 24 : 21)
        if (n > 1 << 17)
            check(make(primitive, RANDOM_ENTRY(float_sums), n));
}

Test(reduce, large_boundary_sizes)
{
    check_large_boundary_sizes(REDUCE);
}
Test(scan, large_boundary_sizes)
{
    check_large_boundary_sizes(SCAN);
}

static void check_large_ragged_sizes(enum primitive_id primitive)
{
    static const struct signature signatures[] = {
        {LKS_SUM, LKS_F32, LKS_F32},  {LKS_SUM, LKS_F64, LKS_F64}, {LKS_SUM, LKS_F32, LKS_F64},
        {LKS_PROD, LKS_F32, LKS_F32}, {LKS_MIN, LKS_F64, LKS_F64}, {LKS_SUM, LKS_U8, LKS_U8},
        {LKS_MAX, LKS_I16, LKS_I16},  {LKS_SUM, LKS_I32, LKS_I32}, {LKS_SUM, LKS_I8, LKS_I64},
    };
    FOR_EACH(signature, signatures) {
        const int on_gpu = width_of(signature->out) == 8 ? 24 : 25;
        check_on_all_threads(make(primitive, *signature, ragged_size(uses_gpu() ? on_gpu : 21)));
    }
}

Test(reduce, large_ragged_sizes)
{
    check_large_ragged_sizes(REDUCE);
}
Test(scan, large_ragged_sizes)
{
    check_large_ragged_sizes(SCAN);
}

/* Past 2^28 elements, a GPU has whole tiles of nodes, and a fourth level of look-back. */
Test(scan_heavy, the_top_of_a_tall_tree_agrees_with_the_cpu)
{
    require_heavy();
    require_gpu_backend();
    const int64_t n = 2 * ((int64_t)1 << 28) + ragged_size(27);
    float *x = malloc(n * sizeof *x), total;
    cr_assert(x);
    const lks_array all = LKS_VECTOR(x, n);
    fill_with_reals(all);
    lks_context *both = new_context("verify");
    ASSERT_OK(lks_reduce(both, LKS_SUM, all, LKS_SCALAR(&total)));
    ASSERT_OK(lks_scan(both, LKS_SUM, LKS_INCLUSIVE, all, all));
    cr_expect(isfinite(total));
    EXPECT_ELEMENTS(x + n - 1, total);
    lks_context_destroy(both);
    free(x);
}

/* A CPU writes such an output past its caches, by stores that need some alignment. */
Test(scan, outputs_of_many_megabytes)
{
    static const struct signature signatures[] = {
        {LKS_BIT_XOR, LKS_U8, LKS_U8}, {LKS_SUM, LKS_I16, LKS_I16}, {LKS_SUM, LKS_F32, LKS_F32},
        {LKS_SUM, LKS_F64, LKS_F64},   {LKS_SUM, LKS_U8, LKS_U64},
    };
    FOR_EACH(signature, signatures) {
        const int width = width_of(signature->out), shifts[] = {16, 48, width, 64 - width};
        for (int i = 0; i < COUNT_OF(shifts); i++) {
            const int64_t n = ((16 << 20) + random_below(100000)) / width;
            struct trial trial =
                scan_trial(*signature, i % 2 ? EXCLUSIVE_WITH_TOTAL : INCLUSIVE, n);
            trial.operands[OUT].data = (char *)new_vector(signature->out, n + 64).data + shifts[i];
            check(trial);
        }
    }
}

/* Rows of an odd length start at every alignment. */
Test(scan, rows_of_many_megabytes)
{
    static const struct shape shapes[] = {{2, {5, 838861}}, {2, {2048, 2049}}};
    FOR_EACH(shape, shapes)
        check(axes_trial(SCAN_AXIS, float_sums[0], *shape, 1 << 1));
}

/* One special float among many of another, or among ordinary ones. */
static void check_special_pairs(enum primitive_id primitive, struct signature signature)
{
    static const int64_t limits[] = {2, 70, 3000, 70000};
    for (int many = 0; many <= SPECIAL_FLOATS; many++)
        for (int one = 0; one < SPECIAL_FLOATS; one++) {
            const int64_t n = 1 + random_below(RANDOM_ENTRY(limits));
            const struct trial trial = make(primitive, signature, n);
            if (many < SPECIAL_FLOATS)
                fill_with(trial.operands[IN], special_float(signature.in, many));
            set_bits(&trial.operands[IN], random_below(n), special_float(signature.in, one));
            check(trial);
        }
}

/* No operator is applied to a lone element, and -0 survives only if no +0 joins in. */
static void check_special_runs(enum primitive_id primitive, struct signature signature)
{
    static const int64_t sizes[] = {1, 3, 1000, 300001};
    FOR_EACH(n, sizes)
        for (int which = 0; which < (*n == 1 ? SPECIAL_FLOATS : LARGEST_SUBNORMAL); which++) {
            const struct trial trial = make(primitive, signature, *n);
            fill_with(trial.operands[IN], special_float(signature.in, which));
            check(trial);
        }
}

static void check_special_floats(enum primitive_id primitive, enum family family)
{
    FOR_EACH_SIGNATURE(signature, family)
        if (is_float(signature.in)) {
            check_special_pairs(primitive, signature);
            check_special_runs(primitive, signature);
        }
}

TEST_REDUCE_FAMILIES(reduce, special_floats, check_special_floats, REDUCE)
TEST_FAMILY(scan, special_floats, check_special_floats, SCAN, SCAN_OPERATORS)

/* All ones, and either side of the sign bit: where narrow sums carry, and orders disagree. */
static void check_extreme_integers(enum primitive_id primitive, enum family family)
{
    FOR_EACH_SIGNATURE(signature, family) {
        const uint64_t sign = sign_bit(signature.in);
        const uint64_t extremes[] = {UINT64_MAX, sign, sign - 1, 0};
        for (int i = 0; i < COUNT_OF(extremes) && !is_float(signature.in); i++) {
            const struct trial trial = make(primitive, signature, ragged_size(i < 2 ? 17 : 10));
            fill_with(trial.operands[IN], extremes[i]);
            check(trial);
        }
    }
}

Test(reduce, extreme_integers)
{
    check_extreme_integers(REDUCE, ALL_OPERATORS);
}
Test(scan, extreme_integers)
{
    check_extreme_integers(SCAN, SCAN_OPERATORS);
}
