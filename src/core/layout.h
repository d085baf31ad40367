/* Where the elements of a valid view lie. */
#ifndef LKS_CORE_LAYOUT_H
#define LKS_CORE_LAYOUT_H

#include "core/types.h"

#include <stdlib.h>

/* The number of elements. */
LKS_INLINE int64_t lks_size(const lks_array *view)
{
    uint64_t size = 1; /* the other extents of an empty view may wrap */
    for (int axis = 0; axis < view->rank; axis++)
        size *= (uint64_t)view->shape[axis];
    return (int64_t)size;
}

/* How far the element at a logical position lies from `data`, in elements. */
LKS_INLINE int64_t lks_offset_of(const lks_array *view, int64_t position)
{
    int64_t offset = 0;
    for (int axis = view->rank - 1; axis > 0; axis--) {
        offset += position % view->shape[axis] * view->stride[axis];
        position /= view->shape[axis];
    }
    return view->rank > 0 ? offset + position * view->stride[0] : 0;
}

/* The distance between neighbours along the last axis, in elements. */
LKS_INLINE int64_t lks_last_step(const lks_array *view)
{
    return llabs(view->stride[view->rank - 1]);
}

/* Whether neighbouring lines are nearer in memory than a line's own elements, as columns are. */
LKS_INLINE bool lks_lie_side_by_side(const lks_array *across, const lks_array *along)
{
    return across->shape[0] > 1 && lks_last_step(across) > 0 &&
           lks_last_step(across) < lks_last_step(along);
}

LKS_BEGIN_C

/* The functions below take a view that has elements. */

/* Whether the elements follow each other in memory, in logical order. */
bool lks_is_contiguous(const lks_array *view);

/* A contiguous view of `data` with the type and shape of `like`. */
lks_array lks_contiguous_like(const lks_array *like, void *data);

/* The same elements in the same order, with as few axes as strides allow, and one at least. It also
 * takes an empty view, and makes that a vector. */
lks_array lks_merge_axes(const lks_array *view);

LKS_END_C

#endif
