/* The digest is a sum of integers, so the compiler may vectorise the plain loop. */
#include "cpu/template.h"

#include "core/digest.h"
#include "cpu/memory.h"

enum { BLOCK = 128 };
enum ids { LOW_POSITIONS, POSITIONS, I32_IDS, U32_IDS, WIDE_IDS };

LKS_INLINE uint64_t hash_at(enum ids kind, const void *ids, int64_t i)
{
    switch (kind) {
    case LOW_POSITIONS: return lks_hash_low_id((uint64_t)i);
    case POSITIONS: return lks_hash_id((uint64_t)i);
    case I32_IDS: return lks_hash_id((uint64_t)((const int32_t *)ids)[i]);
    case U32_IDS: return lks_hash_id(((const uint32_t *)ids)[i]);
    default: return lks_hash_id(((const uint64_t *)ids)[i]);
    }
}

LKS_INLINE uint64_t digest(const elem *in, enum ids kind, const void *ids, int64_t begin,
                           int64_t end)
{
    const int64_t id_width = kind == WIDE_IDS ? 8 : kind >= I32_IDS ? 4 : 0;
    uint64_t sum = 0;
    for (int64_t block = begin; block < end; block += BLOCK) {
        lks_prefetch(in + block, PREFETCH_BYTES, BLOCK * sizeof *in);
        lks_prefetch(ids, block * id_width + PREFETCH_BYTES, BLOCK * id_width);
        const int64_t stop = lks_min(block + BLOCK, end);
        for (int64_t i = block; i < stop; i++)
            sum += lks_digest_term(hash_at(kind, ids, i), to_bits(canonical(in[i])));
    }
    return sum;
}

digest_kernel KERNEL(digest);
uint64_t KERNEL(digest)(const struct digest_task *task, int64_t begin, int64_t end)
{
    if (!task->ids)
        return end <= LKS_LOW_IDS ? digest(task->in, LOW_POSITIONS, NULL, begin, end)
                                  : digest(task->in, POSITIONS, NULL, begin, end);
    switch (task->id_type) {
    case LKS_I32: return digest(task->in, I32_IDS, task->ids, begin, end);
    case LKS_U32: return digest(task->in, U32_IDS, task->ids, begin, end);
    default: return digest(task->in, WIDE_IDS, task->ids, begin, end);
    }
}
