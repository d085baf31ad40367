#include "dispatch/check.h"

enum { A, B, DIFFERENCE };

static lks_status check(struct call *call)
{
    const struct operand *a = &call->operands[A], *b = &call->operands[B];
    LKS_TRY(lks_check_type(b, a->view->type, "that of a"));
    LKS_TRY(lks_check_size(b, a->size, "as many as a"));
    return call->operands[DIFFERENCE].view->data ? LKS_OK : LKS_REFUSE("difference is NULL");
}

static lks_status launch(struct engine *engine, const struct call *call,
                         const lks_array *const *views)
{
    const struct compare_task task = {
        .type = views[A]->type,
        .n = call->operands[A].size,
        .a = views[A]->data,
        .b = views[B]->data,
        .out = views[DIFFERENCE]->data,
    };
    LKS_TRY(engine->backend->compare(engine, &task));
    const struct increment_task first = {sizeof task.out->first, 1, &task.out->first};
    return call->origin ? engine->backend->increment(engine, &first) : LKS_OK;
}

lks_status lks_compare(lks_context *context, lks_array a, lks_array b, lks_difference *difference)
{
    static const struct primitive compare = {__func__, check, .launch = launch};
    const lks_array words = lks_vector(difference, LKS_U64, sizeof *difference / sizeof(uint64_t));
    struct call call = {
        .primitive = &compare,
        OPERANDS({"a", &a, .use = READ}, {"b", &b, .use = READ},
                 {"difference", &words, .use = WRITE}),
    };
    return lks_run(context, &call);
}
