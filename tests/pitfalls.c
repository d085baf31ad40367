/* Inputs that other libraries have got wrong, with their answers spelled out. */
#include "support/histograms.h"

#include <math.h>

static float reduced(lks_op op, const float *x, int64_t n)
{
    float result = 0;
    ASSERT_OK(lks_reduce(NULL, op, LKS_VECTOR(x, n), LKS_SCALAR(&result)));
    return result;
}

static int64_t located(lks_op op, lks_array in)
{
    int64_t position = -2;
    ASSERT_OK(lks_reduce(NULL, op, in, LKS_SCALAR(&position)));
    return position;
}

Test(pitfalls, the_starting_value_does_not_leak_out)
{
    float infinities[10];
    FOR_EACH(x, infinities)
        *x = INFINITY;
    cr_expect_eq(reduced(LKS_MIN, infinities, 10), INFINITY);
    cr_expect_eq(located(LKS_ARGMIN, LKS_VECTOR(infinities, 10)), 0);
    cr_expect_eq(reduced(LKS_MAX, (float[]){-3, -1, -2}, 3), -1);
}

Test(pitfalls, ties_do_not_depend_on_the_schedule)
{
    const int32_t rows[] = {2, 3, 0, 3, 3, 1, 3, 1, 3, 1};
    int64_t positions[2];
    ASSERT_OK(lks_reduce_axes(NULL, LKS_ARGMAX, LKS_MATRIX(rows, 2, 5), 1 << 1,
                              LKS_VECTOR(positions, 2)));
    EXPECT_ELEMENTS(positions, 1, 1);

    const lks_array equal = new_vector(LKS_F32, 10000000);
    fill_with(equal, 0x3f800000);
    cr_expect_eq(located(LKS_ARGMAX, equal), 0);
    ASSERT_OK(lks_reduce_axes(NULL, LKS_ARGMAX, lks_matrix(equal.data, LKS_F32, 2, 5000000), 1 << 1,
                              LKS_VECTOR(positions, 2)));
    EXPECT_ELEMENTS(positions, 0, 0);
}

Test(pitfalls, empty_segments_have_results)
{
    const int32_t x[] = {5, 7, 1}, offsets[] = {0, 0, 2, 2, 3, 3};
    int64_t results[5];
    ASSERT_OK(lks_reduce_segments(NULL, LKS_SUM, LKS_VECTOR(x, 3), LKS_VECTOR(offsets, 6),
                                  LKS_VECTOR(results, 5)));
    EXPECT_ELEMENTS(results, 0, 12, 0, 1, 0);
    ASSERT_OK(lks_reduce_segments(NULL, LKS_ARGMAX, LKS_VECTOR(x, 3), LKS_VECTOR(offsets, 6),
                                  LKS_VECTOR(results, 5)));
    EXPECT_ELEMENTS(results, -1, 1, -1, 0, -1);
}

Test(pitfalls, parents_may_skip_segments)
{
    const int32_t x[] = {1, 2, 3, 0, 5, 6, 0, 8, 9, 0}, parents[] = {0, 1, 1, 2, 2, 2, 2, 2, 2, 5};
    int64_t counts[6];
    ASSERT_OK(lks_reduce_parents(NULL, LKS_COUNT_NONZERO, LKS_VECTOR(x, 10),
                                 LKS_VECTOR(parents, 10), LKS_VECTOR(counts, 6)));
    EXPECT_ELEMENTS(counts, 1, 2, 4, 0, 0, 0);
}

Test(pitfalls, an_exact_sum_is_rounded_once)
{
    const double huge[] = {1e308, 1e308, -1e308};
    double sum = 0;
    ASSERT_OK(lks_reduce(NULL, LKS_SUM_EXACT, LKS_VECTOR(huge, 3), LKS_SCALAR(&sum)));
    cr_expect_eq(sum, 1e308);
    cr_expect_eq(reduced(LKS_SUM_EXACT, (float[]){0x1p24F, 1, 0x1p-40F}, 3), 16777218);
}

Test(pitfalls, nan_wins_and_zeros_have_an_order)
{
    cr_expect(isnan(reduced(LKS_MIN, (float[]){NAN, 1}, 2)));
    const float zeros[] = {0, -0.0F, 0};
    const float extremes[] = {reduced(LKS_MIN, zeros, 2), reduced(LKS_MIN, zeros + 1, 2),
                              reduced(LKS_MAX, zeros, 2), reduced(LKS_MAX, zeros + 1, 2)};
    EXPECT_ELEMENTS(extremes, -0.0F, -0.0F, 0, 0);
}

