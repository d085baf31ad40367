#include "streams.h"

#include "dispatch/context.h"

#include <stdatomic.h>
#include <unistd.h>

void assert_cuda(cudaError_t error, const char *call)
{
    cr_assert(error == cudaSuccess, "%s: %s", call, cudaGetErrorString(error));
}

cudaStream_t stream;

lks_context *context_on_own_stream(const char *backend, int wait)
{
    require_gpu();
    if (!stream)
        ASSERT_CUDA(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    lks_context *context = new_context(backend);
    ASSERT_OK(lks_context_set_stream(context, stream, wait));
    return context;
}

struct trial solved_on_device(struct trial trial, lks_context *context, enum layout layout)
{
    trial.context = context;
    if (layout != DENSE)
        rearrange_all(&trial, 2, layout);
    place_all(&trial, DEVICE);
    solve(&trial);
    return trial;
}

static atomic_bool gate_is_open, gate_gave_way;

static void wait_at_gate(void *unused)
{
    (void)unused;
    for (int milliseconds = 0; !gate_is_open && !gate_gave_way; milliseconds++) {
        usleep(1000);
        gate_gave_way = milliseconds > 5000;
    }
}

void close_gate(void)
{
    gate_is_open = false;
    ASSERT_CUDA(cudaLaunchHostFunc(stream, wait_at_gate, NULL));
}

bool open_gate(void)
{
    gate_is_open = true;
    return !gate_gave_way;
}

static void dawdle(void *unused)
{
    (void)unused;
    usleep(20000);
}

void dawdle_on_stream(void)
{
    ASSERT_CUDA(cudaLaunchHostFunc(stream, dawdle, NULL));
}

cudaGraphExec_t end_capture(void)
{
    cudaGraph_t graph;
    cudaGraphExec_t executable;
    ASSERT_CUDA(cudaStreamEndCapture(stream, &graph));
    ASSERT_CUDA(cudaGraphInstantiateWithFlags(&executable, graph, 0));
    ASSERT_CUDA(cudaGraphDestroy(graph));
    return executable;
}

struct gpu *gpu_of(lks_context *context)
{
    ASSERT_OK(lks_resolve_context(&context));
    ASSERT_OK(lks_enter_gpu(context, &(int){-1}, false));
    context->gpu->backend->leave(context->gpu);
    return lks_cuda_of(context->gpu)->gpu;
}

uint64_t pool_bytes(const lks_context *context, enum cudaMemPoolAttr attribute)
{
    uint64_t bytes;
    ASSERT_CUDA(cudaMemPoolGetAttribute(((const struct cuda_engine *)context->gpu)->gpu->pool,
                                        attribute, &bytes));
    return bytes;
}
