/* Reduce, scan and select take no more scratch than 1% of their input, plus 4 MiB. A histogram
 * takes a small multiple of its output, and of its input if it has weights. Split and sort take one
 * copy of keys and values plus 15%, and top-k with a small k takes an eighth of its input. */
#include "support/histograms.h"
#include "support/orderings.h"

#if HAVE_CUDA
#include "support/streams.h"
#endif

#include <malloc.h>

static int64_t heap_bytes(void)
{
    const struct mallinfo2 heap = mallinfo2();
    return (int64_t)(heap.uordblks + heap.hblkhd);
}

static int64_t bytes_of(const lks_array *view)
{
    return size_of(view) * width_of(view->type);
}

static int64_t allowance(const struct trial *trial)
{
    const lks_array *x = trial->operands;
    if (trial->primitive == TOP_K)
        return bytes_of(&x[IN]) / 8 + (4 << 20);
    /* malloc also counts the address space that aligns blocks to huge pages: keys, values, rooms,
     * and what stands in for keys_out. */
    if (is_ordering(trial->primitive))
        return (bytes_of(&x[KEYS]) + bytes_of(&x[VALUES_OUT])) / 100 * 115 + (4 << 20) +
               (uses_gpu() ? 0 : (x[KEYS_OUT].type ? 3 : 4) * (2 << 20));
    if (!is_rule(trial->primitive))
        return bytes_of(&x[IN]) / 100 + (4 << 20);
    const int64_t input = x[WEIGHTS].type ? bytes_of(&x[IN]) + bytes_of(&x[WEIGHTS]) : 0;
    return 4 * bytes_of(&x[OUT]) + input + input / 2 + (64 << 20);
}

/* A new context keeps all that its first call takes. */
static void expect_little_scratch_as_it_lies(struct trial trial)
{
    trial.context = new_context(uses_gpu() ? "cuda" : "cpu");
    ASSERT_OK(lks_context_set_threads(trial.context, 7));
    const int64_t before = heap_bytes();
    ASSERT_OK(run(&trial));
    int64_t taken = heap_bytes() - before;
#if HAVE_CUDA
    if (uses_gpu())
        taken = (int64_t)pool_bytes(trial.context, cudaMemPoolAttrUsedMemHigh);
#endif
    cr_expect_leq(taken, allowance(&trial), "%" PRId64 " bytes%s", taken, describe_trial(&trial));
    lks_context_destroy(trial.context);
}

static void expect_little_scratch(struct trial trial)
{
    expect_little_scratch_as_it_lies(load(&trial));
    clear_arena();
}

static void require_heap_figures(void)
{
    void *volatile block = malloc(8 << 20);
    const bool counted = heap_bytes() >= 8 << 20;
    free(block);
    if (!counted && !uses_gpu())
        cr_skip_test("this malloc gives no figures");
}

enum { MANY = 1 << 20 }; /* eight bytes for each would pass the limit */

Test(scratch, stays_small_for_any_number_of_segments)
{
    require_heap_figures();
    for (int round = 0; round < 6; round++) {
        static const enum primitive_id primitives[] = {REDUCE_SEGMENTS, REDUCE_PARENTS,
                                                       SCAN_SEGMENTS};
        const enum primitive_id primitive = primitives[round % 3];
        const lks_array cuts = new_vector(LKS_I32, MANY + (primitive != REDUCE_PARENTS));
        for (int64_t i = 0; i < size_of(&cuts); i++)
            set_bits(&cuts, i, round < 3 || i >= MANY / 2 ? i : 0);
        const lks_op op = round < 3 || primitive == SCAN_SEGMENTS ? LKS_SUM : LKS_SUM_EXACT;
        expect_little_scratch((struct trial){
            primitive, op, primitive == SCAN_SEGMENTS ? LKS_INCLUSIVE : 0,
            .operands = {new_vector(LKS_F32, MANY), cuts, [OUT] = new_vector(LKS_F64, MANY)}});
    }
}

Test(scratch, stays_small_for_any_shape_and_strides)
{
    static const struct shape shapes[] = {
        {2, {2, MANY / 2}}, {2, {MANY / 2, 2}}, {2, {64, MANY / 64}}, {2, {1024, 1024}}};
    static const lks_op ops[] = {LKS_SUM, LKS_SUM_EXACT, LKS_ARGMAX};
    require_heap_figures();
    FOR_EACH(shape, shapes)
        for (uint32_t axes = 1; axes <= 3; axes++) {
            FOR_EACH(op, ops) {
                const lks_array in =
                    new_array(LKS_F64, 2, shape->extents, shape->extents[1] > 2 ? INTERIOR : DENSE);
                const lks_array out =
                    new_vector(*op == LKS_ARGMAX ? LKS_I64 : LKS_F64, size_along(&in, ~axes));
                expect_little_scratch(
                    (struct trial){REDUCE_AXES, *op, .axes = axes, .operands = {in, [OUT] = out}});
            }
            const lks_array in = new_array(LKS_F64, 2, shape->extents, COLUMN_MAJOR);
            expect_little_scratch((struct trial){axes == 3 ? SCAN : SCAN_AXIS, LKS_SUM,
                                                 LKS_INCLUSIVE, .axis = (int)axes - 1,
                                                 .operands = {in, [OUT] = in}});
        }
}

