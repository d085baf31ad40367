#include "elements.h"

bool is_dense(const lks_array *view)
{
    int64_t step = 1;
    for (int axis = view->rank - 1; axis >= 0; axis--) {
        if (view->shape[axis] > 1 && view->stride[axis] != step)
            return false;
        step *= view->shape[axis];
    }
    return true;
}

int64_t size_along(const lks_array *view, uint32_t axes)
{
    int64_t size = 1;
    for (int axis = 0; axis < view->rank; axis++)
        size *= axes >> axis & 1 ? view->shape[axis] : 1;
    return size;
}

lks_array with_axes_last(const lks_array *view, uint32_t axes)
{
    lks_array moved = {view->data, view->type, .rank = 0};
    for (uint32_t chosen = 0; chosen <= 1; chosen++)
        for (int axis = 0; axis < view->rank; axis++)
            if ((axes >> axis & 1) == chosen) {
                moved.shape[moved.rank] = view->shape[axis];
                moved.stride[moved.rank++] = view->stride[axis];
            }
    return moved;
}

/* Walks a view in logical order, and divides only at the start of a row. */
struct cursor {
    const lks_array *view;
    int64_t offset, left_in_row;
};

static int64_t advance(struct cursor *cursor, int64_t position)
{
    const lks_array *view = cursor->view;
    if (cursor->left_in_row-- > 0)
        return cursor->offset += view->stride[view->rank - 1];
    cursor->left_in_row = view->rank > 0 ? view->shape[view->rank - 1] - 1 : 0;
    return cursor->offset = offset_of(view, position);
}

void copy_elements(const lks_array *from, const lks_array *to)
{
    const int64_t n = size_of(from);
    struct cursor reader = {.view = from}, writer = {.view = to};
    if (n > 0 && is_dense(from) && is_dense(to))
        memcpy(to->data, from->data, n * width_of(from->type));
    else
        for (int64_t i = 0; i < n; i++)
            set_bits(to, advance(&writer, i), get_bits(from, advance(&reader, i)));
}

int64_t first_difference(const lks_array *a, const lks_array *b)
{
    const int64_t n = size_of(a);
    if (n > 0 && is_dense(a) && is_dense(b) && memcmp(a->data, b->data, n * width_of(a->type)) == 0)
        return -1;
    struct cursor in_a = {.view = a}, in_b = {.view = b};
    for (int64_t i = 0; i < n; i++)
        if (get_bits(a, advance(&in_a, i)) != get_bits(b, advance(&in_b, i)))
            return i;
    return -1;
}
