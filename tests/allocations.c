/* Each allocation fails in turn, from the creation of a context to the end of its first call. That
 * must give an error, write nothing, leak nothing, and leave a context that works. */
#include "support/allocator.h"
#include "support/histograms.h"
#include "support/kernels.h"
#include "support/orderings.h"
#include "trace/tracing.h"

#include <stdlib.h>

TRACE_SUITE(allocations);

static void assert_out_of_memory(lks_status status, bool struck, struct shortage shortage)
{
    cr_assert(struck && status == LKS_ERROR_MEMORY && mentions(lks_last_error(), "memory"),
              "status %d after %d allocations: %s", status, shortage.granted, lks_last_error());
}

static void assert_leaks(int most, struct shortage shortage)
{
    const int leaks = count_leaks();
    cr_assert_leq(leaks, most, "%d leaks after %d allocations", leaks, shortage.granted);
}

static lks_status run_to_end(struct trial loaded, lks_context *context, bool queued)
{
    loaded.context = context;
    ASSERT_OK(lks_context_set_threads(context, 3));
    ASSERT_OK(lks_context_set_stream(context, NULL, !queued));
    const lks_status status = run(&loaded);
    if (status == LKS_OK && queued)
        ASSERT_OK(lks_synchronize(context));
    return status;
}

/* The first run is for the CUDA runtime, which keeps what it allocates when it loads a kernel. */
static void check_shortages(struct trial trial, const char *backend)
{
    const bool queued = uses_gpu() && random_below(2);
    solve(&trial);
    lks_context *context = new_context(backend);
    ASSERT_OK(run_to_end(load(&trial), context, queued));
    lks_context_destroy(context);

    bool struck = false;
    FOR_EACH_SHORTAGE(shortage, struck) {
        const struct trial loaded = load(&trial);
        begin_shortage(shortage);
        lks_status status = lks_context_create(backend, &context);
        if (status == LKS_OK)
            status = run_to_end(loaded, context, queued);
        struck = end_shortage();
        cr_assert(struck || shortage.granted > 0, "the linker has diverted no allocation");

        if (status != LKS_OK) {
            assert_out_of_memory(status, struck, shortage);
            assert_nothing_written(&trial);
        }
        if (status != LKS_OK && context)
            ASSERT_OK(run_to_end(load(&trial), context, queued));
        if (context)
            assert_outputs(&trial);
        lks_context_destroy(context);
        assert_leaks(0, shortage);
    }
    clear_arena();
}

static void check_each_primitive(enum layout layout, enum memory memory, const char *backend)
{
    FOR_EACH_PRIMITIVE(primitive) {
        struct trial trial = random_trial(primitive, primitive == MATMUL ? 20000 : 70000);
        rearrange_all(&trial, 2, layout);
        place_all(&trial, memory);
        check_shortages(trial, backend);
    }
}

Test(allocations, may_fail_in_any_primitive)
{
    check_each_primitive(DENSE, NATIVE, NULL);
}

Test(allocations, may_fail_while_operands_are_packed)
{
    check_each_primitive(SCRAMBLED, NATIVE, NULL);
}

Test(allocations, may_fail_while_host_data_goes_to_a_gpu)
{
    require_gpu_backend();
    check_each_primitive(SPACED, HOST, NULL);
}

Test(allocations, may_fail_while_device_data_goes_to_the_cpu)
{
    require_gpu_backend();
    check_each_primitive(SPACED, DEVICE, "cpu");
}

Test(allocations, may_fail_and_leave_whole_what_is_changed_in_place)
{
    check_shortages(in_place_trial(300001), NULL);
    struct trial reversal = copy_trial(LKS_I32, 1000);
    reversal.operands[OUT] = lks_slice(reversal.operands[IN], 0, 999, -1, -1);
    check_shortages(reversal, NULL);

    const struct split_types types = with_values(LKS_U32, LKS_F64);
    check_shortages(placed(split_trial(types, 300001, 3, 14), BOTH_IN_PLACE), NULL);
    for (int64_t rows = 1; rows <= 300; rows *= 300)
        check_shortages(
            placed(sort_trial(types, rows_of(rows, 300001 / rows), ANY_BITS), BOTH_IN_PLACE), NULL);
}

