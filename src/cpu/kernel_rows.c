/* Nodes of a user's reduction, from loops that run along its lines. */
#include "cpu/kernel_reducer.h"

enum { PREFETCHED_ELEMENTS = 512 }; /* at a time */

static const struct fold_kernels *kernels_of(const struct reducer *r, const struct field *field)
{
    return r->job->cpu->kernels->reduce[0][lks_kernel_type(field->op, field->type)];
}

/* Folds the fields that only the compiled code can combine, level by level. */
static void halve(const struct worker *w, const struct entry *block, int64_t line, int64_t first)
{
    const struct reducer *r = w->reducer;
    void *levels[2][MAX_FIELDS], *node[MAX_FIELDS];
    lks_point_at(&r->elements, w->block[0], first, levels[0]);
    lks_point_at(&r->elements, w->block[1], 0, levels[1]);
    lks_point_at(&r->nodes, block->nodes, line, node);
    for (int64_t n = block->n, from = 0; n > 1; n /= 2, from = !from)
        r->job->loops.halve(&r->task->call, n / 2, n == 2 ? node : levels[!from], levels[from]);
}

/* map_sums leaves a total for each vector of n elements, or past a chunk for each square. */
static int64_t count_totals(const struct reducer *r, const struct field *field, int64_t n)
{
    const int64_t lanes = kernels_of(r, field)->lanes;
    return n / (n > lks_chunk_of(r->program, r->job->target) ? lanes * lanes : lanes);
}

/* Makes a line's node over a binary block, whose elements' fields are mapped from `first` on.
 * Built-in operators have the backend's own kernels. With `summed`, they come from map_sums. */
static void fold(const struct worker *w, const struct entry *block, int64_t line, int64_t first,
                 bool summed)
{
    const struct reducer *r = w->reducer;
    for (int i = 0; i < r->program->field_count; i++) {
        const struct field *field = &r->program->fields[i];
        const char *elements = lks_shelved(&r->elements, w->block[0], i, first);
        char *node = lks_shelved(&r->nodes, block->nodes, i, line);
        const bool shrunk = summed && lks_is_float_sum(field);
        if (block->n == 1)
            memcpy(node, elements, (size_t)lks_width(field->type));
        else if (field->op && !lks_is_exact(field->op))
            kernels_of(r, field)->whole(field->op, elements,
                                        shrunk ? count_totals(r, field, block->n) : block->n,
                                        field->type, node);
    }
    if (r->program->coupled)
        halve(w, block, line, first);
}

/* Pushes the binary blocks of a stretch whose fields are in the block. */
static void fold_blocks(struct worker *w, struct entry stretch)
{
    struct entry block = stretch;
    for (int64_t at = 0; at < stretch.n; at += block.n) {
        block.position = stretch.position + at;
        block.n = lks_top_bit(stretch.n - at);
        fold(w, lks_open_entry(w, block), 0, at, false);
        lks_push_entry(w);
    }
}

/* Maps a part of one line into the block. */
static void map_row(struct worker *w, lks_loop *loop, struct entry part, int64_t line)
{
    const struct reducer *r = w->reducer;
    void *fields[MAX_FIELDS];
    lks_point_at(&r->elements, w->block[0], 0, fields);
    lks_map_elements(w, loop, (part.bundle * r->width + line) * r->task->length + part.position,
                     part.n, fields);
    if (r->word_count > 0) {
        part.words += line * LKS_PARTIAL_WORDS;
        lks_add_terms(w, &part, part.n);
    }
}

/* A binary block of whole tiles within a piece of the feed can be summed as it is mapped. */
static bool suits_map_sums(const struct worker *w, int64_t position, int64_t n)
{
    const struct reducer *r = w->reducer;
    const int64_t row = r->task->shape[0];
    return r->program->sums && n > lks_tile_of(r->program, r->job->target) &&
           (w->elements.direct || n <= r->block) &&
           (r->task->along == 1 || position % row + n <= row);
}

/* The lines take turns, a binary block at a time, since they share their cache lines. A lone one
 * maps several small blocks at once. */
void lks_take_long_rows(struct worker *w, struct entry stretch)
{
    const struct reducer *r = w->reducer;
    const int64_t end = stretch.position + stretch.n;
    for (struct entry block = stretch; block.position < end; block.position += block.n) {
        block.n = lks_min(end - block.position, r->granule);
        const bool summed = suits_map_sums(w, block.position, lks_top_bit(block.n));
        if (!summed && r->width == 1) {
            map_row(w, r->job->loops.map, block, 0);
            fold_blocks(w, block);
            continue;
        }
        block.n = lks_top_bit(block.n);
        const struct entry *open = lks_open_entry(w, block);
        for (int64_t line = 0; line < r->width; line++) {
            map_row(w, summed ? r->job->loops.map_sums : r->job->loops.map, block, line);
            fold(w, open, line, 0, summed);
        }
        lks_push_entry(w);
    }
}

