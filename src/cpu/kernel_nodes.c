/* From the elements of a user's reduction to nodes of its tree. */
#include "cpu/kernel_reducer.h"

enum { PREFETCHED_ELEMENTS = 512 }; /* at a time */

void lks_join_entries(const struct reducer *r, struct entry *left, const struct entry *right)
{
    void *fields[MAX_FIELDS], *others[MAX_FIELDS];
    lks_point_at(&r->nodes, left->nodes, 0, fields);
    lks_point_at(&r->nodes, right->nodes, 0, others);
    r->job->loops.join(&r->task->call, lks_lines_in(r, left->bundle), fields, others);
    left->n += right->n;
}

/* Where order cannot matter, any neighbours will do. */
static bool are_siblings(const struct reducer *r, const struct entry *left,
                         const struct entry *right)
{
    return left->bundle == right->bundle &&
           (!r->program->ordered || (left->n == right->n && right->position & right->n));
}

int lks_merge_siblings(const struct reducer *r, struct entry *stack, int count)
{
    for (; count > 1 && are_siblings(r, &stack[count - 2], &stack[count - 1]); count--)
        lks_join_entries(r, &stack[count - 2], &stack[count - 1]);
    return count;
}

/* Readies the place on top of the stack, for the caller to fill its nodes and then push it. */
static const struct entry *open_entry(struct worker *w, struct entry entry)
{
    entry.nodes = w->nodes + w->count * w->reducer->nodes.bytes;
    w->stack[w->count] = entry;
    return &w->stack[w->count];
}

static void push(struct worker *w)
{
    w->count = lks_merge_siblings(w->reducer, w->stack, w->count + 1);
}

/* Runs a loop over n elements of the feed, and moves `fields` on. */
static void map(struct worker *w, kernel_loop *loop, int64_t position, int64_t n, void **fields)
{
    const struct reducer *r = w->reducer;
    for (int64_t done = 0, piece; done < n; done += piece) {
        piece = lks_feed_open(&w->elements, position + done, n - done);
        loop(&r->task->call, piece, fields, w->elements.slots);
        lks_feed_close(&w->elements);
        for (int i = 0; i < r->elements.count; i++)
            fields[i] = (char *)fields[i] + piece * r->elements.at[i].width;
    }
}

static const struct fold_kernels *kernels_of(const struct reducer *r, const struct field *field)
{
    return r->job->cpu->kernels->reduce[0][lks_kernel_type(field->op, field->type)];
}

/* Adds the terms in the block, n for each line, to the stretch's partials. Where there are none, it
 * rounds their sums to its nodes. */
static void add_terms(const struct worker *w, const struct entry *stretch, int64_t n)
{
    const struct reducer *r = w->reducer;
    const int64_t lines = r->bundling == LONG_ROWS ? 1 : lks_lines_in(r, stretch->bundle);
    for (int i = 0, seen = 0; seen < r->program->exact_sums; i++) {
        const struct field *field = &r->program->fields[i];
        if (!lks_is_exact(field->op))
            continue;
        const struct exact_kernels *exact = r->job->cpu->kernels->exact[field->type];
        const int64_t first = seen++ * r->width * LKS_PARTIAL_WORDS;
        const char *terms = lks_shelved(&r->elements, w->block[0], i, 0);
        if (r->bundling == COLUMNS && r->word_count > 0)
            exact->add_columns(terms, n, r->width, lines, stretch->words + first);
        else if (r->bundling == COLUMNS)
            exact->sum_columns(terms, n, r->width, lines, field->type,
                               lks_shelved(&r->nodes, stretch->nodes, i, 0));
        for (int64_t j = 0; j < lines && r->bundling != COLUMNS; j++) {
            terms = lks_shelved(&r->elements, w->block[0], i, j * n);
            if (r->word_count > 0)
                exact->add(terms, n, stretch->words + first + j * LKS_PARTIAL_WORDS);
            else
                exact->sum(terms, n, field->type, lks_shelved(&r->nodes, stretch->nodes, i, j));
        }
    }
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
    bool coupled = false;
    for (int i = 0; i < r->program->field_count; i++) {
        const struct field *field = &r->program->fields[i];
        const char *elements = lks_shelved(&r->elements, w->block[0], i, first);
        char *node = lks_shelved(&r->nodes, block->nodes, i, line);
        const bool shrunk = summed && lks_is_float_sum(field);
        coupled |= !field->op;
        if (block->n == 1)
            memcpy(node, elements, (size_t)lks_width(field->type));
        else if (field->op && !lks_is_exact(field->op))
            kernels_of(r, field)->whole(field->op, elements,
                                        shrunk ? count_totals(r, field, block->n) : block->n,
                                        field->type, node);
    }
    if (coupled)
        halve(w, block, line, first);
}

