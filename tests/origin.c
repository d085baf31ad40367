/* Positions that count from 1. */
#include "support/origin.h"
#include "support/faults.h"
#include "support/histograms.h"
#include "support/kernels.h"

static void start_from_one(void)
{
    ASSERT_OK(lks_context_set_origin(NULL, 1, NULL));
}

TestSuite(origin, .init = start_from_one);

static void check_from_one(struct trial trial)
{
    make_room_to_count(&trial);
    solve(&trial);
    count_from_one(&trial);
    ASSERT_OK(lks_context_set_threads(NULL, 1 + (int)random_below(3)));
    check_solved(&trial);
    clear_arena();
}

static struct trial without_values(struct trial trial)
{
    trial.operands[VALUES] = LKS_NONE;
    trial.operands[VALUES_OUT] = new_vector(random_index_type(), size_of(&trial.operands[KEYS]));
    return trial;
}

Test(origin, every_primitive_in_any_layout)
{
    FOR_EACH_PRIMITIVE(primitive) {
        for (int round = 0; round < 20; round++)
            check_from_one(wild_trial(primitive));
        check_from_one(random_trial(primitive, ragged_size(17)));
    }
}

Test(origin, the_places_of_extremes)
{
    const struct shape shape = {3, {5, 70, 9}};
    FOR_EACH_SIGNATURE(signature, 1 << LKS_ARGMIN | 1 << LKS_ARGMAX) {
        check_from_one(reduce_trial(signature, 0));
        check_from_one(reduce_trial(signature, ragged_size(12)));
        struct trial axes = axes_trial(REDUCE_AXES, signature, shape, (uint32_t)random_below(8));
        rearrange(&axes, OUT, 2, SPACED);
        check_from_one(axes);
        check_from_one(segments_trial(REDUCE_SEGMENTS, signature, random_segments(3000, 20)));
        check_from_one(segments_trial(REDUCE_PARENTS, signature, random_segments(3000, 20)));
    }
}

Test(origin, the_positions_of_a_sort_and_a_split)
{
    for (int exponent = 2; exponent <= 18; exponent += 4) {
        check_from_one(without_values(random_trial(SORT, ragged_size(exponent))));
        check_from_one(without_values(random_trial(SPLIT, ragged_size(exponent))));
    }
}

Test(origin, segments_of_any_length)
{
    FOR_EACH_INDEX_TYPE(type)
        for (int64_t longest = 3; longest < 100000; longest *= 30)
            for (int i = 0; i < 3; i++) {
                struct segments segments = random_segments(150000, longest);
                segments.index_type = type;
                check_from_one(segments_trial(checking_primitives[i],
                                              random_signature(1 << LKS_SUM), segments));
            }
}

/* Enough bins and samples for each method of both backends. */
Test(origin, bincounts_of_any_size)
{
    for (int64_t bins = 5; bins < 3000000; bins *= 25)
        for (enum weighting weighting = 0; weighting < WEIGHTINGS; weighting++)
            check_from_one(with_weighting(skewed_trial(BINCOUNT, (enum skew)random_below(SKEWS),
                                                       uses_gpu() ? 1 << 22 : 1 << 17, bins),
                                          weighting));
}

Test(origin, a_bincount_leaves_out_zero)
{
    const uint8_t narrow[] = {0, 1, 255, 255};
    const int64_t wide[] = {0, 1, 255, 255, INT64_MIN, ((int64_t)1 << 32) + 1, 257};
    const lks_array samples[] = {LKS_VECTOR(narrow, 4), LKS_VECTOR(wide, 7)};
    FOR_EACH(in, samples) {
        int64_t counts[256], total = 0;
        ASSERT_OK(lks_bincount(NULL, *in, LKS_NONE, LKS_VECTOR(counts, 256)));
        FOR_EACH(count, counts)
            total += *count;
        cr_expect(counts[0] == 1 && counts[254] == 2 && total == 3);
    }
}

