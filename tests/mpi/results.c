/* Every result is that of the reference on the whole array. */
#include "job.h"

#include "support/origin.h"

#include <fenv.h>

static int64_t small_size(void)
{
    return random_below(2 << random_below(13));
}

static enum scan_form random_form(void)
{
    return random_below(2) ? INCLUSIVE : EXCLUSIVE_WITH_TOTAL;
}

static void every_reduction(void)
{
    FOR_EACH_SIGNATURE(signature, ALL_OPERATORS)
        for (int wild = 0; wild < 2; wild++)
            check_across_ranks(reduce_trial(signature, small_size()), wild);
}

static void every_scan(void)
{
    FOR_EACH_SIGNATURE(signature, SCAN_OPERATORS)
        for (int wild = 0; wild < 2; wild++)
            check_across_ranks(scan_trial(signature, random_form(), small_size()), wild);
}

static void dots(void)
{
    FOR_EACH_SIGNATURE(signature, DOT_OPERATORS)
        check_across_ranks(dot_trial(signature, signature.in, small_size()), random_below(2));
    for (int i = 0; i < 60; i++)
        check_across_ranks(random_trial(DOT, small_size()), true);
}

/* The first product loses 2^-24 as an F32, and the second takes the rest away. */
static void exact_dots_round_their_products(void)
{
    const float x[] = {0x1.001p0F, -0x1.002p0F}, y[] = {0x1.001p0F, 1};
    const struct cut cut = random_cut(2);
    const int64_t first = cut.at[rank], n = cut.at[rank + 1] - first;
    float narrow = 1;
    double wide = 1;
    ASSERT_OK(lks_mpi_dot(NULL, MPI_COMM_WORLD, LKS_SUM_EXACT, LKS_VECTOR(x + first, n),
                          LKS_VECTOR(y + first, n), LKS_SCALAR(&narrow)));
    ASSERT_OK(lks_mpi_dot(NULL, MPI_COMM_WORLD, LKS_SUM_EXACT, LKS_VECTOR(x + first, n),
                          LKS_VECTOR(y + first, n), LKS_SCALAR(&wide)));
    cr_assert(narrow == 0 && wide == 0x1p-24, "%a and %a", narrow, wide);
}

static void histograms(void)
{
    for (int i = 0; i < 20; i++)
        FOR_EACH_RULE(rule)
            check_across_ranks(random_trial(rule, small_size()), true);
}

static void many_fields(void)
{
    for (int i = 0; i < 120; i++) {
        struct shape shape = {.rank = 1 + (int)random_below(3)};
        for (int axis = 0; axis < shape.rank; axis++)
            shape.extents[axis] = random_below(20) ? 1 + random_below(axis % 2 ? 12 : 50) : 0;
        const uint32_t axes = 1 + (uint32_t)random_below((1 << shape.rank) - 1);
        const struct signature signature =
            i % 3 ? random_signature(ALL_OPERATORS) : RANDOM_ENTRY(float_sums);
        check_across_ranks(axes_trial(REDUCE_AXES, signature, shape, axes), random_below(2));
    }
}

/* Their nodes get their memory only after the first meeting. */
static void thousands_of_fields(void)
{
    for (uint32_t axes = 1; axes <= 2; axes++) {
        const struct shape shape = {2, {axes == 1 ? 21 : 3000, axes == 1 ? 3000 : 21}};
        check_across_ranks(axes_trial(REDUCE_AXES, RANDOM_ENTRY(float_sums), shape, axes), false);
    }
}

static void element_by_element(void)
{
    for (int i = 0; i < 20; i++) {
        const struct shape shape = {2, {ranks, 1 + random_below(100)}};
        struct trial whole = axes_trial(REDUCE_AXES, random_signature(ALL_OPERATORS), shape, 1);
        struct cut cut;
        for (int r = 0; r <= ranks; r++)
            cut.at[r] = r;
        struct trial part = take_part(&whole, cut, false);
        part.operands[IN] = lks_reshape(part.operands[IN], 1, &shape.extents[1]);
        part.axes = 0;
        check_part(&part);
    }
}

