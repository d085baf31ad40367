/* Users' kernels on a GPU's streams and in its graphs. */
#include "support/kernels.h"
#include "support/reference.h"
#include "support/streams.h"

/* `factor` is in host memory. */
static struct kernel_trial scale_and_sum(lks_context *context, const float *factor, int64_t n)
{
    static const lks_kernel *kernel;
    if (!kernel)
        kernel = KERNEL("T a, inout T x, sum T s, sum_exact T e", .map = "e = s = x *= a;");
    struct kernel_trial trial = {kernel, 1, DEVICE, context, .count = 0};
    const lks_array x = new_vector(LKS_F32, n);
    fill_with_reals(x);
    add_input(&trial, LKS_SCALAR(factor));
    const lks_array scaled = add_output(&trial, x);
    for (int64_t i = 0; i < n; i++)
        set_real(&scaled, i, get_real(&x, i) * *factor);
    reference_reduce(LKS_SUM, scaled, add_output(&trial, new_vector(LKS_F32, 1)));
    reference_reduce(LKS_SUM_EXACT, scaled, add_output(&trial, new_vector(LKS_F32, 1)));
    return trial;
}

Test(kernel_cuda, is_only_queued_and_takes_host_scalars_by_value)
{
    lks_context *context = context_on_own_stream("auto", 0);
    float factor = 1.3F;
    const struct kernel_trial trial = scale_and_sum(context, &factor, 300001);
    struct kernel_trial loaded = load_kernel(&trial);
    ASSERT_OK(run_kernel(&loaded));
    ASSERT_OK(lks_synchronize(context));

    loaded = load_kernel(&trial);
    close_gate();
    ASSERT_OK(run_kernel(&loaded));
    factor = 0;
    cr_expect(open_gate(), "the call waited");
    ASSERT_OK(lks_synchronize(context));
    assert_kernel_outputs(&trial);
    lks_context_destroy(context);
}

Test(kernel_cuda, is_compiled_under_capture_and_replayed)
{
    lks_context *context = context_on_own_stream("cuda", 0);
    const float factor = -0.7F;
    const struct kernel_trial trial = scale_and_sum(context, &factor, 100003);
    const struct kernel_trial larger = scale_and_sum(context, &factor, 1000003);
    const struct kernel_trial loaded = load_kernel(&trial);
    ASSERT_CUDA(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    ASSERT_OK(run_kernel(&loaded));
    cudaGraphExec_t graph = end_capture();

    const struct kernel_trial other = load_kernel(&larger);
    ASSERT_OK(run_kernel(&other));
    ASSERT_OK(lks_synchronize(context));
    assert_kernel_outputs(&larger);
    for (int replay = 0; replay < 2; replay++) {
        load_kernel(&trial);
        ASSERT_CUDA(cudaGraphLaunch(graph, stream));
        ASSERT_OK(lks_synchronize(context));
        assert_kernel_outputs(&trial);
    }
    ASSERT_CUDA(cudaGraphExecDestroy(graph));
    lks_context_destroy(context);
}

Test(kernel_cuda, takes_every_kind_of_memory_on_every_backend)
{
    static const char *const backends[] = {"cpu", "cuda", "auto", "verify"};
    require_gpu_backend();
    FOR_EACH(backend, backends) {
        lks_context *context = context_on_own_stream(*backend, 1);
        for (enum memory memory = HOST; memory < MEMORIES; memory++) {
            const float factor = 3;
            struct kernel_trial trial = scale_and_sum(context, &factor, ragged_size(12));
            trial.arguments[0] = new_copy(trial.arguments[0], DENSE);
            trial.memory = memory;
            check_kernel(&trial);
        }
        lks_context_destroy(context);
    }
}

Test(kernel_cuda, reports_a_queued_fault_after_the_kernel_is_destroyed)
{
    lks_context *context = context_on_own_stream("cuda", 0);
    lks_kernel *kernel;
    ASSERT_OK(lks_kernel_create(
        SOURCE("raw T weights, out T y", .map = "y = weights[lks_index(0)];"), &kernel));
    struct kernel_trial trial = {kernel, 0, DEVICE, context, .count = 0};
    add_input(&trial, new_vector(LKS_I32, 999));
    add_input(&trial, new_vector(LKS_I32, 1000));
    const struct kernel_trial loaded = load_kernel(&trial);
    ASSERT_OK(run_kernel(&loaded));
    lks_kernel_destroy(kernel);
    EXPECT_FAILURE(lks_synchronize(context), LKS_ERROR_DATA,
                   "weights[999] is outside the 999 elements");
    ASSERT_OK(lks_synchronize(context));
    lks_context_destroy(context);
}