Test(origin, faults_are_told_as_the_caller_counts)
{
    const float x[] = {1, 2, 3}, edges[] = {0, 1, 1};
    const lks_array in = LKS_VECTOR(x, 3);
    float out[2];
    int64_t counts[2];
#define PAIR(T, ...) lks_vector((T[]){__VA_ARGS__}, LKS_TYPE_OF((T *)0), 2)
#define TRIPLE(T, ...) lks_vector((T[]){__VA_ARGS__}, LKS_TYPE_OF((T *)0), 3)
    const lks_array two = LKS_VECTOR(out, 2);
    EXPECT_FAILURE(lks_gather(NULL, in, PAIR(uint32_t, 3, 0), two), LKS_ERROR_DATA,
                   "indices(2) is 0, outside the 3 entries");
    EXPECT_FAILURE(lks_gather(NULL, in, PAIR(int64_t, INT64_MIN, 1), two), LKS_ERROR_DATA,
                   "indices(1) is -9223372036854775808");
    EXPECT_FAILURE(lks_gather(NULL, in, PAIR(int32_t, 1, 4), two), LKS_ERROR_DATA,
                   "indices(2) is 4");
    EXPECT_FAILURE(lks_reduce_segments(NULL, LKS_SUM, in, TRIPLE(uint64_t, 0, 2, 4), two),
                   LKS_ERROR_DATA, "offsets(1) is 0, outside the 3 elements");
    EXPECT_FAILURE(lks_reduce_segments(NULL, LKS_SUM, in, TRIPLE(int32_t, 1, 2, 5), two),
                   LKS_ERROR_DATA, "offsets(3) is 5, outside");
    EXPECT_FAILURE(lks_reduce_segments(NULL, LKS_SUM, in, TRIPLE(int32_t, 1, 3, 2), two),
                   LKS_ERROR_DATA, "offsets(3) is 2, which falls from the 3");
    EXPECT_FAILURE(lks_reduce_parents(NULL, LKS_SUM, in, TRIPLE(uint32_t, 0, 1, 2), two),
                   LKS_ERROR_DATA, "parents(1) is 0, outside the 2 segments");
    EXPECT_FAILURE(lks_reduce_parents(NULL, LKS_SUM, in, TRIPLE(int64_t, 2, 1, 2), two),
                   LKS_ERROR_DATA, "parents(2) is 1, which falls from the 2");
    EXPECT_FAILURE(
        lks_histogram_edges(NULL, in, LKS_NONE, LKS_VECTOR(edges, 3), LKS_VECTOR(counts, 2)),
        LKS_ERROR_DATA, "edges(3) is 1");
#undef PAIR
#undef TRIPLE
}

Test(origin, a_type_must_hold_the_last_position)
{
    const uint8_t zero = 0;
    lks_array in = LKS_VECTOR(&zero, (int64_t)1 << 31);
    in.stride[0] = 0;
    int32_t index;
    EXPECT_REFUSAL(lks_nonzero(NULL, in, LKS_SCALAR(&index), LKS_NONE), "cannot hold 2147483648");
    EXPECT_REFUSAL(lks_top_k(NULL, LKS_ASCENDING, in, LKS_NONE, LKS_VECTOR(&index, 1)),
                   "cannot hold 2147483648");
}

Test(origin, a_comparison)
{
    const int a[] = {1, 2, 3}, b[] = {1, 5, 3};
    lks_difference difference;
    ASSERT_OK(lks_compare(NULL, LKS_VECTOR(a, 3), LKS_VECTOR(b, 3), &difference));
    cr_expect(difference.count == 1 && difference.first == 2 && difference.max_ulps == 3);
    ASSERT_OK(lks_compare(NULL, LKS_VECTOR(a, 3), LKS_VECTOR(a, 3), &difference));
    cr_expect(difference.count == 0 && difference.first == 0);
}

Test(origin, a_kernels_results_but_not_its_code)
{
    const lks_kernel *kernel =
        KERNEL("T x, out int64_t i, argmax T where", .map = "i = lks_index(0); where = x;");
    const float x[] = {1, 7, 3};
    int64_t i[3], where;
    ASSERT_OK(lks_kernel_run(NULL, kernel, 1,
                             ARGUMENTS(LKS_VECTOR(x, 3), LKS_VECTOR(i, 3), LKS_SCALAR(&where))));
    EXPECT_ELEMENTS(i, 0, 1, 2);
    cr_expect_eq(where, 2);
}

Test(origin, can_be_put_back)
{
    int previous = -1;
    EXPECT_REFUSAL(lks_context_set_origin(NULL, 2, &previous), "origin is 2");
    cr_expect_eq(previous, -1);
    ASSERT_OK(lks_context_set_origin(NULL, 0, &previous));
    cr_expect_eq(previous, 1);
    check(reduce_trial(random_signature(1 << LKS_ARGMAX), 100));
}
