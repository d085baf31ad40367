#include "support/products.h"

#include <math.h>

static const int matrices[] = {A, B, C};

static struct trial product(lks_type type, int64_t m, int64_t n, int64_t k)
{
    return matmul_trial(type, (struct matmul_shape){m, n, k, 0});
}

static int64_t small(void)
{
    return 1 + random_below(20);
}

Test(matmul, every_ragged_edge)
{
    FOR_EACH_FLOAT_TYPE(type)
        for (int m = 1; m <= 17; m++)
            for (int n = 1 + m % 2; n <= 66; n += 2)
                check_each_method(
                    stored(product(type, m, n, small()), (int)random_below(4), DENSE));
}

Test(matmul, boundary_sizes_of_each_dimension)
{
    FOR_EACH_FLOAT_TYPE(type)
        FOR_EACH_SIZE(size, 14) {
            check_each_method(stored_anyhow(product(type, size, small(), small())));
            check_each_method(stored_anyhow(product(type, small(), size, small())));
            check_each_method(stored_anyhow(product(type, small(), small(), size)));
        }
}

Test(matmul, either_side_of_a_panel)
{
    FOR_EACH_FLOAT_TYPE(type)
        for (int panels = 1; panels <= 2; panels++)
            for (int k = panels * PANEL - 1; k <= panels * PANEL + 1; k++) {
                check_each_method(stored_anyhow(product(type, 33, 35, k)));
                check_each_method(stored_anyhow(product(type, 70, 1, k)));
                check_each_method(stored_anyhow(product(type, 1, 70, k)));
            }
}

Test(matmul, every_transpose_and_leading_dimension)
{
    static const struct matmul_shape shapes[] = {
        {64, 128, 64, 0}, {68, 76, 44, 0}, {131, 67, 45, 0}, {1, 70, 33, 0},
        {70, 1, 33, 0},   {33, 70, 1, 0},  {8, 12, 4100, 0}, {9, 5, 8193, 2},
    };
    FOR_EACH_FLOAT_TYPE(type)
        FOR_EACH(shape, shapes)
            for (enum layout layout = DENSE; layout <= PADDED; layout++)
                FOR_EACH_TURN(turns, TURN_ALL)
    check_each_method(stored(matmul_trial(type, *shape), turns, layout));
}

Test(matmul, past_each_cache_block_on_all_threads)
{
    static const struct matmul_shape shapes[] = {
        {270, 150, 530, 0}, {70, 40, 8200, 0}, {3100, 20, 130, 0}, {20, 4300, 130, 0},
        {700, 600, 9, 0},   {3, 2, 300001, 0}, {40, 50, 60, 23},
    };
    FOR_EACH_FLOAT_TYPE(type)
        FOR_EACH(shape, shapes)
            check_on_all_threads(stored_anyhow(matmul_trial(type, *shape)));
}

Test(matmul, any_axis_may_run_backwards)
{
    FOR_EACH_FLOAT_TYPE(type)
        FOR_EACH(i, matrices)
            for (int axis = 0; axis < 3; axis++)
                FOR_EACH_TURN(turns, TURN_ALL)
                {
                    struct trial trial = stored(
                        matmul_trial(type, (struct matmul_shape){68, 36, 20, 2}), turns, DENSE);
                    lks_array *view = &trial.operands[*i];
                    *view = lks_slice(*view, axis, view->shape[axis] - 1, -1, -1);
                    check_each_method(trial);
                }
}

/* A stride of 0 shares a matrix, a row or a column; one of 1 makes them slide over each other. */
Test(matmul, inputs_may_repeat_elements)
{
    FOR_EACH_FLOAT_TYPE(type)
        for (int i = A; i <= B; i++)
            for (int axis = 0; axis < 3; axis++)
                for (int stride = 0; stride <= 1; stride++) {
                    struct trial trial = matmul_trial(type, (struct matmul_shape){36, 68, 20, 3});
                    trial.operands[i].stride[axis] = stride;
                    check_each_method(trial);
                }
}

Test(matmul, batches)
{
    static const struct matmul_shape shapes[] = {
        {5, 7, 3, 1}, {65, 33, 17, 5}, {4, 4, 4100, 7}, {3, 5, 0, 4}, {2, 3, 2, 70001}};
    FOR_EACH_FLOAT_TYPE(type) {
        FOR_EACH(shape, shapes)
            check_each_method(stored_anyhow(matmul_trial(type, *shape)));
        struct trial empty = matmul_trial(type, shapes[0]);
        FOR_EACH(i, matrices)
            empty.operands[*i].shape[0] = 0;
        check(empty);
    }
}