/* Pushes the binary blocks of a stretch whose fields are in the block. */
static void fold_blocks(struct worker *w, struct entry stretch)
{
    struct entry block = stretch;
    for (int64_t at = 0; at < stretch.n; at += block.n) {
        block.position = stretch.position + at;
        block.n = lks_top_bit(stretch.n - at);
        fold(w, open_entry(w, block), 0, at, false);
        push(w);
    }
}

/* Maps a part of one line into the block. */
static void map_row(struct worker *w, kernel_loop *loop, struct entry part, int64_t line)
{
    const struct reducer *r = w->reducer;
    void *fields[MAX_FIELDS];
    lks_point_at(&r->elements, w->block[0], 0, fields);
    map(w, loop, (part.bundle * r->width + line) * r->task->length + part.position, part.n, fields);
    if (r->word_count > 0) {
        part.words += line * LKS_PARTIAL_WORDS;
        add_terms(w, &part, part.n);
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
static void take_rows_in_order(struct worker *w, struct entry stretch)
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
        const struct entry *open = open_entry(w, block);
        for (int64_t line = 0; line < r->width; line++) {
            map_row(w, summed ? r->job->loops.map_sums : r->job->loops.map, block, line);
            fold(w, open, line, 0, summed);
        }
        push(w);
    }
}

