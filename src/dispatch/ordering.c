#include "dispatch/ordering.h"

#include "trace/fields.h"

void lks_note_row_order(const struct call *call, struct text *line)
{
    const struct row_order *arguments = call->arguments;
    lks_note_order(line, arguments->order);
}

lks_status lks_check_positions(const struct call *call, struct operand *out, int64_t last)
{
    if (lks_is_given(out))
        out->use |= FROM_ZERO;
    return lks_check_index(out, last + call->origin);
}

lks_status lks_check_keys_and_values(struct call *call, int64_t length)
{
    struct operand *operands = call->operands;
    if (!lks_is_given(&operands[VALUES_OUT]))
        operands[VALUES].use = 0;
    LKS_TRY(lks_check_type(&operands[KEYS_OUT], operands[KEYS].view->type, "that of keys"));
    if (!lks_is_given(&operands[VALUES]))
        return lks_check_positions(call, &operands[VALUES_OUT], length - 1);
    return lks_check_type(&operands[VALUES_OUT], operands[VALUES].view->type, "that of values");
}

lks_status lks_check_rows(lks_order order, const struct operand *keys, int64_t *length)
{
    if (order != LKS_ASCENDING && order != LKS_DESCENDING)
        return LKS_REFUSE("order is %d, and needs to be LKS_ASCENDING or LKS_DESCENDING",
                          (int)order);
    if (keys->view->rank == 0)
        return LKS_REFUSE("%s has rank 0, and needs a last axis to order along", keys->name);
    *length = keys->view->shape[keys->view->rank - 1];
    return LKS_OK;
}
