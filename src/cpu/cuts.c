#include "cpu/cuts.h"

#include "cpu/memory.h"

enum {
    GRAIN = 32 << 10,
    BLOCK = 128, /* entries that are checked together */
    /* From the first mean length on, a search for each end beats reading all parents. From the
     * second on, it skips most of their cache lines. */
    LONG_SEGMENT = 64,
    SPARSE_SEGMENT = 512,
};

struct check_job {
    const struct segments_task *task;
    _Atomic int64_t first_bad; /* or the number of entries */
};

static int64_t entries_of(const struct segments_task *task)
{
    return task->by_parents ? task->n : task->count + 1;
}

static struct data_fault fault_at(const struct segments_task *task, int64_t i)
{
    const struct positions cuts = task->cuts;
    const int64_t entry = lks_position_at(cuts, i);
    const int64_t previous = i > 0 ? lks_position_at(cuts, i - 1) : entry;
    return task->by_parents ? lks_parent_fault(cuts, i, previous, entry, task->count)
                            : lks_offsets_fault(cuts, i - (i > 0), previous, entry, task->n);
}

/* Asks for `count` entries a little way beyond entry i. */
LKS_INLINE void prefetch_entries(struct positions cuts, int64_t i, int64_t count)
{
    const int64_t width = lks_width(cuts.type);
    lks_prefetch(cuts.data, i * width + 2 * PREFETCH_BYTES, count * width);
}

/* Whether one of the BLOCK entries after entry i is negative or falls. It has no comparison of 64
 * bits, which not every instruction set can vectorise. */
static bool block_falls(struct positions cuts, int64_t i)
{
    if (lks_width(cuts.type) == 4) {
        const uint32_t *entries = (const uint32_t *)cuts.data + i;
        const uint32_t sign = cuts.type == LKS_I32 ? 1U << 31 : 0;
        uint32_t falls = 0;
        for (int j = 0; j < BLOCK; j++)
            falls |= -(uint32_t)((entries[j + 1] ^ sign) < (entries[j] ^ sign));
        return falls;
    }
    const uint64_t *entries = (const uint64_t *)cuts.data + i;
    uint64_t signs = 0;
    for (int j = 0; j < BLOCK; j++)
        signs |= entries[j + 1] | (entries[j + 1] - entries[j]);
    return signs >> 63;
}

static void check_share(void *data, int part, int parts)
{
    struct check_job *job = data;
    const struct segments_task *task = job->task;
    const struct range share = lks_share(entries_of(task), part, parts);
    int64_t i = share.begin;
    while (i < share.end && fault_at(task, i).kind == NO_FAULT) {
        const bool skips = (i - share.begin) % BLOCK == 0 && i + BLOCK < share.end &&
                           !block_falls(task->cuts, i) &&
                           fault_at(task, i + BLOCK).kind == NO_FAULT;
        i += skips ? BLOCK : 1;
    }
    int64_t known = atomic_load(&job->first_bad);
    while (i < share.end && i < known && !atomic_compare_exchange_weak(&job->first_bad, &known, i))
        continue;
}

lks_status lks_check_cuts(const struct team *team, const struct segments_task *task)
{
    const int64_t entries = entries_of(task);
    struct check_job job = {task, entries};
    lks_team_run(team, lks_team_parts(team, entries, GRAIN), check_share, &job);
    if (job.first_bad == entries)
        return LKS_OK;
    const struct data_fault fault = fault_at(task, job.first_bad);
    return lks_report_fault(&fault);
}

/* The first i in `range`, or its end, with entry i * scale + i * slope >= goal. */
LKS_INLINE int64_t search(struct positions cuts, struct range range, int64_t scale, int64_t slope,
                          int64_t goal)
{
    int64_t low = range.begin;
    for (int64_t size = range.end - low; size > 0; size /= 2) {
        const int64_t middle = low + size / 2;
        const bool below = lks_position_at(cuts, middle) * scale + middle * slope < goal;
        low += (size - size / 2) & -(int64_t)below;
    }
    return low;
}

