/* Scans of a whole array, and along an axis. */
#include "core/layout.h"
#include "dispatch/check.h"
#include "dispatch/lines.h"
#include "dispatch/operators.h"
#include "trace/fields.h"

enum { IN, OUT };

struct arguments {
    lks_op op;
    lks_scan_kind kind;
    int axis;
};

static lks_status check_whole(struct call *call)
{
    const struct arguments *arguments = call->arguments;
    struct operand *in = &call->operands[IN], *out = &call->operands[OUT];
    LKS_TRY(lks_check_scan(arguments->op, arguments->kind, in, out));
    if (arguments->kind == LKS_INCLUSIVE)
        return lks_check_size(out, in->size, "as many as in, in an inclusive scan");
    if (out->size == in->size + 1)
        return LKS_OK;
    return lks_check_size(out, in->size, "as many as in, or one more for the total");
}

static lks_status check_axis(struct call *call)
{
    const struct arguments *arguments = call->arguments;
    const lks_array *in = call->operands[IN].view;
    struct operand *out = &call->operands[OUT];
    LKS_TRY(lks_check_scan(arguments->op, arguments->kind, &call->operands[IN], out));
    if (arguments->axis < 0 || arguments->axis >= in->rank)
        return LKS_REFUSE("axis is %d, and in has rank %d", arguments->axis, in->rank);
    return lks_check_shape(out, in, 1, "that of in");
}

/* `out_along` has a line's outputs. */
static lks_status launch_lines(struct engine *engine, const struct arguments *arguments,
                               const lks_array *in, uint32_t axes, const lks_array *out_across,
                               const lks_array *out_along)
{
    struct axes_task task = {
        .op = arguments->op,
        .exclusive = arguments->kind == LKS_EXCLUSIVE,
        .outputs = lks_size(out_along),
    };
    lks_cut_lines(in, axes, out_across, &task);
    task.out.along = lks_merge_axes(out_along);
    if (!lks_is_flat(&task.in) || !lks_is_flat(&task.out))
        return engine->backend->scan_axis(engine, &task);

    const struct scan_task flat = {
        .op = task.op,
        .in_type = in->type,
        .out_type = out_along->type,
        .exclusive = task.exclusive,
        .n = task.length,
        .outputs = task.outputs,
        .in = in->data,
        .out = out_along->data,
    };
    return engine->backend->scan(engine, &flat);
}

static lks_status launch_whole(struct engine *engine, const struct call *call,
                               const lks_array *const *views)
{
    const lks_array one_line = lks_pick_axes(views[OUT], 0);
    return launch_lines(engine, call->arguments, views[IN], UINT32_MAX, &one_line, views[OUT]);
}

static lks_status launch_axis(struct engine *engine, const struct call *call,
                              const lks_array *const *views)
{
    const struct arguments *arguments = call->arguments;
    const uint32_t axes = 1U << arguments->axis;
    const lks_array out = lks_conform(views[OUT], views[IN]);
    const lks_array across = lks_pick_axes(&out, ~axes), along = lks_pick_axes(&out, axes);
    return launch_lines(engine, arguments, views[IN], axes, &across, &along);
}

static void note(const struct call *call, struct text *line)
{
    const struct arguments *arguments = call->arguments;
    lks_note_op(line, arguments->op);
    lks_note_kind(line, arguments->kind);
    if (call->primitive->check == check_axis)
        lks_note_integer(line, "axis", arguments->axis);
}

static lks_status run(lks_context *context, const struct primitive *primitive,
                      struct arguments arguments, const lks_array *in, const lks_array *out)
{
    struct call call = {
        .primitive = primitive,
        .arguments = &arguments,
        OPERANDS({"in", in, .use = READ | ANY_STRIDES},
                 {"out", out, .use = WRITE | IN_PLACE | ANY_STRIDES}),
    };
    return lks_run(context, &call);
}

lks_status lks_scan(lks_context *context, lks_op op, lks_scan_kind kind, lks_array in,
                    lks_array out)
{
    static const struct primitive whole = {__func__, check_whole, .launch = launch_whole,
                                           .note = note};
    return run(context, &whole, (struct arguments){op, kind, 0}, &in, &out);
}

lks_status lks_scan_axis(lks_context *context, lks_op op, lks_scan_kind kind, lks_array in,
                         int axis, lks_array out)
{
    static const struct primitive along_axis = {__func__, check_axis, .launch = launch_axis,
                                                .note = note};
    return run(context, &along_axis, (struct arguments){op, kind, axis}, &in, &out);
}
