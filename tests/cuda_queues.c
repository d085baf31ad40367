/* Calls that are only queued or captured: many in a row, and those that meet bad data. */
#include "support/faults.h"
#include "support/streams.h"

enum { CALLS = 3 * PRIMITIVES };

/* Calls of every primitive and of many sizes in a random order, each on operands of its own. */
static struct trial trials[CALLS], loaded[CALLS];

/* Only the loaded ones get the context, which may be gone when the others are described. */
static void load_calls(lks_context *context, int count)
{
    load_all(trials, count, loaded);
    for (int i = 0; i < count; i++)
        loaded[i].context = context;
}

static void prepare_calls(lks_context *context)
{
    clear_arena();
    for (int i = 0; i < CALLS; i++) {
        const int64_t other = random_below(i + 1), n = ragged_size(7 + 6 * (i / PRIMITIVES));
        const enum primitive_id primitive = i % PRIMITIVES;
        trials[i] = trials[other];
        trials[other] = solved_on_device(random_trial(primitive, primitive == MATMUL ? n / 16 : n),
                                         NULL, DENSE);
    }
    load_calls(context, CALLS);
}

static void queue_calls(int first, int end)
{
    for (int i = first; i < end; i++)
        ASSERT_OK(run(&loaded[i]));
}

Test(cuda_queues, different_calls_follow_each_other)
{
    lks_context *context = context_on_own_stream("cuda", 0);
    for (int round = 0; round < 3; round++) {
        prepare_calls(context);
        queue_calls(0, CALLS);
        ASSERT_OK(lks_synchronize(context));
        assert_outputs_of_all(trials, CALLS);
    }
    lks_context_destroy(context);
}

/* The gate keeps the first stream's calls waiting while later ones could run. Some are waited for
 * once it is open. */
Test(cuda_queues, the_stream_may_change_between_calls)
{
    lks_context *context = context_on_own_stream("cuda", 0);
    cudaStream_t streams[] = {stream, NULL, NULL, NULL};
    for (int i = 2; i < COUNT_OF(streams); i++)
        ASSERT_CUDA(cudaStreamCreateWithFlags(&streams[i], cudaStreamNonBlocking));
    prepare_calls(context);
    for (int round = 0; round < 6; round++) {
        load_calls(context, CALLS);
        if (round % 2)
            close_gate();
        for (int i = 0; i < CALLS; i++) {
            const int wait = round % 2 == 0 && random_below(8) == 0;
            ASSERT_OK(lks_context_set_stream(context, RANDOM_ENTRY(streams), wait));
            queue_calls(i, i + 1);
        }
        open_gate();
        ASSERT_CUDA(cudaDeviceSynchronize());
        ASSERT_OK(lks_synchronize(context));
        assert_outputs_of_all(trials, CALLS);
    }
    lks_context_destroy(context);
}

Test(cuda_queues, a_stream_may_be_destroyed_once_the_context_has_left_it)
{
    lks_context *context = context_on_own_stream("cuda", 0);
    prepare_calls(context);
    for (int i = 0; i < CALLS; i++) {
        cudaStream_t passing;
        ASSERT_CUDA(cudaStreamCreateWithFlags(&passing, cudaStreamNonBlocking));
        ASSERT_OK(lks_context_set_stream(context, passing, 0));
        queue_calls(i, i + 1);
        ASSERT_OK(lks_context_set_stream(context, stream, 0));
        ASSERT_CUDA(cudaStreamDestroy(passing));
    }
    lks_context_destroy(context);
    ASSERT_CUDA(cudaDeviceSynchronize());
    assert_outputs_of_all(trials, CALLS);
}

/* Each context's successor may be given the memory that it had. */
Test(cuda_queues, work_outlives_the_context_that_queued_it)
{
    require_gpu();
    prepare_calls(NULL);
    for (int i = 0; i < CALLS; i += 3) {
        lks_context *context = context_on_own_stream("cuda", 0);
        for (int call = i; call < i + 3; call++)
            loaded[call].context = context;
        queue_calls(i, i + 3);
        lks_context_destroy(context);
    }
    ASSERT_CUDA(cudaStreamSynchronize(stream));
    assert_outputs_of_all(trials, CALLS);
}