/* The calls on which the order shows, by number. */
static struct trial tree_trial(int which, int64_t n)
{
    struct signature signature = RANDOM_ENTRY(float_sums);
    if (which == 0)
        return dot_trial(signature, signature.in, n);
    signature.op = random_below(5) ? LKS_SUM : LKS_PROD;
    if (which <= 2)
        return which == 1 ? reduce_trial(signature, n) : scan_trial(signature, random_form(), n);
    const struct shape shape = {2, {which == 3 ? n / 3 : 3, which == 3 ? 3 : n / 3}};
    return axes_trial(REDUCE_AXES, signature, shape, which == 3 ? 1 : 2);
}
enum { TREE_TRIALS = 5 };

static void short_trees(void)
{
    for (int64_t n = 0; n < 1 << 15; n += n < 70 ? 1 : n / 8)
        for (int which = 0; which < 3; which++)
            check_across_ranks(tree_trial(which, n), false);
}

/* Parts that span several threads' chunks, and several of a GPU's tiles. */
static void long_trees(void)
{
    for (int exponent = 15; exponent <= 19; exponent += 2)
        for (int which = 0; which < TREE_TRIALS; which++) {
            check_across_ranks(tree_trial(which, ragged_size(exponent)), false);
            check_across_ranks(tree_trial(which, ragged_size(exponent - 2)), true);
        }
    for (int i = 0; i < 4; i++)
        check_across_ranks(scan_trial(random_signature(SCAN_OPERATORS), random_form(), 1 << 18),
                           false);
}

/* The last rank has a piece of each size. The end of one comes from the level above, but folding
 * the piece onto its start often gives the same bits. */
static void ends_of_pieces(void)
{
    for (int i = 0; i < 12; i++) {
        struct trial whole = scan_trial(RANDOM_ENTRY(float_sums), INCLUSIVE, 1 << 19);
        struct cut cut = {{0}};
        cut.at[ranks - 1] = (1 << 18) + 1;
        cut.at[ranks] = extent_of(&whole);
        struct trial part = take_part(&whole, cut, false);
        check_part(&part);
    }
}

/* One rank has nodes of over 2^23 elements, and scans over 32^2 tiles. The reference would be slow.
 */
static void huge_trees(void)
{
    lks_context *stand_in = new_context("cpu");
    for (int which = 0; which < 3; which++) {
        struct trial whole = tree_trial(which, (1 << 25) + 70001);
        whole.stand_in = stand_in;
        struct cut cut = {{0, 5, 12345}};
        for (int r = 3; r <= ranks; r++)
            cut.at[r] = extent_of(&whole);
        struct trial part = take_part(&whole, cut, false);
        lks_context *context = part.context = new_context(rank == 2 ? "cuda" : "cpu");
        place_all(&part, rank == 2 ? DEVICE : HOST);
        check_part(&part);
        lks_context_destroy(context);
    }
    lks_context_destroy(stand_in);
}

static void special_floats(void)
{
    for (int i = 0; i < 100; i++) {
        struct signature signature = {.in = LKS_I8};
        while (!is_float(signature.in))
            signature = random_signature(i % 2 ? ALL_OPERATORS : SCAN_OPERATORS);
        const int64_t n = 1 + random_below(i % 4 < 2 ? 10 : 1000);
        const struct trial whole =
            i % 2 ? reduce_trial(signature, n) : scan_trial(signature, random_form(), n);
        if (i % 3 == 0)
            fill_with(whole.operands[IN], special_float(signature.in, (int)random_below(2)));
        sprinkle_special_floats(whole.operands[IN], (int)random_below(4));
        check_across_ranks(whole, false);
    }
}

/* The first rank that has one wins, also with the keys that an empty rank sends. */
static void each_rank_has_its_origin(void)
{
    for (int i = 0; i < 90; i++) {
        const struct signature extreme = random_signature(ARG_EXTREMES);
        const struct shape shape = {2, {random_below(20), 3}};
        struct trial whole = i % 3 == 0   ? reduce_trial(extreme, i < 6 ? 0 : small_size())
                               : i % 3 == 1 ? axes_trial(REDUCE_AXES, extreme, shape, 1)
                                          : random_trial(BINCOUNT, small_size());
        make_room_to_count(&whole);
        const struct trial part = take_part(&whole, random_cut(extent_of(&whole)), true);
        const int origin = (int)(random_bits() >> rank & 1);
        if (origin)
            count_from_one(&part);
        ASSERT_OK(lks_context_set_origin(part.context, origin, NULL));
        check_part(&part);
        ASSERT_OK(lks_context_set_origin(part.context, 0, NULL));
    }
}

