/* What the library allocates, what it copies, and what happens when memory runs out. */
#include "support/inputs.h"
#include "support/spy.h"

#if HAVE_CUDA
#include "support/streams.h"
#endif

#include <malloc.h>
#include <sys/prctl.h>
#include <sys/resource.h>

Test(memory, from_lks_alloc_holds_what_is_copied_in)
{
    static const int64_t sizes[] = {1, 100, 1 << 20};
    lks_context *other = new_context("cpu");
    FOR_EACH(n, sizes) {
        void *data;
        ASSERT_OK(lks_alloc(NULL, *n, &data));
        cr_expect_eq((uintptr_t)data % 64, 0);
        const struct trial pair = copy_trial(LKS_U8, *n);
        ASSERT_OK(lks_copy(NULL, pair.operands[IN], lks_vector(data, LKS_U8, *n)));
        ASSERT_OK(lks_copy(NULL, lks_vector(data, LKS_U8, *n), pair.operands[OUT]));
        cr_expect_eq(first_difference(&pair.operands[IN], &pair.operands[OUT]), -1);
        ASSERT_OK(lks_free(*n == 1 ? NULL : other, data));
    }
    lks_context_destroy(other);
}

Test(memory, that_is_refused_leaves_the_context_working)
{
    void *data = &data;
    ASSERT_OK(lks_alloc(NULL, 0, &data));
    cr_expect_null(data);
    ASSERT_OK(lks_free(NULL, NULL));
    EXPECT_REFUSAL(lks_alloc(NULL, 1, NULL), "data");

    static const size_t sizes[] = {(size_t)1 << 55, SIZE_MAX};
    FOR_EACH(bytes, sizes) {
        data = &data;
        EXPECT_FAILURE(lks_alloc(NULL, *bytes, &data), LKS_ERROR_MEMORY, "bytes");
        cr_expect_null(data);
        check(random_trial(REDUCE, 100000));
    }

    /* A stride of 0 makes an input whose staged copy no machine could hold. */
    struct trial trial = digest_trial(LKS_F32, 0, 1);
    trial.operands[IN].shape[0] = (int64_t)1 << 53;
    trial.operands[IN].stride[0] = 0;
    const struct trial loaded = load(&trial);
    EXPECT_FAILURE(run(&loaded), LKS_ERROR_MEMORY, "memory");
    assert_nothing_written(&trial);
    check(random_trial(SCAN, 100000));
}

static lks_context *new_watched_context(void)
{
    lks_context *context = new_context(uses_gpu() ? "cuda" : "cpu");
    spy_on(uses_gpu() ? context->gpu : context->cpu);
    return context;
}

static void assert_not_copied(lks_context *context, struct trial trial)
{
    trial.context = context;
    const struct trial loaded = load(&trial);
    ASSERT_OK(run(&loaded));
    cr_assert_eq(spy.copies, 0);
    for (int i = 0; i < OPERANDS; i++)
        cr_assert_eq(spy.data[i], loaded.operands[i].data, "%s copied operand %d",
                     function_name(trial.primitive), i);
    clear_arena();
}

Test(memory, of_a_contiguous_operand_is_never_copied)
{
    lks_context *context = new_watched_context();
    for (enum primitive_id primitive = REDUCE; primitive < PRIMITIVES; primitive++) {
        struct trial trial = random_trial(primitive, 1200);
        rearrange_all(&trial, 3, MISALIGNED);
        assert_not_copied(context, trial);
    }
    assert_not_copied(context, in_place_trial(100));

    struct trial matmul = matmul_trial(LKS_F64, (struct matmul_shape){20, 30, 40, 0});
    rearrange(&matmul, A, 2, COLUMN_MAJOR);
    rearrange(&matmul, C, 2, PADDED);
    assert_not_copied(context, matmul);
    lks_context_destroy(context);
}

Test(memory, of_a_strided_input_is_not_packed_for_a_reduction_a_scan_or_a_select)
{
    static const enum primitive_id primitives[] = {REDUCE,    REDUCE_AXES, DOT,    SCAN,
                                                   SCAN_AXIS, NONZERO,     SELECT, GATHER};
    lks_context *context = new_watched_context();
    FOR_EACH(primitive, primitives)
        FOR_EACH_LAYOUT(layout) {
            struct trial trial = random_trial(*primitive, 1200);
            rearrange(&trial, IN, 3, layout);
            if (*primitive == DOT || *primitive == SELECT)
                rearrange(&trial, MASK, 2, layout);
            if (*primitive == SCAN || *primitive == SCAN_AXIS)
                rearrange(&trial, OUT, 2, layout);
            trial.context = context;
            check(trial);
            cr_assert_eq(spy.copies, 0, "%s, layout %d", function_name(*primitive), layout);
        }
    lks_context_destroy(context);
}

