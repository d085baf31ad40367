/* Memory for programs that include no CUDA header. */
#include "core/error.h"
#include "cuda/gpu.h"
#include "dispatch/context.h"
#include "dispatch/view.h"

#include <stdlib.h>

enum { HOST_ALIGNMENT = 64 };

static bool can_use_gpu(const lks_context *context)
{
    const char *why_none;
    if (context->mode == MODE_AUTO)
        return lks_cuda_count(&why_none) > 0;
    return context->mode != MODE_CPU && context->gpu;
}

static lks_status allocate(lks_context *context, size_t bytes, void **data)
{
    if (!data)
        return LKS_REFUSE("data is NULL");
    *data = NULL;
    LKS_TRY(lks_resolve_context(&context));
    if (bytes == 0)
        return LKS_OK;
    if (bytes > (uint64_t)LKS_MAX_BYTES)
        return LKS_FAIL(LKS_ERROR_MEMORY, "no memory for %zu bytes", bytes);
    if (!can_use_gpu(context)) {
        if (posix_memalign(data, HOST_ALIGNMENT, bytes) != 0)
            return LKS_FAIL(LKS_ERROR_MEMORY, "no host memory for %zu bytes", bytes);
        return LKS_OK;
    }
    int device = -1;
    LKS_TRY(lks_enter_gpu(context, &device, false));
    const lks_status status = context->gpu->backend->allocate(context->gpu, bytes, data);
    context->gpu->backend->leave(context->gpu);
    return status;
}

lks_status lks_alloc(lks_context *context, size_t bytes, void **data)
{
    return lks_report(__func__, allocate(context, bytes, data));
}

static lks_status deallocate(lks_context *context, void *data)
{
    enum memory_kind memory = HOST_MEMORY;
    int device = -1;
    if (data && lks_cuda_is_loaded())
        LKS_TRY(lks_cuda_locate("data", data, &memory, &device));
    if (memory == HOST_MEMORY) {
        free(data);
        return LKS_OK;
    }
    LKS_TRY(lks_resolve_context(&context));
    LKS_TRY(lks_enter_gpu(context, &device, false));
    const lks_status status = context->gpu->backend->deallocate(context->gpu, data);
    context->gpu->backend->leave(context->gpu);
    return status;
}

lks_status lks_free(lks_context *context, void *data)
{
    return lks_report(__func__, deallocate(context, data));
}
