/* Cuts a stretch into tiles, and brings each to its kernel. */
#include "core/layout.h"
#include "cpu/fold.h"
#include "cpu/memory.h"

#include <stdlib.h>

enum { IN_BUFFER, PRODUCT_BUFFER, OUT_BUFFER };

/* One operand of a stretch. */
struct side {
    const struct lines *lines;
    bool direct;    /* whether a tile within one run of `along` can stay where it is */
    int64_t stride; /* between the rows of such a tile */
    struct buffer buffer;
};

static int64_t kernel_lines(const struct fold *fold, const struct patch *patch)
{
    return lks_max(patch->lines, fold->lanes);
}

static char *buffer_at(const struct fold *fold, char *workspace, int index)
{
    return workspace + index * fold->buffer_bytes;
}

static char *address_of(const struct lines *lines, const struct patch *patch)
{
    const int64_t offset =
        lks_offset_of(&lines->across, patch->line) + lks_offset_of(&lines->along, patch->first);
    return (char *)lines->across.data + offset * lks_width(lines->across.type);
}

/* How many elements from `position` on lie in the same run of the last axis. */
static int64_t run_from(const lks_array *view, int64_t position)
{
    const int64_t extent = view->shape[view->rank - 1];
    return view->rank == 1 ? INT64_MAX : extent - position % extent;
}

static struct side side_of(const struct fold *fold, const struct lines *lines,
                           const struct patch *patch, void *buffer)
{
    const lks_array *across = &lines->across, *along = &lines->along;
    const int64_t across_stride = across->stride[across->rank - 1];
    const int64_t along_stride = along->stride[along->rank - 1];
    const bool long_runs = along->rank == 1 || (run_from(along, 0) >= 2 * lks_granule_of(fold) &&
                                                (fold->by_columns || patch->lines == 1));
    const bool regular = long_runs && run_from(across, patch->line) >= patch->lines;
    if (fold->by_columns)
        return (struct side){lines,
                             regular && across_stride == 1 && patch->lines >= fold->lanes,
                             along_stride,
                             {buffer, 1, kernel_lines(fold, patch)}};
    return (struct side){lines, regular && along_stride == 1, across_stride, {buffer, patch->n, 1}};
}

/* Shortens a tile so that it either stays in a run or fits the buffer. */
static void fit(const struct fold *fold, const struct side *side, struct patch *tile)
{
    const int64_t granule = lks_granule_of(fold);
    const int64_t run = side->direct ? run_from(&side->lines->along, tile->first) : 0;
    if (run < tile->n)
        tile->n =
            lks_min(tile->n, side->direct ? lks_max(run & -granule, granule) : fold->packed_length);
}

static bool stays(const struct side *side, const struct patch *tile)
{
    return side->direct && run_from(&side->lines->along, tile->first) >= tile->n;
}

/* Where the kernel finds a tile. */
static void *place_of(const struct fold *fold, const struct side *side, const struct patch *tile,
                      int64_t *stride)
{
    if (stays(side, tile)) {
        *stride = side->stride;
        return address_of(side->lines, tile);
    }
    *stride = fold->by_columns ? side->buffer.element_stride : side->buffer.line_stride;
    return side->buffer.data;
}

static const void *fetch(const struct fold *fold, const struct side *side, const struct patch *tile,
                         int64_t *stride)
{
    if (!stays(side, tile)) {
        if (tile->lines < fold->lanes) /* or the idle lanes might hold slow subnormals */
            memset(side->buffer.data, 0,
                   (size_t)(fold->lanes * tile->n * lks_width(fold->in_type)));
        lks_pack_patch(side->lines, tile, side->buffer);
    }
    return place_of(fold, side, tile, stride);
}

/* Whether the kernel of a dot product can multiply as it reads. */
static bool fuses(const struct fold *fold)
{
    return fold->factor && fold->op == LKS_SUM && lks_is_float(fold->in_type) &&
           fold->in->across.type == (int32_t)fold->in_type;
}

/* Writes the products of a tile of a dot product to `out`. */
static void multiply(const struct fold *fold, const void *x, const void *y, int64_t n, void *out)
{
    const lks_type type = fold->in_type, y_type = fold->factor->across.type;
    if (lks_width(y_type) < lks_width(type)) {
        lks_reduce_kernels(fold->table, LKS_PROD, y_type, type)->multiply(y, NULL, n, out);
        y = out;
    }
    lks_reduce_kernels(fold->table, LKS_PROD, fold->in->across.type, type)->multiply(x, y, n, out);
}