/* Where the elements of `segment` and later ones begin, which is not before `from`. It is likely to
 * be within `guess` >= 1 of that. */
static int64_t find_parent(const struct segments_task *task, int64_t segment, int64_t from,
                           int64_t guess)
{
    for (; from + guess < task->n && lks_position_at(task->cuts, from + guess) < segment;
         guess *= 2)
        from += guess;
    return search(task->cuts, (struct range){from, lks_min(from + guess, task->n)}, 1, 0, segment);
}

int64_t lks_segment_begin(const struct segments_task *task, int64_t segment)
{
    return task->by_parents ? search(task->cuts, (struct range){0, task->n}, 1, 0, segment)
                            : lks_position_at(task->cuts, segment);
}

/* Each element marks itself as the last of its segment, and an empty segment ends where the one
 * before it does. */
LKS_INLINE void mark_ends(struct positions parents, struct range elements, int64_t first,
                          int64_t count, int64_t *offsets)
{
    memset(offsets + 1, 0, (size_t)count * sizeof *offsets);
    for (int64_t next = elements.begin; next < elements.end; next += BLOCK) {
        prefetch_entries(parents, next, BLOCK);
#pragma GCC unroll 8
        for (int64_t i = next; i < lks_min(next + BLOCK, elements.end); i++)
            offsets[lks_position_at(parents, i) - first + 1] = i + 1;
    }
    for (int64_t i = 0, end = offsets[0]; i < count; i++)
        offsets[i + 1] = end = lks_max(end, offsets[i + 1]);
}

static void offsets_of_parents(const struct segments_task *task, int64_t first, int64_t count,
                               int64_t *offsets)
{
    const struct range elements = {offsets[0], find_parent(task, first + count, offsets[0], count)};
    const int64_t mean = (elements.end - elements.begin) / count;
    const int64_t first_parent = first + task->cuts.origin;
    if (mean >= LONG_SEGMENT) {
        for (int64_t i = 1; i <= count; i++) {
            offsets[i] = find_parent(task, first + i, offsets[i - 1], 2 * mean);
            if (mean < SPARSE_SEGMENT)
                prefetch_entries(task->cuts, offsets[i - 1], offsets[i] - offsets[i - 1]);
        }
    } else if (lks_width(task->cuts.type) == 4) {
        mark_ends((struct positions){LKS_U32, task->cuts.data, 0}, elements, first_parent, count,
                  offsets);
    } else {
        mark_ends((struct positions){LKS_I64, task->cuts.data, 0}, elements, first_parent, count,
                  offsets);
    }
}

LKS_INLINE void widen(struct positions offsets, int64_t first, int64_t count, int64_t *buffer)
{
    for (int64_t i = 1; i <= count; i++)
        buffer[i] = lks_position_at(offsets, first + i);
}

const int64_t *lks_segment_offsets(const struct segments_task *task, int64_t first, int64_t count,
                                   int64_t begin, int64_t *buffer)
{
    const struct positions cuts = task->cuts;
    buffer[0] = begin;
    if (task->by_parents)
        offsets_of_parents(task, first, count, buffer);
    else if (lks_width(cuts.type) == 4)
        widen((struct positions){LKS_U32, cuts.data, cuts.origin}, first, count, buffer);
    else if (cuts.origin)
        widen((struct positions){LKS_I64, cuts.data, cuts.origin}, first, count, buffer);
    else
        return (const int64_t *)cuts.data + first;
    return buffer;
}

int64_t lks_segment_at_cost(const struct segments_task *task, int64_t weight, int64_t cost)
{
    const struct positions cuts = task->cuts;
    if (!task->by_parents)
        return search(cuts, (struct range){1, task->count + 1}, 1, weight, cost + 1) - 1;
    /* The segments between those of the elements i - 1 and i begin at i. */
    const int64_t i = search(cuts, (struct range){0, task->n}, weight, 1, cost + 1);
    const int64_t before = i > 0 ? lks_position_at(cuts, i - 1) : 0;
    return lks_max(before, lks_min((cost - i) / weight, task->count));
}