/* On a GPU, what tiles pass to each other is as large for bytes as for floats. */
Test(scratch, stays_small_for_columns_of_bytes)
{
    require_gpu_backend();
    enum { ROWS = 4096, COLUMNS = 32768 };
    const lks_array in = new_array(LKS_U8, 2, (int64_t[]){ROWS, COLUMNS}, DENSE);
    expect_little_scratch((struct trial){REDUCE_AXES, LKS_SUM, .axes = 1,
                                         .operands = {in, [OUT] = new_vector(LKS_U64, COLUMNS)}});
}

static void *new_native(int64_t bytes)
{
    void *data;
    ASSERT_OK(lks_alloc(NULL, bytes, &data));
    return data;
}

/* The inputs are so large that the 4 MiB hide no more than 0.1% of them, or 0.4% in a scan. */
Test(scratch_heavy, stays_small_for_billions_of_bytes)
{
    require_heavy();
    require_gpu_backend();
    const int64_t side = 1 << 16, n = side * side, scanned = n / 4;
    char *bytes = new_native(n);
    void *results = new_native(8 * scanned);
    const lks_array offsets = lks_vector(new_native(16), LKS_I64, 2);
    const lks_array square = lks_matrix(bytes, LKS_U8, side, side);
    for (uint32_t axes = 1; axes <= 3; axes++)
        for (int round = 0; round < 4; round++) {
            const lks_array in = round % 2 ? lks_transpose(square, 0, 1) : square;
            const lks_array out = lks_vector(results, LKS_I64, axes == 3 ? 1 : side);
            expect_little_scratch_as_it_lies(
                (struct trial){REDUCE_AXES, round < 2 ? LKS_SUM : LKS_ARGMAX, .axes = axes,
                               .operands = {in, [OUT] = out}});
        }

    ASSERT_OK(lks_copy(NULL, LKS_VECTOR(((int64_t[]){0, n}), 2), offsets));
    expect_little_scratch_as_it_lies(
        (struct trial){REDUCE_SEGMENTS, LKS_ARGMAX,
                       .operands = {lks_vector(bytes, LKS_U8, n),
                                    offsets, [OUT] = lks_vector(results, LKS_I64, 1)}});

    const lks_array out = lks_vector(results, LKS_U64, scanned);
    ASSERT_OK(lks_copy(NULL, LKS_VECTOR(((int64_t[]){0, scanned}), 2), offsets));
    expect_little_scratch_as_it_lies(
        (struct trial){SCAN_SEGMENTS, LKS_SUM, LKS_INCLUSIVE,
                       .operands = {lks_vector(bytes, LKS_U8, scanned), offsets, [OUT] = out}});
    for (int64_t columns = 4; columns <= side; columns *= 4)
        for (int axis = 0; axis < 2; axis++)
            expect_little_scratch_as_it_lies((struct trial){
                SCAN_AXIS, LKS_SUM, LKS_INCLUSIVE, .axis = axis,
                .operands = {lks_matrix(bytes, LKS_U8, scanned / columns, columns), [OUT] = out}});
    ASSERT_OK(lks_free(NULL, bytes));
    ASSERT_OK(lks_free(NULL, results));
    ASSERT_OK(lks_free(NULL, offsets.data));
}

Test(scratch, stays_small_for_dot_and_select)
{
    require_heap_figures();
    for (int round = 0; round < 4; round++) {
        const lks_array in = new_array(LKS_F64, 2, (int64_t[]){1000, MANY / 1000}, COLUMN_MAJOR);
        const lks_array out = new_vector(round == 3 ? LKS_I64 : LKS_F64, round < 2 ? 1 : MANY);
        const enum primitive_id primitive = round < 2 ? DOT : round == 2 ? SELECT : NONZERO;
        expect_little_scratch(
            (struct trial){primitive, round < 2 ? LKS_SUM + round : 0,
                           .operands = {in, primitive == NONZERO ? LKS_NONE : in, [OUT] = out}});
    }
}

/* On a GPU, two bytes for each sample would pass the limit. */
Test(scratch, of_counts_does_not_grow_with_the_samples)
{
    static const int64_t bin_counts[] = {1000, MANY, 4 * MANY};
    require_heap_figures();
    FOR_EACH(bins, bin_counts) {
        const int64_t copies = uses_gpu() ? 2048 : *bins == MANY ? 512 : 16;
        struct trial trial = bincount_trial(LKS_U32, MANY / 16, *bins);
        lks_array rows = lks_matrix(trial.operands[IN].data, LKS_U32, copies, MANY / 16);
        rows.stride[0] = 0;
        trial = load(&trial);
        trial.operands[IN] = lks_vector(new_native(bytes_of(&rows)), LKS_U32, size_of(&rows));
        ASSERT_OK(lks_copy(NULL, in_mirror(load_mirror(memory_of(&trial, IN)), rows),
                           trial.operands[IN]));
        expect_little_scratch_as_it_lies(trial);
        ASSERT_OK(lks_free(NULL, trial.operands[IN].data));
        clear_arena();
    }
}

