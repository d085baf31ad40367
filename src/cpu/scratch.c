/* A request gets the smallest free block that fits. If none does, a new block replaces the largest
 * free one. So a repeated call allocates nothing, and the pool never has more blocks than one call
 * has held at a time. */
#include "cpu/scratch.h"

#include "core/error.h"

#include <stdlib.h>
#include <sys/mman.h>

enum { HUGE_PAGE = 2 << 20 };

struct scratch_block {
    struct scratch_block *next;
    size_t bytes;
    uint64_t taken; /* the number of that taking, from 1; 0 if it is free */
    _Alignas(CACHE_LINE) char memory[];
};

static struct scratch_block *allocate(size_t bytes)
{
    const bool huge = bytes >= HUGE_PAGE;
    void *block = NULL;
    if (bytes > PTRDIFF_MAX - HUGE_PAGE ||
        posix_memalign(&block, huge ? HUGE_PAGE : CACHE_LINE, sizeof(struct scratch_block) + bytes))
        return NULL;
#ifdef MADV_HUGEPAGE
    if (huge) /* spares the TLB, and spreads packed matrices evenly over the cache's sets */
        (void)madvise(block, bytes, MADV_HUGEPAGE);
#endif
    return block;
}

static void drop_largest_free(struct scratch_pool *pool)
{
    struct scratch_block **largest = NULL;
    for (struct scratch_block **link = &pool->blocks; *link; link = &(*link)->next)
        if (!(*link)->taken && (!largest || (*link)->bytes > (*largest)->bytes))
            largest = link;
    if (largest) {
        struct scratch_block *block = *largest;
        *largest = block->next;
        free(block);
    }
}

lks_status lks_scratch_take(struct scratch_pool *pool, size_t bytes, void **memory)
{
    struct scratch_block *best = NULL;
    for (struct scratch_block *block = pool->blocks; block; block = block->next)
        if (!block->taken && block->bytes >= bytes && (!best || block->bytes < best->bytes))
            best = block;
    if (!best) {
        drop_largest_free(pool);
        best = allocate(bytes);
        if (!best)
            return LKS_FAIL(LKS_ERROR_MEMORY, "out of host memory for %zu bytes of scratch", bytes);
        best->next = pool->blocks;
        best->bytes = bytes;
        pool->blocks = best;
    }
    best->taken = ++pool->takings;
    *memory = best->memory;
    return LKS_OK;
}

void lks_scratch_release(struct scratch_pool *pool)
{
    for (struct scratch_block *block = pool->blocks; block; block = block->next)
        block->taken = 0;
}

void lks_scratch_release_since(struct scratch_pool *pool, uint64_t mark)
{
    for (struct scratch_block *block = pool->blocks; block; block = block->next)
        if (block->taken > mark)
            block->taken = 0;
}

void lks_scratch_destroy(struct scratch_pool *pool)
{
    while (pool->blocks) {
        struct scratch_block *block = pool->blocks;
        pool->blocks = block->next;
        free(block);
    }
}
