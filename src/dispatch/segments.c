/* Reductions and scans of segments. */
#include "dispatch/check.h"
#include "dispatch/operators.h"
#include "trace/fields.h"

enum { IN, CUTS, OUT };

struct arguments {
    lks_op op;
    lks_scan_kind kind; /* 0 in a reduction */
    bool by_parents;
    int64_t count; /* of segments; the check finds it */
};

static lks_status count_by_offsets(struct call *call)
{
    struct arguments *arguments = call->arguments;
    const struct operand *offsets = &call->operands[CUTS];
    LKS_TRY(lks_check_index(offsets, 0));
    if (offsets->size == 0)
        return LKS_REFUSE("offsets has 0 elements, and needs one more than there are segments");
    arguments->count = offsets->size - 1;
    return LKS_OK;
}

static lks_status count_results(lks_op op, const struct operand *out, int64_t *count)
{
    *count = out->size;
    return op == LKS_SUM_PARTIAL ? lks_count_partials(out, count) : LKS_OK;
}

static lks_status check_offsets(struct call *call)
{
    const struct arguments *arguments = call->arguments;
    struct operand *out = &call->operands[OUT];
    int64_t results;
    LKS_TRY(lks_check_operator(arguments->op, &call->operands[IN], out));
    LKS_TRY(count_by_offsets(call));
    LKS_TRY(count_results(arguments->op, out, &results));
    if (arguments->op == LKS_SUM_PARTIAL)
        return lks_check_size(&call->operands[CUTS], results + 1, "one more than out has partials");
    return lks_check_size(out, arguments->count, "one for each segment, so one less than offsets");
}

static lks_status check_parents(struct call *call)
{
    struct arguments *arguments = call->arguments;
    const struct operand *in = &call->operands[IN], *parents = &call->operands[CUTS];
    LKS_TRY(lks_check_operator(arguments->op, in, &call->operands[OUT]));
    LKS_TRY(lks_check_index(parents, 0));
    LKS_TRY(lks_check_size(parents, in->size, "as many as in"));
    return count_results(arguments->op, &call->operands[OUT], &arguments->count);
}

static lks_status check_scan(struct call *call)
{
    const struct arguments *arguments = call->arguments;
    struct operand *in = &call->operands[IN], *out = &call->operands[OUT];
    LKS_TRY(lks_check_scan(arguments->op, arguments->kind, in, out));
    LKS_TRY(count_by_offsets(call));
    out->use |= IN_PLACE | IN_PART;
    return lks_check_size(out, in->size, "as many as in");
}

static lks_status launch(struct engine *engine, const struct call *call,
                         const lks_array *const *views)
{
    const struct arguments *arguments = call->arguments;
    const struct segments_task task = {
        .op = lks_backend_operator(arguments->op, views[IN]->type),
        .in_type = views[IN]->type,
        .out_type = views[OUT]->type,
        .exclusive = arguments->kind == LKS_EXCLUSIVE,
        .by_parents = arguments->by_parents,
        .n = call->operands[IN].size,
        .count = arguments->count,
        .cuts = {views[CUTS]->type, views[CUTS]->data, call->origin},
        .in = views[IN]->data,
        .out = views[OUT]->data,
    };
    const struct backend *backend = engine->backend;
    return (arguments->kind ? backend->scan_segments : backend->reduce_segments)(engine, &task);
}

static void note(const struct call *call, struct text *line)
{
    const struct arguments *arguments = call->arguments;
    lks_note_op(line, arguments->op);
    if (call->primitive->check == check_scan)
        lks_note_kind(line, arguments->kind);
}

/* The offsets have not been checked yet. */
static lks_status confine(lks_context *context, const struct call *call, struct span *spans)
{
    const lks_array offsets = *call->operands[CUTS].view;
    const lks_op extremes[] = {LKS_MIN, LKS_MAX};
    int64_t ends[LKS_COUNT_OF(extremes)];
    for (size_t i = 0; i < LKS_COUNT_OF(extremes); i++) {
        union {
            int32_t narrow;
            int64_t wide;
        } offset;
        LKS_TRY(lks_reduce(context, extremes[i], offsets, lks_scalar(&offset, offsets.type)));
        const int64_t end =
            lks_position_at((struct positions){offsets.type, &offset, call->origin}, 0);
        ends[i] = lks_min(lks_max(end, 0), call->operands[IN].size);
    }
    spans[IN] = (struct span){ends[0], lks_max(ends[1] - ends[0], 0)};
    if (call->operands[OUT].use & IN_PART)
        spans[OUT] = spans[IN];
    return LKS_OK;
}

static lks_status run(lks_context *context, const struct primitive *primitive,
                      struct arguments arguments, const lks_array *in, const lks_array *cuts,
                      const lks_array *out)
{
    struct call call = {
        .primitive = primitive,
        .arguments = &arguments,
        OPERANDS({"in", in, .use = READ},
                 {arguments.by_parents ? "parents" : "offsets", cuts, .use = READ | CHECKED},
                 {"out", out, .use = WRITE}),
    };
    return lks_run(context, &call);
}

lks_status lks_reduce_segments(lks_context *context, lks_op op, lks_array in, lks_array offsets,
                               lks_array out)
{
    static const struct primitive by_offsets = {__func__, check_offsets, .launch = launch,
                                                .note = note, .confine = confine};
    return run(context, &by_offsets, (struct arguments){.op = op}, &in, &offsets, &out);
}

lks_status lks_reduce_parents(lks_context *context, lks_op op, lks_array in, lks_array parents,
                              lks_array out)
{
    static const struct primitive by_parents = {__func__, check_parents, .launch = launch,
                                                .note = note};
    return run(context, &by_parents, (struct arguments){.op = op, .by_parents = true}, &in,
               &parents, &out);
}

lks_status lks_scan_segments(lks_context *context, lks_op op, lks_scan_kind kind, lks_array in,
                             lks_array offsets, lks_array out)
{
    static const struct primitive scan = {__func__, check_scan, .launch = launch, .note = note,
                                          .confine = confine};
    return run(context, &scan, (struct arguments){.op = op, .kind = kind}, &in, &offsets, &out);
}
