/* The library beside a program's own use of the CUDA runtime: streams, graphs and errors. */
#include "support/histograms.h"
#include "support/orderings.h"
#include "support/spy.h"
#include "support/streams.h"

/* Layouts that kernels take as they are, and that need scratch for staging. */
static const enum layout layouts[] = {DENSE, SPACED};

/* Loading a kernel may wait for the whole GPU, so the
 * call is made once beforehand. */
static void queue_behind_gate(const struct trial *trial)
{
    struct trial loaded = load(trial);
    ASSERT_OK(run(&loaded));
    ASSERT_OK(lks_synchronize(trial->context));
    loaded = load(trial);

    close_gate();
    ASSERT_OK(run(&loaded));
    cr_assert(open_gate(), "the call waited for the stream%s", describe_trial(trial));
}

Test(cuda, a_call_that_need_not_wait_is_only_queued)
{
    lks_context *context = context_on_own_stream("cuda", 0);
    FOR_EACH_PRIMITIVE(primitive)
        FOR_EACH(layout, layouts) {
            const struct trial trial =
                solved_on_device(random_trial(primitive, 100000), context, *layout);
            queue_behind_gate(&trial);
            ASSERT_OK(lks_synchronize(context));
            ASSERT_CUDA(cudaStreamQuery(stream));
            assert_outputs(&trial);
            clear_arena();
        }

    const struct trial last = solved_on_device(random_trial(SPLIT, 1000000), context, SPACED);
    queue_behind_gate(&last);
    lks_context_destroy(context);
    ASSERT_CUDA(cudaStreamSynchronize(stream));
    assert_outputs(&last);
}

Test(cuda, queued_calls_do_not_share_scratch_too_soon)
{
    lks_context *context = context_on_own_stream("cuda", 0);
    FOR_EACH_PRIMITIVE(primitive) {
        struct trial trial = solved_on_device(random_trial(primitive, 300000), context, SPACED);
        if (primitive == MATMUL) {
            trial.beta = 0;
            solve(&trial);
        }
        const struct trial loaded = load(&trial);
        for (int round = 0; round < 50; round++)
            ASSERT_OK(run(&loaded));
        ASSERT_OK(lks_synchronize(context));
        assert_outputs(&trial);
        clear_arena();
    }
    lks_context_destroy(context);
}

Test(cuda, a_repeated_call_takes_no_memory_from_the_device)
{
    FOR_EACH_PRIMITIVE(primitive) {
        lks_context *context = context_on_own_stream("cuda", 1);
        struct trial trial = random_trial(primitive, 300000);
        rearrange_all(&trial, 1, SPACED);
        trial.context = context;
        place_all(&trial, DEVICE);
        trial.memory[IN] = HOST; /* so that every primitive needs scratch */
        const struct trial loaded = load(&trial);
        ASSERT_OK(run(&loaded));
        const uint64_t kept = pool_bytes(context, cudaMemPoolAttrReservedMemCurrent);
        const uint64_t resident = pool_bytes(context, cudaMemPoolAttrUsedMemCurrent);
        cr_expect(kept > 0, "%s", function_name(primitive));
        for (int round = 0; round < 10; round++)
            ASSERT_OK(run(&loaded));
        cr_expect_eq(pool_bytes(context, cudaMemPoolAttrReservedMemHigh), kept);
        cr_expect_eq(pool_bytes(context, cudaMemPoolAttrUsedMemCurrent), resident);
        lks_context_destroy(context);
        clear_arena();
    }
}

/* The input reaches its place only late, by work on the stream. */
static void check_with_late_input(lks_context *context, enum memory from, enum memory to)
{
    enum { N = 50000, BYTES = 4 * N };
    struct trial trial = scan_trial((struct signature){LKS_SUM, LKS_F32, LKS_F32}, INCLUSIVE, N);
    trial.context = context;
    trial.memory[IN] = from;
    trial.memory[OUT] = to;
    const lks_array spare = new_copy(trial.operands[IN], DENSE);
    solve(&trial);
    const struct trial loaded = load(&trial);

    char *in = loaded.operands[IN].data;
    const char *source = in + (place_of(&spare) - place_of(&trial.operands[IN]));
    ASSERT_CUDA(cudaMemsetAsync(in, 0, BYTES, stream));
    ASSERT_CUDA(cudaStreamSynchronize(stream));
    dawdle_on_stream();
    ASSERT_CUDA(cudaMemcpyAsync(in, source, BYTES, cudaMemcpyDefault, stream));
    ASSERT_OK(run(&loaded));
    ASSERT_CUDA(cudaStreamQuery(stream));
    assert_outputs(&trial);
    clear_arena();
}

Test(cuda, every_backend_waits_for_the_stream)
{
    static const char *const backends[] = {"cpu", "cuda", "auto", "verify"};
    FOR_EACH(backend, backends)
        for (enum memory memory = DEVICE; memory <= MANAGED; memory++) {
            lks_context *context = context_on_own_stream(*backend, 1);
            check_with_late_input(context, memory, memory);
            /* An output on the host is complete on return, even from a call that need not wait. */
            ASSERT_OK(lks_context_set_stream(context, stream, 0));
            check_with_late_input(context, memory, HOST);
            check_with_late_input(context, memory, PINNED);
            lks_context_destroy(context);
        }
}

