#include "dispatch/ordering.h"

enum { IN, OUT, INDICES };

static int64_t k_of(const struct operand *output)
{
    const lks_array *view = output->view;
    return view->rank > 0 ? view->shape[view->rank - 1] : 1;
}

static lks_status check(struct call *call)
{
    struct row_order *arguments = call->arguments;
    struct operand *operands = call->operands;
    LKS_TRY(lks_check_rows(arguments->order, &operands[IN], &arguments->length));
    LKS_TRY(lks_check_type(&operands[OUT], operands[IN].view->type, "that of in"));
    LKS_TRY(lks_check_positions(call, &operands[INDICES], arguments->length - 1));

    const struct operand *first = &operands[lks_is_given(&operands[OUT]) ? OUT : INDICES];
    if (!lks_is_given(first))
        return LKS_OK;
    arguments->k = k_of(first);
    if (arguments->k > arguments->length)
        return LKS_REFUSE("k, the last extent of %s, is %" PRId64
                          ", and a row of in has only %" PRId64 " elements",
                          first->name, arguments->k, arguments->length);
    lks_array like = *operands[IN].view;
    like.shape[like.rank - 1] = arguments->k;
    for (int i = OUT; i <= INDICES; i++)
        if (lks_is_given(&operands[i]))
            LKS_TRY(lks_check_shape(&operands[i], &like, 1, "k for each row of in"));
    return LKS_OK;
}

static lks_status launch(struct engine *engine, const struct call *call,
                         const lks_array *const *views)
{
    const struct row_order *arguments = call->arguments;
    const struct top_k_task task = {
        .type = views[IN]->type,
        .descending = arguments->order == LKS_DESCENDING,
        .index_width = lks_width_if_used(call, INDICES),
        .rows = call->operands[IN].size / arguments->length,
        .length = arguments->length,
        .k = arguments->k,
        .in = views[IN]->data,
        .out = lks_data_if_used(call, views, OUT),
        .indices = lks_data_if_used(call, views, INDICES),
    };
    return engine->backend->top_k(engine, &task);
}

static const struct primitive top_k = {"lks_top_k", check, .launch = launch,
                                       .note = lks_note_row_order};

lks_status lks_top_k(lks_context *context, lks_order order, lks_array in, lks_array out,
                     lks_array indices)
{
    struct call call = {
        .primitive = &top_k,
        .arguments = &(struct row_order){.order = order},
        OPERANDS({"in", &in, .use = READ}, {"out", &out, .use = WRITE | OPTIONAL},
                 {"indices", &indices, .use = WRITE | OPTIONAL}),
    };
    return lks_run(context, &call);
}
