/* The digest is a sum of integers, so the compiler may vectorise the plain loop. */
#include "cpu/template.h"

#include "core/digest.h"

LKS_INLINE uint64_t digest(const elem *in, const void *ids, lks_type id_type, int64_t begin,
                           int64_t end)
{
    uint64_t sum = 0;
    for (int64_t i = begin; i < end; i++) {
        const uint64_t id = ids ? lks_digest_id(ids, id_type, i) : (uint64_t)i;
        sum += lks_digest_term(id, to_bits(canonical(in[i])));
    }
    return sum;
}

digest_kernel KERNEL(digest);
uint64_t KERNEL(digest)(const struct digest_task *task, int64_t begin, int64_t end)
{
    if (!task->ids)
        return digest(task->in, NULL, LKS_U64, begin, end);
    switch (task->id_type) {
    case LKS_I32: return digest(task->in, task->ids, LKS_I32, begin, end);
    case LKS_U32: return digest(task->in, task->ids, LKS_U32, begin, end);
    default: return digest(task->in, task->ids, LKS_U64, begin, end);
    }
}
