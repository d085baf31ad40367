#include "dispatch/check.h"

#include "core/layout.h"
#include "dispatch/overlap.h"
#include "dispatch/view.h"

#include <inttypes.h>
#include <stdio.h>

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

/* Whether each element of `in` lies where that of `out` does. `out` may go on behind them. */
static bool is_in_place(const lks_array *in, const lks_array *out)
{
    if (in->data != out->data || lks_width(in->type) != lks_width(out->type))
        return false;
    const lks_array a = lks_merge_axes(in), b = lks_merge_axes(out);
    bool same = a.rank == b.rank;
    for (int axis = 0; same && axis < a.rank; axis++)
        same = a.stride[axis] == b.stride[axis] && (axis == 0 || a.shape[axis] == b.shape[axis]);
    return same;
}

static lks_status check_aliasing(struct call *call, const struct operand *out)
{
    for (struct operand *other = call->operands; other < call->operands + call->count; other++) {
        if (other == out || !other->use)
            continue;
        const unsigned leave = other == call->operands       ? IN_PLACE
                               : other == call->operands + 1 ? OVER_SECOND
                                                             : 0;
        if (out->use & (leave | (other->use & WRITE ? 0 : other->use & IN_STEP)) &&
            is_in_place(other->view, out->view))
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

/* None of this can go wrong in a plain call. */
__attribute__((noinline)) static lks_status check_placement(struct call *call)
{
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

LKS_INLINE lks_status check_views(struct call *call)
{
    struct stretch memory[MAX_OPERANDS], *next = memory;
    struct operand *operand = call->operands;
    call->plain = true;
    for (const struct operand *end = operand + call->count; operand < end; operand++) {
        if (__builtin_expect(lks_is_plain(operand->view, &operand->size, next), true)) {
            for (const struct stretch *other = memory; other != next; other++)
                if (other->begin < next->end && next->begin < other->end)
                    call->plain = false;
            next++;
        } else if (!lks_is_given(operand) && operand->use & OPTIONAL) {
            operand->use = 0;
        } else {
            call->plain = false;
            LKS_TRY(lks_check_view(operand->name, operand->view, &operand->size));
        }
    }
    return LKS_OK;
}

lks_status lks_check_call(struct call *call)
{
    LKS_TRY(check_views(call));
    LKS_TRY(call->primitive->check(call));
    return call->plain ? LKS_OK : check_placement(call);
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

lks_status lks_check_ids(const struct operand *ids, const struct operand *in)
{
    LKS_TRY(lks_check_index(ids, 0));
    return lks_check_size(ids, in->size, "as many as in");
}

int64_t lks_count_elements(int rank, const int64_t *shape)
{
    int64_t size = 1;
    for (int axis = 0; axis < rank; axis++)
        if (__builtin_mul_overflow(size, shape[axis], &size))
            size = INT64_MAX;
    return size;
}

struct shape_text lks_show_shape(int rank, const int64_t *shape)
{
    struct shape_text text = {""};
    size_t used = 0;
    for (int axis = 0; axis < rank; axis++)
        used += (size_t)snprintf(text.chars + used, sizeof text.chars - used, "%s%" PRId64,
                                 used ? ", " : "", shape[axis]);
    return text;
}

/* Extents of 1 aside. */
static bool is_same_shape(const lks_array *view, int rank, const int64_t *shape)
{
    for (int own = 0, axis = 0;; own++, axis++) {
        while (own < view->rank && view->shape[own] == 1)
            own++;
        while (axis < rank && shape[axis] == 1)
            axis++;
        if (own == view->rank || axis == rank)
            return own == view->rank && axis == rank;
        if (view->shape[own] != shape[axis])
            return false;
    }
}

lks_status lks_check_shape(const struct operand *operand, const lks_array *like, int64_t words,
                           const char *reason)
{
    const lks_array *view = operand->view;
    const int rank = like->rank + (words > 1);
    int64_t shape[LKS_MAX_RANK + 1];
    memcpy(shape, like->shape, sizeof like->shape);
    shape[like->rank] = words;
    LKS_TRY(lks_check_size(operand, lks_count_elements(rank, shape), reason));

    const bool is_vector =
        view->rank <= 1 || (words > 1 && view->rank == 2 && view->shape[1] == words);
    if (!is_vector && !is_same_shape(view, rank, shape))
        return LKS_REFUSE("%s has shape (%s), and needs (%s): %s", operand->name,
                          lks_show_shape(view->rank, view->shape).chars,
                          lks_show_shape(rank, shape).chars, reason);
    return LKS_OK;
}
