/* Routing: which engines serve a call, and when it waits for the stream. */
#ifndef LKS_DISPATCH_ROUTE_H
#define LKS_DISPATCH_ROUTE_H

#include "dispatch/call.h"

struct route {
    struct engine *engine;  /* computes the results */
    struct engine *checker; /* computes them again in "verify"; else NULL */
    struct engine *host;    /* moves data within host memory */
    struct engine *device;  /* likewise on the GPU; NULL if the call has no business there */
    bool queued;            /* the call returns without waiting */
};

/* Finds where each operand lies, picks the engines, and readies them. */
lks_status lks_open_route(lks_context *context, struct call *call, struct route *route);

/* Waits unless the call is queued, and gives scratch back. Returns the call's `status`, or the
 * fault that the wait brings to light. */
lks_status lks_close_route(const struct route *route, lks_status status);

#endif
