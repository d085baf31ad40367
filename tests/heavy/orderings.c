/* Splits, sorts and top-ks of keys that repeat a pattern. */
#include "support/orderings.h"
#include "copies.h"

/* Of a dozen distinct keys. With `skewed` one of them takes 127 in 128 places, so that its own
 * count passes the limit that the row's length does. */
static struct trial with_few_keys(struct trial pattern, bool skewed)
{
    uint64_t keys[12];
    FOR_EACH(key, keys)
        *key = random_bits();
    for (int64_t i = 0; i < PATTERN; i++)
        set_bits(&pattern.operands[KEYS], i, skewed && i % 128 ? keys[0] : RANDOM_ENTRY(keys));
    return pattern;
}

static int64_t end_of_ties(const struct trial *pattern, int64_t start)
{
    const lks_array *keys = &pattern->expected[KEYS_OUT];
    const uint64_t compared = pattern->primitive == SPLIT
                                  ? (((uint64_t)1 << pattern->bits) - 1) << pattern->first_bit
                                  : UINT64_MAX;
    int64_t end = start + 1;
    while (end < PATTERN && ((get_bits(keys, start) ^ get_bits(keys, end)) & compared) == 0)
        end++;
    return end;
}

/* Each group of ties in the pattern's result comes `copies` times, as far as the output goes. */
static void assert_groups_repeat(const struct trial *pattern, int operand, const lks_array *out,
                                 int64_t copies)
{
    const int64_t step = operand == VALUES_OUT && !pattern->operands[VALUES].type ? PATTERN : 0;
    for (int64_t start = 0, end; start * copies < size_of(out); start = end) {
        end = end_of_ties(pattern, start);
        const int64_t length = end - start, room = size_of(out) - start * copies;
        const int64_t whole = room / length < copies ? room / length : copies;
        const lks_array group = part_of(&pattern->expected[operand], start, length);
        if (whole > 0)
            assert_repeats(stretches_of(out, start * copies, whole, length), group, step);
        if (whole < copies)
            assert_shifted(part_of(out, start * copies + whole * length, room % length), group,
                           whole * step, "the copy at the cut");
    }
}

/* Repeats a trial on PATTERN keys into one row of at least n. A top-k keeps 1 in `ratio` of them.
 */
static void check_long_row(struct trial pattern, int64_t n, enum placement placement, int64_t ratio)
{
    const int64_t copies = n / PATTERN + 1, length = copies * PATTERN;
    struct trial trial = pattern;
    if (!pattern.operands[KEYS_OUT].type) /* the pattern's sorted keys show the ties */
        pattern.operands[KEYS_OUT] = new_vector(pattern.operands[KEYS].type, PATTERN);
    solve(&pattern);
    for (int i = KEYS; i <= VALUES; i++) {
        const lks_array *in = &pattern.operands[i];
        trial.operands[i] = new_native(in->type, 1, length);
        if (in->type)
            fill_with_copies(&trial.operands[i], *in);
        trial.operands[OUT + i] = in->type && placement >> i & 1
                                      ? trial.operands[i]
                                      : new_native(trial.operands[OUT + i].type, 1, length / ratio);
    }
    const lks_array *starts = &pattern.expected[OFFSETS];
    trial.operands[OFFSETS] = new_native(starts->type, 1, size_of(starts));
    ASSERT_OK(run(&trial));

    for (int i = KEYS_OUT; i <= VALUES_OUT; i++)
        assert_groups_repeat(&pattern, i, &trial.operands[i], copies);
    for (int64_t i = 0; i < size_of(starts); i++)
        set_bits(starts, i, get_bits(starts, i) * copies);
    if (starts->type)
        assert_shifted(trial.operands[OFFSETS], *starts, 0, "offsets");
    free_operands(&trial);
}

static struct trial sort_pattern(struct split_types types, bool skewed)
{
    return with_few_keys(sort_trial(types, rows_of(1, PATTERN), NO_PATTERN), skewed);
}

static struct trial split_pattern(struct split_types types, int first_bit, int bits, bool skewed)
{
    types.offsets = LKS_I64;
    return with_few_keys(split_trial(types, PATTERN, first_bit, bits), skewed);
}

/* A GPU packs counts of up to 30 bits with two flags into a word. */
Test(ordering_heavy, a_row_passes_30_bits)
{
    start_in_turn();
    const int64_t n = past_32_bits / 4;
    check_long_row(sort_pattern(with_values(LKS_U16, 0), true), n, APART_FROM_INPUTS, 1);
    check_long_row(sort_pattern(with_values(LKS_U16, LKS_U8), false), n, BOTH_IN_PLACE, 1);
    check_long_row(split_pattern(with_values(LKS_U16, 0), 2, 13, true), n, KEYS_IN_PLACE, 1);
}

Test(ordering_heavy, a_row_without_keys_out_passes_30_bits)
{
    require_gpu_backend();
    start_in_turn();
    const struct split_types forms[] = {positions_of(LKS_I32, LKS_I32),
                                        positions_of(LKS_I64, LKS_U32),
                                        {LKS_U64, LKS_U8, .values_out = LKS_U8}};
    FOR_EACH(types, forms)
        check_long_row(sort_pattern(*types, false), past_32_bits / 4, VALUES_IN_PLACE, 1);
}