/* How many bytes lie between what a kernel reads now and what it will need soon. */
static int64_t reach_of(const struct fold *fold, const struct stretch *stretch,
                        const struct side *in)
{
    const int64_t width = lks_width(fold->in_type), step = in->stride * width;
    if (stretch->next)
        return address_of(in->lines, stretch->next) - address_of(in->lines, &stretch->patch);
    if (!fold->by_columns || step == 0)
        return PREFETCH_BYTES;
    const int64_t rows = lks_max(COLUMN_GRANULE, PREFETCH_BYTES / llabs(step));
    return stretch->patch.n > rows                         ? rows * step
           : llabs(step) < PREFETCH_BYTES / COLUMN_GRANULE ? PREFETCH_BYTES
                                                           : stretch->patch.lines * width;
}

/* While a kernel reads a packed tile, it prefetches as many bytes behind that tile's source. Runs
 * of several axes need not follow each other, and are prefetched as they are packed. */
static int64_t reach_of_buffer(const struct side *in, const struct patch *tile)
{
    if (in->lines->along.rank > 1)
        return 0;
    const int64_t bytes = tile->lines * tile->n * lks_width(in->lines->across.type);
    return (int64_t)((uintptr_t)address_of(in->lines, tile) - (uintptr_t)in->buffer.data) + bytes;
}

/* What writes a scan past the cache. */
enum streaming { NO_STREAM, KERNEL_IF_ALIGNED, FROM_BUFFER };

/* A long row that is misaligned for the kernel is streamed out of the buffer. */
static enum streaming streaming_of(const struct fold *fold, const struct side *out,
                                   const struct patch *all)
{
    if (!fold->stream || !out->direct)
        return NO_STREAM;
    const bool long_row =
        all->lines == 1 && out->lines->along.rank == 1 && all->n > fold->packed_length;
    return long_row && (uintptr_t)address_of(out->lines, all) % STREAM_ALIGNMENT != 0
               ? FROM_BUFFER
               : KERNEL_IF_ALIGNED;
}

static bool is_aligned(const struct fold *fold, const struct fold_tile *tile)
{
    const bool alone = tile->lines == 1 && tile->n >= ROW_GRANULE;
    const bool aligned = tile->out_stride * lks_width(fold->out_type) % STREAM_ALIGNMENT == 0 &&
                         tile->n % fold->scan->lanes == 0;
    return (uintptr_t)tile->out % STREAM_ALIGNMENT == 0 && (alone || aligned);
}

static void stream_buffer(const struct fold *fold, const struct side *out, const struct patch *tile)
{
    const int64_t bytes = tile->n * lks_width(fold->out_type);
    const char *from = out->buffer.data;
    char *to = address_of(out->lines, tile);
    const int64_t written = lks_stream_lines(to, from, bytes);
    memcpy(to + written, from + written, (size_t)(bytes - written));
    lks_prefetch(to, 2 * bytes, 1); /* the line that the next tile will end in */
}

