#include "dispatch/lines.h"

#include "core/layout.h"

#include <stdlib.h>

lks_array lks_pick_axes(const lks_array *view, uint32_t axes)
{
    lks_array picked = lks_scalar(view->data, view->type);
    for (int axis = 0; axis < view->rank; axis++)
        if (axes >> axis & 1) {
            picked.shape[picked.rank] = view->shape[axis];
            picked.stride[picked.rank++] = view->stride[axis];
        }
    return picked;
}

lks_array lks_conform(const lks_array *view, const lks_array *like)
{
    lks_array shaped = *like;
    shaped.data = view->data;
    shaped.type = view->type;
    int own = view->rank;
    int64_t rest = 1, stride = 0; /* of the view's own axis that is being cut up */
    for (int axis = like->rank - 1; axis >= 0; axis--) {
        while (rest < like->shape[axis]) {
            rest = view->shape[--own];
            stride = view->stride[own];
        }
        shaped.stride[axis] = stride;
        rest /= like->shape[axis];
        stride *= like->shape[axis];
    }
    return shaped;
}

/* A broadcast axis goes first, where it keeps no neighbours in memory apart. */
static int64_t reach_of(const lks_array *view, int axis)
{
    return view->shape[axis] == 1 || view->stride[axis] == 0 ? INT64_MAX
                                                             : llabs(view->stride[axis]);
}

static void swap_with_previous(lks_array *view, int axis)
{
    const int64_t extent = view->shape[axis], stride = view->stride[axis];
    view->shape[axis] = view->shape[axis - 1];
    view->stride[axis] = view->stride[axis - 1];
    view->shape[axis - 1] = extent;
    view->stride[axis - 1] = stride;
}

/* Orders the axes by shrinking strides, and those of `twin` with them unless it is NULL. */
static void sort_axes(lks_array *view, lks_array *twin)
{
    for (int next = 1; next < view->rank; next++)
        for (int axis = next; axis > 0 && reach_of(view, axis - 1) < reach_of(view, axis); axis--) {
            swap_with_previous(view, axis);
            if (twin)
                swap_with_previous(twin, axis);
        }
}

/* Merges the axes that the strides of both views allow. */
static void merge_together(lks_array *a, lks_array *b)
{
    int last = -1;
    for (int axis = 0; axis < a->rank; axis++) {
        const int64_t extent = a->shape[axis];
        if (extent == 1)
            continue;
        const bool joins = last >= 0 && a->stride[last] == extent * a->stride[axis] &&
                           b->stride[last] == extent * b->stride[axis];
        last += !joins;
        a->shape[last] = b->shape[last] = joins ? a->shape[last] * extent : extent;
        a->stride[last] = a->stride[axis];
        b->stride[last] = b->stride[axis];
    }
    a->rank = b->rank = last + 1;
    if (last < 0) {
        *a = lks_vector(a->data, a->type, 1);
        *b = lks_vector(b->data, b->type, 1);
    }
}

void lks_cut_lines(const lks_array *in, uint32_t axes, const lks_array *out_across,
                   struct axes_task *task)
{
    const lks_array along = lks_pick_axes(in, axes);
    task->in = (struct lines){lks_pick_axes(in, ~axes), lks_merge_axes(&along)};
    task->out = (struct lines){*out_across, lks_vector(out_across->data, out_across->type, 1)};
    task->count = lks_size(out_across);
    task->length = lks_size(&along);
    if (task->length == 0) /* nobody has checked the strides of an empty view */
        memset(task->in.across.stride, 0, sizeof in->stride);
    sort_axes(&task->in.across, &task->out.across);
    merge_together(&task->in.across, &task->out.across);
}

void lks_order_by_address(struct lines *lines)
{
    lks_array *along = &lines->along;
    for (int axis = 0; axis < along->rank; axis++)
        if (along->stride[axis] < 0) {
            const int64_t to_last = (along->shape[axis] - 1) * along->stride[axis];
            along->data = (char *)along->data + to_last * lks_width(along->type);
            along->stride[axis] = -along->stride[axis];
        }
    lines->across.data = along->data;
    sort_axes(along, NULL);
    *along = lks_merge_axes(along);
}
