/* Threads take even shares of a user's reduction: its bundles' granules, laid end to end. What is
 * left on their stacks, of bundles that they have only in part, is merged at the end. */
#include "core/exact.h"
#include "cpu/kernel_reducer.h"

enum {
    TINY_LINE = 16,     /* a shorter one does not repay a loop of its own */
    SUMMED_LINE = 8192, /* one of this length repays a bundle of its own */
    LEAST_COLUMNS = 16,
    EXACT_ROWS = 256, /* of columns, added at a time */
    EXACT_COLUMNS = 64,
    LEAST_GRANULES = 16, /* in a share, unless the shares are equal or the lines too short */
};

static struct worker *worker_of(const struct reducer *r, int part)
{
    return (struct worker *)(r->memory + part * r->part_bytes);
}

/* Returns the bytes of a part's memory, and unless that is NULL readies it. */
static int64_t set_up(const struct reducer *r, struct worker *w)
{
    const int64_t word_bytes = r->word_count * (int64_t)sizeof(int64_t);
    const int64_t sizes[] = {(int64_t)sizeof *w + r->depth * (int64_t)sizeof *w->stack,
                             lks_feed_bytes(r->task, BY_ROWS, r->block),
                             lks_feed_bytes(r->task, RESULTS, r->block),
                             r->elements.bytes,
                             r->elements.bytes,
                             word_bytes,
                             word_bytes,
                             r->depth * r->nodes.bytes};
    int64_t ends[LKS_COUNT_OF(sizes)], bytes = 0;
    for (size_t i = 0; i < LKS_COUNT_OF(sizes); i++)
        ends[i] = bytes += lks_whole_lines(sizes[i]);
    if (w) {
        char *base = (char *)w;
        w->reducer = r;
        w->count = 0;
        lks_feed_start(&w->elements, r->task, lks_takes_columns(r) ? BY_COLUMNS : BY_ROWS, r->block,
                       base + ends[0]);
        lks_feed_start(&w->results, r->task, RESULTS, r->block, base + ends[1]);
        for (int i = 0; i < 2; i++) {
            w->block[i] = base + ends[2 + i];
            w->words[i] = (int64_t *)(base + ends[4 + i]);
        }
        w->nodes = base + ends[6];
    }
    return bytes;
}

static int64_t *partial_of(const struct kernel_task *task, int slot, int64_t line)
{
    const struct lks_slot *out = &task->call.slots[slot];
    int64_t offset = 0;
    for (int axis = task->along; axis < task->rank; axis++) {
        offset += line % task->shape[axis] * out->stride[axis];
        line /= task->shape[axis];
    }
    return (int64_t *)out->data + offset;
}

static void finish_exact_sums(const struct reducer *r, const struct entry *entry)
{
    const int64_t lines = lks_lines_in(r, entry->bundle);
    const int64_t *words = entry->words;
    for (int i = 0; i < r->program->field_count; i++) {
        const struct field *field = &r->program->fields[i];
        if (field->op == LKS_SUM_EXACT)
            r->job->cpu->kernels->exact[field->type]->round(
                words, lines, lks_shelved(&r->nodes, entry->nodes, i, 0));
        for (int64_t j = 0; j < lines && field->op == LKS_SUM_PARTIAL; j++) {
            int64_t *out = partial_of(r->task, field->slot, entry->bundle * r->width + j);
            memcpy(out, words + j * LKS_PARTIAL_WORDS, LKS_PARTIAL_WORDS * sizeof *out);
            lks_exact_carry(out, 1, 0, LKS_DIGITS - 1);
        }
        words += lks_is_exact(field->op) ? r->width * LKS_PARTIAL_WORDS : 0;
    }
}

/* The entries are the binary blocks of a whole bundle. */
static void finish(struct worker *w, struct entry *entries, int count)
{
    const struct reducer *r = w->reducer;
    for (int i = 1; i < count; i++)
        lks_join_entries(r, entries, entries + i);
    if (r->word_count > 0)
        finish_exact_sums(r, entries);
    const int64_t lines = lks_lines_in(r, entries->bundle);
    for (int64_t done = 0, n; done < lines; done += n) {
        void *fields[MAX_FIELDS];
        lks_point_at(&r->nodes, entries->nodes, done, fields);
        n = lks_feed_open(&w->results, entries->bundle * r->width + done, lines - done);
        r->job->loops.post(&r->task->call, n, fields, w->results.slots);
        lks_feed_close(&w->results);
    }
}

static void take_nothing(struct worker *w, struct entry stretch)
{
    const struct reducer *r = w->reducer;
    void *fields[MAX_FIELDS];
    lks_point_at(&r->nodes, lks_open_entry(w, stretch)->nodes, 0, fields);
    r->job->loops.identity(&r->task->call, lks_lines_in(r, stretch.bundle), fields, NULL);
    lks_push_entry(w);
}

