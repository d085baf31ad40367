#include "dispatch/check.h"

enum { IN, OUT };

static lks_status check(struct call *call)
{
    const lks_op *op = call->arguments;
    LKS_TRY(lks_check_operator(*op, &call->operands[IN], &call->operands[OUT]));
    return lks_check_size(&call->operands[OUT], 1, "the result is a scalar");
}

static lks_status launch(struct engine *engine, const struct call *call,
                         const lks_array *const *views)
{
    const struct reduce_task task = {
        .op = *(const lks_op *)call->arguments,
        .in_type = views[IN]->type,
        .out_type = views[OUT]->type,
        .n = call->operands[IN].size,
        .in = views[IN]->data,
        .out = views[OUT]->data,
    };
    return engine->backend->reduce(engine, &task);
}

static const struct primitive reduce = {.name = "lks_reduce", .check = check, .launch = launch};

lks_status lks_reduce(lks_context *context, lks_op op, lks_array in, lks_array out)
{
    struct call call = {
        .primitive = &reduce,
        .arguments = &op,
        .operands = {{"in", &in, .use = READ}, {"out", &out, .use = WRITE}},
    };
    return lks_run(context, &call);
}