/* The block holds running results, which each piece is taken into. Terms limit a piece's size. */
void lks_take_pooled_row(struct worker *w, struct entry stretch)
{
    const struct reducer *r = w->reducer;
    const int64_t start = stretch.bundle * r->task->length + stretch.position;
    const int64_t most = r->program->exact_sums > 0 ? r->granule : stretch.n;
    struct entry pool = stretch;
    pool.n = lks_pool_of(r->program, r->job->target);
    void *fields[MAX_FIELDS];
    lks_point_at(&r->elements, w->block[0], 0, fields);
    r->job->loops.identity(&r->task->call, pool.n, fields, NULL);
    for (int64_t done = 0, n; done < stretch.n; done += n) {
        const struct lks_plane plane =
            lks_feed_open_plane(&w->elements, start + done, lks_min(stretch.n - done, most));
        n = plane.rows * plane.columns;
        r->job->loops.pool(&r->task->call, &plane, fields);
        lks_feed_close(&w->elements);
        lks_add_terms(w, &stretch, n);
    }
    fold(w, lks_open_entry(w, pool), 0, 0, false);
    w->stack[w->count].n = stretch.n;
    lks_push_entry(w);
}

/* Memory would be idle while a field's rows are folded, so it can be asked for the next ones. */
static void fold_short_rows(const struct worker *w, const struct entry *rows, int index,
                            bool prefetches)
{
    const struct reducer *r = w->reducer;
    const struct field *field = &r->program->fields[index];
    const int64_t lines = lks_lines_in(r, rows->bundle), n = rows->n;
    const int64_t step = prefetches ? lks_divide_up(PREFETCHED_ELEMENTS, n) : lines;
    struct fold_tile tile = {field->op, field->type, .n = n, .in_stride = n};
    for (int64_t first = 0; first < lines; first += step) {
        tile.lines = lks_min(step, lines - first);
        tile.in = lks_shelved(&r->elements, w->block[0], index, first * n);
        tile.results = lks_shelved(&r->nodes, rows->nodes, index, first);
        if (prefetches)
            lks_feed_prefetch(&w->elements, first * n, tile.lines * n);
        kernels_of(r, field)->rows(&tile);
    }
}

void lks_take_short_rows(struct worker *w, struct entry stretch)
{
    const struct reducer *r = w->reducer;
    const int64_t lines = lks_lines_in(r, stretch.bundle), n = stretch.n;
    void *fields[MAX_FIELDS];
    lks_point_at(&r->elements, w->block[0], 0, fields);
    lks_map_elements(w, r->job->loops.map, stretch.bundle * r->width * n, lines * n, fields);
    const struct entry *rows = lks_open_entry(w, stretch);
    for (int i = 0, folded = 0; i < r->program->field_count; i++)
        if (!lks_is_exact(r->program->fields[i].op))
            fold_short_rows(w, rows, i, folded++ == 0);
    lks_add_terms(w, rows, n);
    lks_push_entry(w);
}

/* Folds what sum_rows has left of a field: each row's totals, and then the rest of its end. */
static void fold_summed_rows(const struct worker *w, int index, int64_t rows, void *nodes)
{
    const struct reducer *r = w->reducer;
    const struct field *field = &r->program->fields[index];
    tile_kernel *fold_stubs = r->job->cpu->kernels->stubs[field->type];
    const int64_t lanes = kernels_of(r, field)->lanes;
    const int64_t vectors = r->task->length / lanes, rest = r->task->length % lanes;
    struct fold_tile tile = {field->op,
                             field->type,
                             .lines = rows,
                             .n = vectors,
                             .in = lks_shelved(&r->elements, w->block[0], index, rows * lanes),
                             .in_stride = vectors,
                             .results = nodes};
    (vectors < lanes ? fold_stubs : kernels_of(r, field)->rows)(&tile);
    if (rest == 0)
        return;
    tile.n = rest;
    tile.in = lks_shelved(&r->elements, w->block[0], index, lanes - rest);
    tile.in_stride = lanes;
    tile.start = nodes;
    fold_stubs(&tile);
}

void lks_take_summed_rows(struct worker *w, struct entry stretch)
{
    const struct reducer *r = w->reducer;
    const int64_t lines = lks_lines_in(r, stretch.bundle), first = stretch.bundle * r->width;
    char *nodes = lks_open_entry(w, stretch)->nodes;
    void *fields[MAX_FIELDS];
    lks_point_at(&r->elements, w->block[0], 0, fields);
    for (int64_t done = 0; done < lines;) {
        const struct lks_plane plane =
            lks_feed_rows(&w->elements, (first + done) * stretch.n, lines - done, stretch.n);
        r->job->loops.sum_rows(&r->task->call, &plane, fields);
        for (int i = 0; i < r->program->field_count; i++)
            fold_summed_rows(w, i, plane.rows, lks_shelved(&r->nodes, nodes, i, done));
        done += plane.rows;
    }
    lks_push_entry(w);
}
