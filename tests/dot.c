#include "support/inputs.h"

static lks_type product_type(struct signature signature)
{
    return signature.op == LKS_SUM_PARTIAL ? LKS_F64 : signature.out;
}

static void check_every_pair_of_types(enum primitive_id primitive, enum family family)
{
    (void)primitive;
    FOR_EACH_SIGNATURE(signature, family)
        FOR_EACH_TYPE(y)
            for (int exponent = 3; exponent <= 13 && widens(y, product_type(signature));
                 exponent += 5)
                check(dot_trial(signature, y, ragged_size(exponent)));
}

TEST_FAMILY(dot, every_pair_of_types_by_sum, check_every_pair_of_types, DOT, SUMS)
TEST_FAMILY(dot, every_pair_of_types_by_exact_sum, check_every_pair_of_types, DOT, EXACT_SUMS)
TEST_FAMILY(dot, every_pair_of_types_by_partial, check_every_pair_of_types, DOT, PARTIALS)

static struct trial float_dot(enum family family, int64_t n)
{
    struct signature signature;
    do
        signature = random_signature(family);
    while (!is_float(signature.in));
    return dot_trial(signature, random_below(4) ? signature.in : product_type(signature), n);
}

static void check_boundary_sizes(enum primitive_id primitive, enum family family)
{
    (void)primitive;
    FOR_EACH_SIZE(n, uses_gpu() ? 21 : 17) {
        struct trial trial = float_dot(family, n);
        if (random_below(2))
            rearrange(&trial, random_below(2) ? X : Y, 1, MISALIGNED);
        check(trial);
    }
}

TEST_FAMILY(dot, boundary_sizes_by_sum, check_boundary_sizes, DOT, SUMS)
TEST_FAMILY(dot, boundary_sizes_by_exact_sum_and_partial, check_boundary_sizes, DOT,
            EXACT_SUMS | PARTIALS)

Test(dot, each_factor_has_a_layout_of_its_own)
{
    FOR_EACH_LAYOUT(x)
        FOR_EACH_LAYOUT(y) {
            struct trial trial = float_dot(DOT_OPERATORS, 30 * (1 + random_below(700)));
            rearrange(&trial, X, 1 + (int)random_below(3), x);
            rearrange(&trial, Y, 1 + (int)random_below(3), y);
            check(trial);
        }
}

Test(dot, of_an_array_with_itself)
{
    for (int exponent = 4; exponent <= 19; exponent += 3) {
        struct trial trial = float_dot(DOT_OPERATORS, ragged_size(exponent));
        trial.operands[X] = trial.operands[Y];
        check_on_all_threads(trial);
    }
}

/* Products that overflow, underflow, are -0, or are NaN from 0 times infinity. */
Test(dot, special_floats)
{
    for (int x = 0; x < SPECIAL_FLOATS; x++)
        for (int y = 0; y < 3 * SPECIAL_FLOATS; y++) {
            const int64_t n = 1 + random_below(random_below(2) ? 2 : 1500), i = random_below(n);
            const struct trial trial = float_dot(1 << (LKS_SUM + y % 3), n);
            const lks_array *factors = trial.operands;
            set_bits(&factors[X], i, special_float(factors[X].type, x));
            set_bits(&factors[Y], i, special_float(factors[Y].type, y / 3));
            check(trial);
        }
}

Test(dot, rounds_each_product_to_the_type_of_the_output)
{
    const float x[] = {1 + 0x1p-12F, -1}, y[] = {1 + 0x1p-12F, 1 + 0x1p-11F};
    for (lks_op op = LKS_SUM; op <= LKS_SUM_EXACT; op++) {
        float narrow = -1;
        double wide = -1;
        ASSERT_OK(lks_dot(NULL, op, LKS_VECTOR(x, 2), LKS_VECTOR(y, 2), LKS_SCALAR(&narrow)));
        ASSERT_OK(lks_dot(NULL, op, LKS_VECTOR(x, 2), LKS_VECTOR(y, 2), LKS_SCALAR(&wide)));
        cr_expect_eq(narrow, 0);
        cr_expect_eq(wide, 0x1p-24);
    }
}
