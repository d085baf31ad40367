/* What makes a view valid. */
#ifndef LKS_DISPATCH_VIEW_H
#define LKS_DISPATCH_VIEW_H

#include "core/common.h"

/* No view holds or spans more bytes than this, so sums of a few offsets cannot overflow. */
#define LKS_MAX_BYTES ((int64_t)1 << 60)

/* Checks type, rank, shape and strides, and counts the elements. It does not look at `data`. */
lks_status lks_check_view(const char *name, const lks_array *view, int64_t *size);

#endif