Test(allocations, may_fail_in_methods_of_many_steps)
{
    FOR_EACH_WEIGHTING(weighting) {
        const int64_t bins = weighting == FLOAT_PARTIALS ? 3000 : 300000;
        check_shortages(
            with_weighting(skewed_trial(random_rule(), UNIFORM, 500000, bins), weighting), NULL);
    }
    check_shortages(top_k_trial(LKS_F32, rows_of(1, 300001), 50000, BELL_CURVE), NULL);
    check_shortages(sort_trial(positions_of(LKS_F64, LKS_I32), rows_of(1, 300001), ANY_BITS), NULL);
    check_shortages(matmul_trial(LKS_F32, (struct matmul_shape){20, 20, 20000, 0}), NULL);
}

/* A trace that has lost a line says so in every later call, so each attempt has its own. The
 * process keeps two blocks for a trace, which a context that was made earlier has allocated. */
static void check_traced_shortages(struct trial trial, bool started)
{
    solve(&trial);
    lks_context *first = traced_context("first", NULL);
    ASSERT_OK(run_to_end(load(&trial), first, false));
    ASSERT_OK(lks_checkpoint(first, "start", LKS_SCALAR(&(int){0}), LKS_NONE));
    lks_context_destroy(first);

    bool struck = false;
    FOR_EACH_SHORTAGE(shortage, struck) {
        char trace[32] = "";
        APPEND(trace, "trace-%d-%d-%d", started, shortage.granted, shortage.lasting);
        lks_context *context = started ? traced_context(trace, NULL) : NULL;
        if (started)
            ASSERT_OK(lks_checkpoint(context, "start", LKS_SCALAR(&shortage.granted), LKS_NONE));
        const struct trial loaded = load(&trial);
        setenv("LOCKSTEP_TRACE", trace, 1);
        begin_shortage(shortage);
        lks_status status = started ? LKS_OK : lks_context_create(NULL, &context);
        if (status == LKS_OK)
            status = run_to_end(loaded, context, false);
        struck = end_shortage();
        unsetenv("LOCKSTEP_TRACE");

        if (status == LKS_OK) {
            assert_outputs(&trial);
        } else if (status == LKS_ERROR_UNAVAILABLE) {
            cr_assert(struck && strstr(lks_last_error(), trace) &&
                          mentions(lks_last_error(), "memory"),
                      "%s", lks_last_error());
            assert_only_outputs_written(&trial);
        } else {
            assert_out_of_memory(status, struck, shortage);
            assert_nothing_written(&trial);
        }
        lks_context_destroy(context);
        assert_leaks(started ? 0 : 2, shortage);
    }
    clear_arena();
}

Test(allocations, may_fail_in_a_traced_call)
{
    for (int started = 0; started < 2; started++) {
        struct trial trial = random_trial(SORT, 1000);
        rearrange_all(&trial, 1, SPACED);
        check_traced_shortages(trial, started);
    }
}

Test(allocations, may_fail_in_a_comparison_and_in_lks_alloc)
{
    const int16_t a[] = {1, 2, 3, 4}, b[] = {1, 5};
    const lks_array odd = lks_slice(LKS_VECTOR(a, 4), 0, 0, 4, 2);
    lks_difference difference;
    ASSERT_OK(lks_compare(NULL, odd, LKS_VECTOR(b, 2), &difference));

    bool struck = false;
    FOR_EACH_SHORTAGE(shortage, struck) {
        lks_context *context = new_context(NULL);
        void *data = NULL;
        difference.count = -1;
        begin_shortage(shortage);
        lks_status status = lks_alloc(context, 100, &data);
        if (status == LKS_OK)
            status = lks_compare(context, odd, LKS_VECTOR(b, 2), &difference);
        struck = end_shortage();
        if (status != LKS_OK) {
            assert_out_of_memory(status, struck, shortage);
            cr_assert_eq(difference.count, -1);
            ASSERT_OK(lks_compare(context, odd, LKS_VECTOR(b, 2), &difference));
        }
        cr_assert(difference.count == 1 && difference.first == 1 && difference.max_ulps == 2);
        ASSERT_OK(lks_free(context, data));
        lks_context_destroy(context);
        assert_leaks(0, shortage);
    }
}

