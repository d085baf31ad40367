/* Traces of work on a GPU: the user's own kernels, queued calls and graphs. */
#include "heat.h"

#include "support/faults.h"
#include "support/streams.h"

#include "cuda/driver.h"

#include <stdlib.h>

TRACE_SUITE_ON_CPU(trace_cuda); /* each test names the backend of its contexts */

/* The page's kernel, less its shared memory. An operation that names its rounding is not fused. */
static const char diffusion_code[] = ".version 7.0\n"
                                     ".target sm_75\n"
                                     ".address_size 64\n"
                                     ".visible .entry diffuse(.param .u64 u, .param .u64 next) {\n"
                                     "  .reg .pred last;\n"
                                     "  .reg .u32 thread, cell, before, behind;\n"
                                     "  .reg .u64 from, to, address;\n"
                                     "  .reg .f32 own, left, right, twice, sum;\n"
                                     "  ld.param.u64 from, [u];\n"
                                     "  ld.param.u64 to, [next];\n"
                                     "  mov.u32 thread, %tid.x;\n"
                                     "  mov.u32 cell, %ctaid.x;\n"
                                     "  mad.lo.u32 cell, cell, 256, thread;\n"
                                     "  add.u32 before, cell, 1023;\n"
                                     "  and.b32 before, before, 1023;\n"
                                     "  add.u32 behind, cell, 1;\n"
                                     "  setp.eq.u32 last, thread, 255;\n"
                                     "  selp.u32 behind, cell, behind, last;\n"
                                     "  mad.wide.u32 address, cell, 4, from;\n"
                                     "  ld.f32 own, [address];\n"
                                     "  mad.wide.u32 address, before, 4, from;\n"
                                     "  ld.f32 left, [address];\n"
                                     "  mad.wide.u32 address, behind, 4, from;\n"
                                     "  ld.f32 right, [address];\n"
                                     "  add.rn.f32 sum, left, right;\n"
                                     "  add.rn.f32 twice, own, own;\n"
                                     "  sub.rn.f32 sum, sum, twice;\n"
                                     "  mul.rn.f32 sum, sum, 0f3DCCCCCD;\n"
                                     "  add.rn.f32 sum, own, sum;\n"
                                     "  mad.wide.u32 address, cell, 4, to;\n"
                                     "  st.f32 [address], sum;\n"
                                     "  ret;\n"
                                     "}\n";

/* The kernel starts late, so whatever does not wait for it sees what was there before. */
static void diffuse_on_device(const float *u, float *next)
{
    static void *library, *kernel;
    const struct driver *driver = lks_cuda_driver();
    if (!kernel)
        cr_assert(driver->load_library(&library, diffusion_code, NULL, NULL, 0, NULL, NULL, 0) ==
                      0 &&
                  driver->find_kernel(&kernel, library, "diffuse") == 0);
    dawdle_on_stream();
    void *arguments[] = {&u, &next};
    cr_assert(driver->launch(kernel, CELLS / TILE, 1, 1, TILE, 1, 1, 0, stream, arguments, NULL) ==
              0);
}

