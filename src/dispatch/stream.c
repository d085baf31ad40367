/* How a context reaches a GPU, and waits for its stream. */
#include "core/error.h"
#include "cuda/gpu.h"
#include "dispatch/context.h"

lks_status lks_need_device(int device)
{
    const char *why_none;
    const int count = lks_cuda_count(&why_none);
    if (count == 0)
        return LKS_FAIL(LKS_ERROR_UNAVAILABLE, "%s", why_none);
    if (device >= count)
        return LKS_FAIL(LKS_ERROR_UNAVAILABLE, "there is no CUDA device %d: the last one is %d",
                        device, count - 1);
    return LKS_OK;
}

lks_status lks_need_gpu(lks_context *context)
{
    if (context->gpu)
        return LKS_OK;
    LKS_TRY(lks_need_device(context->device));
    return lks_cuda_create(&context->gpu);
}

lks_status lks_enter_gpu(lks_context *context, int *device, bool queued)
{
    LKS_TRY(lks_need_gpu(context));
    if (*device < 0)
        *device = context->device;
    return context->gpu->backend->enter(context->gpu, device, context->stream, queued);
}

lks_status lks_finish(struct engine *gpu, bool queued)
{
    LKS_TRY(gpu->backend->wait(gpu));
    return gpu->backend->take_fault(gpu, queued);
}

static lks_status wait_on(lks_context *context, int device)
{
    LKS_TRY(lks_enter_gpu(context, &device, false));
    const lks_status status = lks_finish(context->gpu, true);
    context->gpu->backend->leave(context->gpu);
    context->queued_on &= ~((uint64_t)1 << device);
    return status;
}

static lks_status wait_on_all(lks_context *context)
{
    /* A context that has never met a GPU or a stream has no reason to start CUDA. */
    if (!context->queued_on)
        return context->gpu || context->stream ? wait_on(context, -1) : LKS_OK;
    while (context->queued_on) /* each device has a legacy stream of its own */
        LKS_TRY(wait_on(context, __builtin_ctzll(context->queued_on)));
    return LKS_OK;
}

static lks_status synchronize(lks_context *context)
{
    LKS_TRY(lks_resolve_context(&context));
    const lks_status status = wait_on_all(context);
    if (!context->bad_data.chars[0] || (status != LKS_OK && status != LKS_ERROR_DATA))
        return status;
    lks_set_error("%s", context->bad_data.chars);
    context->bad_data.chars[0] = 0;
    return LKS_ERROR_DATA;
}

lks_status lks_synchronize(lks_context *context)
{
    return lks_report(__func__, synchronize(context));
}
