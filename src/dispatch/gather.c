#include "core/layout.h"
#include "dispatch/check.h"
#include "dispatch/lines.h"

enum { IN, INDICES, OUT };

static lks_status check(struct call *call)
{
    const lks_array *in = call->operands[IN].view;
    const struct operand *indices = &call->operands[INDICES], *out = &call->operands[OUT];
    if (in->rank == 0)
        return LKS_REFUSE("in has rank 0, and needs a first axis to take entries of");
    LKS_TRY(lks_check_index(indices, 0));
    LKS_TRY(lks_check_type(out, in->type, "that of in"));
    int64_t shape[LKS_MAX_RANK];
    memcpy(shape, in->shape, sizeof shape);
    shape[0] = indices->size;
    return lks_check_size(out, lks_count_elements(in->rank, shape),
                          "an entry of in for each of the indices");
}

static lks_status launch(struct engine *engine, const struct call *call,
                         const lks_array *const *views)
{
    const lks_array *in = views[IN], entry = lks_pick_axes(in, ~1U);
    const int64_t count = call->operands[INDICES].size, size = call->operands[OUT].size / count;
    const bool has_elements = call->operands[IN].size > 0; /* else its strides mean nothing */
    const struct gather_task task = {
        .count = count,
        .entries = in->shape[0],
        .stride = has_elements && in->shape[0] > 1 ? in->stride[0] : 0,
        .size = size,
        .entry = has_elements ? lks_merge_axes(&entry) : lks_vector(in->data, in->type, size),
        .indices = {views[INDICES]->type, views[INDICES]->data, call->origin},
        .out = views[OUT]->data,
    };
    return engine->backend->gather(engine, &task);
}

static const struct primitive gather = {.name = "lks_gather", .check = check, .launch = launch};

lks_status lks_gather(lks_context *context, lks_array in, lks_array indices, lks_array out)
{
    struct call call = {
        .primitive = &gather,
        OPERANDS({"in", &in, .use = READ | ANY_STRIDES | SPARSE},
                 {"indices", &indices, .use = READ | CHECKED}, {"out", &out, .use = WRITE}),
    };
    return lks_run(context, &call);
}
