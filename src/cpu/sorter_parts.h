/* What sorter.c, levels.c and leaves.c share. */
#ifndef LKS_CPU_SORTER_PARTS_H
#define LKS_CPU_SORTER_PARTS_H

#include "cpu/sorter.h"

enum { SORT_GRAIN = 16 << 10, TICKETS_PER_PART = 32 };

/* A part's room starts with work_bytes for the job in hand. If rows are scattered, tables follow.
 */
LKS_INLINE char *lks_work_of(const struct sorter *sorter, struct crew crew)
{
    return sorter->rooms + crew.first * sorter->room_bytes;
}

int64_t lks_tables_bytes(void);

/* The work_bytes that suit a scatter of n pairs. */
int64_t lks_level_work(struct widths widths, int64_t n, int parts);

/* The work_bytes for a leaf of n keys or for short rows, and the longest leaf that `bytes` hold. */
int64_t lks_leaf_work(int64_t n);
int64_t lks_leaf_within(int64_t bytes);

/* For 2 to sorter->leaf keys. Those of a `bucket` are likely to be alike. */
void lks_sort_leaf(const struct sorter *sorter, struct crew crew, struct pairs from,
                   struct pairs to, int64_t n, bool bucket);

#endif
