/* Whether views share memory. They are valid, and have elements. */
#ifndef LKS_DISPATCH_OVERLAP_H
#define LKS_DISPATCH_OVERLAP_H

#include "core/common.h"

/* Both are exact, so interleaved fields and blocks of one matrix do not overlap. Only strides
 * contrived to exhaust a search of a million steps count as overlapping without proof. */
bool lks_overlap(const lks_array *a, const lks_array *b);
bool lks_overlaps_itself(const lks_array *view);

#endif