/* With `scans`, it writes the scan. `results` and `subtotals` may be NULL. */
static void walk(const struct fold *fold, const struct stretch *stretch, char *workspace,
                 bool scans, void *results, void *subtotals)
{
    const struct patch *all = &stretch->patch;
    const struct fold_kernels *kernels = scans ? fold->scan : fold->reduce;
    char *out_buffer = buffer_at(fold, workspace, OUT_BUFFER);
    struct side in = side_of(fold, fold->in, all, buffer_at(fold, workspace, IN_BUFFER));
    struct side other = /* the output of a scan, or the second factor */
        scans          ? side_of(fold, fold->out, all, out_buffer)
        : fold->factor ? side_of(fold, fold->factor, all, out_buffer)
                       : (struct side){0};
    if (scans && all->lines % fold->lanes != 0 && fold->in->across.data == fold->out->across.data)
        in.direct = false;
    const enum streaming streaming = scans ? streaming_of(fold, &other, all) : NO_STREAM;
    other.direct &= streaming != FROM_BUFFER;

    const int64_t ahead = reach_of(fold, stretch, &in);
    struct fold_tile tile = {
        .op = fold->op,
        .out_type = fold->out_type,
        .exclusive = fold->exclusive,
        .lines = kernel_lines(fold, all),
        .start = stretch->start,
        .notes = stretch->notes,
        .next_notes = stretch->next_notes,
    };
    do {
        struct patch patch = {all->line, all->lines, all->first + tile.position,
                              all->n - tile.position};
        const bool fused = fuses(fold) && patch.n >= ROW_GRANULE;
        if (fold->factor)
            patch.n = fused ? patch.n & -ROW_GRANULE : lks_min(patch.n, fold->packed_length);
        fit(fold, &in, &patch);
        if (scans || fold->factor)
            fit(fold, &other, &patch);
        tile.n = patch.n;
        if (tile.position + tile.n == all->n) {
            tile.end = stretch->end;
            tile.results = results;
        }
        if (subtotals || fold->by_columns || tile.n < all->n)
            tile.state = subtotals ? subtotals : buffer_at(fold, workspace, FOLD_BUFFERS);

        tile.in = fetch(fold, &in, &patch, &tile.in_stride);
        tile.ahead = in.direct ? ahead : reach_of_buffer(&in, &patch);
        const void *factors = fold->factor ? fetch(fold, &other, &patch, &tile.in_stride) : NULL;
        tile.factors = fused ? factors : NULL;
        if (factors && !fused) {
            char *products = buffer_at(fold, workspace, PRODUCT_BUFFER);
            multiply(fold, tile.in, factors, tile.n, products);
            tile.in = products;
        }
        if (scans) {
            tile.out = place_of(fold, &other, &patch, &tile.out_stride);
            tile.stream =
                streaming == KERNEL_IF_ALIGNED && tile.out != out_buffer && is_aligned(fold, &tile);
        }
        (fold->by_columns ? kernels->columns : kernels->rows)(&tile);
        if (streaming == FROM_BUFFER)
            stream_buffer(fold, &other, &patch);
        else if (tile.out == out_buffer)
            lks_unpack_patch(fold->out, &patch, other.buffer);
        tile.position += tile.n;
    } while (tile.position < all->n);
}

/* Where a kernel may write the results of a bundle, or NULL if they must be packed. */
static void *place_of_results(const struct fold *fold, const struct patch *bundle)
{
    const lks_array *across = &fold->out->across;
    const bool adjacent = across->stride[across->rank - 1] == lks_result_size(fold->op) &&
                          run_from(across, bundle->line) >= bundle->lines;
    if (bundle->lines < fold->lanes || (bundle->lines > 1 && !adjacent))
        return NULL;
    return address_of(fold->out, &(struct patch){.line = bundle->line});
}

static void unpack_results(const struct fold *fold, const struct patch *bundle, void *results)
{
    const int64_t size = lks_result_size(fold->op);
    lks_unpack_patch(fold->out, &(struct patch){bundle->line, bundle->lines, 0, size},
                     (struct buffer){results, size, 1});
}

void lks_fold_stretch(const struct fold *fold, const struct stretch *stretch, char *workspace)
{
    const struct patch *patch = &stretch->patch;
    if (fold->scans) {
        const bool ends = fold->total && patch->first + patch->n == fold->length;
        void *total = ends ? address_of(fold->out, &(struct patch){.first = fold->length}) : NULL;
        walk(fold, stretch, workspace, true, total, NULL);
        return;
    }
    void *place = place_of_results(fold, patch), *buffer = buffer_at(fold, workspace, OUT_BUFFER);
    walk(fold, stretch, workspace, false, place ? place : buffer, NULL);
    if (!place)
        unpack_results(fold, patch, buffer);
}

void lks_take_subtotals(const struct fold *fold, const struct stretch *stretch, char *workspace,
                        void *subtotals)
{
    const bool in_state = fold->reduce->finish != NULL;
    walk(fold, stretch, workspace, false, in_state ? NULL : subtotals, in_state ? subtotals : NULL);
}

void lks_merge_subtotals(const struct fold *fold, const struct patch *bundle, void *left,
                         const void *right, int64_t shift)
{
    fold->reduce->merge(fold->op, left, right, kernel_lines(fold, bundle), shift);
}

void lks_finish_subtotals(const struct fold *fold, const struct patch *bundle, void *subtotals,
                          char *workspace)
{
    void *results = subtotals;
    if (fold->reduce->finish) {
        results = buffer_at(fold, workspace, OUT_BUFFER);
        fold->reduce->finish(fold->op, subtotals, bundle->lines, fold->out_type, results);
    }
    unpack_results(fold, bundle, results);
}
