/* Which operators apply to which types, and what they give. */
#ifndef LKS_DISPATCH_OPERATORS_H
#define LKS_DISPATCH_OPERATORS_H

#include "dispatch/check.h"

/* "LKS_SUM" and so on; NULL if `op` is no lks_op. */
const char *lks_op_name(lks_op op);

/* lks_check_operator, without its short cut. */
lks_status lks_check_any_operator(lks_op op, const struct operand *in, struct operand *out);

/* An operator that applies to the input's type and gives the output's. It marks an output of
 * positions. */
LKS_INLINE lks_status lks_check_operator(lks_op op, const struct operand *in, struct operand *out)
{
    const bool takes_every_type = lks_is_arithmetic(op) || lks_is_ordering(op);
    return takes_every_type && out->view->type == in->view->type
               ? LKS_OK
               : lks_check_any_operator(op, in, out);
}

/* Likewise, for an operator that has a scan, and a kind of scan. */
lks_status lks_check_scan(lks_op op, lks_scan_kind kind, const struct operand *in,
                          struct operand *out);

/* The elements of `out` that one result takes. */
LKS_INLINE int lks_result_size(lks_op op)
{
    return op == LKS_SUM_PARTIAL ? LKS_PARTIAL_WORDS : 1;
}

/* An output of exactly one result. */
LKS_INLINE lks_status lks_check_one_result(lks_op op, const struct operand *out)
{
    return lks_check_size(out, lks_result_size(op),
                          op == LKS_SUM_PARTIAL ? "the words of a partial"
                                                : "the result is a scalar");
}

/* The number of partials in an operand, which is a vector or has their words as its last axis. */
lks_status lks_count_partials(const struct operand *operand, int64_t *count);

/* The operator that a backend is given: on integers, every sum is exact. */
LKS_INLINE lks_op lks_backend_operator(lks_op op, int32_t type)
{
    return op == LKS_SUM_EXACT && !lks_is_float(type) ? LKS_SUM : op;
}

#endif
