/* Shapes and values that steer the CPU's matmul onto each of its paths, with vectors of any width.
 * They are valid for any backend. */
#include "support/products.h"

#include <math.h>

/* Half of these do not read C, and half have no gaps between their rows. */
static struct trial product(lks_type type, struct matmul_shape shape, int turns)
{
    static const enum layout layouts[] = {DENSE, MISALIGNED, PADDED, INTERIOR};
    struct trial trial = matmul_trial(type, shape);
    lks_array *x = trial.operands;
    x[A] = laid_out(x[A], turns & TURN_A, RANDOM_ENTRY(layouts));
    x[B] = laid_out(x[B], turns & TURN_B, RANDOM_ENTRY(layouts));
    x[C] = laid_out(x[C], false, RANDOM_ENTRY(layouts));
    trial.beta *= (double)random_below(2);
    return trial;
}

static int any_turns(void)
{
    return (int)random_below(TURN_BOTH + 1);
}

static void check_each_turn(const struct matmul_shape *shapes, int count)
{
    FOR_EACH_FLOAT_TYPE(type)
        for (int i = 0; i < count; i++)
            for (int turns = 0; turns <= TURN_BOTH; turns++)
                check(product(type, shapes[i], turns));
}

Test(matmul_cpu_paths, every_height_and_width_of_a_tile_in_place)
{
    FOR_EACH_FLOAT_TYPE(type)
        for (int m = 2; m <= 17; m++)
            for (int n = 2; n <= 49; n++)
                check(product(type, (struct matmul_shape){m, n, 1 + random_below(4), 0},
                              (int)random_below(2) * TURN_A));
}

/* The depths end in every part of a square. */
Test(matmul_cpu_paths, every_ragged_strip_of_a_transposed_b)
{
    FOR_EACH_FLOAT_TYPE(type)
        for (int n = 2; n <= 65; n++)
            check(product(type, (struct matmul_shape){3, n, 17 + random_below(16), 0}, TURN_B));
}

/* Rows of A are packed only if a thread has over 32,768 elements of them, and over 96 columns. */
Test(matmul_cpu_paths, ragged_strips_of_a_packed_a)
{
    FOR_EACH_FLOAT_TYPE(type) {
        for (int i = 0; i < 6; i++) {
            const struct matmul_shape shape = {121 + i + 6 * (i % 2), 97 + 5 * i, 273 + 3 * i, 0};
            check_on_all_threads(product(type, shape, i % 2 * TURN_B));
        }
        check_on_all_threads(product(type, (struct matmul_shape){65, 259, 515, 0}, 0));
    }
}

/* A transposed A is packed if its columns lie far apart, and so are the rows of B. */
Test(matmul_cpu_paths, every_ragged_strip_of_copied_factors)
{
    FOR_EACH_FLOAT_TYPE(type)
        for (int i = 0; i < 32; i++)
            check(product(type, (struct matmul_shape){25 + i % 12, 33 + i, 400, 0}, TURN_A));
}

Test(matmul_cpu_paths, sums_wait_between_slices)
{
    static const struct matmul_shape shapes[] = {
        {7, 3, 256, 0},   {7, 3, 257, 0},    {17, 35, 512, 0}, {17, 35, 513, 0},
        {29, 5, 1025, 0}, {14, 261, 515, 0}, {197, 9, 520, 0},
    };
    check_each_turn(shapes, COUNT_OF(shapes));
    FOR_EACH_FLOAT_TYPE(type)
        check_on_all_threads(product(type, (struct matmul_shape){103, 259, 90, 0}, TURN_A));
}

Test(matmul_cpu_paths, few_rows_stream_through_b)
{
    static const struct matmul_shape shapes[] = {
        {2, 2048, 16, 0}, {3, 2049, 17, 0}, {24, 513, 33, 0},
        {2, 4101, 9, 0},  {25, 511, 33, 0}, {5, 37, PANEL + 9, 0},
    };
    check_each_turn(shapes, COUNT_OF(shapes));
}

static void check_both_vector_products(lks_type type, int64_t outputs, int64_t k)
{
    for (int turns = 0; turns <= TURN_BOTH; turns += TURN_BOTH) {
        check(product(type, (struct matmul_shape){outputs, 1, k, 0}, turns));
        check(product(type, (struct matmul_shape){1, outputs, k, 0}, turns));
    }
}

Test(matmul_cpu_paths, matrix_times_vector)
{
    FOR_EACH_FLOAT_TYPE(type) {
        for (int outputs = 1; outputs <= 35; outputs++) {
            check_both_vector_products(type, outputs, 36 - outputs);
            check_both_vector_products(type, outputs, 32 + random_below(32));
        }
        for (int outputs = 2048; outputs <= 8192; outputs *= 2)
            check_both_vector_products(type, outputs + random_below(2), 9);
        check_both_vector_products(type, 8, 8);
        check_both_vector_products(type, 3, 9);
        check_both_vector_products(type, 19, PANEL + 1);
        check_both_vector_products(type, 1003, 300);
    }
}

