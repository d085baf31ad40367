/* Views: their validity, and views of views. */
#include "dispatch/view.h"

#include "core/error.h"
#include "core/layout.h"

#include <inttypes.h>

/* A view that could not be made keeps the cause in its type, negated. */
enum fault { BAD_VIEW = 1, BAD_AXIS, BAD_RANGE, BAD_SHAPE, BAD_STRIDES, FAULT_END };

static const char *const causes[FAULT_END] = {
    [BAD_VIEW] = "lks_slice, lks_transpose or lks_reshape was given an invalid view",
    [BAD_AXIS] = "lks_slice or lks_transpose was given an axis that the view lacks",
    [BAD_RANGE] = "lks_slice was given a range outside the axis, or a step of 0",
    [BAD_SHAPE] = "lks_reshape was given a shape that does not hold the elements",
    [BAD_STRIDES] = "lks_reshape was given a shape that no strides can express",
};

static bool is_failed(const lks_array *view)
{
    return view->type < 0 && view->type > -FAULT_END;
}

size_t lks_type_size(int32_t type)
{
    return lks_is_type(type) ? (size_t)lks_width(type) : 0;
}

const char *lks_type_name(int32_t type)
{
#define NAME(TYPE, suffix, T) [LKS_##TYPE] = #TYPE,
    static const char *const names[] = {LKS_TYPES(NAME)};
#undef NAME
    return lks_is_type(type) ? names[type] : NULL;
}

/* Sets *product to |a| b, unless that passes `limit`. */
static bool multiply_within(int64_t a, int64_t b, int64_t limit, int64_t *product)
{
    const uint64_t magnitude = a < 0 ? -(uint64_t)a : (uint64_t)a;
    return !__builtin_mul_overflow(magnitude, b, product) && *product <= limit;
}

lks_status lks_check_view(const char *name, const lks_array *view, int64_t *size)
{
    if (is_failed(view))
        return LKS_REFUSE("%s is no view: %s", name, causes[-view->type]);
    if (view->type == 0)
        return LKS_REFUSE("%s is LKS_NONE, and cannot be left out", name);
    if (!lks_is_type(view->type))
        return LKS_REFUSE("%s has type %d, which is no lks_type", name, view->type);
    if (view->rank < 0 || view->rank > LKS_MAX_RANK)
        return LKS_REFUSE("%s has rank %d, outside 0 to %d", name, view->rank, LKS_MAX_RANK);

    *size = 1;
    for (int axis = 0; axis < view->rank; axis++) {
        if (view->shape[axis] < 0)
            return LKS_REFUSE("%s has the negative shape[%d] %" PRId64, name, axis,
                              view->shape[axis]);
        if (view->shape[axis] == 0)
            *size = 0;
    }

    int64_t bytes = lks_width(view->type), span = 0;
    for (int axis = 0; axis<view->rank && * size> 0; axis++) {
        const int64_t extent = view->shape[axis], stride = view->stride[axis];
        if (!multiply_within(extent, bytes, LKS_MAX_BYTES, &bytes))
            return LKS_REFUSE("%s is too large: with shape[%d] %" PRId64
                              " its size overflows 2^60 bytes",
                              name, axis, extent);
        int64_t reach;
        if (!multiply_within(stride, (extent - 1) * lks_width(view->type), LKS_MAX_BYTES - span,
                             &reach))
            return LKS_REFUSE("%s is too large: with stride[%d] %" PRId64
                              " its span overflows 2^60 bytes",
                              name, axis, stride);
        span += reach;
        *size *= extent;
    }
    return LKS_OK;
}

/* The failed view for a fault whose message is set. One that had failed before keeps its cause. */
static lks_array fail(const char *function, const lks_array *view, enum fault fault)
{
    lks_report(function, LKS_ERROR_ARGUMENT);
    return lks_scalar(NULL, is_failed(view) ? view->type : -(int32_t)fault);
}

static lks_status check_axis(const lks_array *view, int axis)
{
    if (axis < 0 || axis >= view->rank)
        return LKS_REFUSE("axis %d is not in a view of rank %d", axis, view->rank);
    return LKS_OK;
}