/* Such a batch is one product if the other factor's matrices and C's follow each other evenly,
 * which depends on how each is stored. Those of one row or column always do. */
Test(matmul, batches_that_share_a_factor)
{
    static const struct matmul_shape shapes[] = {{5, 7, 3, 4}, {1, 7, 3, 9}, {5, 1, 3, 9},
                                                 {1, 1, 6, 9}, {5, 7, 1, 4}, {1, 3, 0, 4}};
    static const enum layout layouts[] = {DENSE, PADDED, INTERIOR};
    FOR_EACH(shape, shapes)
        FOR_EACH(layout, layouts)
            for (int shared = TURN_A; shared <= TURN_BOTH; shared++)
                for (int turns = 0; turns <= TURN_ALL; turns++) {
                    const lks_type type = random_below(2) ? LKS_F32 : LKS_F64;
                    struct trial trial = stored(matmul_trial(type, *shape), turns, *layout);
                    trial.operands[A].stride[0] *= !(shared & TURN_A);
                    trial.operands[B].stride[0] *= !(shared & TURN_B);
                    check(trial);
                }
}

/* As one matrix, these vectors of A or of C would have no stride of 1. */
Test(matmul, a_batch_of_strided_vectors_shares_a_matrix)
{
    FOR_EACH_FLOAT_TYPE(type)
        for (int i = A; i <= C; i += C - A) {
            struct trial trial = matmul_trial(type, (struct matmul_shape){1, 40, 40, 9});
            trial.operands[i] = new_copy(trial.operands[i], SPACED);
            trial.operands[B].stride[0] = 0;
            check_each_method(trial);
        }
}

static void fill_with_nans(lks_array view)
{
    fill_with(view, special_float(view.type, NAN_WITH_PAYLOAD));
}

/* 1e-50 is 0 only as an F32. What a factor of 0 leaves unread is NaN. */
Test(matmul, special_factors)
{
    static const double factors[] = {0, -0.0, 1, -1, 0.1, 1e-50, 1e-40, INFINITY, NAN};
    static const struct matmul_shape shapes[] = {{35, 67, 9, 0}, {5, 3, 4100, 0}, {9, 7, 0, 0}};
    FOR_EACH_FLOAT_TYPE(type)
        FOR_EACH(shape, shapes)
            FOR_EACH(alpha, factors)
                FOR_EACH(beta, factors) {
                    struct trial trial = matmul_trial(type, *shape);
                    trial.alpha = *alpha;
                    trial.beta = *beta;
                    if ((float)*alpha == 0 && type == LKS_F32)
                        fill_with_nans(trial.operands[A]);
                    if (*alpha == 0)
                        fill_with_nans(trial.operands[B]);
                    sprinkle_special_floats(trial.operands[C], 20);
                    if ((float)*beta == 0 && random_below(2))
                        fill_with_nans(trial.operands[C]);
                    check_each_method(trial);
                }
}

static struct trial with_subnormal_products(struct trial trial)
{
    const double scale = trial.operands[C].type == LKS_F32 ? 0x1p-135 : 0x1p-1031;
    const lks_array *view = &trial.operands[random_below(2) ? A : B];
    for (int64_t i = 0; i < size_of(view); i++)
        set_real(view, i, get_real(view, i) * scale);
    trial.beta = 0;
    return trial;
}

Test(matmul, special_floats)
{
    static const int64_t depths[] = {1, 2, 3, 5, 8, 13, 16, 31, 33, 600, 4097, 8195};
    FOR_EACH_FLOAT_TYPE(type)
        FOR_EACH(k, depths)
            FOR_EACH_TURN(turns, TURN_BOTH)
            {
                const struct matmul_shape shape = {*k < 100 ? 37 : 3, *k < 100 ? 67 : 5, *k, 0};
                check_each_method(
                    stored(with_negative_zeros(matmul_trial(type, shape)), turns, PADDED));
                check_each_method(stored_anyhow(with_special_floats(matmul_trial(type, shape))));
                check_each_method(
                    stored_anyhow(with_subnormal_products(matmul_trial(type, shape))));
            }
}

static int blas_index(bool by_rows, bool transposed, int row, int column, int leading)
{
    const int i = transposed ? column : row, j = transposed ? row : column;
    return by_rows ? i * leading + j : i + j * leading;
}

/* The strides of the table in docs/api.md, against BLAS's own indexing. Small integers are exact.
 */
