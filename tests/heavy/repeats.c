/* Primitives whose output repeats if their input does, on over 2^32 elements. */
#include "copies.h"

static lks_array flat(const lks_array *view)
{
    return part_of(view, 0, size_of(view));
}

static int64_t copies_for(const struct trial *pattern)
{
    int64_t largest = 1;
    FOR_EACH(view, pattern->operands)
        largest = size_of(view) > largest ? size_of(view) : largest;
    return past_32_bits / largest + 1;
}

/* A dense view with a first axis that is `copies` times as long. Its elements are not set. */
static lks_array new_longer(lks_array view, int64_t copies)
{
    view.data = new_native(view.type, copies, size_of(&view)).data;
    view.shape[0] *= copies;
    return view;
}

static lks_array new_copies(lks_array pattern, int64_t copies)
{
    const lks_array view = new_longer(pattern, copies);
    fill_with_copies(&view, flat(&pattern));
    return view;
}

/* Each copy of these positions lies `step` above the one before. */
static lks_array new_rising_copies(lks_array pattern, int64_t copies, int64_t step)
{
    const int64_t n = size_of(&pattern);
    const lks_array gaps = new_unmirrored(pattern.type, n);
    for (int64_t i = 0; i < n; i++)
        set_bits(&gaps, i,
                 get_index(&pattern, i) - get_index(&pattern, (i + n - 1) % n) + (i ? 0 : step));
    const lks_array view = new_copies(gaps, copies);
    ASSERT_OK(lks_copy(NULL, part_of(&pattern, 0, 1), part_of(&view, 0, 1)));
    ASSERT_OK(lks_scan(NULL, LKS_SUM, LKS_INCLUSIVE, view, view));
    return view;
}

/* The operands whose bits are set in `kept` are the pattern's own, and the others grow. */
static struct trial repeated(struct trial *pattern, int64_t copies, unsigned kept)
{
    solve(pattern);
    int64_t bytes = 0;
    for (int i = 0; i < OPERANDS; i++)
        bytes += size_of(&pattern->operands[i]) * width_of(pattern->operands[i].type) *
                 (kept >> i & 1 ? 1 : copies);
    require_room(bytes + bytes / 4);
    struct trial trial = *pattern;
    for (int i = 0; i < OPERANDS; i++)
        if (trial.operands[i].type)
            trial.operands[i] =
                (i < OUT ? new_copies : new_longer)(trial.operands[i], kept >> i & 1 ? 1 : copies);
    return trial;
}

static void assert_output_repeats(const struct trial *trial, const struct trial *pattern,
                                  int64_t step)
{
    const lks_array *out = &trial->operands[OUT], first = flat(&pattern->expected[OUT]);
    assert_repeats(stretches_of(out, 0, size_of(out) / size_of(&first), size_of(&first)), first,
                   step);
}

static void check_repeats(struct trial pattern, unsigned kept)
{
    const struct trial trial = repeated(&pattern, copies_for(&pattern), kept);
    ASSERT_OK(run(&trial));
    assert_output_repeats(&trial, &pattern, 0);
    free_operands(&trial);
}

/* A contiguous copy would be no kernel of ours. */
Test(repeats_heavy, copy)
{
    start_in_turn();
    struct trial pattern = copy_trial(LKS_U8, PATTERN);
    const struct trial trial = repeated(&pattern, copies_for(&pattern), 0);
    const int64_t last = size_of(&trial.operands[IN]) - 1;
    ASSERT_OK(lks_copy(NULL, lks_slice(trial.operands[IN], 0, last, -1, -1),
                       lks_slice(trial.operands[OUT], 0, last, -1, -1)));
    assert_output_repeats(&trial, &pattern, 0);
    free_operands(&trial);
}

Test(repeats_heavy, rows_of_floats)
{
    start_in_turn();
    const struct shape shape = {2, {331, 307}};
    check_repeats(axes_trial(REDUCE_AXES, float_sums[0], shape, 1 << 1), 0);
    check_repeats(
        axes_trial(REDUCE_AXES, (struct signature){LKS_SUM_EXACT, LKS_F32, LKS_F32}, shape, 1 << 1),
        0);
    check_repeats(axes_trial(SCAN_AXIS, float_sums[0], shape, 1 << 1), 0);
}

