#include "dispatch/check.h"

enum { IN, IDS, OUT };

static lks_status check(struct call *call)
{
    const struct operand *out = &call->operands[OUT];
    LKS_TRY(lks_check_ids(&call->operands[IDS], &call->operands[IN]));
    LKS_TRY(lks_check_type(out, LKS_U64, "that of a digest"));
    return lks_check_size(out, 1, "the digest is a scalar");
}

static lks_status launch(struct engine *engine, const struct call *call,
                         const lks_array *const *views)
{
    const struct digest_task task = {
        .type = views[IN]->type,
        .n = call->operands[IN].size,
        .in = views[IN]->data,
        .ids = {views[IDS]->type, call->operands[IDS].use ? views[IDS]->data : NULL, call->origin},
        .out = views[OUT]->data,
    };
    return engine->backend->digest(engine, &task);
}

static const struct primitive digest = {.name = "lks_digest", .check = check, .launch = launch};

lks_status lks_digest(lks_context *context, lks_array in, lks_array ids, lks_array out)
{
    struct call call = {
        .primitive = &digest,
        OPERANDS({"in", &in, .use = READ}, {"ids", &ids, .use = READ | OPTIONAL},
                 {"out", &out, .use = WRITE}),
    };
    return lks_run(context, &call);
}