static void scan_in_place(lks_scan_kind kind, lks_array x)
{
    ASSERT_OK(lks_scan(NULL, LKS_SUM, kind, x, x));
}

Test(pitfalls, f32_sums_do_not_stick_at_two_to_the_24)
{
    enum { N = (1 << 24) + 4 };
    float *x = new_vector(LKS_F32, N).data;
    for (int i = 0; i < N; i++)
        x[i] = 1;
    scan_in_place(LKS_INCLUSIVE, LKS_VECTOR(x, N));
    EXPECT_ELEMENTS(x + N - 5, 16777216, 16777216, 16777218, 16777220, 16777220);
}

Test(pitfalls, an_exclusive_scan_works_in_place)
{
    int32_t digits[] = {3, 1, 4, 1, 5, 9, 2, 6};
    scan_in_place(LKS_EXCLUSIVE, LKS_VECTOR(digits, 8));
    EXPECT_ELEMENTS(digits, 0, 3, 4, 8, 9, 14, 23, 25);

    const lks_array ones = new_vector(LKS_I32, 1000000);
    fill_with(ones, 1);
    scan_in_place(LKS_EXCLUSIVE, ones);
    for (int64_t i = 0; i < size_of(&ones); i++)
        cr_assert_eq(get_bits(&ones, i), (uint64_t)i);
}

Test(pitfalls, memory_order_is_not_logical_order)
{
    const int32_t by_columns[] = {0, 1, 2, 3, 4, 5};
    const lks_array matrix = lks_transpose(LKS_MATRIX(by_columns, 2, 3), 0, 1);
    int32_t sums[6];
    ASSERT_OK(lks_scan(NULL, LKS_SUM, LKS_INCLUSIVE, matrix, LKS_VECTOR(sums, 6)));
    EXPECT_ELEMENTS(sums, 0, 3, 4, 8, 10, 15);

    const bool mask[] = {1, 1, 1, 0, 0, 1};
    int32_t kept[4];
    int64_t count = 0;
    ASSERT_OK(
        lks_select(NULL, matrix, LKS_MATRIX(mask, 3, 2), LKS_VECTOR(kept, 4), LKS_SCALAR(&count)));
    EXPECT_ELEMENTS(kept, 0, 3, 1, 5);
    cr_expect_eq(count, 4);
}

static const int64_t *histogram(lks_array in, double lo, double hi, int64_t bins)
{
    const lks_array counts = new_vector(LKS_I64, bins);
    ASSERT_OK(lks_histogram(NULL, in, LKS_NONE, lo, hi, counts));
    return counts.data;
}

Test(pitfalls, bins_follow_their_edges)
{
    const int32_t uneven[] = {2, 6, 7, 2, 3, 0, 2, 2, 6, 999};
    EXPECT_ELEMENTS(histogram(LKS_VECTOR(uneven, 10), 0, 12, 7), 1, 5, 0, 2, 1, 0, 0);

    const float on_edges[] = {33, 56, 58, 60};
    EXPECT_ELEMENTS(histogram(LKS_SCALAR(on_edges), 0, 126, 126) + 32, 0, 1, 0);
    EXPECT_ELEMENTS(histogram(LKS_VECTOR(on_edges + 1, 3), 0, 200, 100) + 27, 0, 1, 1, 1, 0);

    const double near[] = {0.999, 1.0, 1.001, 1.099, 1.1, 1.101};
    EXPECT_ELEMENTS(histogram(LKS_VECTOR(near, 6), 0.9, 1.1, 10), 0, 0, 0, 0, 1, 2, 0, 0, 0, 2);
}

Test(pitfalls, a_range_that_is_too_narrow_is_refused)
{
    CHECK_REFUSAL(histogram_trial(LKS_F64, 10, 0x1p53, 0x1p53 + 4, 10), "too narrow");
}

Test(pitfalls, small_weights_do_not_vanish)
{
    const float x[] = {0.5F, 1.5F}, weights[] = {1e8F, 1}, edges[] = {0, 1, 2};
    float sums[2];
    ASSERT_OK(lks_histogram_edges(NULL, LKS_VECTOR(x, 2), LKS_VECTOR(weights, 2),
                                  LKS_VECTOR(edges, 3), LKS_VECTOR(sums, 2)));
    EXPECT_ELEMENTS(sums, 1e8F, 1);
}

