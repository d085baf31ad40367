/* How the differences of two parts of a pair of arrays make that of both. */
#ifndef LKS_CORE_DIFFERENCE_H
#define LKS_CORE_DIFFERENCE_H

#include "core/common.h"

LKS_INLINE lks_difference lks_no_difference(void)
{
    const lks_difference none = {0, -1, 0, 0};
    return none;
}

LKS_INLINE lks_difference lks_merge_differences(lks_difference a, lks_difference b)
{
    const lks_difference both = {
        a.count + b.count,
        (uint64_t)a.first < (uint64_t)b.first ? a.first : b.first,
        a.max_ulps > b.max_ulps ? a.max_ulps : b.max_ulps,
        a.max_absolute > b.max_absolute ? a.max_absolute : b.max_absolute,
    };
    return both;
}

#endif
