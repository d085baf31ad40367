#include "dispatch/operators.h"

#include "dispatch/check.h"

#include <inttypes.h>

const char *lks_op_name(lks_op op)
{
#define NAME(OP) [OP] = #OP,
    static const char *const names[] = {LKS_OPS(NAME) LKS_EXACT_OPS(NAME) LKS_LOCATING_OPS(NAME)
                                            LKS_COUNTING_OPS(NAME)};
#undef NAME
    return (unsigned)op < LKS_COUNT_OF(names) ? names[op] : NULL;
}

static bool widens(int32_t from, int32_t to)
{
    if (lks_is_float(from))
        return to == LKS_F64;
    return to == LKS_I64 || (to == LKS_U64 && lks_is_unsigned(from));
}

lks_status lks_check_any_operator(lks_op op, const struct operand *in, struct operand *out)
{
    const int32_t from = in->view->type, to = out->view->type, fixed = lks_fixed_result_type(op);
    if (!lks_op_name(op))
        return LKS_REFUSE("op is %d, which is no lks_op of this version", (int)op);
    if (!lks_applies(op, from))
        return LKS_REFUSE("op %s takes %s, and %s has type %s", lks_op_name(op),
                          lks_is_float(from) ? "integers" : "floats", in->name,
                          lks_type_name(from));
    if (fixed && to != fixed)
        return LKS_REFUSE("%s has type %s, and needs %s: that is what %s gives", out->name,
                          lks_type_name(to), lks_type_name(fixed), lks_op_name(op));
    if (lks_is_locating(op))
        out->use |= FROM_ZERO;

    const bool may_widen = lks_is_arithmetic(op) || op == LKS_SUM_EXACT;
    if (to == from || fixed || (may_widen && widens(from, to)))
        return LKS_OK;
    return LKS_REFUSE("%s has type %s, which %s cannot make from the %s of %s: %s", out->name,
                      lks_type_name(to), lks_op_name(op), lks_type_name(from), in->name,
                      may_widen ? "integers widen to I64, unsigned ones to U64, and F32 to F64"
                                : "only LKS_SUM, LKS_SUM_EXACT and LKS_PROD widen");
}

lks_status lks_check_scan(lks_op op, lks_scan_kind kind, const struct operand *in,
                          struct operand *out)
{
    if (lks_is_exact(op) || lks_is_locating(op) || lks_is_counting(op))
        return LKS_REFUSE("op %s has no scan: LKS_SUM, LKS_PROD, LKS_MIN, LKS_MAX and the bitwise "
                          "operators do",
                          lks_op_name(op));
    LKS_TRY(lks_check_operator(op, in, out));
    if (kind != LKS_INCLUSIVE && kind != LKS_EXCLUSIVE)
        return LKS_REFUSE("kind is %d, which is neither LKS_INCLUSIVE nor LKS_EXCLUSIVE",
                          (int)kind);
    return LKS_OK;
}

lks_status lks_count_partials(const struct operand *operand, int64_t *count)
{
    const lks_array *view = operand->view;
    if (view->rank > 1 && view->shape[view->rank - 1] != LKS_PARTIAL_WORDS)
        return LKS_REFUSE("%s has a last extent of %" PRId64 ", and a partial has %d words",
                          operand->name, view->shape[view->rank - 1], LKS_PARTIAL_WORDS);
    if (operand->size % LKS_PARTIAL_WORDS != 0)
        return LKS_REFUSE("%s has %" PRId64 " elements, and needs a multiple of %d: the words of a "
                          "partial",
                          operand->name, operand->size, LKS_PARTIAL_WORDS);
    *count = operand->size / LKS_PARTIAL_WORDS;
    return LKS_OK;
}
