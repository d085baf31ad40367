#include "core/layout.h"

bool lks_is_contiguous(const lks_array *view)
{
    int64_t expected = 1;
    for (int axis = view->rank - 1; axis >= 0; axis--) {
        if (view->shape[axis] > 1 && view->stride[axis] != expected)
            return false;
        expected *= view->shape[axis];
    }
    return true;
}

lks_array lks_contiguous_like(const lks_array *like, void *data)
{
    lks_array view = *like;
    view.data = data;
    int64_t stride = 1;
    for (int axis = view.rank - 1; axis >= 0; axis--) {
        view.stride[axis] = stride;
        stride *= view.shape[axis];
    }
    return view;
}

lks_array lks_merge_axes(const lks_array *view)
{
    if (lks_size(view) == 0)
        return lks_vector(view->data, view->type, 0);
    lks_array merged = lks_vector(view->data, view->type, 1);
    for (int axis = 0; axis < view->rank; axis++) {
        const int64_t extent = view->shape[axis], stride = view->stride[axis];
        if (extent == 1)
            continue;
        int last = merged.rank - 1;
        if (merged.shape[last] > 1 && merged.stride[last] != extent * stride) {
            last = merged.rank++;
            merged.shape[last] = 1;
        }
        merged.shape[last] *= extent;
        merged.stride[last] = stride;
    }
    return merged;
}
