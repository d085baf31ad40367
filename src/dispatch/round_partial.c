#include "dispatch/check.h"
#include "dispatch/operators.h"

enum { WORDS, OUT };

static lks_status check(struct call *call)
{
    const struct operand *words = &call->operands[WORDS], *out = &call->operands[OUT];
    int64_t count;
    LKS_TRY(lks_check_type(words, LKS_I64, "that of a partial"));
    LKS_TRY(lks_count_partials(words, &count));
    if (!lks_is_float(out->view->type))
        return LKS_REFUSE("out has type %s, and needs F32 or F64", lks_type_name(out->view->type));
    return lks_check_size(out, count, "one for each partial in words");
}

static lks_status launch(struct engine *engine, const struct call *call,
                         const lks_array *const *views)
{
    const struct round_task task = {
        .type = views[OUT]->type,
        .count = call->operands[OUT].size,
        .words = views[WORDS]->data,
        .out = views[OUT]->data,
    };
    return engine->backend->round_partial(engine, &task);
}

lks_status lks_round_partial(lks_context *context, lks_array words, lks_array out)
{
    static const struct primitive round_partial = {__func__, check, .launch = launch};
    struct call call = {
        .primitive = &round_partial,
        OPERANDS({"words", &words, .use = READ}, {"out", &out, .use = WRITE}),
    };
    return lks_run(context, &call);
}