/* Each version is other code, so that the process has not loaded it yet. */
static lks_status create_version(int version, lks_kernel **kernel)
{
    char map[64] = "";
    APPEND(map, "x = x + %d; total = x;", version);
    return lks_kernel_create(SOURCE("inout int32_t x, sum int32_t total", .map = map), kernel);
}

static lks_status create_and_run(int version, struct kernel_trial loaded)
{
    lks_kernel *kernel;
    lks_status status = create_version(version, &kernel);
    loaded.kernel = kernel;
    if (status == LKS_OK)
        status = run_kernel(&loaded);
    lks_kernel_destroy(kernel);
    return status;
}

static void put_in_cache(int version, const struct kernel_trial *trial)
{
    lks_context_info info = {.size = sizeof info};
    lks_kernel *kernel;
    ASSERT_OK(lks_context_describe(NULL, &info));
    ASSERT_OK(create_version(version, &kernel));
    ASSERT_OK(lks_kernel_compile(kernel, info.isa, trial->count, trial->arguments));
    lks_kernel_destroy(kernel);
}

/* `version` is what the kernel should have added, or 0 if it should have written nothing. */
static void assert_added(const struct kernel_trial *trial, int version)
{
    const uint64_t x = get_bits(&trial->arguments[0], 0) + version;
    fill_with(trial->expected[0], x);
    fill_with(trial->expected[1],
              version ? x * size_of(&trial->expected[0]) : get_bits(&trial->arguments[1], 0));
    assert_kernel_outputs(trial);
}

/* Compiling is slow, so shortages are brief. */
static void check_kernel_shortages(const char *backend, bool cached)
{
    struct kernel_trial trial = {.axes = 1};
    add_output(&trial, new_array(LKS_I32, 1, (int64_t[]){3000}, SPACED));
    add_output(&trial, new_vector(LKS_I32, 1));
    setenv("LOCKSTEP_CACHE_DIR", "cache", 1);
    enum { LOADED = 1 };
    trial.context = new_context(backend);
    ASSERT_OK(create_and_run(LOADED, load_kernel(&trial)));
    lks_context_destroy(trial.context);

    int version = LOADED + 1;
    bool struck = true;
    for (struct shortage shortage = {0}; struck; shortage.granted++) {
        if (cached)
            put_in_cache(version, &trial);
        else
            expect_output("rm -rf cache", "");
        trial.context = new_context(backend);
        const struct kernel_trial loaded = load_kernel(&trial);
        begin_shortage(shortage);
        const lks_status status = create_and_run(version, loaded);
        struck = end_shortage();
        if (status != LKS_OK)
            assert_out_of_memory(status, struck, shortage);
        assert_added(&trial, status == LKS_OK ? version : 0);

        ASSERT_OK(create_and_run(LOADED, load_kernel(&trial)));
        assert_added(&trial, LOADED);
        lks_context_destroy(trial.context);
        version += excuse_loaded_kernels();
        assert_leaks(0, shortage);
    }
}

Test(allocations, may_fail_while_a_kernel_is_compiled)
{
    check_kernel_shortages(uses_gpu() ? "cuda" : "cpu", false);
}

Test(allocations, may_fail_while_a_kernel_is_read_from_the_cache)
{
    check_kernel_shortages("cpu", true);
}