static lks_status check_range(int64_t extent, int64_t start, int64_t stop, int64_t step)
{
    if (step == 0)
        return LKS_REFUSE("step is 0");
    if (step > 0 ? start < 0 || start > stop || stop > extent
                 : start >= extent || start < stop || stop < -1)
        return LKS_REFUSE("start %" PRId64 ", stop %" PRId64 " and step %" PRId64
                          " are no range in an axis of extent %" PRId64,
                          start, stop, step, extent);
    return LKS_OK;
}

lks_array lks_slice(lks_array view, int axis, int64_t start, int64_t stop, int64_t step)
{
    int64_t size;
    if (lks_check_view("view", &view, &size) != LKS_OK)
        return fail(__func__, &view, BAD_VIEW);
    if (check_axis(&view, axis) != LKS_OK)
        return fail(__func__, &view, BAD_AXIS);
    if (check_range(view.shape[axis], start, stop, step) != LKS_OK)
        return fail(__func__, &view, BAD_RANGE);

    view.shape[axis] = start == stop ? 0 : (stop - start + (step > 0 ? -1 : 1)) / step + 1;
    if (size == 0 || view.shape[axis] == 0 || !view.data)
        return view;
    view.data = (char *)view.data + start * view.stride[axis] * lks_width(view.type);
    if (view.shape[axis] > 1)
        view.stride[axis] *= step;
    return view;
}

lks_array lks_transpose(lks_array view, int axis, int other_axis)
{
    int64_t size;
    if (lks_check_view("view", &view, &size) != LKS_OK)
        return fail(__func__, &view, BAD_VIEW);
    if (check_axis(&view, axis) != LKS_OK || check_axis(&view, other_axis) != LKS_OK)
        return fail(__func__, &view, BAD_AXIS);

    lks_array swapped = view;
    swapped.shape[axis] = view.shape[other_axis];
    swapped.stride[axis] = view.stride[other_axis];
    swapped.shape[other_axis] = view.shape[axis];
    swapped.stride[other_axis] = view.stride[axis];
    return swapped;
}

static lks_status set_shape(lks_array *view, int rank, const int64_t *shape, int64_t size)
{
    if (rank > 0 && !shape)
        return LKS_REFUSE("shape is NULL");
    view->rank = rank;
    for (int axis = 0; axis < rank && axis < LKS_MAX_RANK; axis++)
        view->shape[axis] = shape[axis];
    int64_t new_size;
    LKS_TRY(lks_check_view("the new shape", view, &new_size));
    if (new_size != size)
        return LKS_REFUSE("shape holds %" PRId64 " elements, and the view has %" PRId64, new_size,
                          size);
    return LKS_OK;
}

/* Cuts the new axes out of the old ones, innermost first. None may straddle two that strides keep
 * from merging. */
static lks_status set_strides(lks_array *view, const lks_array *old)
{
    lks_array rest = lks_merge_axes(old);
    int inner = rest.rank - 1;
    for (int axis = view->rank - 1; axis >= 0; axis--) {
        if (rest.shape[inner] == 1 && inner > 0)
            inner--;
        if (rest.shape[inner] % view->shape[axis] != 0)
            return LKS_REFUSE("no stride can express shape[%d] %" PRId64
                              ": copy the view to contiguous memory first",
                              axis, view->shape[axis]);
        view->stride[axis] = rest.stride[inner];
        rest.shape[inner] /= view->shape[axis];
        rest.stride[inner] *= view->shape[axis];
    }
    return LKS_OK;
}

lks_array lks_reshape(lks_array view, int rank, const int64_t *shape)
{
    int64_t size;
    if (lks_check_view("view", &view, &size) != LKS_OK)
        return fail(__func__, &view, BAD_VIEW);
    lks_array reshaped = lks_scalar(view.data, view.type);
    if (set_shape(&reshaped, rank, shape, size) != LKS_OK)
        return fail(__func__, &view, BAD_SHAPE);
    if (size > 0 && set_strides(&reshaped, &view) != LKS_OK)
        return fail(__func__, &view, BAD_STRIDES);
    return reshaped;
}
