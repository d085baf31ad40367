/* Reduce and scan share the tree and the operators, and so their tests. */
#include "support/inputs.h"

#include <math.h>
#include <stdlib.h>

typedef struct trial maker(struct signature signature, int64_t n);

/* In place, half of the times that the widths allow it. */
static struct trial scan_somewhere(struct signature signature, enum scan_form form, int64_t n)
{
    struct trial trial = scan_trial(signature, form, n);
    lks_array *in = &trial.operands[IN];
    if (width_of(signature.in) == width_of(signature.out) && random_below(2)) {
        const lks_array moved = lks_vector(trial.operands[OUT].data, in->type, n);
        copy_elements(in, &moved);
        *in = moved;
    }
    return trial;
}

static struct trial inclusive_scan(struct signature signature, int64_t n)
{
    return scan_somewhere(signature, INCLUSIVE, n);
}

static struct trial exclusive_scan(struct signature signature, int64_t n)
{
    return scan_somewhere(signature, random_below(2) ? EXCLUSIVE : EXCLUSIVE_WITH_TOTAL, n);
}

static struct trial any_scan(struct signature signature, int64_t n)
{
    return scan_somewhere(signature, (enum scan_form)random_below(SCAN_FORMS), n);
}

static void check_boundary_sizes(maker *make)
{
    FOR_EACH(op, operators)
        FOR_EACH_SIGNATURE(signature, *op)
            FOR_EACH_SIZE(n, 17)
                check(make(signature, n));
}

Test(reduce, boundary_sizes)
{
    check_boundary_sizes(reduce_trial);
}
Test(scan, boundary_sizes_inclusive)
{
    check_boundary_sizes(inclusive_scan);
}
Test(scan, boundary_sizes_exclusive)
{
    check_boundary_sizes(exclusive_scan);
}

static void check_misaligned(maker *make)
{
    FOR_EACH(op, operators)
        FOR_EACH_SIGNATURE(signature, *op)
            for (int exponent = 4; exponent <= 19; exponent += 5) {
                struct trial trial = make(signature, ragged_size(exponent));
                const int64_t which = random_below(3);
                rearrange(&trial, IN, 1, which == 0 ? DENSE : MISALIGNED);
                rearrange(&trial, OUT, 1, which == 1 ? DENSE : MISALIGNED);
                check(trial);
            }
}

Test(reduce, misaligned)
{
    check_misaligned(reduce_trial);
}
Test(scan, misaligned)
{
    check_misaligned(any_scan);
}

static const struct signature float_sums[] = {
    {LKS_SUM, LKS_F32, LKS_F32}, {LKS_SUM, LKS_F64, LKS_F64}, {LKS_SUM, LKS_F32, LKS_F64}};

/* The tree's upper levels, where tiles and threads meet. */
static void check_large_boundary_sizes(maker *make)
{
    FOR_EACH_SIZE(n, uses_gpu() ? 24 : 21)
        if (n > 1 << 17)
            check(make(RANDOM_ENTRY(float_sums), n));
}

Test(reduce, large_boundary_sizes)
{
    check_large_boundary_sizes(reduce_trial);
}
Test(scan, large_boundary_sizes)
{
    check_large_boundary_sizes(any_scan);
}

static void check_large_ragged_sizes(maker *make)
{
    static const struct signature signatures[] = {
        {LKS_SUM, LKS_F32, LKS_F32},  {LKS_SUM, LKS_F64, LKS_F64}, {LKS_SUM, LKS_F32, LKS_F64},
        {LKS_PROD, LKS_F32, LKS_F32}, {LKS_MIN, LKS_F64, LKS_F64}, {LKS_SUM, LKS_U8, LKS_U8},
        {LKS_MAX, LKS_I16, LKS_I16},  {LKS_SUM, LKS_I32, LKS_I32}, {LKS_SUM, LKS_I8, LKS_I64},
    };
    FOR_EACH(signature, signatures) {
        const int on_gpu = width_of(signature->out) == 8 ? 24 : 25;
        check_on_all_threads(make(*signature, ragged_size(uses_gpu() ? on_gpu : 21)));
    }
}

Test(reduce, large_ragged_sizes)
{
    check_large_ragged_sizes(reduce_trial);
}
Test(scan, large_ragged_sizes)
{
    check_large_ragged_sizes(any_scan);
}

/* Past 2^28 elements, a GPU has whole tiles of nodes, and a fourth level of look-back. */
Test(scan, the_top_of_a_tall_tree_agrees_with_the_cpu)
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
    static const int shifts[] = {16, 48};
    FOR_EACH(signature, signatures)
        for (int i = 0; i < COUNT_OF(shifts); i++) {
            const int width = width_of(signature->out);
            const int64_t n = ((16 << 20) + random_below(100000)) / width;
            struct trial trial = scan_trial(*signature, i ? EXCLUSIVE_WITH_TOTAL : INCLUSIVE, n);
            trial.operands[OUT].data = (char *)new_vector(signature->out, n + 64).data + shifts[i];
            check(trial);
        }
}

/* One special float among many of another, or among ordinary ones. */
static void check_special_pairs(maker *make, struct signature signature)
{
    static const int64_t limits[] = {2, 70, 3000, 70000};
    for (int many = 0; many <= SPECIAL_FLOATS; many++)
        for (int one = 0; one < SPECIAL_FLOATS; one++) {
            const int64_t n = 1 + random_below(RANDOM_ENTRY(limits));
            const struct trial trial = make(signature, n);
            if (many < SPECIAL_FLOATS)
                fill_with(trial.operands[IN], special_float(signature.in, many));
            set_bits(&trial.operands[IN], random_below(n), special_float(signature.in, one));
            check(trial);
        }
}

/* No operator is applied to a lone element, and -0 survives only if no +0 joins in. */
static void check_special_runs(maker *make, struct signature signature)
{
    static const int64_t sizes[] = {1, 3, 1000, 300001};
    FOR_EACH(n, sizes)
        for (int which = 0; which < (*n == 1 ? SPECIAL_FLOATS : LARGEST_SUBNORMAL); which++) {
            const struct trial trial = make(signature, *n);
            fill_with(trial.operands[IN], special_float(signature.in, which));
            check(trial);
        }
}

static void check_special_floats(maker *make)
{
    FOR_EACH(op, operators)
        FOR_EACH_SIGNATURE(signature, *op)
            if (is_float(signature.in)) {
                check_special_pairs(make, signature);
                check_special_runs(make, signature);
            }
}

Test(reduce, special_floats)
{
    check_special_floats(reduce_trial);
}
Test(scan, special_floats)
{
    check_special_floats(any_scan);
}

/* All ones, and either side of the sign bit: where narrow sums carry, and orders disagree. */
static void check_extreme_integers(maker *make)
{
    FOR_EACH(op, operators)
        FOR_EACH_SIGNATURE(signature, *op) {
            const uint64_t sign = (uint64_t)1 << (8 * width_of(signature.in) - 1);
            const uint64_t extremes[] = {UINT64_MAX, sign, sign - 1, 0};
            for (int i = 0; i < COUNT_OF(extremes) && !is_float(signature.in); i++) {
                const struct trial trial = make(signature, ragged_size(i < 2 ? 17 : 10));
                fill_with(trial.operands[IN], extremes[i]);
                check(trial);
            }
        }
}

Test(reduce, extreme_integers)
{
    check_extreme_integers(reduce_trial);
}
Test(scan, extreme_integers)
{
    check_extreme_integers(any_scan);
}