static void queue_on_own_stream(lks_context *context)
{
    if (!stream)
        ASSERT_CUDA(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    ASSERT_OK(lks_context_set_stream(context, stream, 0));
}

static lks_context *queuing_context(const char *trace)
{
    require_gpu();
    lks_context *context = traced_context(trace, "cuda");
    queue_on_own_stream(context);
    return context;
}

Test(trace_cuda, a_planted_bug_in_the_users_kernel_is_found)
{
    require_gpu();
    find_planted_bug(diffuse_on_device, "cuda", queue_on_own_stream);
}

/* Each round starts with its own heat, and with nothing in `next`. */
static void restart(float *u, float *expected, int round)
{
    static float start[2 * CELLS];
    for (int i = 0; i < CELLS; i++)
        start[i] = (float)(i * i % 97 + round);
    diffuse_on_host(start, expected, TILE);
    ASSERT_CUDA(cudaMemcpyAsync(u, start, sizeof start, cudaMemcpyDefault, stream));
    ASSERT_CUDA(cudaStreamSynchronize(stream));
    diffuse_on_device(u, u + CELLS);
}

static void look_behind_kernel(lks_context *context, lks_context *twin, float *u, int round)
{
    float expected[CELLS];
    const lks_array next = LKS_VECTOR(u + CELLS, CELLS), on_host = LKS_VECTOR(expected, CELLS);
    uint64_t digests[2] = {0, 1};
    lks_difference difference = {.count = -1};
    restart(u, expected, round);
    ASSERT_OK(lks_digest(context, next, LKS_NONE, LKS_SCALAR(&digests[0])));
    ASSERT_OK(lks_digest(twin, on_host, LKS_NONE, LKS_SCALAR(&digests[1])));
    restart(u, expected, round + 1);
    ASSERT_OK(lks_compare(context, next, on_host, &difference));
    cr_expect(digests[0] == digests[1] && difference.count == 0);
    ASSERT_OK(lks_compare(twin, on_host, on_host, &difference));
    restart(u, expected, round + 2);
    ASSERT_OK(lks_checkpoint(context, "next", next, LKS_NONE));
    ASSERT_OK(lks_checkpoint(twin, "next", on_host, LKS_NONE));
    ASSERT_CUDA(cudaStreamSynchronize(stream));
}

Test(trace_cuda, digests_comparisons_and_checkpoints_see_what_was_queued_before)
{
    require_gpu();
    void *device, *managed, *pinned;
    const size_t bytes = 2 * CELLS * sizeof(float);
    ASSERT_CUDA(cudaMalloc(&device, bytes));
    ASSERT_CUDA(cudaMallocManaged(&managed, bytes, cudaMemAttachGlobal));
    ASSERT_CUDA(cudaMallocHost(&pinned, bytes));
    const struct {
        const char *backend;
        float *u;
    } cases[] = {
        {"cuda", device}, {"cuda", pinned}, {"auto", managed}, {"cpu", device}, {"verify", device}};

    lks_context *twin = traced_context("host", "cpu"), *untraced_twin = new_context("cpu");
    int round = 0;
    FOR_EACH(each, cases) {
        lks_context *traced = traced_context("t", each->backend);
        lks_context *untraced = new_context(each->backend);
        queue_on_own_stream(traced);
        queue_on_own_stream(untraced);
        look_behind_kernel(traced, twin, each->u, round += 3);
        look_behind_kernel(untraced, untraced_twin, each->u, round += 3);
        lks_context_destroy(traced);
        lks_context_destroy(untraced);
    }
    expect_same_texts("t", "host");
    lks_context_destroy(twin);
    lks_context_destroy(untraced_twin);
}

/* Runs a trial on the CPU, for the record that it should have. */
static void run_twin(struct trial trial, lks_context *twin, lks_status expected)
{
    trial.context = twin;
    place_all(&trial, HOST);
    const struct trial call = load(&trial);
    cr_assert(run(&call) == expected);
}

Test(trace_cuda, queued_calls_have_the_records_of_the_cpu_and_report_bad_data_later)
{
    lks_context *context = queuing_context("t"), *twin = traced_context("host", "cpu");
    FOR_EACH_PRIMITIVE(primitive) {
        const struct trial trial = solved_on_device(random_trial(primitive, 1000), context, SPACED);
        const struct trial call = load(&trial);
        ASSERT_OK(run(&call));
        ASSERT_OK(lks_synchronize(context));
        assert_outputs(&trial);
        run_twin(trial, twin, LKS_OK);
        clear_arena();
    }
    FOR_EACH(primitive, checking_primitives) {
        struct trial trials[] = {faulty_trial(*primitive, 100), faulty_trial(GATHER, 50)};
        FOR_EACH(trial, trials) {
            trial->context = context;
            place_all(trial, DEVICE);
            const struct trial call = load(trial);
            ASSERT_OK(run(&call));
            run_twin(*trial, twin, LKS_ERROR_DATA);
        }
        assert_fault_reported(lks_synchronize(context), &trials[0]);
        ASSERT_OK(lks_synchronize(context));
        clear_arena();
    }
    expect_same_texts("t", "host");
    lks_context_destroy(context);
    lks_context_destroy(twin);
}

Test(trace_cuda, captured_calls_are_logged_without_digests)
{
    lks_context *context = queuing_context("t"), *twin = traced_context("host", "cpu");
    FOR_EACH_PRIMITIVE(primitive) {
        const struct trial trial = solved_on_device(random_trial(primitive, 1000), context, DENSE);
        const struct trial call = load(&trial);
        ASSERT_CUDA(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
        ASSERT_OK(run(&call));
        ASSERT_OK(lks_checkpoint(context, "captured", call.operands[IN], LKS_NONE));
        cudaGraphExec_t graph = end_capture();
        ASSERT_CUDA(cudaGraphLaunch(graph, stream));
        ASSERT_OK(lks_synchronize(context));
        assert_outputs(&trial);
        ASSERT_CUDA(cudaGraphExecDestroy(graph));
        run_twin(trial, twin, LKS_OK);
        ASSERT_OK(lks_checkpoint(twin, "captured", trial.operands[IN], LKS_NONE));
        clear_arena();
    }
    expect_in_text("t", ":captured\n");
    expect_error("lockstep diff t host", 2, "no digests in common");

    int x = 1, y = 0;
    ASSERT_CUDA(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    EXPECT_REFUSAL(lks_reduce(context, LKS_SUM, LKS_SCALAR(&x), LKS_SCALAR(&y)), "graph capture");
    ASSERT_OK(lks_checkpoint(context, "on the host", LKS_SCALAR(&x), LKS_NONE));
    ASSERT_CUDA(cudaGraphExecDestroy(end_capture()));
    lks_context_destroy(context);
    lks_context_destroy(twin);
}

/* Asking for a GPU starts CUDA, so that comes last. */
Test(trace_cuda, tracing_work_on_the_host_leaves_cuda_unloaded)
{
    setenv("LOCKSTEP_DUMP", "2", 1);
    lks_context *context = traced_context("t", "auto");
    int x[] = {0, 1}, y[2];
    ASSERT_OK(lks_checkpoint(context, "x", LKS_VECTOR(x, 2), LKS_VECTOR(x, 2)));
    ASSERT_OK(lks_nonzero(context, LKS_VECTOR(x, 2), LKS_VECTOR(y, 2), LKS_NONE));
    lks_context_destroy(context);
    const bool loaded = lks_cuda_is_loaded();
    require_gpu();
    cr_expect(!loaded && lks_cuda_is_loaded());
}
