/* Reductions of a whole array, and over axes. */
#include "core/layout.h"
#include "dispatch/check.h"
#include "dispatch/lines.h"
#include "dispatch/operators.h"
#include "trace/fields.h"

#include <inttypes.h>

enum { IN, OUT };

struct arguments {
    lks_op op;
    uint32_t axes;
};

static lks_status check_whole(struct call *call)
{
    const struct arguments *arguments = call->arguments;
    LKS_TRY(lks_check_operator(arguments->op, &call->operands[IN], &call->operands[OUT]));
    return lks_check_one_result(arguments->op, &call->operands[OUT]);
}

static lks_status check_axes(struct call *call)
{
    const struct arguments *arguments = call->arguments;
    struct operand *in = &call->operands[IN], *out = &call->operands[OUT];
    LKS_TRY(lks_check_operator(arguments->op, in, out));
    if (arguments->axes >> in->view->rank)
        return LKS_REFUSE("axes is 0x%" PRIx32 ", which names axis %d, and in has rank %d",
                          arguments->axes, 63 - lks_leading_zeros(arguments->axes), in->view->rank);

    const lks_array kept = lks_pick_axes(in->view, ~arguments->axes);
    if (arguments->op == LKS_SUM_PARTIAL)
        return lks_check_shape(out, &kept, LKS_PARTIAL_WORDS,
                               "the axes of in that are not reduced, and the words of a partial");
    out->use |= ANY_STRIDES;
    return lks_check_shape(out, &kept, 1, "the axes of in that are not reduced");
}

static lks_status launch_flat(struct engine *engine, lks_op op, const lks_array *in, int64_t n,
                              const lks_array *out)
{
    const struct reduce_task task = {
        .op = lks_backend_operator(op, in->type),
        .in_type = in->type,
        .out_type = out->type,
        .n = n,
        .in = in->data,
        .out = out->data,
    };
    return engine->backend->reduce(engine, &task);
}

__attribute__((noinline)) static lks_status
launch_axes(struct engine *engine, const struct call *call, const lks_array *const *views)
{
    const struct arguments *arguments = call->arguments;
    const lks_op op = lks_backend_operator(arguments->op, views[IN]->type);
    lks_array results = *views[OUT];
    if (op == LKS_SUM_PARTIAL) {
        results = lks_vector(results.data, LKS_I64, call->operands[OUT].size / LKS_PARTIAL_WORDS);
        results.stride[0] = LKS_PARTIAL_WORDS;
    }
    const lks_array kept = lks_pick_axes(views[IN], ~arguments->axes);
    results = lks_conform(&results, &kept);

    struct axes_task task = {.op = op};
    lks_cut_lines(views[IN], arguments->axes, &results, &task);
    if (!lks_is_locating(op) && !lks_order_matters(op, kept.type))
        lks_order_by_address(&task.in);
    if (lks_is_flat(&task.in))
        return launch_flat(engine, op, &task.in.along, task.length, &results);
    return engine->backend->reduce_axes(engine, &task);
}

/* Axes that merge into one come back to the flat kernel. */
static lks_status launch_whole(struct engine *engine, const struct call *call,
                               const lks_array *const *views)
{
    const struct arguments *arguments = call->arguments;
    const int64_t n = call->operands[IN].size;
    if (n > 0 && !call->plain)
        return launch_axes(engine, call, views);
    return launch_flat(engine, arguments->op, views[IN], n, views[OUT]);
}

static void note(const struct call *call, struct text *line)
{
    const struct arguments *arguments = call->arguments;
    lks_note_op(line, arguments->op);
    if (call->primitive->check == check_axes)
        lks_note_integer(line, "axes", arguments->axes);
}

static lks_status run(lks_context *context, const struct primitive *primitive,
                      struct arguments arguments, const lks_array *in, const lks_array *out)
{
    struct call call = {
        .primitive = primitive,
        .arguments = &arguments,
        OPERANDS({"in", in, .use = READ | ANY_STRIDES}, {"out", out, .use = WRITE}),
    };
    return lks_run(context, &call);
}

lks_status lks_reduce(lks_context *context, lks_op op, lks_array in, lks_array out)
{
    static const struct primitive whole = {__func__, check_whole, .launch = launch_whole,
                                           .note = note};
    return run(context, &whole, (struct arguments){op, UINT32_MAX}, &in, &out);
}

lks_status lks_reduce_axes(lks_context *context, lks_op op, lks_array in, uint32_t axes,
                           lks_array out)
{
    static const struct primitive over_axes = {__func__, check_axes, .launch = launch_axes,
                                               .note = note};
    return run(context, &over_axes, (struct arguments){op, axes}, &in, &out);
}
