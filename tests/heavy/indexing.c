/* Positions and counts that 32 bits cannot hold, with their answers spelled out. */
#include "support/inputs.h"

#include <stdlib.h>

/* 2^32 + 1 bytes, of which only the last is set. */
static lks_array new_long_vector(void)
{
    require_heavy();
    const int64_t n = ((int64_t)1 << 32) + 1;
    uint8_t *x = calloc(n, 1);
    cr_assert(x);
    x[n - 1] = 1;
    return LKS_VECTOR(x, n);
}

Test(indexing_heavy, positions_pass_32_bits)
{
    const lks_array in = new_long_vector();
    const int64_t last = size_of(&in) - 1, indices[] = {last, last - 1};
    int64_t found[] = {-1, -1, -1}, result = 0;
    ASSERT_OK(lks_reduce(NULL, LKS_ARGMAX, in, LKS_SCALAR(&result)));
    cr_expect_eq(result, last);

    ASSERT_OK(lks_nonzero(NULL, in, LKS_VECTOR(found, 2), LKS_SCALAR(found + 2)));
    EXPECT_ELEMENTS(found, last, -1, 1);
    uint8_t bytes[2];
    ASSERT_OK(lks_gather(NULL, in, LKS_VECTOR(indices, 2), LKS_VECTOR(bytes, 2)));
    EXPECT_ELEMENTS(bytes, 1, 0);

    lks_array ones = part_of(&in, last, 1);
    ones.shape[0] = last + 1;
    ones.stride[0] = 0;
    ASSERT_OK(lks_reduce(NULL, LKS_COUNT_NONZERO, ones, LKS_SCALAR(&result)));
    cr_expect_eq(result, last + 1);
    ASSERT_OK(lks_select(NULL, ones, ones, LKS_VECTOR(bytes, 2), LKS_SCALAR(found)));
    EXPECT_ELEMENTS(bytes, 1, 1);
    EXPECT_ELEMENTS(found, last + 1);
    free(in.data);
}

Test(indexing_heavy, rows_pass_32_bits_in_all)
{
    enum { ROWS = 641, COLUMNS = 6700417 };
    const lks_array in = new_long_vector(), matrix = lks_matrix(in.data, LKS_U8, ROWS, COLUMNS);
    for (int axis = 0; axis < 2; axis++) {
        const int64_t count = matrix.shape[1 - axis];
        int64_t *sums = new_vector(LKS_I64, count).data;
        ASSERT_OK(lks_reduce_axes(NULL, LKS_SUM, matrix, 1U << axis, LKS_VECTOR(sums, count)));
        for (int64_t i = 0; i < count; i++)
            cr_assert_eq(sums[i], i == count - 1, "axis %d, result %" PRId64, axis, i);
    }

    uint8_t *x = in.data;
    x[COLUMNS - 2] = 2;
    int64_t places[ROWS];
    ASSERT_OK(lks_reduce_axes(NULL, LKS_ARGMAX, matrix, 2, LKS_VECTOR(places, ROWS)));
    EXPECT_ELEMENTS(places, COLUMNS - 2, 0);
    EXPECT_ELEMENTS(places + ROWS - 2, 0, COLUMNS - 1);

    ASSERT_OK(lks_scan_axis(NULL, LKS_SUM, LKS_INCLUSIVE, matrix, 0, matrix));
    EXPECT_ELEMENTS(x + size_of(&in) - 3, 0, 2, 1);
    ASSERT_OK(lks_scan_axis(NULL, LKS_SUM, LKS_INCLUSIVE, matrix, 1, matrix));
    EXPECT_ELEMENTS(x + size_of(&in) - 3, 0, 2, 3);
    free(x);
}

/* Two rows, each of one value repeated. The extremes lie in the second, past position 2^32. */
Test(indexing_heavy, extremes_of_every_type_are_located_past_32_bits)
{
    require_heavy();
    require_gpu_backend();
    const int64_t length = ((int64_t)1 << 32) + 5;
    lks_context *context = new_context("cuda");
    FOR_EACH_SIGNATURE(signature, ARG_EXTREMES) {
        const lks_array values = new_vector(signature.in, 2);
        const int rises = signature.op == LKS_ARGMAX;
        set_bits(&values, 0, !rises);
        set_bits(&values, 1, rises);
        const lks_array in = {values.data, signature.in, 2, {2, length}, {1, 0}};
        int64_t position = -2;
        ASSERT_OK(lks_reduce(context, signature.op, in_mirror(load_mirror(DEVICE), in),
                             LKS_SCALAR(&position)));
        cr_expect_eq(position, length);
    }
    lks_context_destroy(context);
}

Test(indexing_heavy, segments_and_offsets_pass_32_bits)
{
    const lks_array in = new_long_vector();
    const int64_t n = size_of(&in), whole[] = {0, 0, n, n}, cut[] = {5, n - 1, n};
    int64_t results[3];
    ASSERT_OK(
        lks_reduce_segments(NULL, LKS_ARGMAX, in, LKS_VECTOR(whole, 4), LKS_VECTOR(results, 3)));
    EXPECT_ELEMENTS(results, -1, n - 1, -1);
    ASSERT_OK(lks_reduce_segments(NULL, LKS_SUM, in, LKS_VECTOR(cut, 3), LKS_VECTOR(results, 2)));
    EXPECT_ELEMENTS(results, 0, 1);

    uint8_t *x = in.data;
    x[0] = 3;
    ASSERT_OK(lks_scan_segments(NULL, LKS_SUM, LKS_INCLUSIVE, in, LKS_VECTOR(whole, 4), in));
    EXPECT_ELEMENTS(x + n - 2, 3, 4);
    free(x);
}

Test(indexing_heavy, indices_pass_32_bits)
{
    const lks_array in = new_long_vector(), out = new_long_vector();
    const int64_t n = size_of(&in);
    uint8_t *x = in.data, *y = out.data;
    int64_t results[3];

    ASSERT_OK(lks_reduce(NULL, LKS_SUM, in, LKS_SCALAR(results)));
    EXPECT_ELEMENTS(results, 1);
    ASSERT_OK(lks_bincount(NULL, in, LKS_NONE, LKS_VECTOR(results, 2)));
    EXPECT_ELEMENTS(results, n - 1, 1);

    x[0] = 3;
    ASSERT_OK(lks_scan(NULL, LKS_SUM, LKS_INCLUSIVE, in, in));
    EXPECT_ELEMENTS(x + n - 2, 3, 4);
    ASSERT_OK(lks_split(NULL, 0, 1, in, LKS_NONE, out, LKS_NONE, LKS_VECTOR(results, 3)));
    EXPECT_ELEMENTS(results, 0, 1, n);
    cr_expect(y[0] == 4 && memcmp(x, y + 1, n - 1) == 0);
    free(x);
    free(y);
}

Test(indexing_heavy, differences_pass_32_bits)
{
    const lks_array a = new_long_vector(), b = new_long_vector();
    const int64_t n = size_of(&a);
    lks_difference difference;
    ((uint8_t *)b.data)[n - 1] = 4;
    ASSERT_OK(lks_compare(NULL, a, b, &difference));
    cr_expect(difference.count == 1 && difference.first == n - 1 && difference.max_ulps == 3);
    memset(b.data, 2, n);
    ASSERT_OK(lks_compare(NULL, a, b, &difference));
    cr_expect(difference.count == n && difference.first == 0 && difference.max_ulps == 2);
    free(a.data);
    free(b.data);
}
