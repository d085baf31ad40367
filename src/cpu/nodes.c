/* Folds of a part of a longer sequence, a node of its tree at a time. Each reuses the scratch of
 * the one before. */
#include "core/nodes.h"
#include "cpu/cpu.h"
#include "cpu/fold.h"
#include "cpu/isa.h"

static bool is_array_of(const lks_array *merged, lks_type type)
{
    return merged->type == (int32_t)type && merged->rank == 1 && merged->stride[0] == 1;
}

/* Most nodes are too short for threads, and planning a fold would take longer than their products.
 */
static lks_status dot_node(struct engine *engine, const struct dot_task *dot, int64_t first)
{
    const int64_t width = lks_width(dot->type), n = dot->n;
    if (n >= 2 * REDUCE_GRAIN_BYTES / width || !is_array_of(&dot->x, dot->type) ||
        !is_array_of(&dot->y, dot->type))
        return lks_dot_from(engine, dot, first);
    const struct fold_kernels *kernels =
        lks_reduce_kernels(lks_cpu_of(engine)->kernels, LKS_SUM, dot->type, dot->type);
    const char *x = (const char *)dot->x.data + first * width;
    const char *y = (const char *)dot->y.data + first * width;
    if (n < ROW_GRANULE) {
        _Alignas(CACHE_LINE) char products[ROW_GRANULE / 2 * sizeof(double)];
        kernels->multiply(x, y, n, products);
        kernels->whole(LKS_SUM, products, n, dot->type, dot->out);
    } else {
        kernels->rows(&(struct fold_tile){LKS_SUM, dot->type, .lines = 1, .n = n, .in = x,
                                          .factors = y, .ahead = PREFETCH_BYTES,
                                          .results = dot->out});
    }
    return LKS_OK;
}

static lks_status reduce_node(struct engine *engine, const struct nodes_task *task, int64_t first,
                              int64_t n, const struct lines *out)
{
    const struct axes_task *lines = &task->lines;
    const lks_type in_type = lines->in.across.type, type = out->across.type;
    if (task->factor.type) {
        const struct dot_task dot = {LKS_SUM,         type,         n,
                                     lines->in.along, task->factor, out->across.data};
        return dot_node(engine, &dot, first);
    }
    if (lks_is_flat(&lines->in)) {
        const char *in = (const char *)lines->in.along.data + first * lks_width(in_type);
        return lks_cpu_reduce(
            engine, &(struct reduce_task){lines->op, in_type, type, n, in, out->across.data});
    }
    const struct axes_task node = {lines->op, false, lines->count, n, .in = lines->in, .out = *out};
    return lks_reduce_lines_from(engine, &node, first);
}

lks_status lks_cpu_reduce_nodes(struct engine *engine, const struct nodes_task *task)
{
    struct scratch_pool *pool = &lks_cpu_of(engine)->scratch;
    const uint64_t mark = lks_scratch_mark(pool);
    struct lines out = task->lines.out;
    for (int64_t first = 0, n = 0; first < task->lines.length; first += n) {
        n = lks_node_size(task->position + first, task->position + task->lines.length);
        LKS_TRY(reduce_node(engine, task, first, n, &out));
        lks_scratch_release_since(pool, mark);
        out.across.data = (char *)out.across.data + task->lines.count * lks_width(out.across.type);
    }
    return LKS_OK;
}

static int64_t length_of(const struct scan_pieces *pieces, int i)
{
    return pieces->begin[i + 1] - pieces->begin[i];
}

static lks_status scan_piece(struct engine *engine, const struct scan_task *task, int i)
{
    const struct scan_pieces *pieces = task->pieces;
    const int64_t begin = pieces->begin[i], width = lks_width(task->out_type);
    const bool is_last = i == pieces->count - 1;
    char *out = (char *)task->out + begin * width;
    struct scan_task piece = *task;
    piece.n = length_of(pieces, i);
    piece.outputs = is_last ? task->outputs - begin : piece.n;
    if (piece.n == 0) {
        memcpy(out, &pieces->start[i], (size_t)(piece.outputs * width));
        return LKS_OK;
    }
    piece.in = (const char *)task->in + begin * lks_width(task->in_type);
    piece.out = out;
    LKS_TRY(lks_scan_from(engine, &piece, &pieces->start[i]));
    if (!is_last && !task->exclusive)
        memcpy(out + (piece.n - 1) * width, &pieces->start[i + 1], (size_t)width);
    return LKS_OK;
}

/* The longest piece goes first, so that no scratch is missing once an output is written. */
lks_status lks_cpu_scan(struct engine *engine, const struct scan_task *task)
{
    const struct scan_pieces *pieces = task->pieces;
    if (!pieces)
        return lks_scan_from(engine, task, NULL);
    struct scratch_pool *pool = &lks_cpu_of(engine)->scratch;
    const uint64_t mark = lks_scratch_mark(pool);
    int longest = 0;
    for (int i = 1; i < pieces->count; i++)
        longest = length_of(pieces, i) > length_of(pieces, longest) ? i : longest;
    for (int i = 0; i < pieces->count; i++) {
        LKS_TRY(scan_piece(engine, task, (longest + i) % pieces->count));
        lks_scratch_release_since(pool, mark);
    }
    return LKS_OK;
}

void lks_cpu_combine(lks_op op, lks_type type, void *into, const void *other, int64_t count)
{
    lks_reduce_kernels(&lks_kernels_portable, op, type, type)->merge(op, into, other, count, 0);
}