Test(cuda, auto_computes_where_the_inputs_are)
{
    lks_context *context = context_on_own_stream("auto", 1);
    spy_on(context->cpu);
    for (enum memory keys = HOST; keys < MEMORIES; keys++)
        for (enum memory values = HOST; values < MEMORIES; values++)
            for (enum memory outputs = HOST; outputs <= DEVICE; outputs++) {
                struct trial trial = random_trial(SPLIT, 1000);
                trial.context = context;
                place_all(&trial, outputs);
                trial.memory[KEYS] = keys;
                trial.memory[VALUES] = values;
                spy.kernels = 0;
                check(trial);
                const bool on_host =
                    keys == HOST || keys == PINNED || values == HOST || values == PINNED;
                cr_expect_eq(spy.kernels, on_host, "keys in %d, values in %d", keys, values);
            }
    lks_context_destroy(context);
}

Test(cuda, lks_alloc_gives_device_memory_unless_the_backend_is_cpu)
{
    static const char *const backends[] = {"cpu", "cuda", "auto", "verify"};
    FOR_EACH(backend, backends) {
        lks_context *context = context_on_own_stream(*backend, 1);
        void *data;
        ASSERT_OK(lks_alloc(context, 100, &data));
        struct cudaPointerAttributes attributes;
        ASSERT_CUDA(cudaPointerGetAttributes(&attributes, data));
        cr_expect_eq(attributes.type == cudaMemoryTypeDevice, backend != backends, "%s", *backend);
        if (attributes.type == cudaMemoryTypeDevice)
            EXPECT_REFUSAL(lks_free(context, (char *)data + 1), "data");
        lks_context_destroy(context);
        ASSERT_OK(lks_free(NULL, data));
    }
}

static void replay_twice(cudaGraphExec_t executable, const struct trial *trial)
{
    for (int replay = 0; replay < 2; replay++) {
        load(trial);
        ASSERT_CUDA(cudaGraphLaunch(executable, stream));
        ASSERT_CUDA(cudaStreamSynchronize(stream));
        assert_outputs(trial);
    }
    ASSERT_CUDA(cudaGraphExecDestroy(executable));
    clear_arena();
}

