/* The cuts between segments, whether offsets or parents give them. */
#ifndef LKS_CPU_CUTS_H
#define LKS_CPU_CUTS_H

#include "cpu/engine.h"

/* Reports the first bad one. The functions below trust them. */
lks_status lks_check_cuts(const struct team *team, const struct segments_task *task);

/* Where a segment begins, or for task->count where the last one ends. */
int64_t lks_segment_begin(const struct segments_task *task, int64_t segment);

/* The offsets of `count` segments from `first` on, which begins at `begin`. They lie in the task,
 * or in the count + 1 entries of `buffer`. */
const int64_t *lks_segment_offsets(const struct segments_task *task, int64_t first, int64_t count,
                                   int64_t begin, int64_t *buffer);

/* The last segment s <= task->count with lks_segment_begin(s) + weight * s <= cost, or 0. */
int64_t lks_segment_at_cost(const struct segments_task *task, int64_t weight, int64_t cost);

#endif