Test(ordering_heavy, a_row_passes_32_bits)
{
    start_in_turn();
    for (int skewed = 0; skewed < 2; skewed++) {
        const enum placement placement = skewed ? APART_FROM_INPUTS : KEYS_IN_PLACE;
        check_long_row(sort_pattern(with_values(LKS_I8, 0), skewed), past_32_bits, placement, 1);
        check_long_row(split_pattern(with_values(LKS_U8, 0), 3, skewed ? 1 : 5, skewed),
                       past_32_bits, placement, 1);
    }
}

Test(ordering_heavy, a_row_passes_32_bits_in_two_passes_with_values)
{
    require_gpu_backend();
    start_in_turn();
    const struct split_types types = with_values(LKS_I16, LKS_U8);
    check_long_row(sort_pattern(types, true), past_32_bits, BOTH_IN_PLACE, 1);
    check_long_row(split_pattern(types, 1, 14, false), past_32_bits, BOTH_IN_PLACE, 1);
}

Test(ordering_heavy, positions_pass_32_bits)
{
    require_gpu_backend();
    start_in_turn();
    require_room(11 * past_32_bits);
    const struct split_types types = {LKS_U8, 0, LKS_U8, LKS_I64, 0};
    check_long_row(sort_pattern(types, false), past_32_bits, APART_FROM_INPUTS, 1);
    check_long_row(split_pattern(types, 2, 6, false), past_32_bits, APART_FROM_INPUTS, 1);
}

/* The best key comes once in the pattern, so the winners lie all along the row. */
Test(ordering_heavy, a_top_k_passes_32_bits)
{
    static const int64_t ratios[] = {PATTERN / 2, 60};
    start_in_turn();
    FOR_EACH(ratio, ratios) {
        struct trial pattern = top_k_trial(LKS_U8, rows_of(1, PATTERN), PATTERN, NO_PATTERN);
        const lks_array *in = &pattern.operands[IN];
        for (int64_t i = 0; i < PATTERN; i++)
            set_bits(in, i, 1 + 30 * random_below(8));
        set_bits(in, PATTERN - 1, pattern.order == LKS_ASCENDING ? 0 : UINT8_MAX);
        pattern.operands[INDICES] = new_vector(LKS_I64, PATTERN);
        check_long_row(pattern, past_32_bits, APART_FROM_INPUTS, *ratio);
    }
}

Test(ordering_heavy, a_few_winners_lie_on_either_side_of_32_bits)
{
    start_in_turn();
    const int64_t edge = (int64_t)1 << 32, n = past_32_bits + 1;
    const lks_array in = new_native(LKS_U8, 1, n);
    fill_with_copies(&in, LKS_VECTOR(&(uint8_t){5}, 1));
    const int64_t places[] = {edge - 1, edge, edge + 9, n - 1};
    const uint8_t keys[] = {7, 7, 200, 7};
    for (int i = 0; i < COUNT_OF(places); i++)
        ASSERT_OK(lks_copy(NULL, LKS_SCALAR(keys + i), part_of(&in, places[i], 1)));
    uint8_t best[6];
    int64_t positions[6];
    ASSERT_OK(lks_top_k(NULL, LKS_DESCENDING, in, LKS_VECTOR(best, 6), LKS_VECTOR(positions, 6)));
    EXPECT_ELEMENTS(best, 200, 7, 7, 7, 5, 5);
    EXPECT_ELEMENTS(positions, edge + 9, edge - 1, edge, n - 1, 0, 1);
    ASSERT_OK(lks_free(NULL, in.data));
}

/* Takes a trial on two rows. The first is repeated, and the second comes last. */
static void check_many_rows(struct trial pattern)
{
    const lks_array *in = &pattern.operands[IN];
    const int64_t length = in->shape[1], rows = past_32_bits / length;
    solve(&pattern);
    struct trial trial = pattern;
    trial.operands[IN] = new_native(in->type, rows, length);
    for (int i = OUT; i <= INDICES; i++)
        trial.operands[i] =
            new_native(pattern.operands[i].type, rows, pattern.operands[i].shape[1]);
    fill_with_copies(&trial.operands[IN], part_of(in, 0, length));
    ASSERT_OK(lks_copy(NULL, part_of(in, length, length),
                       part_of(&trial.operands[IN], (rows - 1) * length, length)));
    ASSERT_OK(run(&trial));

    for (int i = OUT; i <= INDICES && trial.operands[i].type; i++) {
        const lks_array *out = &trial.operands[i], *expected = &pattern.expected[i];
        const int64_t k = out->shape[1];
        assert_repeats(stretches_of(out, 0, rows - 1, k), part_of(expected, 0, k), 0);
        assert_shifted(part_of(out, (rows - 1) * k, k), part_of(expected, k, k), 0, "the last row");
    }
    free_operands(&trial);
}

Test(ordering_heavy, rows_pass_32_bits_in_all)
{
    static const int64_t lengths[] = {PATTERN, 1021, 31};
    start_in_turn();
    for (int i = 0; i < (uses_gpu() ? COUNT_OF(lengths) : 2); i++) {
        const struct shape shape = rows_of(2, lengths[i]);
        check_many_rows(sort_trial(with_values(LKS_I8, 0), shape, ANY_BITS));
        check_many_rows(top_k_trial(LKS_U8, shape, 2, ANY_BITS));
    }
}