static void tied_extremes(void)
{
    FOR_EACH_SIGNATURE(signature, ARG_EXTREMES) {
        const uint64_t sign = sign_bit(signature.in), ties[] = {0, UINT64_MAX, sign, sign - 1};
        FOR_EACH(bits, ties) {
            const struct trial whole = reduce_trial(signature, 1 + random_below(20));
            fill_with(whole.operands[IN], *bits);
            check_across_ranks(whole, false);
        }
    }
}

static void the_zeros_tie(void)
{
    for (lks_op op = LKS_ARGMIN; op <= LKS_ARGMAX; op++) {
        const double zero = (rank == 0) == (op == LKS_ARGMIN) ? 0.0 : -0.0;
        int64_t position = -1;
        ASSERT_OK(
            lks_mpi_reduce(NULL, MPI_COMM_WORLD, op, LKS_SCALAR(&zero), LKS_SCALAR(&position)));
        cr_assert(position == 0, "it is at %" PRId64, position);
    }
}

/* The values that docs/contract.md gives. */
static void known_answers(void)
{
    enum { N = 1000003 };
    const struct cut cut = random_cut(N);
    const lks_array x = new_unmirrored(LKS_F32, cut.at[rank + 1] - cut.at[rank]);
    for (int64_t i = cut.at[rank]; i < cut.at[rank + 1]; i++)
        ((float *)x.data)[i - cut.at[rank]] = (float)(i * 7919 % 2003 - 1001) / (float)(i % 97 + 1);
    uint32_t bits[2];
    ASSERT_OK(lks_mpi_reduce(NULL, MPI_COMM_WORLD, LKS_SUM, x, lks_scalar(bits, LKS_F32)));
    ASSERT_OK(
        lks_mpi_reduce(NULL, MPI_COMM_WORLD, LKS_SUM_EXACT, x, lks_scalar(bits + 1, LKS_F32)));
    EXPECT_ELEMENTS(bits, 0x466e16cc, 0x466e16ca);
    clear_arena();
}

/* Rank order is that of the communicator. */
static void other_communicators(void)
{
    MPI_Comm half;
    MPI_Comm_split(MPI_COMM_WORLD, rank % 2, -rank, &half);
    int32_t sum, expected = 0;
    ASSERT_OK(
        lks_mpi_scan(NULL, half, LKS_SUM, LKS_INCLUSIVE, LKS_SCALAR(&rank), LKS_SCALAR(&sum)));
    for (int r = rank; r < ranks; r += 2)
        expected += r;
    cr_assert(sum == expected, "%d instead of %d", sum, expected);
    MPI_Comm_free(&half);
}

static void other_float_modes(void)
{
    for (int which = 0; which < TREE_TRIALS; which++) {
        struct trial whole = tree_trial(which, 3001);
        const struct trial part = take_part(&whole, random_cut(extent_of(&whole)), false);
        cr_assert(fesetround(rank % 2 ? FE_DOWNWARD : FE_UPWARD) == 0);
        check_part(&part);
        cr_assert(fesetround(FE_TONEAREST) == 0);
    }
}

const struct test result_tests[] = {
    TEST(every_reduction),
    TEST(every_scan),
    TEST(dots),
    TEST(exact_dots_round_their_products),
    TEST(histograms),
    TEST(many_fields),
    TEST(thousands_of_fields),
    TEST(element_by_element),
    TEST(short_trees),
    TEST(long_trees),
    TEST(huge_trees, .needs_gpu = true, .least_ranks = 3),
    TEST(ends_of_pieces, .least_ranks = 2),
    TEST(special_floats),
    TEST(the_zeros_tie),
    TEST(tied_extremes),
    TEST(each_rank_has_its_origin),
    TEST(known_answers),
    TEST(other_communicators),
    TEST(other_float_modes),
    {0},
};