static void expect_lone_count(lks_array in, int64_t bins, int64_t bin, int64_t count)
{
    int64_t *counts = new_vector(LKS_I64, bins).data;
    ASSERT_OK(lks_bincount(NULL, in, LKS_NONE, LKS_VECTOR(counts, bins)));
    for (int64_t i = 0; i < bins; i++)
        cr_assert_eq(counts[i], i == bin ? count : 0);
}

Test(pitfalls, bin_arithmetic_does_not_overflow)
{
    expect_lone_count(LKS_SCALAR(&(int32_t){36830}), 65536, 36830, 1);
    const int64_t extremes[] = {INT64_MAX, -1};
    expect_lone_count(LKS_VECTOR(extremes, 2), 65536, 0, 0);

    enum { MANY = 10000000 };
    const lks_array zeros = new_vector(LKS_I32, MANY);
    fill_with(zeros, 0);
    expect_lone_count(zeros, MANY, 0, MANY);
}

Test(pitfalls, an_empty_digit_keeps_the_order)
{
    enum { N = 1000000 };
    const lks_array keys = new_vector(LKS_U32, N), out = new_vector(LKS_U32, N);
    for (int i = 0; i < N; i++)
        set_bits(&keys, i, N - i);
    ASSERT_OK(lks_split(NULL, 0, 0, keys, LKS_NONE, out, LKS_NONE, LKS_NONE));
    cr_expect_eq(first_difference(&keys, &out), -1);
}

Test(pitfalls, zeros_tie_and_nans_come_last_in_a_sort)
{
    const float keys[] = {0, -0.0F, NAN, 1, 0};
    float sorted[5];
    int32_t positions[5];
    ASSERT_OK(lks_sort(NULL, LKS_ASCENDING, LKS_VECTOR(keys, 5), LKS_NONE, LKS_VECTOR(sorted, 5),
                       LKS_VECTOR(positions, 5)));
    EXPECT_ELEMENTS(positions, 0, 1, 4, 3, 2);
    EXPECT_ELEMENTS(sorted, 0, -0.0F, 0, 1, NAN);
    ASSERT_OK(lks_sort(NULL, LKS_DESCENDING, LKS_VECTOR(keys, 5), LKS_NONE, LKS_VECTOR(sorted, 5),
                       LKS_VECTOR(positions, 5)));
    EXPECT_ELEMENTS(positions, 3, 0, 1, 4, 2);
    EXPECT_ELEMENTS(sorted, 1, 0, -0.0F, 0, NAN);
}

Test(pitfalls, top_k_works_at_its_ends)
{
    float nans[1000];
    FOR_EACH(x, nans)
        *x = NAN;
    int64_t positions[10];
    ASSERT_OK(lks_top_k(NULL, LKS_DESCENDING, LKS_VECTOR(nans, 1000), LKS_NONE,
                        LKS_VECTOR(positions, 3)));
    EXPECT_ELEMENTS(positions, 0, 1, 2);

    const int32_t digits[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9};
    int32_t smallest[10];
    ASSERT_OK(lks_top_k(NULL, LKS_ASCENDING, LKS_VECTOR(digits, 10), LKS_VECTOR(smallest, 10),
                        LKS_VECTOR(positions, 10)));
    EXPECT_ELEMENTS(smallest, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9);
    EXPECT_ELEMENTS(positions, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9);
}

Test(pitfalls, matmul_neither_reads_junk_nor_cuts_precision)
{
    const float a[] = {1, 2, 3, 4}, b[] = {5, 6, 7, 8};
    float c[] = {NAN, NAN, NAN, NAN, -7, INFINITY};
    ASSERT_OK(
        lks_matmul(NULL, 1, LKS_MATRIX(a, 2, 2), LKS_MATRIX(b, 2, 2), 0, LKS_MATRIX(c, 2, 2)));
    EXPECT_ELEMENTS(c, 19, 22, 43, 50);
    ASSERT_OK(
        lks_matmul(NULL, 1, LKS_MATRIX(a, 2, 0), LKS_MATRIX(b, 0, 3), 0, LKS_MATRIX(c, 2, 3)));
    EXPECT_ELEMENTS(c, 0, 0, 0, 0, 0, 0);

    const float fine = 1024.5F;
    ASSERT_OK(
        lks_matmul(NULL, 1, LKS_MATRIX(&fine, 1, 1), LKS_MATRIX(a, 1, 1), 0, LKS_MATRIX(c, 1, 1)));
    EXPECT_ELEMENTS(c, 1024.5F);
}