static void take_stretch(struct worker *w, struct entry stretch)
{
    static stretch_taker *const takers[] = {
        [LONG_ROWS] = lks_take_long_rows,
        [POOLED_ROW] = lks_take_pooled_row,
        [SHORT_ROWS] = lks_take_short_rows,
        [SUMMED_ROWS] = lks_take_summed_rows,
        [COLUMNS] = lks_take_columns,
        [NARROW_COLUMNS] = lks_take_narrow_columns,
        [BANDED_COLUMNS] = lks_take_banded_columns,
    };
    (stretch.n == 0 ? take_nothing : takers[w->reducer->bundling])(w, stretch);
}

static void reduce_share(void *data, int part, int parts)
{
    const struct reducer *r = data;
    lks_prefetch(r, 0, offsetof(struct reducer, nodes.at[8]));
    lks_prefetch(&r->elements, 0, CACHE_LINE);
    lks_prefetch_job(r->job, r->task);
    struct worker *w = worker_of(r, part);
    set_up(r, w);
    const struct range share = lks_share(r->bundles * r->granules, part, parts);
    int64_t bundle = share.begin / r->granules, first = share.begin % r->granules;
    for (int64_t left = share.end - share.begin; left > 0; bundle++, first = 0) {
        const int64_t end = lks_min(first + left, r->granules), position = first * r->granule;
        const int64_t n = lks_min(end * r->granule, r->task->length) - position;
        const int bottom = w->count;
        if (r->word_count > 0)
            memset(w->words[first == 0], 0, (size_t)r->word_count * sizeof **w->words);
        take_stretch(w, (struct entry){bundle, position, n, .words = w->words[first == 0]});
        if (n == r->task->length) {
            finish(w, w->stack + bottom, w->count - bottom);
            w->count = bottom;
        }
        left -= end - first;
    }
}

static void merge_shares(void *data, int part, int parts)
{
    (void)part, (void)parts;
    const struct reducer *r = data;
    for (int i = 1; i < r->job->parts; i++) {
        lks_prefetch(&worker_of(r, i)->count, 0, 2 * CACHE_LINE);
        lks_prefetch(worker_of(r, 0)->nodes, i * r->part_bytes, CACHE_LINE);
    }
    struct entry stack[65];
    int count = 0;
    for (int i = 0; i < r->job->parts; i++) {
        const struct worker *w = worker_of(r, i);
        for (const struct entry *entry = w->stack; entry < w->stack + w->count; entry++) {
            for (int64_t j = 0; j < r->word_count && count > 0 && entry == w->stack; j++)
                stack->words[j] += entry->words[j];
            stack[count] = *entry;
            count = lks_merge_siblings(r, stack, count + 1);
            if (entry->position + entry->n == r->task->length) {
                finish(worker_of(r, 0), stack, count);
                count = 0;
            }
        }
    }
}

static void bundle_columns(struct reducer *r)
{
    const struct kernel_task *task = r->task;
    const bool exact = r->program->exact_sums > 0;
    r->block = lks_choose_block(task, BY_COLUMNS);
    int64_t most = exact ? EXACT_COLUMNS : 4 * r->block;
    if (!task->side_by_side) /* each row of the bundle returns to the same cache lines */
        most = lks_min(most, lks_max(2 * r->block / lks_max(task->length, 1), 4 * LEAST_COLUMNS));
    const int64_t even = lks_divide_up(task->lines, lks_divide_up(task->lines, most));
    r->width = lks_divide_up(even, LEAST_COLUMNS) * LEAST_COLUMNS;
    const int64_t band_columns = lks_band_columns_of(r->program, r->job->target);
    if (band_columns > 0 && task->lines >= band_columns && lks_has_direct_columns(task)) {
        r->bundling = BANDED_COLUMNS;
        r->granule = 4 * BAND_ROWS; /* finer shares would leave more nodes to merge */
    } else if (!exact && task->side_by_side && 4 * r->width <= r->block) {
        r->bundling = NARROW_COLUMNS;
        r->granule = lks_top_bit(2 * r->block / r->width);
    } else {
        r->bundling = COLUMNS;
        r->granule = exact ? EXACT_ROWS : 1;
    }
}

