#include "dispatch/check.h"

enum { IN, OUT };

struct arguments {
    lks_op op;
    lks_scan_kind kind;
};

static lks_status check(struct call *call)
{
    const struct arguments *arguments = call->arguments;
    const struct operand *in = &call->operands[IN], *out = &call->operands[OUT];
    LKS_TRY(lks_check_operator(arguments->op, in, out));
    if (arguments->kind == LKS_INCLUSIVE)
        return lks_check_size(out, in->size, "as many as in, in an inclusive scan");
    if (arguments->kind != LKS_EXCLUSIVE)
        return LKS_REFUSE("kind is %d, which is neither LKS_INCLUSIVE nor LKS_EXCLUSIVE",
                          (int)arguments->kind);
    if (out->size == in->size + 1)
        return LKS_OK;
    return lks_check_size(out, in->size, "as many as in, or one more for the total");
}

static lks_status launch(struct engine *engine, const struct call *call,
                         const lks_array *const *views)
{
    const struct arguments *arguments = call->arguments;
    const struct scan_task task = {
        .op = arguments->op,
        .in_type = views[IN]->type,
        .out_type = views[OUT]->type,
        .exclusive = arguments->kind == LKS_EXCLUSIVE,
        .n = call->operands[IN].size,
        .outputs = call->operands[OUT].size,
        .in = views[IN]->data,
        .out = views[OUT]->data,
    };
    return engine->backend->scan(engine, &task);
}

static const struct primitive scan = {.name = "lks_scan", .check = check, .launch = launch};

lks_status lks_scan(lks_context *context, lks_op op, lks_scan_kind kind, lks_array in,
                    lks_array out)
{
    struct call call = {
        .primitive = &scan,
        .arguments = &(struct arguments){op, kind},
        .operands = {{"in", &in, .use = READ}, {"out", &out, .use = WRITE | IN_PLACE}},
    };
    return lks_run(context, &call);
}
