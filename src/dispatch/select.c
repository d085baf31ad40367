/* Nonzero is a select of positions. */
#include "core/layout.h"
#include "dispatch/check.h"

enum { MASK, OUT, COUNT, IN };

static lks_status check_count(const struct operand *count)
{
    LKS_TRY(lks_check_type(count, LKS_I64, "that of a count"));
    return lks_check_size(count, 1, "the count is a scalar");
}

static lks_status check_nonzero(struct call *call)
{
    LKS_TRY(lks_check_index(&call->operands[OUT], call->operands[MASK].size - 1 + call->origin));
    return check_count(&call->operands[COUNT]);
}

static lks_status check_select(struct call *call)
{
    const struct operand *in = &call->operands[IN];
    LKS_TRY(lks_check_size(&call->operands[MASK], in->size, "as many as in"));
    LKS_TRY(lks_check_type(&call->operands[OUT], in->view->type, "that of in"));
    return check_count(&call->operands[COUNT]);
}

static lks_status launch(struct engine *engine, const struct call *call,
                         const lks_array *const *views)
{
    const bool positions = call->primitive->check == check_nonzero;
    const struct select_task task = {
        .n = call->operands[MASK].size,
        .capacity = call->operands[OUT].size,
        .positions = positions,
        .origin = call->origin,
        .width = lks_width(views[OUT]->type),
        .mask = lks_merge_axes(views[MASK]),
        .in = positions ? LKS_NONE : lks_merge_axes(views[IN]),
        .out = views[OUT]->data,
        .found = call->operands[COUNT].use ? views[COUNT]->data : NULL,
    };
    return engine->backend->select(engine, &task);
}

/* The call's own count may be left out. */
static lks_status confine(lks_context *context, const struct call *call, struct span *spans)
{
    int64_t found;
    LKS_TRY(lks_reduce(context, LKS_COUNT_NONZERO, *call->operands[MASK].view, LKS_SCALAR(&found)));
    spans[OUT].count = lks_min(found, spans[OUT].count);
    return LKS_OK;
}

lks_status lks_nonzero(lks_context *context, lks_array in, lks_array indices, lks_array count)
{
    static const struct primitive nonzero = {__func__, check_nonzero, .launch = launch,
                                             .confine = confine};
    struct call call = {
        .primitive = &nonzero,
        OPERANDS({"in", &in, .use = READ | ANY_STRIDES},
                 {"indices", &indices, .use = WRITE | IN_PART},
                 {"count", &count, .use = WRITE | OPTIONAL}),
    };
    return lks_run(context, &call);
}

lks_status lks_select(lks_context *context, lks_array in, lks_array mask, lks_array out,
                      lks_array count)
{
    static const struct primitive by_mask = {__func__, check_select, .launch = launch,
                                             .confine = confine};
    struct call call = {
        .primitive = &by_mask,
        OPERANDS({"mask", &mask, .use = READ | ANY_STRIDES}, {"out", &out, .use = WRITE | IN_PART},
                 {"count", &count, .use = WRITE | OPTIONAL},
                 {"in", &in, .use = READ | ANY_STRIDES | SPARSE}),
    };
    return lks_run(context, &call);
}