static void bundle_rows(struct reducer *r)
{
    const struct kernel_task *task = r->task;
    const bool coupled = r->program->coupled;
    r->block = lks_choose_block(task, BY_ROWS);
    const int64_t lanes = lks_sum_lanes_of(r->program, r->job->target);
    const bool many = task->lines >= LEAST_GRANULES * r->job->parts;
    const int64_t most_lines = task->lines / r->job->parts / 4;
    if (coupled && task->lines >= LEAST_COLUMNS && task->length < 8 * TINY_LINE) {
        bundle_columns(r);
    } else if (lanes > 0 && many && task->length >= lanes && task->length < SUMMED_LINE &&
               lks_has_direct_lines(task)) {
        r->bundling = SUMMED_ROWS;
        r->granule = task->length;
        const int64_t fitting = 2 * r->block / (task->length / lanes + lanes);
        r->width = lks_min(fitting > lanes ? fitting & -lanes : lks_max(fitting, 1), most_lines);
    } else if (!coupled && many && task->length > 0 && task->length <= r->block / 2) {
        r->bundling = SHORT_ROWS;
        r->granule = task->length;
        r->width = lks_min(r->block / task->length, most_lines);
    } else {
        /* Sums that are made as they are mapped leave little in the block. */
        r->granule = r->block *= r->program->only_sums && lks_has_direct_lines(task) ? 32 : 1;
        const int64_t neighbours = task->shape[task->along];
        r->width = task->side_by_side && task->length > r->block ? neighbours : 1;
        r->bundling = r->program->ordered || r->width > 1 ? LONG_ROWS : POOLED_ROW;
    }
}

static bool takes_whole_lines(const struct reducer *r)
{
    return r->bundling == SHORT_ROWS || r->bundling == SUMMED_ROWS;
}

static void choose_bundles(struct reducer *r)
{
    const struct kernel_task *task = r->task;
    const bool columns = task->side_by_side && task->shape[task->along] >= LEAST_COLUMNS;
    (columns || (task->lines >= LEAST_COLUMNS && task->length < TINY_LINE) ? bundle_columns
                                                                           : bundle_rows)(r);
    r->bundles = lks_divide_up(task->lines, r->width);
    for (;; r->granule /= 2) {
        r->granules = lks_max(lks_divide_up(task->length, r->granule), 1);
        const int64_t all = r->bundles * r->granules;
        const bool even =
            r->job->parts == 1 || (all % r->job->parts == 0 && task->length % r->granule == 0);
        if (even || all >= LEAST_GRANULES * r->job->parts || r->granule == 1 ||
            takes_whole_lines(r))
            return;
    }
}

/* Of the largest binary block among n nodes. */
static int count_levels(int64_t n)
{
    return lks_bit_length((uint64_t)n | 1);
}

/* Of each field, that a worker's block must hold. */
static int64_t count_elements(const struct reducer *r)
{
    const int64_t lanes = lks_vector_bytes_of(r->job->target) / r->program->widest;
    switch (r->bundling) {
    case LONG_ROWS: return r->granule;
    case POOLED_ROW: return lks_max(r->granule, lks_pool_of(r->program, r->job->target));
    case SUMMED_ROWS: /* the stubs' kernel reads up to a square beyond */
        return r->width * (r->granule / lanes + lanes) + lanes * lanes;
    case BANDED_COLUMNS:
        return count_levels(r->task->length / BAND_ROWS) *
               (r->width + lks_band_columns_of(r->program, r->job->target));
    default: return r->granule * r->width;
    }
}

static void build_shelves(const struct program *program, int64_t capacity, struct shelves *shelves)
{
    shelves->count = program->field_count;
    shelves->bytes = 0;
    for (int i = 0; i < program->field_count; i++) {
        const int width = lks_width(program->fields[i].type);
        shelves->at[i] = (struct shelf){(int32_t)shelves->bytes, width};
        shelves->bytes += capacity == 1 ? 8 : lks_column_pitch(capacity * width);
    }
}

lks_status lks_reduce_kernel(const struct kernel_job *job)
{
    const struct program *program = job->task->program;
    const int64_t length = job->task->length;
    struct reducer r;
    r.job = job;
    r.task = job->task;
    r.program = program;
    choose_bundles(&r);
    bool partials = r.granules > 1 || lks_takes_lines_in_turn(&r) || length == 0;
    for (int i = 0; i < program->field_count; i++)
        partials |= program->fields[i].op == LKS_SUM_PARTIAL;
    r.word_count = partials ? program->exact_sums * r.width * LKS_PARTIAL_WORDS : 0;
    build_shelves(program, r.width, &r.nodes);
    build_shelves(program, count_elements(&r), &r.elements);
    /* Up and down the tree of one bundle, and down that of another. */
    r.depth = program->ordered && !takes_whole_lines(&r) ? 3 * count_levels(length) : 3;
    r.part_bytes = set_up(&r, NULL);

    void *memory;
    LKS_TRY(lks_scratch_take(&job->cpu->scratch, (size_t)(job->parts * r.part_bytes), &memory));
    r.memory = memory;
    LKS_TRY(lks_run_kernel_parts(job, job->parts, reduce_share, &r));
    return job->parts > 1 ? lks_run_kernel_parts(job, 1, merge_shares, &r) : LKS_OK;
}