/* A long integer for each bin would take 576 MiB. */
Test(scratch, of_a_million_bins_stays_small_for_the_widest_weights)
{
    require_heap_figures();
    FOR_EACH_RULE(rule) {
        const lks_type type = rule == HISTOGRAM ? LKS_F32 : LKS_F64;
        const struct trial trial =
            with_weights(skewed_trial(rule, UNIFORM, uses_gpu() ? 4 * MANY : MANY / 4, MANY),
                         (struct signature){LKS_SUM_EXACT, type, type});
        fill_with_spread(trial.operands[WEIGHTS], INT_MAX);
        sprinkle_special_floats(trial.operands[WEIGHTS], 100);
        expect_little_scratch(trial);
    }
}

/* Of 64 MiB, so that the allowance has no room for a second copy of either array. */
static int64_t pairs_to_order(struct split_types types)
{
    return (64 << 20) / (width_of(types.keys) + width_of(types.values_out));
}

Test(scratch, of_a_split_in_place_is_one_copy)
{
    require_heap_figures();
    const struct split_types forms[] = {with_values(LKS_U16, 0), with_values(LKS_U32, LKS_F32)};
    FOR_EACH(types, forms)
        for (int bits = 8; bits <= 16; bits += 8)
            expect_little_scratch(
                placed(split_trial(*types, pairs_to_order(*types), 0, bits), BOTH_IN_PLACE));
}

static void expect_one_copy(struct split_types types, int64_t rows, enum key_pattern pattern,
                            enum placement placement)
{
    const struct shape shape = rows_of(rows, pairs_to_order(types) / rows);
    expect_little_scratch(placed(sort_trial(types, shape, pattern), placement));
}

Test(scratch, of_a_sort_is_one_copy)
{
    require_heap_figures();
    expect_one_copy(with_values(LKS_U16, 0), 1, ANY_BITS, KEYS_IN_PLACE);
    expect_one_copy(with_values(LKS_F64, 0), 1, BELL_CURVE, APART_FROM_INPUTS);
    expect_one_copy(with_values(LKS_I32, LKS_I64), 1, ONE_COMMON_PREFIX, BOTH_IN_PLACE);
    expect_one_copy(with_positions(LKS_U8), 1, ANY_BITS, KEYS_IN_PLACE);
}

Test(scratch, of_a_sort_without_keys_out_is_one_copy)
{
    require_heap_figures();
    const struct split_types forms[] = {
        positions_of(LKS_F32, LKS_I32), positions_of(LKS_U64, LKS_U32),
        with_values(LKS_U32, LKS_U8), with_values(LKS_I64, LKS_U8), with_values(LKS_F64, LKS_F64)};
    FOR_EACH(types, forms) {
        const struct shape shape = rows_of(1, pairs_to_order(*types));
        expect_little_scratch(
            placed_anyhow(sort_trial(without_keys_out(*types), shape, NESTED_CLUSTERS)));
    }
    for (int64_t rows = 2; rows <= 3; rows++)
        expect_one_copy(without_keys_out(forms[3]), rows, ONE_COMMON_PREFIX, VALUES_IN_PLACE);
}

/* Methods change at sizes where the 4 MiB are a large part of the allowance. */
Test(scratch, of_a_sort_of_any_size_is_one_copy)
{
    require_heap_figures();
    for (int round = 0; round < 40; round++) {
        const struct split_types types = with_values(random_type(), random_type());
        const int64_t rows = round % 4 ? 1 : 2 + random_below(8);
        const struct shape shape = rows_of(rows, (200000 + random_below(1 << 20)) / rows);
        const struct trial trial =
            sort_trial(round % 3 ? without_keys_out(types) : types, shape, ONE_COMMON_PREFIX);
        expect_little_scratch(placed_anyhow(trial));
    }
}

/* The rows are just too long for one block of a GPU, or so short that anything for each would show.
 */
Test(scratch, of_a_sort_of_rows_is_one_copy)
{
    require_heap_figures();
    expect_one_copy(with_values(LKS_U64, 0), 1000, ANY_BITS, KEYS_IN_PLACE);
    expect_one_copy(with_values(LKS_U8, 0), 8000, ANY_BITS, KEYS_IN_PLACE);
    expect_one_copy(with_values(LKS_F32, LKS_F64), MANY, ANY_BITS, BOTH_IN_PLACE);
}

Test(scratch, of_a_top_k_is_a_small_part_of_the_input)
{
    static const enum key_pattern patterns[] = {BELL_CURVE, ALL_EQUAL, RISING_KEYS};
    require_heap_figures();
    FOR_EACH(pattern, patterns) {
        const struct trial trial = top_k_trial(LKS_F64, rows_of(1, 8 * MANY), 1024, *pattern);
        expect_little_scratch(in_order(trial, LKS_DESCENDING));
    }
    expect_little_scratch(top_k_trial(LKS_F32, rows_of(256, MANY / 16), 10, ANY_BITS));
}
