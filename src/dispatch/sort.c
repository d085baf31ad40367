#include "dispatch/ordering.h"

static lks_status check(struct call *call)
{
    struct row_order *arguments = call->arguments;
    struct operand *operands = call->operands;
    LKS_TRY(lks_check_rows(arguments->order, &operands[KEYS], &arguments->length));
    for (int i = VALUES; i <= VALUES_OUT; i++)
        if (lks_is_given(&operands[i]))
            LKS_TRY(lks_check_shape(&operands[i], operands[KEYS].view, 1, "that of keys"));
    return lks_check_keys_and_values(call, arguments->length);
}

static lks_status launch(struct engine *engine, const struct call *call,
                         const lks_array *const *views)
{
    const struct row_order *arguments = call->arguments;
    const struct sort_task task = {
        .key_type = views[KEYS]->type,
        .descending = arguments->order == LKS_DESCENDING,
        .value_width = lks_width_if_used(call, VALUES_OUT),
        .rows = call->operands[KEYS].size / arguments->length,
        .length = arguments->length,
        .keys = views[KEYS]->data,
        .values = lks_data_if_used(call, views, VALUES),
        .keys_out = lks_data_if_used(call, views, KEYS_OUT),
        .values_out = lks_data_if_used(call, views, VALUES_OUT),
    };
    return engine->backend->sort(engine, &task);
}

static const struct primitive sort = {"lks_sort", check, .launch = launch,
                                      .note = lks_note_row_order};

lks_status lks_sort(lks_context *context, lks_order order, lks_array keys, lks_array values,
                    lks_array keys_out, lks_array values_out)
{
    struct call call = {
        .primitive = &sort,
        .arguments = &(struct row_order){.order = order},
        OPERANDS({"keys", &keys, .use = READ}, {"values", &values, .use = READ | OPTIONAL},
                 {"keys_out", &keys_out, .use = WRITE | OPTIONAL | IN_PLACE},
                 {"values_out", &values_out, .use = WRITE | OPTIONAL | OVER_SECOND}),
    };
    return lks_run(context, &call);
}
