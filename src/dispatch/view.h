/* What makes a view valid. */
#ifndef LKS_DISPATCH_VIEW_H
#define LKS_DISPATCH_VIEW_H

#include "core/types.h"

/* No view holds or spans more bytes than this, so sums of a few offsets cannot overflow. */
#define LKS_MAX_BYTES ((int64_t)1 << 60)

/* Checks type, rank, shape and strides, and counts the elements. It does not look at `data`. */
lks_status lks_check_view(const char *name, const lks_array *view, int64_t *size);

/* The addresses from `begin` up to `end`. */
struct stretch {
    uintptr_t begin, end;
};

/* Whether a view is valid, aligned and contiguous, and has elements, as most are. It is cheap to
 * tell, and then gives their number and the memory that they fill. */
LKS_INLINE bool lks_is_plain(const lks_array *view, int64_t *size, struct stretch *memory)
{
#define WIDTH(TYPE, suffix, T) [LKS_##TYPE] = sizeof(T),
    static const uint8_t widths[] = {LKS_TYPES(WIDTH)};
#undef WIDTH
    if (!lks_is_type(view->type) || (uint32_t)view->rank > LKS_MAX_RANK)
        return false;
    int64_t count = 1;
    for (int64_t axis = view->rank; axis-- > 0;) {
        const int64_t extent = view->shape[axis];
        if (extent < 1 || (view->stride[axis] != count && extent > 1) ||
            __builtin_mul_overflow(count, extent, &count) || count > LKS_MAX_BYTES / 8)
            return false;
    }
    const uintptr_t address = (uintptr_t)view->data, width = widths[view->type];
    *size = count;
    *memory = (struct stretch){address, address + (uintptr_t)count * width};
    return address != 0 && (address & (width - 1)) == 0;
}

#endif
