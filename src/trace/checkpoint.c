/* A checkpoint is a call that has a record and nothing to run. */
#include "dispatch/check.h"
#include "trace/fields.h"
#include "trace/trace.h"

enum { IN, IDS };

static lks_status check(struct call *call)
{
    if (!call->arguments)
        return LKS_REFUSE("label is NULL");
    return lks_check_ids(&call->operands[IDS], &call->operands[IN]);
}

static void note(const struct call *call, struct text *line)
{
    if (call->arguments)
        lks_note_text(line, "label", call->arguments);
}

/* It is never called. To have one is to be routed as lks_digest is, behind the stream's work. */
static lks_status launch(struct engine *engine, const struct call *call,
                         const lks_array *const *views)
{
    (void)engine, (void)call, (void)views;
    return LKS_OK;
}

static const struct primitive checkpoint = {"lks_checkpoint", check, .launch = launch,
                                            .note = note};

__attribute__((noinline)) static lks_status
log_checkpoint(lks_context *context, const char *label, const lks_array *in, const lks_array *ids)
{
    struct call call = {
        .primitive = &checkpoint,
        .arguments = (void *)label,
        OPERANDS({"in", in, .use = READ | CHECKED}, {"ids", ids, .use = READ | OPTIONAL}),
        .origin = (uint8_t)context->origin,
    };
    struct trace_record record;
    const lks_status status = lks_trace_begin(context, &call, lks_check_call(&call),
                                              ids->type ? TRACE_SUMMED : TRACE_LOCAL, &record);
    return lks_trace_end(context, &call, &record, status);
}

lks_status lks_checkpoint(lks_context *context, const char *label, lks_array in, lks_array ids)
{
    if (!context)
        LKS_TRY(lks_report(__func__, lks_resolve_context(&context)));
    if (!lks_is_tracing(context))
        return LKS_OK;
    return lks_report(__func__, log_checkpoint(context, label, &in, &ids));
}
