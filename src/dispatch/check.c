#include "dispatch/check.h"

#include "core/layout.h"
#include "dispatch/overlap.h"
#include "dispatch/view.h"

#include <inttypes.h>

static lks_status check_memory(const struct operand *operand)
{
    const lks_array *view = operand->view;
    if (!view->data)
        return LKS_REFUSE("%s has %" PRId64 " elements, and its data is NULL", operand->name,
                          operand->size);
    if ((uintptr_t)view->data & (lks_width(view->type) - 1))
        return LKS_REFUSE("%s (%p) is not aligned to the %d bytes of an %s", operand->name,
                          view->data, lks_width(view->type), lks_type_name(view->type));
    if (operand->use & WRITE && lks_overlaps_itself(view))
        return LKS_REFUSE("%s is an output, and overlaps itself: its strides give two elements "
                          "one address",
                          operand->name);
    return LKS_OK;
}

static bool is_in_place(const lks_array *in, const lks_array *out)
{
    return in->data == out->data && lks_width(in->type) == lks_width(out->type) &&
           lks_is_contiguous(in) && lks_is_contiguous(out);
}

static lks_status check_aliasing(struct call *call, const struct operand *out)
{
    for (struct operand *other = call->operands; other < call->operands + call->count; other++) {
        if (other == out || !other->use)
            continue;
        if (out->use & IN_PLACE && other == call->operands && is_in_place(other->view, out->view))
            continue;
        if (!lks_overlap(other->view, out->view))
            continue;
        if (other->use & WRITE || out->use & APART)
            return LKS_REFUSE("%s (%p) overlaps %s (%p)", out->name, out->view->data, other->name,
                              other->view->data);
        other->aliased = true;
    }
    return LKS_OK;
}

lks_status lks_check_call(struct call *call)
{
    for (; call->count < MAX_OPERANDS && call->operands[call->count].name; call->count++) {
        struct operand *operand = &call->operands[call->count];
        if (lks_is_given(operand) || !(operand->use & OPTIONAL))
            LKS_TRY(lks_check_view(operand->name, operand->view, &operand->size));
    }
    LKS_TRY(call->primitive->check(call));

    struct operand *const end = call->operands + call->count;
    for (struct operand *operand = call->operands; operand < end; operand++) {
        if (operand->size == 0)
            operand->use = 0;
        if (operand->use)
            LKS_TRY(check_memory(operand));
    }
    for (struct operand *operand = call->operands; operand < end; operand++)
        if (operand->use & WRITE)
            LKS_TRY(check_aliasing(call, operand));
    return LKS_OK;
}

lks_status lks_check_size(const struct operand *operand, int64_t size, const char *reason)
{
    if (lks_is_given(operand) && operand->size != size)
        return LKS_REFUSE("%s has %" PRId64 " elements, and needs %" PRId64 ": %s", operand->name,
                          operand->size, size, reason);
    return LKS_OK;
}

lks_status lks_check_type(const struct operand *operand, lks_type type, const char *reason)
{
    if (lks_is_given(operand) && operand->view->type != (int32_t)type)
        return LKS_REFUSE("%s has type %s, and needs %s: %s", operand->name,
                          lks_type_name(operand->view->type), lks_type_name(type), reason);
    return LKS_OK;
}

lks_status lks_check_integer(const struct operand *operand)
{
    if (lks_is_float(operand->view->type))
        return LKS_REFUSE("%s has type %s, and needs an integer type", operand->name,
                          lks_type_name(operand->view->type));
    return LKS_OK;
}

lks_status lks_check_index(const struct operand *operand, int64_t largest)
{
    if (!lks_is_given(operand))
        return LKS_OK;
    const int32_t type = operand->view->type;
    if (lks_is_float(type) || lks_width(type) < 4)
        return LKS_REFUSE("%s has type %s, and needs a 32- or 64-bit integer type", operand->name,
                          lks_type_name(type));
    if ((type == LKS_I32 && largest > INT32_MAX) || (type == LKS_U32 && largest > UINT32_MAX))
        return LKS_REFUSE("%s has type %s, which cannot hold %" PRId64, operand->name,
                          lks_type_name(type), largest);
    return LKS_OK;
}

static const char *operator_name(lks_op op)
{
#define CASE(OP)                                                                                   \
    case OP: return #OP;
    switch (op) {
        LKS_OPS(CASE)
        LKS_EXACT_OPS(CASE)
        LKS_LOCATING_OPS(CASE)
        LKS_COUNTING_OPS(CASE)
    }
#undef CASE
    return NULL;
}

static bool widens(int32_t from, int32_t to)
{
    if (lks_is_float(from))
        return to == LKS_F64;
    return to == LKS_I64 || (to == LKS_U64 && lks_is_unsigned(from));
}

lks_status lks_check_operator(lks_op op, const struct operand *in, const struct operand *out)
{
    const char *name = operator_name(op);
    const int32_t from = in->view->type, to = out->view->type;
    if (!name)
        return LKS_REFUSE("op is %d, which is no lks_op of this version", (int)op);
    if (lks_is_bitwise(op) && lks_is_float(from))
        return LKS_REFUSE("op %s takes integers, and %s has type %s", name, in->name,
                          lks_type_name(from));
    if (to != from && !(lks_is_arithmetic(op) && widens(from, to)))
        return LKS_REFUSE("%s has type %s, which %s cannot make from the %s of %s: %s", out->name,
                          lks_type_name(to), name, lks_type_name(from), in->name,
                          lks_is_arithmetic(op)
                              ? "integers widen to I64, unsigned ones to U64, and F32 to F64"
                              : "only LKS_SUM and LKS_PROD widen");
    return LKS_OK;
}
