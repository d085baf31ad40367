/* Each part copies the entries of its share of the indices, and stops at a bad index. If entries
 * are large, each part instead copies its share of every entry. */
#include "core/layout.h"
#include "cpu/engine.h"
#include "cpu/memory.h"

enum {
    GRAIN_BYTES = 128 << 10,
    COST_OF_INDEX = 32, /* in bytes copied */
    LOOK_AHEAD = 32,    /* indices */
    BATCH = 128,        /* likewise */
    NEAR_BYTES = 64 << 10,
    MOST_PREFETCHED = 4 * CACHE_LINE,
};

struct gather_job {
    const struct gather_task *task;
    bool shares_entries;
    _Atomic int64_t first_bad; /* the count of indices if there is none */
};

/* What a part does for each of its indices: it copies the `elements` of the entry. */
struct gather_share {
    const struct gather_task *task;
    struct range indices, elements;
};

/* Where the share's `bytes` of each contiguous entry lie. */
struct entries {
    const char *in;
    char *out;
    int64_t count, in_step, out_step, bytes;
};

/* How many bytes into the input index i points. It is unchecked, so this may wrap. */
LKS_INLINE uint64_t offset_at(struct entries entries, struct positions indices, int64_t i)
{
    return (uint64_t)lks_position_at(indices, i) * (uint64_t)entries.in_step;
}

/* The functions below return the first bad index's place, or else the end of their range. */

LKS_INLINE int64_t copy_batch(struct entries entries, struct positions indices, struct range batch,
                              bool prefetch)
{
    for (int64_t i = batch.begin; i < batch.end; i++) {
        if (prefetch) {
            const void *later =
                lks_beyond(entries.in, (int64_t)offset_at(entries, indices, i + LOOK_AHEAD));
            lks_prefetch(later, 0, lks_min(entries.bytes, MOST_PREFETCHED));
            if (entries.bytes > (int64_t)sizeof(uint64_t)) /* it may straddle one more line */
                lks_prefetch(later, entries.bytes - 1, 1);
        }
        const int64_t index = lks_position_at(indices, i);
        if ((uint64_t)index >= (uint64_t)entries.count)
            return i;
        memcpy(entries.out + i * entries.out_step, entries.in + index * entries.in_step,
               (size_t)entries.bytes);
    }
    return batch.end;
}

/* A batch prefetches if its two ends lie far apart in memory. */
LKS_INLINE int64_t copy_entries(const struct gather_share *share, struct positions indices,
                                int64_t bytes)
{
    const struct gather_task *task = share->task;
    const int64_t width = lks_width(task->entry.type), skipped = share->elements.begin * width;
    const struct entries entries = {
        .in = (const char *)task->entry.data + skipped,
        .out = (char *)task->out + skipped,
        .count = task->entries,
        .in_step = task->stride * width,
        .out_step = task->size * width,
        .bytes = bytes,
    };
    const int64_t end = share->indices.end;
    for (int64_t i = share->indices.begin; i < end; i += BATCH) {
        const struct range batch = {i, lks_min(i + BATCH, end)};
        const uint64_t distance =
            offset_at(entries, indices, batch.end - 1) - offset_at(entries, indices, i);
        const int64_t stop = distance + NEAR_BYTES > 2 * NEAR_BYTES && batch.end + LOOK_AHEAD <= end
                                 ? copy_batch(entries, indices, batch, true)
                                 : copy_batch(entries, indices, batch, false);
        if (stop < batch.end)
            return stop;
    }
    return end;
}

LKS_INLINE int64_t copy_by_size(const struct gather_share *share, struct positions indices,
                                int64_t bytes)
{
    switch (bytes) {
    case 1: return copy_entries(share, indices, 1);
    case 2: return copy_entries(share, indices, 2);
    case 4: return copy_entries(share, indices, 4);
    case 8: return copy_entries(share, indices, 8);
    case 12: return copy_entries(share, indices, 12);
    case 16: return copy_entries(share, indices, 16);
    case 24: return copy_entries(share, indices, 24);
    default: return copy_entries(share, indices, bytes);
    }
}

/* An origin that is not a constant would take a sixth more time on data in the cache. */
LKS_INLINE int64_t copy_by_origin(const struct gather_share *share, lks_type type, int64_t bytes)
{
    const struct positions given = share->task->indices;
    return given.origin ? copy_by_size(share, (struct positions){type, given.data, 1}, bytes)
                        : copy_by_size(share, (struct positions){type, given.data, 0}, bytes);
}

/* For entries that are strided, empty or absent. */
static int64_t pack_entries(const struct gather_share *share)
{
    const struct gather_task *task = share->task;
    const int64_t width = lks_width(task->entry.type), first = share->elements.begin;
    lks_array entry = task->entry;
    for (int64_t i = share->indices.begin; i < share->indices.end; i++) {
        const int64_t index = lks_position_at(task->indices, i);
        if ((uint64_t)index >= (uint64_t)task->entries)
            return i;
        if (task->size == 0)
            continue;
        entry.data = (char *)task->entry.data + index * task->stride * width;
        lks_pack(&entry, first, share->elements.end - first,
                 (char *)task->out + (i * task->size + first) * width);
    }
    return share->indices.end;
}

static int64_t gather(const struct gather_share *share)
{
    const struct gather_task *task = share->task;
    const lks_array *entry = &task->entry;
    const int64_t bytes = (share->elements.end - share->elements.begin) * lks_width(entry->type);
    if (task->entries == 0 || bytes == 0 || !lks_is_contiguous(entry))
        return pack_entries(share);
    switch (task->indices.type) {
    case LKS_I32: return copy_by_origin(share, LKS_I32, bytes);
    case LKS_U32: return copy_by_origin(share, LKS_U32, bytes);
    default: return copy_by_origin(share, LKS_I64, bytes);
    }
}

static void gather_part(void *data, int part, int parts)
{
    struct gather_job *job = data;
    struct gather_share share = {job->task, {0, job->task->count}, {0, job->task->size}};
    struct range *cut = job->shares_entries ? &share.elements : &share.indices;
    *cut = lks_share(cut->end, part, parts);
    const int64_t stop = gather(&share);
    if (stop == share.indices.end)
        return;
    int64_t known = atomic_load(&job->first_bad);
    while (stop < known && !atomic_compare_exchange_weak(&job->first_bad, &known, stop))
        continue;
}

lks_status lks_cpu_gather(struct engine *engine, const struct gather_task *task)
{
    const struct team *team = &lks_cpu_of(engine)->team;
    const int64_t bytes = task->size * lks_width(task->entry.type);
    const int parts = lks_team_parts(team, task->count * (bytes / COST_OF_INDEX + 1),
                                     GRAIN_BYTES / COST_OF_INDEX);
    struct gather_job job = {task, bytes >= GRAIN_BYTES, task->count};
    lks_team_run(team, parts, gather_part, &job);

    const int64_t at = atomic_load(&job.first_bad);
    if (at == task->count)
        return LKS_OK;
    const struct data_fault fault =
        lks_index_fault(task->indices, at, lks_position_at(task->indices, at), task->entries);
    return lks_report_fault(&fault);
}
