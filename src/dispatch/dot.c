#include "core/layout.h"
#include "dispatch/check.h"
#include "dispatch/operators.h"
#include "trace/fields.h"

enum { X, Y, OUT };

static lks_status check(struct call *call)
{
    const lks_op op = *(const lks_op *)call->arguments;
    struct operand *operands = call->operands;
    if (op != LKS_SUM && !lks_is_exact(op))
        return LKS_REFUSE("op is %d, and needs to be LKS_SUM, LKS_SUM_EXACT or LKS_SUM_PARTIAL",
                          (int)op);
    LKS_TRY(lks_check_operator(op, &operands[X], &operands[OUT]));
    LKS_TRY(lks_check_operator(op, &operands[Y], &operands[OUT]));
    LKS_TRY(lks_check_size(&operands[Y], operands[X].size, "as many as x"));
    return lks_check_one_result(op, &operands[OUT]);
}

static lks_status launch(struct engine *engine, const struct call *call,
                         const lks_array *const *views)
{
    const lks_op op = *(const lks_op *)call->arguments;
    const struct dot_task task = {
        .op = lks_backend_operator(op, views[X]->type),
        .type = op == LKS_SUM_PARTIAL ? LKS_F64 : views[OUT]->type,
        .n = call->operands[X].size,
        .x = lks_merge_axes(views[X]),
        .y = lks_merge_axes(views[Y]),
        .out = views[OUT]->data,
    };
    return engine->backend->dot(engine, &task);
}

static void note(const struct call *call, struct text *line)
{
    lks_note_op(line, *(const lks_op *)call->arguments);
}

static const struct primitive dot = {"lks_dot", check, .launch = launch, .note = note};

lks_status lks_dot(lks_context *context, lks_op op, lks_array x, lks_array y, lks_array out)
{
    struct call call = {
        .primitive = &dot,
        .arguments = &op,
        OPERANDS({"x", &x, .use = READ | ANY_STRIDES}, {"y", &y, .use = READ | ANY_STRIDES},
                 {"out", &out, .use = WRITE}),
    };
    return lks_run(context, &call);
}
