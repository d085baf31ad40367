/* What split, sort and top-k share. */
#ifndef LKS_DISPATCH_ORDERING_H
#define LKS_DISPATCH_ORDERING_H

#include "dispatch/check.h"

/* The first operands of a split and of a sort. */
enum { KEYS, VALUES, KEYS_OUT, VALUES_OUT };

/* The arguments of a sort and of a top-k. */
struct row_order {
    lks_order order;
    int64_t length, k; /* found by the check; only a top-k has k */
};

void lks_note_row_order(const struct call *call, struct text *line);

/* An output of positions, which kernels count from 0 up to `last`. It may be left out. */
lks_status lks_check_positions(const struct call *call, struct operand *out, int64_t last);

/* Checks the types of those operands, where keys are ordered in rows of `length`. Values that go
 * nowhere lose their use. */
lks_status lks_check_keys_and_values(struct call *call, int64_t length);

/* Checks an order, and that `keys` has a last axis, whose extent it gives. */
lks_status lks_check_rows(lks_order order, const struct operand *keys, int64_t *length);

LKS_INLINE void *lks_data_if_used(const struct call *call, const lks_array *const *views, int i)
{
    return call->operands[i].use ? views[i]->data : NULL;
}

LKS_INLINE int lks_width_if_used(const struct call *call, int i)
{
    return call->operands[i].use ? lks_width(call->operands[i].view->type) : 0;
}

#endif
