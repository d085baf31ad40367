#include "dispatch/route.h"

/* Where a call's data is. Managed memory counts as the device's. */
struct whereabouts {
    unsigned host_use, device_use; /* the uses of the operands on each side, or-ed */
    int device;                    /* -1 if no operand has one */
};

static lks_status locate(struct call *call, struct whereabouts *where)
{
    const bool ask = lks_cuda_is_loaded();
    const struct operand *bound = NULL; /* the first in a device's own memory */
    *where = (struct whereabouts){.device = -1};
    for (struct operand *operand = call->operands; operand < call->operands + call->count;
         operand++) {
        int device = -1;
        if (ask && operand->use)
            LKS_TRY(lks_cuda_locate(operand->name, operand->view->data, &operand->memory, &device));
        if (lks_travels_by_value(operand))
            continue;
        if (operand->memory == HOST_MEMORY) {
            where->host_use |= operand->use;
            continue;
        }
        where->device_use |= operand->use;
        if (!bound)
            where->device = device;
        if (operand->memory != DEVICE_MEMORY)
            continue;
        if (device != where->device)
            return LKS_REFUSE("%s is on CUDA device %d, and %s on device %d", operand->name, device,
                              bound->name, where->device);
        bound = operand;
    }
    return LKS_OK;
}

static bool computes_on_gpu(const lks_context *context, const struct call *call,
                            const struct whereabouts *where)
{
    if (context->mode == MODE_CPU || context->portable)
        return false;
    if (context->mode != MODE_AUTO && call->primitive->launch)
        return true;
    /* Follow the inputs, and with none the outputs. Host data is never moved to the GPU. */
    return where->device_use & READ ? !(where->host_use & READ) : !where->host_use;
}

lks_status lks_open_gpu_route(lks_context *context, struct call *call, struct route *route)
{
    struct whereabouts where;
    LKS_TRY(locate(call, &where));
    const bool on_gpu = computes_on_gpu(context, call, &where);
    const bool verifies = route->checker != NULL;
    route->queued = on_gpu && !verifies && !where.host_use && !context->wait;
    if (!on_gpu && !where.device_use)
        return LKS_OK;

    LKS_TRY(lks_enter_gpu(context, &where.device, route->queued));
    route->device = context->gpu;
    if (on_gpu)
        route->engine = context->gpu;
    if (route->queued)
        context->queued_on |= (uint64_t)1 << where.device;

    /* Work on the stream may still be writing what the CPU is about to touch. */
    if (on_gpu && !verifies && !(where.host_use & READ))
        return LKS_OK;
    const lks_status status = route->device->backend->wait(route->device);
    if (status != LKS_OK)
        route->device->backend->leave(route->device);
    return status;
}

lks_status lks_close_gpu_route(const struct route *route, lks_status status)
{
    struct engine *device = route->device;
    device->backend->release(device);
    /* Even after a failure, since a copy may still be reading the caller's host memory. */
    if (!route->queued && status != LKS_ERROR_DEVICE) {
        const lks_status waited = lks_finish(device, false);
        status = waited != LKS_OK ? waited : status;
    }
    device->backend->leave(device);
    return status;
}