static void check_segments(enum primitive_id primitive, struct signature signature)
{
    const bool by_parents = primitive == REDUCE_PARENTS;
    struct segments segments = random_segments(PATTERN, 3000);
    segments.lengths[0] += segments.before + segments.after;
    segments.before = segments.after = 0;
    segments.index_type = by_parents ? LKS_U32 : LKS_I64;
    struct trial pattern = segments_trial(primitive, signature, segments);
    const lks_array *cuts = &pattern.operands[POSITIONS];
    const int64_t copies = copies_for(&pattern);
    struct trial trial = repeated(&pattern, copies, 1 << POSITIONS);

    lks_array *positions = &trial.operands[POSITIONS];
    ASSERT_OK(lks_free(NULL, positions->data));
    if (by_parents) {
        require_room(5 * past_32_bits);
        *positions = new_rising_copies(*cuts, copies, segments.count);
    } else {
        *positions = new_rising_copies(part_of(cuts, 0, segments.count), copies + 1, PATTERN);
        positions->shape[0] = copies * segments.count + 1;
    }
    ASSERT_OK(run(&trial));
    assert_output_repeats(&trial, &pattern, 0);
    free_operands(&trial);
}

Test(repeats_heavy, segments)
{
    start_in_turn();
    check_segments(REDUCE_PARENTS, (struct signature){LKS_SUM, LKS_I8, LKS_I64});
    check_segments(REDUCE_SEGMENTS, float_sums[0]);
    check_segments(SCAN_SEGMENTS, (struct signature){LKS_SUM, LKS_U8, LKS_U8});
}

/* So many are kept that they too pass 2^32. */
static void check_selection(struct trial pattern, int64_t step)
{
    solve(&pattern);
    const int64_t copies = copies_for(&pattern), found = get_index(&pattern.expected[COUNT], 0);
    pattern.operands[OUT].shape[0] = found;
    cr_assert_gt(found * copies, past_32_bits / 65 * 64);
    const struct trial trial = repeated(&pattern, copies, 1 << COUNT);
    ASSERT_OK(run(&trial));
    assert_shifted(trial.operands[COUNT], pattern.expected[COUNT], (copies - 1) * found, "count");
    assert_output_repeats(&trial, &pattern, step);
    free_operands(&trial);
}

Test(repeats_heavy, select)
{
    start_in_turn();
    check_selection(select_trial(LKS_U8, LKS_I8, PATTERN, 0.995), 0);
}

Test(repeats_heavy, nonzero)
{
    start_in_turn();
    check_selection(nonzero_trial(LKS_U8, LKS_I64, PATTERN, 0.995), PATTERN);
}

Test(repeats_heavy, gather)
{
    start_in_turn();
    check_repeats(gather_trial(LKS_U8, (struct shape){2, {50, 331}}, LKS_I64, 307), 1 << IN);
    check_repeats(gather_trial(LKS_U8, (struct shape){1, {5000}}, LKS_I32, PATTERN), 1 << IN);
}

Test(repeats_heavy, round_partial)
{
    start_in_turn();
    check_repeats(round_trial(LKS_F64, 1381), 0);
}

/* First A has that many elements, and then C. */
Test(repeats_heavy, matmul)
{
    static const struct matmul_shape shapes[] = {{751, 3, 131, 0}, {751, 131, 3, 0}};
    start_in_turn();
    FOR_EACH(shape, shapes) {
        struct trial pattern = matmul_trial(LKS_F32, *shape);
        pattern.beta = 0;
        check_repeats(pattern, 1 << B);
    }
}

Test(repeats_heavy, digest_with_ids)
{
    start_in_turn();
    struct trial pattern = digest_trial(LKS_U8, LKS_I32, PATTERN);
    const int64_t copies = copies_for(&pattern);
    const struct trial trial = repeated(&pattern, copies, 1 << OUT);
    ASSERT_OK(run(&trial));
    const lks_array *expected = &pattern.expected[OUT];
    set_bits(expected, 0, get_bits(expected, 0) * copies);
    assert_shifted(trial.operands[OUT], *expected, 0, "the digest");
    free_operands(&trial);
}
