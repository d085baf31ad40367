/* Folds of segments. The cuts are checked first. Each segment is then a bundle of its own, which
 * costs its elements and a fixed amount, so any mix of lengths is shared out evenly. Kernels take
 * whole segments in batches. */
#include "cpu/cuts.h"
#include "cpu/fold.h"
#include "cpu/memory.h"

enum { BATCH = 256, SEGMENT_COST_BYTES = 64 };

struct segments {
    struct bundles bundles;
    const struct segments_task *task;
    int64_t weight;    /* of a segment, in elements */
    struct range cost; /* at the start of the first segment, and at the end of the last */
};

static struct patch segment_at(const struct bundles *bundles, int64_t index)
{
    const struct segments_task *task = ((const struct segments *)bundles)->task;
    const int64_t begin = lks_segment_begin(task, index);
    return (struct patch){index, 1, begin, lks_segment_begin(task, index + 1) - begin};
}

static struct cut cut_by_cost(const struct bundles *bundles, int64_t part, int64_t parts)
{
    const struct segments *all = (const struct segments *)bundles;
    if (part == 0 || part == parts)
        return (struct cut){part == 0 ? 0 : all->task->count, 0};
    const int64_t cost =
        all->cost.begin + lks_share(all->cost.end - all->cost.begin, part, parts).begin;
    const int64_t index = lks_segment_at_cost(all->task, all->weight, cost);
    if (index == all->task->count)
        return (struct cut){index, 0};
    const struct patch segment = segment_at(bundles, index);
    const int64_t offset = cost - segment.first - index * all->weight;
    return offset < segment.n ? (struct cut){index, offset} : (struct cut){index + 1, 0};
}

/* NOLINTNEXTLINE(readability-non-const-parameter): the signature is that of struct bundles */
static void fold_each(const struct bundles *bundles, struct range indices, char *workspace)
{
    (void)workspace;
    const struct fold *fold = &bundles->fold;
    const struct segments_task *task = ((const struct segments *)bundles)->task;
    const int64_t result_bytes = lks_result_size(fold->op) * lks_width(fold->out_type);
    struct fold_tile tile = {
        .op = fold->op,
        .out_type = fold->out_type,
        .exclusive = fold->exclusive,
        .uncached = task->n >= STREAM_BYTES / lks_width(task->in_type),
        .in = fold->in->across.data,
        .out = fold->scans ? task->out : NULL,
        .ahead = PREFETCH_BYTES,
    };
    int64_t buffer[BATCH + 1], begin = lks_segment_begin(task, indices.begin);
    for (int64_t i = indices.begin; i < indices.end; i += BATCH) {
        tile.lines = lks_min(BATCH, indices.end - i);
        tile.offsets = lks_segment_offsets(task, i, tile.lines, begin, buffer);
        tile.results = fold->scans ? NULL : (char *)task->out + i * result_bytes;
        (fold->scans ? fold->scan : fold->reduce)->rows(&tile);
        begin = tile.offsets[tile.lines];
    }
}

static lks_status fold_segments(struct engine *engine, const struct segments_task *task, bool scans)
{
    struct cpu_engine *cpu = lks_cpu_of(engine);
    LKS_TRY(lks_check_cuts(&cpu->team, task));
    if (task->count == 0 || (scans && task->n == 0))
        return LKS_OK;

    const int64_t nothing = 0; /* the pointer to no elements is unfit even for arithmetic */
    const int64_t size = lks_result_size(task->op);
    const struct lines in =
        lks_rows(task->n > 0 ? task->in : &nothing, task->in_type, task->count, 0, task->n);
    const struct lines out =
        lks_rows(task->out, task->out_type, task->count, scans ? 0 : size, scans ? task->n : size);
    const struct fold fold = {
        .op = task->op,
        .in_type = task->in_type,
        .out_type = task->out_type,
        .scans = scans,
        .exclusive = task->exclusive,
        .count = task->count,
        .length = task->n,
        .in = &in,
        .out = &out,
    };
    const int64_t weight = SEGMENT_COST_BYTES / lks_width(task->in_type) * size;
    struct segments all = {
        .bundles = {fold, false, segment_at, cut_by_cost, fold_each},
        .task = task,
        .weight = weight,
        .cost = {lks_segment_begin(task, 0),
                 lks_segment_begin(task, task->count) + task->count * weight},
    };
    lks_plan_segments(cpu, &all.bundles.fold);
    const int parts =
        lks_team_parts(&cpu->team, all.cost.end - all.cost.begin, lks_fold_grain(&fold));
    return (scans ? lks_scan_bundles : lks_reduce_bundles)(cpu, &all.bundles, parts);
}

lks_status lks_cpu_reduce_segments(struct engine *engine, const struct segments_task *task)
{
    return fold_segments(engine, task, false);
}

lks_status lks_cpu_scan_segments(struct engine *engine, const struct segments_task *task)
{
    return fold_segments(engine, task, true);
}
