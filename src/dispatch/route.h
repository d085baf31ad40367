/* Routing: which engines serve a call, and when it waits for the stream. */
#ifndef LKS_DISPATCH_ROUTE_H
#define LKS_DISPATCH_ROUTE_H

#include "dispatch/call.h"
#include "dispatch/context.h"

struct route {
    struct engine *engine;  /* computes the results */
    struct engine *checker; /* computes them again in "verify"; else NULL */
    struct engine *host;    /* moves data within host memory */
    struct engine *device;  /* likewise on the GPU; NULL if the call has no business there */
    bool queued;            /* the call returns without waiting */
};

/* The parts of the two functions below that concern a GPU. */
lks_status lks_open_gpu_route(lks_context *context, struct call *call, struct route *route);
lks_status lks_close_gpu_route(const struct route *route, lks_status status);

/* Finds where each operand lies, picks the engines, and readies them. */
LKS_INLINE lks_status lks_open_route(lks_context *context, struct call *call, struct route *route)
{
    const bool verifies = context->mode == MODE_VERIFY && call->primitive->launch;
    *route = (struct route){
        .engine = context->cpu,
        .checker = verifies ? lks_second_verified(context) : NULL,
        .host = context->cpu,
    };
    return context->gpu || lks_cuda_is_loaded() ? lks_open_gpu_route(context, call, route) : LKS_OK;
}

/* Waits unless the call is queued, and gives scratch back. Returns the call's `status`, or the
 * fault that the wait brings to light. */
LKS_INLINE lks_status lks_close_route(const struct route *route, lks_status status)
{
    if (route->device)
        status = lks_close_gpu_route(route, status);
    route->host->backend->release(route->host);
    if (route->checker && route->checker != route->host)
        route->checker->backend->release(route->checker);
    return status;
}

#endif