Test(matmul, blas_calls_as_the_manual_translates_them)
{
    enum { M = 3, N = 4, K = 5, LD = 7 };
    double a[LD * LD], b[LD * LD];
    for (int i = 0; i < LD * LD; i++) {
        a[i] = (double)random_below(100);
        b[i] = (double)random_below(100);
    }
    for (int by_rows = 0; by_rows <= 1; by_rows++)
        FOR_EACH_TURN(turns, TURN_BOTH)
        {
            double c[LD * LD] = {0};
            const bool turned[] = {turns & TURN_A, turns & TURN_B, false};
            lks_array x[] = {LKS_MATRIX(a, M, K), LKS_MATRIX(b, K, N), LKS_MATRIX(c, M, N)};
            for (int i = 0; i < COUNT_OF(x); i++) {
                x[i].stride[0] = by_rows == turned[i] ? 1 : LD;
                x[i].stride[1] = by_rows == turned[i] ? LD : 1;
            }
            ASSERT_OK(lks_matmul(NULL, 1, x[0], x[1], 0, x[2]));
            for (int i = 0; i < M * N * K; i++) {
                const int row = i / (N * K), column = i / K % N, k = i % K;
                c[blas_index(by_rows, false, row, column, LD)] -=
                    a[blas_index(by_rows, turned[0], row, k, LD)] *
                    b[blas_index(by_rows, turned[1], k, column, LD)];
            }
            FOR_EACH(rest, c)
                cr_assert_eq(*rest, 0, "by rows %d, turns %d", by_rows, turns);
        }

    double y[] = {0, -1, 0};
    const double matrix[] = {1, 2, 3, 4}, x[] = {10, -1, 1};
    const lks_array backwards = {
        .data = (void *)&x[2], .type = LKS_F64, .rank = 2, .shape = {2, 1}, .stride = {-2, 1}};
    const lks_array spaced = {
        .data = y, .type = LKS_F64, .rank = 2, .shape = {2, 1}, .stride = {2, 1}};
    ASSERT_OK(lks_matmul(NULL, 1, LKS_MATRIX(matrix, 2, 2), backwards, 0, spaced));
    EXPECT_ELEMENTS(y, 21, -1, 43);
}

Test(matmul, a_gram_matrix_is_symmetric)
{
    enum { SIDE = 45 };
    FOR_EACH_FLOAT_TYPE(type) {
        const struct trial trial = product(type, SIDE, SIDE, 2 * PANEL + 9);
        const lks_array a = trial.operands[A], c = trial.operands[C];
        ASSERT_OK(lks_matmul(NULL, 0.7, a, lks_transpose(a, 0, 1), 0, c));
        const lks_array mirrored = new_unmirrored_copy(lks_transpose(c, 0, 1));
        cr_expect_eq(first_difference(&c, &mirrored), -1);
        clear_arena();
    }
}

/* The update of a blocked LU factorisation. */
Test(matmul, blocks_of_one_matrix)
{
    static const int cuts[] = {1, 32, 45};
    enum { SIZE = 120 };
    FOR_EACH_FLOAT_TYPE(type)
        FOR_EACH(cut, cuts)
            for (int by_columns = 0; by_columns <= 1; by_columns++) {
                struct trial trial = product(type, SIZE, SIZE, 1);
                const lks_array whole = lks_transpose(trial.operands[C], 0, by_columns);
                const lks_array top = lks_slice(whole, 0, 0, *cut, 1);
                const lks_array bottom = lks_slice(whole, 0, *cut, SIZE, 1);
                trial.operands[A] = lks_slice(bottom, 1, 0, *cut, 1);
                trial.operands[B] = lks_slice(top, 1, *cut, SIZE, 1);
                trial.operands[C] = lks_slice(bottom, 1, *cut, SIZE, 1);
                check_each_method(trial);
            }
}

static void check_two_panels(lks_type type, bool ragged)
{
    require_gpu_backend();
    static const struct matmul_shape shapes[] = {{2048, 2048, 4160, 0}, {2039, 2043, 4133, 0}};
    FOR_EACH_TURN(turns, TURN_BOTH)
    check(against_cpu(stored(matmul_trial(type, shapes[ragged]), turns, DENSE)));
}

Test(matmul, two_panels_of_full_large_tiles_f32)
{
    check_two_panels(LKS_F32, false);
}
Test(matmul, two_panels_of_full_large_tiles_f64)
{
    check_two_panels(LKS_F64, false);
}
Test(matmul, two_panels_of_ragged_large_tiles_f32)
{
    check_two_panels(LKS_F32, true);
}
Test(matmul, two_panels_of_ragged_large_tiles_f64)
{
    check_two_panels(LKS_F64, true);
}
