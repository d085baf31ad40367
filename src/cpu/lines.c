/* Folds of lines of one length: over axes, of a whole array, and of products. A contiguous array
 * that is too small for threads goes straight to its kernel. */
#include "cpu/fold.h"
#include "cpu/memory.h"

static struct patch bundle_at(const struct bundles *bundles, int64_t index)
{
    return lks_bundle(&bundles->fold, index);
}

static struct cut cut_evenly(const struct bundles *bundles, int64_t part, int64_t parts)
{
    const struct fold *fold = &bundles->fold;
    if (fold->length == 0 || (!fold->by_columns && fold->bundle_lines > 1))
        return (struct cut){lks_share(fold->bundles, part, parts).begin, 0};
    const int64_t position = lks_share(fold->total_length, part, parts).begin;
    return (struct cut){position / fold->length, position % fold->length};
}

static void fold_each(const struct bundles *bundles, struct range indices, char *workspace)
{
    const struct fold *fold = &bundles->fold;
    for (int64_t i = indices.begin; i < indices.end; i++)
        lks_fold_stretch(fold, &(struct stretch){bundle_at(bundles, i), .start = fold->start},
                         workspace);
}

static lks_status fold_lines(struct engine *engine, struct fold fold)
{
    struct cpu_engine *cpu = lks_cpu_of(engine);
    struct bundles bundles = {fold, true, bundle_at, cut_evenly, fold_each};
    const int64_t work = fold.count * lks_max(fold.length, lks_result_size(fold.op));
    const int parts = lks_team_parts(&cpu->team, work, lks_fold_grain(&fold));
    lks_plan_fold(cpu, &bundles.fold, parts);
    return (fold.scans ? lks_scan_bundles : lks_reduce_bundles)(cpu, &bundles, parts);
}

lks_status lks_reduce_lines_from(struct engine *engine, const struct axes_task *task, int64_t first)
{
    const int64_t nothing = 0; /* the pointer to no elements is unfit even for arithmetic */
    const struct lines empty = lks_rows(&nothing, task->in.across.type, task->count, 0, 0);
    struct lines out = task->out;
    out.along = lks_vector(out.across.data, out.across.type, lks_result_size(task->op));
    return fold_lines(engine, (struct fold){
                                  .op = task->op,
                                  .in_type = task->in.across.type,
                                  .out_type = out.across.type,
                                  .count = task->count,
                                  .length = task->length,
                                  .first = first,
                                  .in = task->length > 0 ? &task->in : &empty,
                                  .out = &out,
                              });
}

lks_status lks_cpu_reduce_axes(struct engine *engine, const struct axes_task *task)
{
    return lks_reduce_lines_from(engine, task, 0);
}

/* Out of line, so that a small call does not pay for its frame. */
__attribute__((noinline)) static lks_status reduce_large(struct engine *engine,
                                                         const struct reduce_task *task)
{
    struct cpu_engine *cpu = lks_cpu_of(engine);
    const struct fold_kernels *kernels =
        lks_reduce_kernels(cpu->kernels, task->op, task->in_type, task->out_type);
    if (!kernels->finish) {
        enum { GRAIN_VECTORS = 4096 }; /* they take about as long as it does to start a team */
        const int64_t grain =
            lks_max(REDUCE_GRAIN_BYTES / lks_width(task->out_type), GRAIN_VECTORS * kernels->lanes);
        return lks_reduce_flat(cpu, task, lks_team_parts(&cpu->team, task->n, grain));
    }
    const struct axes_task line = {
        .op = task->op,
        .count = 1,
        .length = task->n,
        .in = lks_rows(task->in, task->in_type, 1, 0, task->n),
        .out = lks_rows(task->out, task->out_type, 1, 0, 1),
    };
    return lks_cpu_reduce_axes(engine, &line);
}

lks_status lks_cpu_reduce(struct engine *engine, const struct reduce_task *task)
{
    if (task->n >= 2 * REDUCE_GRAIN_BYTES / (int64_t)sizeof(uint64_t))
        return reduce_large(engine, task);
    lks_reduce_kernels(lks_cpu_of(engine)->kernels, task->op, task->in_type, task->out_type)
        ->whole(task->op, task->in, task->n, task->out_type, task->out);
    return LKS_OK;
}

lks_status lks_dot_from(struct engine *engine, const struct dot_task *task, int64_t first)
{
    const lks_type out_type = task->op == LKS_SUM_PARTIAL ? LKS_I64 : task->type;
    if (task->n == 0)
        return lks_cpu_reduce(
            engine, &(struct reduce_task){task->op, task->type, out_type, 0, NULL, task->out});

    /* Only the second factor needs a pass of its own to widen. */
    const bool swaps = lks_width(task->y.type) < lks_width(task->x.type);
    const struct lines x = {lks_vector(task->x.data, task->x.type, 1), task->x};
    const struct lines y = {lks_vector(task->y.data, task->y.type, 1), task->y};
    const struct lines out = lks_rows(task->out, out_type, 1, 0, lks_result_size(task->op));
    return fold_lines(engine, (struct fold){
                                  .op = task->op,
                                  .in_type = task->type,
                                  .out_type = out_type,
                                  .count = 1,
                                  .length = task->n,
                                  .first = first,
                                  .in = swaps ? &y : &x,
                                  .factor = swaps ? &x : &y,
                                  .out = &out,
                              });
}

lks_status lks_cpu_dot(struct engine *engine, const struct dot_task *task)
{
    return lks_dot_from(engine, task, 0);
}

static lks_status scan_lines(struct engine *engine, const struct axes_task *task, const void *start)
{
    const lks_type in_type = task->in.across.type, out_type = task->out.across.type;
    if (task->length == 0) /* the one output is the total */
        return lks_cpu_reduce(engine, &(struct reduce_task){task->op, in_type, out_type, 0, NULL,
                                                            task->out.across.data});
    return fold_lines(engine, (struct fold){
                                  .op = task->op,
                                  .in_type = in_type,
                                  .out_type = out_type,
                                  .scans = true,
                                  .exclusive = task->exclusive,
                                  .total = task->outputs > task->length,
                                  .count = task->count,
                                  .length = task->length,
                                  .start = start,
                                  .in = &task->in,
                                  .out = &task->out,
                              });
}

lks_status lks_cpu_scan_axis(struct engine *engine, const struct axes_task *task)
{
    return scan_lines(engine, task, NULL);
}

lks_status lks_scan_from(struct engine *engine, const struct scan_task *task, const void *start)
{
    const int64_t width = lks_width(task->out_type);
    if (task->n == 0 || task->n >= 2 * SCAN_CHUNK_BYTES / width) {
        const struct axes_task line = {
            .op = task->op,
            .exclusive = task->exclusive,
            .count = 1,
            .length = task->n,
            .outputs = task->outputs,
            .in = lks_rows(task->in, task->in_type, 1, 0, task->n),
            .out = lks_rows(task->out, task->out_type, 1, 0, task->outputs),
        };
        return scan_lines(engine, &line, start);
    }
    const struct fold_tile tile = {
        .op = task->op,
        .exclusive = task->exclusive,
        .lines = 1,
        .n = task->n,
        .in = task->in,
        .out = task->out,
        .ahead = PREFETCH_BYTES,
        .start = start,
        .results = task->outputs > task->n ? (char *)task->out + task->n * width : NULL,
    };
    lks_scan_kernels(lks_cpu_of(engine)->kernels, task->op, task->in_type, task->out_type)
        ->rows(&tile);
    return LKS_OK;
}
