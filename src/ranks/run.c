/* A call across ranks starts as its local namesake, on a stand-in context that takes it over once
 * it is described. So it is checked and traced like that, under its own name. */
#include "dispatch/check.h"
#include "ranks/job.h"
#include "trace/trace.h"

struct stand_in {
    lks_context context;
    struct job job;
    lks_status status;
};

static lks_status run(struct job *job, struct call *call)
{
    const lks_status resolved = lks_resolve_context(&job->context);
    if (resolved != LKS_OK)
        return lks_meet(job, resolved);
    lks_context *context = job->context;
    call->origin = (uint8_t)context->origin;
    lks_status status = lks_check_call(call);
    if (!lks_is_tracing(context))
        return lks_exchange(job, status);

    struct trace_record record;
    const enum trace_scope scope = job->call->kind == ACROSS_SCAN ? TRACE_LOCAL : TRACE_REPLICATED;
    status = lks_trace_begin(context, call, status, scope, &record);
    lks_status (*const detour)(lks_context *, struct call *) = context->detour;
    lks_bypass_trace(context);
    status = lks_exchange(job, status);
    context->detour = detour;
    return lks_trace_end(context, call, &record, status);
}

static lks_status take_over(lks_context *context, struct call *call)
{
    struct stand_in *stand_in = (struct stand_in *)context;
    struct primitive primitive = *call->primitive;
    primitive.name = lks_collective_name(stand_in->job.call->kind);
    struct call renamed = *call;
    renamed.primitive = &primitive;
    stand_in->status = run(&stand_in->job, &renamed);
    return LKS_OK;
}

lks_status lks_run_collective_(int protocol, lks_context *context, const struct ranks *ranks,
                               const struct collective *collective)
{
    if (protocol != RANKS_PROTOCOL)
        return LKS_FAIL(LKS_ERROR_UNAVAILABLE,
                        "liblockstep-mpi has protocol %d, and liblockstep %d: use both from one "
                        "release",
                        protocol, RANKS_PROTOCOL);
    const char *name = lks_collective_name(collective->kind);
    if (ranks->status != LKS_OK)
        return LKS_FAIL(ranks->status, "%s: %s", name, ranks->cause);
    struct stand_in stand_in = {
        .context.detour = take_over,
        .job = {.context = context, .ranks = ranks, .call = collective},
    };
    lks_call_locally(&stand_in.context, collective);
    return lks_report(name, stand_in.status);
}
