/* Scratch memory that is kept from one call to the next. */
#ifndef LKS_CPU_SCRATCH_H
#define LKS_CPU_SCRATCH_H

#include "core/common.h"

enum { CACHE_LINE = 64 };

/* All zeros is an empty pool. */
struct scratch_pool {
    struct scratch_block *blocks;
    uint64_t takings; /* so far */
};

/* The memory is aligned to a cache line, and lasts until the pool is released. */
lks_status lks_scratch_take(struct scratch_pool *pool, size_t bytes, void **memory);

/* Makes every block free for the next call. */
void lks_scratch_release(struct scratch_pool *pool);

/* Makes those free that were taken after the mark. */
void lks_scratch_release_since(struct scratch_pool *pool, uint64_t mark);

LKS_INLINE uint64_t lks_scratch_mark(const struct scratch_pool *pool)
{
    return pool->takings;
}

/* Gives every block back to the system. */
void lks_scratch_destroy(struct scratch_pool *pool);

/* `bytes` rounded up so that pieces of that size, one per thread, share no cache line. */
LKS_INLINE int64_t lks_whole_lines(int64_t bytes)
{
    return lks_divide_up(bytes, CACHE_LINE) * CACHE_LINE;
}

#endif
