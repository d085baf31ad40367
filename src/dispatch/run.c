/* The one path that every call takes. */
#include "core/float_mode.h"
#include "dispatch/check.h"
#include "dispatch/context.h"
#include "dispatch/stage.h"
#include "dispatch/verify.h"

__attribute__((noinline)) static lks_status execute_staged(const struct route *route,
                                                           const struct call *call)
{
    if (!call->primitive->launch)
        return lks_move_operand(route, &call->operands[0], &call->operands[1]);
    if (route->checker)
        return lks_verify(route, call);
    struct staging staging;
    LKS_TRY(lks_compute(route, route->engine, call, &staging));
    return lks_deliver(call, &staging);
}

/* A plain call that stays on one host engine has nothing to stage. */
LKS_INLINE lks_status execute(const struct route *route, const struct call *call)
{
    if (!call->plain || route->device || route->checker || !call->primitive->launch)
        return execute_staged(route, call);
    const lks_array *views[MAX_OPERANDS];
    for (int i = 0; i < call->count; i++)
        views[i] = call->operands[i].view;
    return call->primitive->launch(route->engine, call, views);
}

LKS_INLINE lks_status run_checked(lks_context *context, struct call *call, bool staged)
{
    if (!lks_has_work(call))
        return LKS_OK;
    struct route route;
    LKS_TRY(lks_open_route(context, call, &route));
    return lks_close_route(&route, staged ? execute_staged(&route, call) : execute(&route, call));
}

static lks_status run(lks_context *context, struct call *call)
{
    if (!context)
        LKS_TRY(lks_resolve_context(&context));
    if (context->detour) {
        call->origin = (uint8_t)context->origin;
        return context->detour(context, call);
    }
    LKS_TRY(lks_check_call(call));
    return run_checked(context, call, false);
}

lks_status lks_run_checked(lks_context *context, struct call *call)
{
    return run_checked(context, call, call->origin != 0);
}

lks_status lks_run_from_origin(lks_context *context, struct call *call)
{
    LKS_TRY(lks_check_call(call));
    return lks_run_checked(context, call);
}

lks_status lks_run(lks_context *context, struct call *call)
{
    lks_float_mode callers_mode;
    lks_float_mode_enter(&callers_mode);
    const lks_status status = lks_report(call->primitive->name, run(context, call));
    lks_float_mode_leave(&callers_mode);
    return status;
}