/* The block holds running results, which each piece is taken into. */
static void take_row_in_any_order(struct worker *w, struct entry stretch)
{
    const struct reducer *r = w->reducer;
    const int64_t start = stretch.bundle * r->task->length + stretch.position;
    struct entry used = {stretch.bundle, stretch.position, 0, .words = stretch.words};
    void *fields[MAX_FIELDS], *fresh[MAX_FIELDS];
    lks_point_at(&r->elements, w->block[0], 0, fields);
    for (int64_t done = 0, n; done < stretch.n; done += n) {
        n = lks_feed_open(&w->elements, start + done, lks_min(stretch.n - done, r->granule));
        if (done > 0 && n > used.n) {
            lks_point_at(&r->elements, w->block[0], used.n, fresh);
            r->job->loops.identity(&r->task->call, n - used.n, fresh, NULL);
        }
        used.n = lks_max(used.n, n);
        (done > 0 ? r->job->loops.absorb : r->job->loops.map)(&r->task->call, n, fields,
                                                              w->elements.slots);
        lks_feed_close(&w->elements);
        add_terms(w, &stretch, n);
    }
    fold_blocks(w, used);
    w->stack[w->count - 1].n = stretch.n;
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

static void take_short_rows(struct worker *w, struct entry stretch)
{
    const struct reducer *r = w->reducer;
    const int64_t lines = lks_lines_in(r, stretch.bundle), n = stretch.n;
    void *fields[MAX_FIELDS];
    lks_point_at(&r->elements, w->block[0], 0, fields);
    map(w, r->job->loops.map, stretch.bundle * r->width * n, lines * n, fields);
    const struct entry *rows = open_entry(w, stretch);
    for (int i = 0, folded = 0; i < r->program->field_count; i++)
        if (!lks_is_exact(r->program->fields[i].op))
            fold_short_rows(w, rows, i, folded++ == 0);
    add_terms(w, rows, n);
    push(w);
}

/* A row's fields go straight to the stack, or into their sibling there. Only its terms go to the
 * block. */
static void take_columns(struct worker *w, struct entry stretch)
{
    const struct reducer *r = w->reducer;
    const int64_t lines = lks_lines_in(r, stretch.bundle);
    const struct entry *bottom = &w->stack[w->count];
    void *fields[MAX_FIELDS];
    for (int64_t i = 0, held = 0; i < stretch.n; i++) {
        const struct entry row = {stretch.bundle, stretch.position + i, 1, .words = stretch.words};
        const bool absorbed = i > 0 && are_siblings(r, &w->stack[w->count - 1], &row);
        if (absorbed)
            w->stack[--w->count].n++;
        else
            open_entry(w, row);
        lks_point_at(&r->nodes, w->stack[w->count].nodes, 0, fields);
        for (int j = 0; j < r->program->field_count && r->program->exact_sums > 0; j++)
            if (lks_is_exact(r->program->fields[j].op))
                fields[j] = lks_shelved(&r->elements, w->block[0], j, held * r->width);
        map(w, absorbed ? r->job->loops.absorb : r->job->loops.map,
            row.position * r->task->lines + row.bundle * r->width, lines, fields);
        push(w);
        if (r->program->exact_sums > 0 && (++held == r->granule || i + 1 == stretch.n)) {
            add_terms(w, bottom, held);
            held = 0;
        }
    }
}

/* The rows of a binary block are mapped together, and then joined where they lie. */
static void take_narrow_columns(struct worker *w, struct entry stretch)
{
    const struct reducer *r = w->reducer;
    const int64_t lines = r->task->lines, end = stretch.position + stretch.n;
    void *left[MAX_FIELDS], *right[MAX_FIELDS];
    for (struct entry block = stretch; block.position < end; block.position += block.n) {
        block.n = lks_top_bit(lks_min(end - block.position, r->granule));
        lks_point_at(&r->elements, w->block[0], 0, left);
        map(w, r->job->loops.map, block.position * lines, block.n * lines, left);
        for (int64_t gap = lines; gap < block.n * lines; gap *= 2)
            for (int64_t at = 0; at < block.n * lines; at += 2 * gap) {
                lks_point_at(&r->elements, w->block[0], at, left);
                lks_point_at(&r->elements, w->block[0], at + gap, right);
                r->job->loops.join(&r->task->call, lines, left, right);
            }
        char *nodes = open_entry(w, block)->nodes;
        for (int i = 0; i < r->nodes.count; i++)
            memcpy(lks_shelved(&r->nodes, nodes, i, 0),
                   lks_shelved(&r->elements, w->block[0], i, 0),
                   (size_t)(lines * r->nodes.at[i].width));
        push(w);
    }
}

static void take_nothing(struct worker *w, struct entry stretch)
{
    const struct reducer *r = w->reducer;
    void *fields[MAX_FIELDS];
    lks_point_at(&r->nodes, open_entry(w, stretch)->nodes, 0, fields);
    r->job->loops.identity(&r->task->call, lks_lines_in(r, stretch.bundle), fields, NULL);
    push(w);
}

void lks_take_stretch(struct worker *w, struct entry stretch)
{
    const struct reducer *r = w->reducer;
    if (stretch.n == 0)
        take_nothing(w, stretch);
    else if (r->bundling == COLUMNS && r->granule > 1 && r->program->exact_sums == 0)
        take_narrow_columns(w, stretch);
    else if (r->bundling == COLUMNS)
        take_columns(w, stretch);
    else if (r->bundling == SHORT_ROWS)
        take_short_rows(w, stretch);
    else if (r->program->ordered || r->width > 1)
        take_rows_in_order(w, stretch);
    else
        take_row_in_any_order(w, stretch);
}
