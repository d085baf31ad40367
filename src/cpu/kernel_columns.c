/* Nodes of a user's reduction, from loops that run across its lines. */
#include "cpu/kernel_reducer.h"

/* A row's fields go straight to the stack, or into their sibling there. Only its terms go to the
 * block. */
void lks_take_columns(struct worker *w, struct entry stretch)
{
    const struct reducer *r = w->reducer;
    const int64_t lines = lks_lines_in(r, stretch.bundle);
    const struct entry *bottom = &w->stack[w->count];
    void *fields[MAX_FIELDS];
    for (int64_t i = 0, held = 0; i < stretch.n; i++) {
        const struct entry row = {stretch.bundle, stretch.position + i, 1, .words = stretch.words};
        const bool absorbed = i > 0 && lks_are_siblings(r, &w->stack[w->count - 1], &row);
        if (absorbed)
            w->stack[--w->count].n++;
        else
            lks_open_entry(w, row);
        lks_point_at(&r->nodes, w->stack[w->count].nodes, 0, fields);
        for (int j = 0; j < r->program->field_count && r->program->exact_sums > 0; j++)
            if (lks_is_exact(r->program->fields[j].op))
                fields[j] = lks_shelved(&r->elements, w->block[0], j, held * r->width);
        lks_map_elements(w, absorbed ? r->job->loops.absorb : r->job->loops.map,
                         row.position * r->task->lines + row.bundle * r->width, lines, fields);
        lks_push_entry(w);
        if (r->program->exact_sums > 0 && (++held == r->granule || i + 1 == stretch.n)) {
            lks_add_terms(w, bottom, held);
            held = 0;
        }
    }
}

/* The nodes over a binary block are the first row in the worker's block. */
static void push_first_row(struct worker *w, struct entry block)
{
    const struct reducer *r = w->reducer;
    char *nodes = lks_open_entry(w, block)->nodes;
    for (int i = 0; i < r->nodes.count; i++)
        memcpy(lks_shelved(&r->nodes, nodes, i, 0), lks_shelved(&r->elements, w->block[0], i, 0),
               (size_t)(lks_lines_in(r, block.bundle) * r->nodes.at[i].width));
    lks_push_entry(w);
}

/* The rows of a binary block are mapped together, and joined where they lie. */
void lks_take_narrow_columns(struct worker *w, struct entry stretch)
{
    const struct reducer *r = w->reducer;
    const int64_t lines = r->task->lines, end = stretch.position + stretch.n;
    void *left[MAX_FIELDS], *right[MAX_FIELDS];
    for (struct entry block = stretch; block.position < end; block.position += block.n) {
        block.n = lks_top_bit(lks_min(end - block.position, r->granule));
        lks_point_at(&r->elements, w->block[0], 0, left);
        lks_map_elements(w, r->job->loops.map, block.position * lines, block.n * lines, left);
        for (int64_t gap = lines; gap < block.n * lines; gap *= 2)
            for (int64_t at = 0; at < block.n * lines; at += 2 * gap) {
                lks_point_at(&r->elements, w->block[0], at, left);
                lks_point_at(&r->elements, w->block[0], at + gap, right);
                r->job->loops.join(&r->task->call, lines, left, right);
            }
        push_first_row(w, block);
    }
}

/* Each binary block is as large as its position allows. A lone band goes straight to the stack.
 * What is too small for one is taken row by row. */
void lks_take_banded_columns(struct worker *w, struct entry stretch)
{
    const struct reducer *r = w->reducer;
    const int64_t lines = lks_lines_in(r, stretch.bundle);
    const bool fits = lines >= lks_band_columns_of(r->program, r->job->target);
    void *fields[MAX_FIELDS];
    while (fits && lks_min(stretch.n, r->granule) >= BAND_ROWS) {
        struct entry block = stretch;
        const int64_t limits = stretch.position | lks_top_bit(stretch.n);
        block.n = limits & -limits;
        const struct lks_plane plane =
            lks_feed_rows(&w->elements, block.position * r->task->lines + block.bundle * r->width,
                          block.n, lines);
        if (block.n == BAND_ROWS)
            lks_point_at(&r->nodes, lks_open_entry(w, block)->nodes, 0, fields);
        else
            lks_point_at(&r->elements, w->block[0], 0, fields);
        r->job->loops.fold_bands(&r->task->call, &plane, fields);
        if (block.n == BAND_ROWS)
            lks_push_entry(w);
        else
            push_first_row(w, block);
        stretch.position += block.n;
        stretch.n -= block.n;
    }
    lks_take_columns(w, stretch);
}