/* Both trials are in the arena before it is loaded, so the captured addresses stay valid. */
static void check_captured(struct trial trial, enum layout layout)
{
    lks_context *context = context_on_own_stream("cuda", 0);
    trial = solved_on_device(trial, context, layout);
    const struct trial larger =
        solved_on_device(random_trial(trial.primitive, 400000), context, layout);

    struct trial loaded = load(&trial);
    ASSERT_CUDA(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    ASSERT_OK(run(&loaded));
    cudaGraphExec_t executable = end_capture();
    assert_nothing_written(&trial);

    loaded = load(&larger);
    ASSERT_OK(run(&loaded));
    ASSERT_OK(lks_synchronize(context));
    assert_outputs(&larger);
    replay_twice(executable, &trial);
    lks_context_destroy(context);
}

Test(cuda, a_captured_call_can_be_replayed_after_a_larger_one)
{
    FOR_EACH_PRIMITIVE(primitive)
        FOR_EACH(layout, layouts)
            check_captured(random_trial(primitive, 100000), *layout);

    /* The paths with scratch or passes of their own. */
    check_captured(
        split_trial((struct split_types){LKS_U32, 0, LKS_U32, LKS_I64, LKS_I32}, 100000, 5, 16),
        DENSE);
    for (lks_op op = LKS_SUM; op <= LKS_ALL; op++) {
        const struct signature signature = random_signature(1 << op);
        const struct shape tall = {2, {40000, 3}};
        check_captured(reduce_trial(signature, 100000), DENSE);
        check_captured(axes_trial(REDUCE_AXES, signature, tall, 1), DENSE);
        check_captured(segments_trial(REDUCE_SEGMENTS, signature, random_segments(200000, 200000)),
                       DENSE);
    }
    FOR_EACH_FLOAT_TYPE(type)
        check_captured(matmul_trial(type, (struct matmul_shape){9, 7, 20000, 0}), DENSE);
}

static cudaGraphExec_t capture_and_check(const struct trial *trial)
{
    const struct trial loaded = load(trial);
    ASSERT_CUDA(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    ASSERT_OK(run(&loaded));
    cudaGraphExec_t executable = end_capture();
    ASSERT_CUDA(cudaGraphLaunch(executable, stream));
    ASSERT_CUDA(cudaStreamSynchronize(stream));
    assert_outputs(trial);
    return executable;
}

/* The weights at the capture are narrow, and those at the replay need wider records. */
Test(cuda, a_captured_histogram_suits_the_weights_of_each_replay)
{
    static const int64_t bin_counts[] = {100, 100000, 1 << 21};
    lks_context *context = context_on_own_stream("cuda", 0);
    FOR_EACH_RULE(rule)
        FOR_EACH(bins, bin_counts) {
            struct trial trial =
                with_weighting(skewed_trial(rule, ZIPF, 300000, *bins), NARROW_FLOATS);
            trial = solved_on_device(trial, context, DENSE);
            cudaGraphExec_t executable = capture_and_check(&trial);
            fill_with_spread(trial.operands[WEIGHTS], INT_MAX);
            sprinkle_special_floats(trial.operands[WEIGHTS], 50);
            solve(&trial);
            replay_twice(executable, &trial);
        }
    lks_context_destroy(context);
}

Test(cuda, a_histogram_of_any_size_can_be_captured)
{
    static const int64_t sizes[][2] = {{100000, 100}, {100000, 100000}, {1 << 22, 1 << 22}};
    FOR_EACH_WEIGHTING(weighting)
        FOR_EACH(size, sizes)
            if (weighting != FLOAT_PARTIALS || size == sizes) {
                const struct trial trial = skewed_trial(size == sizes ? random_rule() : BINCOUNT,
                                                        UNIFORM, (*size)[0], (*size)[1]);
                check_captured(with_weighting(trial, weighting), DENSE);
            }
}

static void capture_and_replay_on_other_keys(struct trial *trial)
{
    cudaGraphExec_t executable = capture_and_check(trial);
    fill_keys(trial->operands[KEYS], ANY_BITS);
    solve(trial);
    replay_twice(executable, trial);
}

/* The keys at the capture are all equal, so a replay needs the passes that they did not. */
Test(cuda, a_captured_sort_or_top_k_suits_the_keys_of_each_replay)
{
    static const struct shape shapes[] = {
        {2, {500, 30}}, {2, {20, 1000}}, {2, {5, 20001}}, {1, {300001}}};
    lks_context *context = context_on_own_stream("cuda", 0);
    FOR_EACH(shape, shapes) {
        const int64_t length = shape->extents[shape->rank - 1];
        for (int round = 0; round < 4; round++) {
            const lks_type type = round % 2 ? LKS_F32 : LKS_I64;
            struct trial trial =
                round < 2 ? placed_anyhow(sort_trial(with_anything(type), *shape, ALL_EQUAL))
                          : top_k_trial(type, *shape, round % 2 ? 10 : length / 3, ALL_EQUAL);
            trial = solved_on_device(trial, context, DENSE);
            capture_and_replay_on_other_keys(&trial);
        }
    }
    lks_context_destroy(context);
}

Test(cuda, a_captured_sort_without_keys_out_suits_the_keys_of_each_replay)
{
    lks_context *context = context_on_own_stream("cuda", 0);
    const struct split_types forms[] = {with_positions(LKS_F32), with_positions(LKS_I64),
                                        with_values(LKS_F64, LKS_U8)};
    FOR_EACH(types, forms) {
        struct trial trial = sort_trial(without_keys_out(*types), rows_of(1, 600001), ALL_EQUAL);
        trial = solved_on_device(placed(trial, VALUES_IN_PLACE), context, DENSE);
        capture_and_replay_on_other_keys(&trial);
    }
    lks_context_destroy(context);
}

static void expect_refused_under_capture(const struct trial *loaded)
{
    const lks_status status = run(loaded);
    cr_expect(status == LKS_ERROR_ARGUMENT && strstr(lks_last_error(), "captur"), "status %d: %s",
              status, lks_last_error());
}

Test(cuda, a_capture_survives_the_calls_that_it_refuses)
{
    lks_context *context = context_on_own_stream("cuda", 0);
    lks_context *others[] = {context_on_own_stream("cuda", 1), context_on_own_stream("cpu", 0),
                             context_on_own_stream("verify", 0)};
    const struct trial trial = solved_on_device(random_trial(SCAN, 100000), context, DENSE);
    const struct trial loaded = load(&trial);
    ASSERT_CUDA(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));

    for (int i = IN; i <= OUT; i += OUT - IN) {
        struct trial on_host = loaded;
        on_host.operands[i] = trial.operands[i];
        expect_refused_under_capture(&on_host);
    }
    FOR_EACH(other, others) {
        struct trial waiting = loaded;
        waiting.context = *other;
        expect_refused_under_capture(&waiting);
    }

    ASSERT_OK(run(&loaded));
    replay_twice(end_capture(), &trial);
    FOR_EACH(other, others)
        lks_context_destroy(*other);
    lks_context_destroy(context);
}

Test(cuda, someone_elses_error_is_neither_reported_nor_cleared)
{
    require_gpu();
    FOR_EACH_PRIMITIVE(primitive) {
        void *data;
        const cudaError_t error = cudaMalloc(&data, (size_t)1 << 55);
        cr_assert_neq(error, cudaSuccess);
        struct trial trial = random_trial(primitive, 100000);
        place_all(&trial, DEVICE);
        check(trial);
        cr_expect_eq(cudaGetLastError(), error, "%s", function_name(primitive));
    }
}
