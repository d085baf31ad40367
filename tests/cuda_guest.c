/* The library among a program's own CUDA contexts, threads and streams. */
#include "support/streams.h"

#include "core/system.h"
#include "cuda/driver.h"

#include <dlfcn.h>
#include <pthread.h>

static void *current_context(void)
{
    void *context = NULL;
    cr_assert(lks_cuda_driver()->current_context(&context) == 0);
    return context;
}

/* Host operands, since making device ones could itself set a context. */
static void assert_context_kept(void *expected)
{
    lks_context *context = new_context("cuda");
    FOR_EACH_PRIMITIVE(primitive) {
        struct trial trial = random_trial(primitive, 10000);
        trial.context = context;
        place_all(&trial, HOST);
        check(trial);
        cr_assert_eq(current_context(), expected, "%s", function_name(primitive));
    }
    void *data;
    ASSERT_OK(lks_alloc(context, 100, &data));
    ASSERT_OK(lks_free(context, data));
    ASSERT_OK(lks_synchronize(context));
    EXPECT_FAILURE(lks_alloc(context, (size_t)1 << 55, &data), LKS_ERROR_MEMORY, "device");
    lks_context_destroy(context);
    cr_assert_eq(current_context(), expected);
}

Test(cuda_guest, a_thread_without_a_context_is_left_without_one)
{
    require_gpu();
    assert_context_kept(NULL);
}

Test(cuda_guest, a_context_of_the_callers_own_stays_current)
{
    require_gpu();
    int (*create)(void **context, unsigned flags, int device);
    cr_assert(lks_look_up(dlopen("libcuda.so.1", RTLD_NOW), "cuCtxCreate_v2", &create));
    void *own;
    cr_assert(create(&own, 0, 0) == 0);
    assert_context_kept(own);
}

Test(cuda_guest, code_for_the_oldest_gpus_keeps_to_48_kib_of_shared_memory)
{
    require_gpu_backend();
    const struct gpu *gpu = gpu_of(NULL);
    if (gpu->architecture >= 80)
        cr_skip_test("this needs a build with -Dcuda-archs=75-virtual, or such a GPU");
    cr_expect_leq(gpu->shared_bytes + STATIC_SHARED_BYTES, 48 << 10);
}

enum { WORKERS = 8, STREAMS = 2, ROUNDS = 10 };

/* Each worker has a call of each primitive. */
static struct trial trials[WORKERS * PRIMITIVES], loaded[WORKERS * PRIMITIVES];

/* Makes contexts and streams, queues calls on them in turn, and ends them, over and over. */
static void *queue_all(void *own)
{
    bool right = true;
    for (int round = 0; round < ROUNDS; round++) {
        lks_context *contexts[STREAMS] = {0};
        cudaStream_t streams[STREAMS] = {0};
        for (int i = 0; i < STREAMS; i++)
            right = right && lks_context_create("cuda", &contexts[i]) == LKS_OK &&
                    cudaStreamCreateWithFlags(&streams[i], cudaStreamNonBlocking) == cudaSuccess &&
                    lks_context_set_stream(contexts[i], streams[i], 0) == LKS_OK;
        FOR_EACH_PRIMITIVE(primitive) {
            struct trial *trial = (struct trial *)own + primitive;
            trial->context = contexts[(primitive + round) % STREAMS];
            right = right && run(trial) == LKS_OK;
        }
        for (int i = 0; i < STREAMS; i++) {
            right = right && lks_synchronize(contexts[i]) == LKS_OK;
            lks_context_destroy(contexts[i]);
            right = right && cudaStreamDestroy(streams[i]) == cudaSuccess;
        }
    }
    return right ? NULL : strdup(lks_last_error());
}

Test(cuda_guest, many_contexts_queue_on_many_streams_from_many_threads)
{
    require_gpu_backend();
    for (int i = 0; i < COUNT_OF(trials); i++) {
        struct trial trial = random_trial(i % PRIMITIVES, ragged_size(10 + (int)random_below(8)));
        trial.beta = 0;
        trials[i] = solved_on_device(trial, NULL, random_below(4) ? DENSE : SPACED);
    }
    load_all(trials, COUNT_OF(trials), loaded);
    pthread_t threads[WORKERS];
    for (int i = 0; i < WORKERS; i++)
        cr_assert(pthread_create(&threads[i], NULL, queue_all, loaded + i * PRIMITIVES) == 0);
    FOR_EACH(thread, threads) {
        void *message = NULL;
        cr_assert(pthread_join(*thread, &message) == 0 && !message, "%s", (char *)message);
    }
    assert_outputs_of_all(trials, COUNT_OF(trials));
}