static int64_t heap_bytes(void)
{
    const struct mallinfo2 heap = mallinfo2();
    return (int64_t)(heap.uordblks + heap.hblkhd);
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
    const int64_t input = size_of(&trial.operands[IN]) * width_of(trial.operands[IN].type);
    cr_expect_leq(taken, input / 100 + (4 << 20), "%" PRId64 " bytes%s", taken,
                  describe_trial(&trial));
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

Test(memory, scratch_stays_small_for_any_number_of_segments)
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
            .operands = {new_vector(LKS_F32, MANY), cuts, new_vector(LKS_F64, MANY)}});
    }
}

Test(memory, scratch_stays_small_for_any_shape_and_strides)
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
Test(memory, scratch_stays_small_for_columns_of_bytes)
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
Test(memory, scratch_stays_small_for_billions_of_bytes)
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
    expect_little_scratch_as_it_lies((struct trial){
        REDUCE_SEGMENTS, LKS_ARGMAX,
        .operands = {lks_vector(bytes, LKS_U8, n), offsets, lks_vector(results, LKS_I64, 1)}});

    const lks_array out = lks_vector(results, LKS_U64, scanned);
    ASSERT_OK(lks_copy(NULL, LKS_VECTOR(((int64_t[]){0, scanned}), 2), offsets));
    expect_little_scratch_as_it_lies(
        (struct trial){SCAN_SEGMENTS, LKS_SUM, LKS_INCLUSIVE,
                       .operands = {lks_vector(bytes, LKS_U8, scanned), offsets, out}});
    for (int64_t columns = 4; columns <= side; columns *= 4)
        for (int axis = 0; axis < 2; axis++)
            expect_little_scratch_as_it_lies((struct trial){
                SCAN_AXIS, LKS_SUM, LKS_INCLUSIVE, .axis = axis,
                .operands = {lks_matrix(bytes, LKS_U8, scanned / columns, columns), [OUT] = out}});
    ASSERT_OK(lks_free(NULL, bytes));
    ASSERT_OK(lks_free(NULL, results));
    ASSERT_OK(lks_free(NULL, offsets.data));
}

Test(memory, scratch_stays_small_for_dot_and_select)
{
    require_heap_figures();
    for (int round = 0; round < 4; round++) {
        const lks_array in = new_array(LKS_F64, 2, (int64_t[]){1000, MANY / 1000}, COLUMN_MAJOR);
        const lks_array out = new_vector(round == 3 ? LKS_I64 : LKS_F64, round < 2 ? 1 : MANY);
        const enum primitive_id primitive = round < 2 ? DOT : round == 2 ? SELECT : NONZERO;
        expect_little_scratch(
            (struct trial){primitive, round < 2 ? LKS_SUM + round : 0,
                           .operands = {in, primitive == NONZERO ? LKS_NONE : in, out}});
    }
}

Test(memory, may_run_out_at_any_point_without_loss)
{
    lks_context *context = new_watched_context();
    for (enum primitive_id primitive = REDUCE; primitive < PRIMITIVES; primitive++) {
        struct trial trial = random_trial(primitive, 100000);
        rearrange_all(&trial, 2, SPACED);
        /* These take any strides, and so need an overlap to be staged. */
        if (primitive == REDUCE || primitive == REDUCE_AXES || primitive == DOT ||
            primitive == SCAN || primitive == SCAN_AXIS) {
            const lks_array in = trial.operands[IN];
            char *place =
                new_vector(LKS_U64, 3 * (size_of(&in) + size_of(&trial.operands[OUT]))).data;
            trial.operands[IN].data = place;
            trial.operands[OUT].data = place + (trial.kind ? 24 : 0);
            copy_elements(&in, &trial.operands[IN]);
        }
        trial.context = context;
        solve(&trial);
        int takes = 0;
        for (;; takes++) {
            const struct trial loaded = load(&trial);
            spy.takes_left = takes;
            const lks_status status = run(&loaded);
            if (status == LKS_OK)
                break;
            cr_assert_eq(status, LKS_ERROR_MEMORY, "%s", lks_last_error());
            assert_nothing_written(&trial);
        }
        cr_assert_gt(takes, 0, "%s", describe_trial(&trial));
        assert_outputs(&trial);
        clear_arena();
    }
    lks_context_destroy(context);
}

static long page_faults(void)
{
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_minflt;
}

/* Once malloc maps each large block anew, in small pages, to take one is to fault on it. */
Test(memory, is_not_taken_by_a_repeated_call)
{
    enum { WARM_UPS = 3, REPEATS = 10, STRAY_FAULTS = 100 };
    mallopt(M_MMAP_THRESHOLD, 1 << 14);
    prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0);
    lks_context *context = new_context("cpu");
    ASSERT_OK(lks_context_set_threads(context, 1));
    FOR_EACH_PRIMITIVE(primitive) {
        struct trial trial = random_trial(primitive, 200000);
        rearrange_all(&trial, 1, SPACED);
        trial.context = context;
        long before = 0;
        for (int call = 0; call < WARM_UPS + REPEATS; call++) {
            if (call == WARM_UPS)
                before = page_faults();
            ASSERT_OK(run(&trial));
        }
        cr_expect_lt(page_faults() - before, STRAY_FAULTS, "%s", function_name(primitive));
        clear_arena();
    }
    lks_context_destroy(context);
}
