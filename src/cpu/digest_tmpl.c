/* The digest is a sum of integers, so the compiler may vectorise the plain loops. A block's ids are
 * hashed first: two short chains of products overlap better than a long one. */
#include "cpu/template.h"

#include "core/digest.h"
#include "cpu/memory.h"

enum { BLOCK = 128 };

LKS_INLINE void hash_positions(int64_t first, int64_t n, uint64_t *restrict hashes)
{
    if (first + n > LKS_LOW_IDS) {
        for (int64_t i = 0; i < n; i++)
            hashes[i] = lks_hash_id((uint64_t)(first + i));
        return;
    }
    uint64_t product = lks_product_of_low_id((uint64_t)first);
    for (int64_t i = 0; i < n; i++, product += LKS_FIRST_FACTOR)
        hashes[i] = lks_mix_on(product);
}

LKS_INLINE void hash_ids(lks_type type, struct positions ids, int64_t first, int64_t n,
                         uint64_t *restrict hashes)
{
    ids.type = type; /* as a constant */
    lks_prefetch_far(ids.data, first * lks_width(type) + 2 * PREFETCH_BYTES,
                     BLOCK * lks_width(type));
    for (int64_t i = 0; i < n; i++)
        hashes[i] = lks_hash_id((uint64_t)lks_position_at(ids, first + i));
}

LKS_INLINE uint64_t digest_block(const struct digest_task *task, int64_t first, int64_t n)
{
    _Alignas(CACHE_LINE) uint64_t hashes[BLOCK];
    const elem *in = (const elem *)task->in + first;
    lks_prefetch_far(in, 2 * PREFETCH_BYTES, BLOCK * sizeof *in);
    if (!task->ids.data)
        hash_positions(first, n, hashes);
    else if (task->ids.type == LKS_I32)
        hash_ids(LKS_I32, task->ids, first, n, hashes);
    else if (task->ids.type == LKS_U32)
        hash_ids(LKS_U32, task->ids, first, n, hashes);
    else
        hash_ids(LKS_U64, task->ids, first, n, hashes);
    uint64_t sum = 0;
    for (int64_t i = 0; i < n; i++)
        sum += lks_digest_term(hashes[i], to_bits(canonical(in[i])));
    return sum;
}

digest_kernel KERNEL(digest);
uint64_t KERNEL(digest)(const struct digest_task *task, int64_t begin, int64_t end)
{
    uint64_t sum = 0;
    for (; begin < end; begin += BLOCK)
        sum += digest_block(task, begin, lks_min(BLOCK, end - begin));
    return sum;
}
