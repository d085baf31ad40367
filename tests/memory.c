/* What the library allocates, what it copies, and what happens when memory runs out. */
#include "support/orderings.h"
#include "support/spy.h"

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
    assert_not_copied(context, placed(random_trial(SPLIT, 1200), BOTH_IN_PLACE));
    assert_not_copied(context, placed(random_trial(SORT, 1200), BOTH_IN_PLACE));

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

/* Refuses the first block of scratch, then the second, and so on. Returns how many there are. */
static int check_with_failing_takes(lks_context *context, struct trial trial)
{
    trial.context = context;
    solve(&trial);
    int takes = 0;
    for (;; takes++) {
        const struct trial loaded = load(&trial);
        spy.takes_left = takes;
        const lks_status status = run(&loaded);
        spy.takes_left = -1;
        if (status == LKS_OK)
            break;
        cr_assert_eq(status, LKS_ERROR_MEMORY, "%s", lks_last_error());
        assert_nothing_written(&trial);
    }
    assert_outputs(&trial);
    clear_arena();
    return takes;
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
        cr_assert_gt(check_with_failing_takes(context, trial), 0, "%s", function_name(primitive));
    }
    lks_context_destroy(context);
}

Test(memory, may_run_out_and_leave_what_is_ordered_in_place_whole)
{
    static const struct shape shapes[] = {
        {2, {300, 20}}, {2, {30, 1000}}, {2, {5, 20001}}, {1, {300001}}};
    static const int digit_sizes[] = {1, 8, 16};
    lks_context *context = new_watched_context();
    ASSERT_OK(lks_context_set_threads(context, 3));
    const struct split_types forms[] = {with_values(LKS_U16, 0), with_positions(LKS_I64),
                                        with_values(LKS_U32, LKS_F64)};
    FOR_EACH(types, forms) {
        int sorts = 0, splits = 0;
        FOR_EACH(shape, shapes)
            sorts += check_with_failing_takes(
                context, placed(sort_trial(*types, *shape, ANY_BITS), BOTH_IN_PLACE));
        FOR_EACH(bits, digit_sizes)
            splits += check_with_failing_takes(
                context, placed(split_trial(*types, 300001, 0, *bits), BOTH_IN_PLACE));
        cr_expect(sorts > 0 && splits > 0);
    }
    lks_context_destroy(context);
}

Test(memory, may_run_out_in_a_long_sort_without_keys_out)
{
    lks_context *context = new_watched_context();
    const struct split_types forms[] = {with_values(LKS_I64, LKS_U8), with_positions(LKS_F64)};
    FOR_EACH(types, forms) {
        const struct trial trial =
            sort_trial(without_keys_out(*types), rows_of(1, 600001), NESTED_CLUSTERS);
        cr_expect_gt(check_with_failing_takes(context, placed(trial, VALUES_IN_PLACE)), 0);
    }
    lks_context_destroy(context);
}

Test(memory, may_run_out_at_any_step_of_a_top_k)
{
    static const int64_t ks[] = {10, 3000, 50000};
    lks_context *context = new_watched_context();
    int takes = 0;
    for (int64_t rows = 1; rows <= 3; rows += 2)
        FOR_EACH(k, ks)
            takes += check_with_failing_takes(
                context, top_k_trial(LKS_F32, rows_of(rows, 300001 / rows), *k, BELL_CURVE));
    cr_expect_gt(takes, 0);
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