/* Strided operands take several blocks of scratch, whose frees are held up with the call. */
Test(cuda_queues, a_context_may_be_destroyed_while_its_scratch_is_in_use)
{
    require_gpu();
    const struct trial trial = solved_on_device(random_trial(SPLIT, 5000), NULL, SPACED);
    struct trial call = load(&trial);
    for (int round = 0; round < 40; round++) {
        call.context = context_on_own_stream("cuda", 0);
        dawdle_on_stream();
        ASSERT_OK(run(&call));
        lks_context_destroy(call.context);
    }
    ASSERT_CUDA(cudaStreamSynchronize(stream));
    assert_outputs(&trial);
}

static cudaGraphExec_t capture(const struct trial *calls, int count)
{
    ASSERT_CUDA(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    for (int i = 0; i < count; i++)
        ASSERT_OK(run(&calls[i]));
    return end_capture();
}

Test(cuda_queues, a_graph_runs_beside_the_calls_of_its_context)
{
    lks_context *context = context_on_own_stream("cuda", 0);
    cudaStream_t other;
    ASSERT_CUDA(cudaStreamCreateWithFlags(&other, cudaStreamNonBlocking));
    prepare_calls(context);
    cudaGraphExec_t graph = capture(loaded, CALLS / 2);
    for (int round = 0; round < 4; round++) {
        load_calls(context, CALLS);
        ASSERT_CUDA(cudaGraphLaunch(graph, other));
        queue_calls(CALLS / 2, CALLS);
        ASSERT_CUDA(cudaStreamSynchronize(other));
        ASSERT_OK(lks_synchronize(context));
        assert_outputs_of_all(trials, CALLS);
    }
    ASSERT_CUDA(cudaGraphExecDestroy(graph));
    lks_context_destroy(context);
}

/* Two bad calls and a sound one, all loaded. */
enum { BAD, ALSO_BAD, SOUND, MIXED };

static void prepare_mixed(lks_context *context, enum primitive_id primitive, int64_t n)
{
    clear_arena();
    trials[BAD] = faulty_trial(primitive, n);
    trials[ALSO_BAD] = faulty_trial(RANDOM_ENTRY(checking_primitives), 100);
    trials[SOUND] = solved_on_device(random_trial(primitive, n), NULL, DENSE);
    for (int i = BAD; i < SOUND; i++)
        place_all(&trials[i], DEVICE);
    load_calls(context, MIXED);
}

static const int64_t sizes[] = {100, 300000};

Test(cuda_queues, bad_data_is_reported_by_the_next_synchronize_and_once)
{
    lks_context *context = context_on_own_stream("cuda", 0);
    FOR_EACH(primitive, checking_primitives)
        FOR_EACH(n, sizes) {
            prepare_mixed(context, *primitive, *n);
            queue_calls(BAD, MIXED);
            assert_fault_reported(lks_synchronize(context), &trials[BAD]);
            ASSERT_OK(lks_synchronize(context));
            assert_outputs_of_all(trials, MIXED);

            queue_calls(SOUND, MIXED);
            ASSERT_OK(lks_synchronize(context));
            queue_calls(ALSO_BAD, MIXED);
            assert_fault_reported(lks_synchronize(context), &trials[ALSO_BAD]);
        }
    lks_context_destroy(context);
}

/* The first synchronize comes while the bad call is still held up on the stream that was left. */
Test(cuda_queues, bad_data_on_an_earlier_stream_is_reported_once_it_has_been_met)
{
    lks_context *context = context_on_own_stream("cuda", 0);
    for (int calls_between = 0; calls_between < 2; calls_between++) {
        prepare_mixed(context, REDUCE_SEGMENTS, 100);
        queue_calls(BAD, MIXED); /* to load a kernel would wait for the gate */
        assert_fault_reported(lks_synchronize(context), &trials[BAD]);

        close_gate();
        queue_calls(BAD, ALSO_BAD);
        ASSERT_OK(lks_context_set_stream(context, NULL, 0));
        queue_calls(SOUND, SOUND + calls_between);
        ASSERT_OK(lks_synchronize(context));
        cr_assert(open_gate());
        ASSERT_CUDA(cudaStreamSynchronize(stream));
        assert_fault_reported(lks_synchronize(context), &trials[BAD]);
        ASSERT_OK(lks_context_set_stream(context, stream, 0));
    }
    lks_context_destroy(context);
}

static lks_status run_and_wait(const struct trial *call)
{
    ASSERT_OK(lks_context_set_stream(call->context, stream, 1));
    const lks_status status = run(call);
    ASSERT_OK(lks_context_set_stream(call->context, stream, 0));
    return status;
}

Test(cuda_queues, a_call_that_waits_reports_only_its_own_bad_data)
{
    lks_context *context = context_on_own_stream("cuda", 0);
    FOR_EACH(primitive, checking_primitives)
        FOR_EACH(n, sizes) {
            prepare_mixed(context, *primitive, *n);
            queue_calls(BAD, ALSO_BAD);
            ASSERT_OK(run_and_wait(&loaded[SOUND]));
            assert_fault_reported(run_and_wait(&loaded[ALSO_BAD]), &trials[ALSO_BAD]);
            assert_fault_reported(lks_synchronize(context), &trials[BAD]);
            assert_outputs_of_all(trials, MIXED);

            assert_fault_reported(run_and_wait(&loaded[BAD]), &trials[BAD]);
            ASSERT_OK(lks_synchronize(context));
        }
    lks_context_destroy(context);
}

Test(cuda_queues, each_context_has_its_own_bad_data)
{
    lks_context *context = context_on_own_stream("cuda", 0);
    FOR_EACH(primitive, checking_primitives) {
        prepare_mixed(context_on_own_stream("cuda", 0), *primitive, 300000);
        loaded[SOUND].context = context;
        queue_calls(BAD, MIXED);
        ASSERT_OK(lks_synchronize(context));
        queue_calls(BAD, SOUND);
        lks_context_destroy(loaded[BAD].context);

        lks_context *successor = loaded[SOUND].context = context_on_own_stream("cuda", 0);
        queue_calls(SOUND, MIXED);
        ASSERT_OK(lks_synchronize(successor));
        assert_outputs_of_all(trials, MIXED);
        lks_context_destroy(successor);
    }
    lks_context_destroy(context);
}

/* Replays a captured sound trial, with its last position or edge as it was or bad. With a context,
 * that must report what the graph met. */
static void replay(cudaGraphExec_t graph, struct trial trial, lks_context *context, bool spoiled)
{
    const lks_array *entries = checked_operand(&trial);
    const int64_t last = size_of(entries) - 1;
    const uint64_t right = get_bits(entries, last);
    set_bits(entries, last, spoiled ? bad_bits(&trial, last) : right);
    load(&trial);
    ASSERT_CUDA(cudaGraphLaunch(graph, stream));
    if (context && spoiled)
        assert_fault_reported(lks_synchronize(context), &trial);
    if (context)
        ASSERT_OK(lks_synchronize(context));
    ASSERT_CUDA(cudaStreamSynchronize(stream));
    (spoiled ? assert_only_outputs_written : assert_outputs)(&trial);
    set_bits(entries, last, right);
}

/* The capture is the first that the context sees of the GPU. */
Test(cuda_queues, a_graph_meets_bad_data_in_any_replay_and_outlives_its_context)
{
    FOR_EACH(primitive, checking_primitives)
        FOR_EACH(n, sizes) {
            lks_context *context = context_on_own_stream("cuda", 0);
            struct trial trial = solved_on_device(random_trial(*primitive, *n), context, DENSE);
            const struct trial call = load(&trial);
            cudaGraphExec_t graph = capture(&call, 1);
            trial.context = NULL;
            for (int round = 0; round < 5; round++)
                replay(graph, trial, context, round % 3 != 0);
            lks_context_destroy(context);

            lks_context *successor = context_on_own_stream("cuda", 0);
            ASSERT_OK(lks_synchronize(successor));
            for (int round = 0; round < 3; round++)
                replay(graph, trial, NULL, round != 1);
            ASSERT_OK(lks_synchronize(successor));
            ASSERT_CUDA(cudaGraphExecDestroy(graph));
            ASSERT_OK(lks_context_set_stream(successor, stream, 1));
            trial.context = successor;
            check(trial);
            lks_context_destroy(successor);
        }
}
