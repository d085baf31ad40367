/* Relations between the library's own calls, on random inputs. None uses the reference. */
#include "support/histograms.h"

enum { ROUNDS = 40 };

static int64_t random_size(void)
{
    return random_below(2 << random_below(15));
}

static void assert_same(lks_array a, lks_array b, const struct trial *trial)
{
    cr_assert_eq(first_difference(&a, &b), -1, "%s", describe_trial(trial));
}

Test(properties, an_exact_sum_is_the_same_in_any_order)
{
    for (int round = 0; round < ROUNDS; round++) {
        const struct trial trial =
            reduce_trial(random_signature(EXACT_SUMS | PARTIALS), random_size());
        ASSERT_OK(run(&trial));
        const lks_array first = new_unmirrored_copy(trial.operands[OUT]);
        shuffle(trial.operands[IN]);
        ASSERT_OK(run(&trial));
        assert_same(first, trial.operands[OUT], &trial);
        clear_arena();
    }
}

Test(properties, the_partials_of_the_parts_round_to_the_exact_sum_of_the_whole)
{
    for (int round = 0; round < ROUNDS; round++) {
        const struct signature partial = random_signature(PARTIALS);
        struct trial parts =
            segments_trial(REDUCE_PARENTS, partial, random_segments(random_size(), 3000));
        const lks_array in = parts.operands[IN], words = new_vector(LKS_I64, LKS_PARTIAL_WORDS);
        const lks_array rounded = new_vector(in.type, 1), exact = new_vector(in.type, 1);
        fill_for(LKS_SUM_EXACT, in);
        ASSERT_OK(run(&parts));
        ASSERT_OK(lks_reduce_axes(NULL, LKS_SUM, parts.operands[OUT], 1 << 0, words));
        ASSERT_OK(lks_round_partial(NULL, words, rounded));
        ASSERT_OK(lks_reduce(NULL, LKS_SUM_EXACT, in, exact));
        assert_same(rounded, exact, &parts);
        clear_arena();
    }
}

Test(properties, the_last_row_of_a_scan_is_the_reduction_of_the_columns)
{
    for (int round = 0; round < ROUNDS; round++) {
        const int64_t columns = 1 + random_below(40), rows = 1 + random_size() / columns;
        const struct signature signature = random_signature(SCAN_OPERATORS);
        struct trial scan =
            axes_trial(SCAN_AXIS, signature, (struct shape){2, {rows, columns}}, 1 << 0);
        scan.kind = LKS_INCLUSIVE;
        const lks_array totals = new_vector(signature.out, columns);
        ASSERT_OK(run(&scan));
        ASSERT_OK(lks_reduce_axes(NULL, scan.op, scan.operands[IN], 1 << 0, totals));
        assert_same(part_of(&scan.operands[OUT], (rows - 1) * columns, columns), totals, &scan);
        clear_arena();
    }
}

Test(properties, select_is_a_gather_at_the_nonzero_positions)
{
    for (int round = 0; round < ROUNDS; round++) {
        const int64_t n = random_size();
        const struct trial trial = random_trial(SELECT, n);
        const lks_array *x = trial.operands, positions = new_vector(random_index_type(), n);
        int64_t count = -1;
        ASSERT_OK(run(&trial));
        ASSERT_OK(lks_reduce(NULL, LKS_COUNT_NONZERO, x[MASK], LKS_SCALAR(&count)));
        assert_same(x[COUNT], LKS_SCALAR(&count), &trial);
        const lks_array gathered = new_vector(x[IN].type, count);
        ASSERT_OK(lks_nonzero(NULL, x[MASK], positions, LKS_NONE));
        ASSERT_OK(lks_gather(NULL, x[IN], part_of(&positions, 0, count), gathered));
        assert_same(gathered, part_of(&x[OUT], 0, count), &trial);
        clear_arena();
    }
}

static struct trial random_weighted_trial(enum weighting weighting)
{
    const enum skew skew = (enum skew)random_below(SKEWS);
    const int64_t bins = 1 + random_below(2 << random_below(10));
    return with_weighting(skewed_trial(random_rule(), skew, 1 + random_size(), bins), weighting);
}

Test(properties, a_histogram_is_the_same_in_any_order)
{
    for (int round = 0; round < ROUNDS; round++) {
        struct trial trial = random_weighted_trial((enum weighting)(round % WEIGHTINGS));
        ASSERT_OK(run(&trial));
        const lks_array first = new_unmirrored_copy(trial.operands[OUT]);
        shuffle_together(trial.operands[IN], trial.operands[WEIGHTS]);
        ASSERT_OK(run(&trial));
        assert_same(first, trial.operands[OUT], &trial);
        clear_arena();
    }
}

Test(properties, the_partial_histograms_of_the_parts_round_to_that_of_the_whole)
{
    enum { PARTS = 4 };
    for (int round = 0; round < ROUNDS; round++) {
        const struct trial whole = random_weighted_trial(round % 2 ? NARROW_FLOATS : WIDE_FLOATS);
        const lks_array *x = whole.operands, rounded = new_unmirrored_copy(x[OUT]);
        const int64_t n = size_of(&x[IN]), bins = bins_of(&whole);
        const int64_t words = bins * LKS_PARTIAL_WORDS;
        const lks_array partials = new_array(LKS_I64, 2, (int64_t[]){PARTS, words}, DENSE);
        sprinkle_special_floats(x[WEIGHTS], round % 3 ? 0 : 5);
        for (int64_t i = 0, start = 0; i < PARTS; i++) {
            const int64_t length = i + 1 < PARTS ? random_below(n - start + 1) : n - start;
            struct trial part = whole;
            part.operands[IN] = part_of(&x[IN], start, length);
            part.operands[WEIGHTS] = part_of(&x[WEIGHTS], start, length);
            part.operands[OUT] =
                LKS_MATRIX((int64_t *)partials.data + i * words, bins, LKS_PARTIAL_WORDS);
            ASSERT_OK(run(&part));
            start += length;
        }
        const lks_array total = new_vector(LKS_I64, words);
        ASSERT_OK(lks_reduce_axes(NULL, LKS_SUM, partials, 1 << 0, total));
        ASSERT_OK(lks_round_partial(NULL, total, rounded));
        ASSERT_OK(run(&whole));
        assert_same(rounded, x[OUT], &whole);
        clear_arena();
    }
}

Test(properties, a_bin_holds_the_exact_sum_of_its_weights)
{
    for (int round = 0; round < ROUNDS; round++) {
        const struct signature signature = random_signature(EXACT_SUMS | PARTIALS);
        const struct trial trial =
            with_weights(skewed_trial(random_rule(), ONE_HOT, random_size(), 1), signature);
        const lks_array sum = new_results(signature, (struct shape){0});
        ASSERT_OK(run(&trial));
        ASSERT_OK(lks_reduce(NULL, signature.op, trial.operands[WEIGHTS], sum));
        assert_same(sum, trial.operands[OUT], &trial);
        clear_arena();
    }
}