Test(matmul_cpu_paths, panels_side_by_side)
{
    static const struct matmul_shape shapes[] = {
        {5, 9, 2 * PANEL, 0},      {9, 5, 3 * PANEL + 1, 0}, {3, 4, 9 * PANEL - 1, 0},
        {4, 3, 5 * PANEL + 77, 3}, {1, 9, 4 * PANEL + 5, 0}, {9, 1, 4 * PANEL + 5, 0},
        {1, 1, 17 * PANEL + 3, 0},
    };
    FOR_EACH_FLOAT_TYPE(type)
        FOR_EACH(shape, shapes)
            check_on_all_threads(product(type, *shape, any_turns()));
}

/* Every panel's sum is -0, which must survive its wait in scratch. */
Test(matmul_cpu_paths, panels_side_by_side_keep_negative_zeros)
{
    FOR_EACH_FLOAT_TYPE(type)
        for (int n = 1; n <= 2; n++)
            check_on_all_threads(
                with_negative_zeros(matmul_trial(type, (struct matmul_shape){5, n, 4 * PANEL, 0})));
}

Test(matmul_cpu_paths, grids_for_any_number_of_threads)
{
    static const struct matmul_shape shapes[] = {
        {203, 197, 60, 0}, {5, 3001, 70, 0}, {3001, 5, 70, 0}, {61, 130, 90, 3}, {900, 901, 0, 0}};
    FOR_EACH_FLOAT_TYPE(type)
        FOR_EACH(shape, shapes)
            check_on_all_threads(product(type, *shape, any_turns()));
}

/* Their reference would take minutes, so one thread stands in, which takes panels in turn. */
Test(matmul_cpu_paths_heavy, more_sums_than_scratch_holds)
{
    require_heavy();
    static const struct matmul_shape shapes[] = {{480, 481, 19 * PANEL + 3, 0},
                                                 {2900, 2901, 520, 0}};
    lks_context *serial = new_context("cpu");
    ASSERT_OK(lks_context_set_threads(serial, 1));
    FOR_EACH_FLOAT_TYPE(type)
        FOR_EACH(shape, shapes) {
            struct trial trial = product(type, *shape, any_turns());
            trial.stand_in = serial;
            check_on_all_threads(trial);
        }
    lks_context_destroy(serial);
}

static double random_sign(void)
{
    return random_below(2) ? 1 : -1;
}

/* 1 with a few other bits, or with runs of them. Products of these lie on or beside ties. */
static double sparse_significand(int digits)
{
    double x = 1;
    for (int64_t i = random_below(3); i > 0; i--)
        x += random_sign() * ldexp(1, -2 - (int)random_below(digits - 2));
    return random_sign() * x;
}

/* So that the product is half of its last place, or cancels it, or leaves it to break a tie. */
static double addend_for(double product, int digits)
{
    switch (random_below(5)) {
    case 0: return -product;
    case 1: return random_sign() * 0.0;
    case 2: return ldexp(product * random_sign(), -digits - (int)random_below(3 * digits));
    default: {
        int exponent;
        (void)frexp(product, &exponent);
        return ldexp(sparse_significand(digits) + ldexp((double)random_below(2), 1 - digits),
                     exponent + digits - (int)random_below(2));
    }
    }
}

/* With k = 1 and A = 1, each output is fma(alpha, B, C). A processor without the instruction has
 * to emulate it. The exponents are those of alpha and of the products. */
static void check_fused(lks_type type, int alpha_exponent, int exponent)
{
    enum { COUNT_OF_OUTPUTS = 600 };
    const int digits = type == LKS_F32 ? 24 : 53;
    const double nudge = ldexp(random_sign(), -2 - (int)random_below(digits - 2));
    struct trial trial = matmul_trial(type, (struct matmul_shape){1, COUNT_OF_OUTPUTS, 1, 0});
    const lks_array *x = trial.operands;
    trial.alpha = random_sign() * ldexp(1 + nudge, alpha_exponent);
    trial.beta = 1;
    set_real(&x[A], 0, 1);
    for (int i = 0; i < COUNT_OF_OUTPUTS; i++) {
        const double near_inverse = 1 - nudge + (double)random_below(2) * nudge * nudge;
        const double significand = i % 2 ? sparse_significand(digits) : near_inverse;
        set_real(&x[B], i, i % 50 ? ldexp(significand, exponent - alpha_exponent) : 0);
        set_real(&x[C], i, addend_for(trial.alpha * get_real(&x[B], i), digits));
    }
    sprinkle_special_floats(x[B], 16);
    sprinkle_special_floats(x[C], 16);
    check(trial);
}

Test(matmul_cpu_paths, a_multiply_and_an_add_round_once)
{
    FOR_EACH_FLOAT_TYPE(type) {
        const int digits = type == LKS_F32 ? 24 : 53, top = type == LKS_F32 ? 127 : 1023;
        for (int round = 0; round < 60; round++) {
            const int offset = (int)random_below(2 * digits);
            check_fused(type, offset, 0);
            check_fused(type, top - offset, top - round);
            check_fused(type, -top / 2, digits - top - round * digits / 25);
            check_fused(type, -top - offset / 4, -offset);
            check_fused(type, offset, -top + top / 8 - round);
        }
    }
}
