/* A top-k finds a cut that the k-th key is not beyond, harvests the keys up to it in their order,
 * and sorts those. Of the keys that tie with the cut, it takes only as many as it needs.
 *
 * For a small k, one pass finds each block's leader, its first key in the order. The k best leaders
 * give the cut, and only their blocks are read again, whatever the input. For a large k, the cut
 * comes from a sample, and from a bisection if the sample misled. */
#include "cpu/memory.h"
#include "cpu/sorter.h"

#include <math.h>

enum {
    GRAIN = 32 << 10,
    BLOCK_STEP = 64,        /* blocks of whole vectors are the fastest */
    CACHED_BYTES = 2 << 20, /* blocks of a longer row are slow to read again */
    DEVIATIONS = 3,         /* by which a sample may be off */
};

/* Where the arrays of a struct row lie in a crew's room. */
struct layout {
    int64_t summary, sorted_summary, blocks, keys, positions, standings, bytes;
};

struct top_k_job {
    const struct top_k_task *task;
    const struct top_k_kernels *kernels;
    struct sorter sorter;
    int64_t block;    /* keys to a leader, or 0 to draw a sample */
    int64_t summary;  /* how many leaders or samples there are; 0 to sort whole rows */
    int64_t place;    /* of the cut among them */
    int64_t capacity; /* of the harvest */
    char *rooms;      /* one for each crew */
    struct layout layout;
};

/* A crew's work on one row. */
struct row {
    const struct top_k_job *job;
    const char *keys;
    uint64_t cut;
    char *summary, *sorted_summary;
    int64_t *blocks; /* the k that are read again */
    struct pairs harvest;
    int64_t harvested;
    struct standing *standings; /* of each part; then where its keys go, and its ties to take */
};

static int64_t carve(int64_t *used, int64_t count, int64_t width)
{
    const int64_t offset = *used;
    *used += lks_whole_lines(count * width);
    return offset;
}

static struct layout lay_out(const struct top_k_job *job)
{
    const struct sorter *sorter = &job->sorter;
    struct layout at = {0};
    at.summary = carve(&at.bytes, job->summary, sorter->widths.key);
    at.sorted_summary = carve(&at.bytes, job->summary, sorter->widths.key);
    at.blocks = carve(&at.bytes, job->block ? job->task->k : 0, sizeof(int64_t));
    at.keys = carve(&at.bytes, job->capacity, sorter->widths.key);
    at.positions = carve(&at.bytes, job->capacity, sorter->widths.value);
    at.standings = carve(&at.bytes, sorter->across ? 1 : sorter->parts, sizeof(struct standing));
    return at;
}

static struct row row_for(const struct top_k_job *job, struct crew crew)
{
    const struct layout at = job->layout;
    char *room = job->rooms + crew.first * at.bytes;
    return (struct row){
        .job = job,
        .summary = room + at.summary,
        .sorted_summary = room + at.sorted_summary,
        .blocks = (int64_t *)(room + at.blocks),
        .harvest = {room + at.keys, job->task->indices ? room + at.positions : NULL},
        .standings = (struct standing *)(room + at.standings),
    };
}

static int parts_for(struct crew crew, int64_t keys)
{
    return (int)lks_max(lks_min(crew.parts, keys / GRAIN), 1);
}

static void find_leaders(void *data, int part, int parts)
{
    const struct row *row = data;
    const struct top_k_job *job = row->job;
    const struct range blocks = lks_share(job->summary, part, parts);
    const int64_t first = blocks.begin * job->block, width = job->sorter.widths.key;
    job->kernels->leaders(row->keys + first * width,
                          lks_min(blocks.end * job->block, job->task->length) - first, job->block,
                          job->sorter.flip, row->summary + blocks.begin * width);
}

static void find_cut(struct row *row, struct crew crew)
{
    const struct top_k_job *job = row->job;
    const struct sorter *sorter = &job->sorter;
    const int64_t length = job->task->length;
    if (job->block)
        lks_team_run(&sorter->cpu->team, parts_for(crew, length), find_leaders, row);
    else
        lks_sample(row->keys, length, sorter->widths.key, job->summary, row->summary);
    lks_sort_rows(sorter, crew, lks_pairs(row->summary, NULL), lks_pairs(row->sorted_summary, NULL),
                  1, job->summary);
    const char *key = row->sorted_summary + job->place * sorter->widths.key;
    row->cut = sorter->kernels->bounds(key, 1, sorter->flip).low;
    if (!job->block)
        return;
    const struct standing standing =
        job->kernels->stand(row->sorted_summary, job->task->k, sorter->flip, row->cut);
    struct harvest best = {
        .flip = sorter->flip,
        .cut = row->cut,
        .ties = standing.ties,
        .position_width = sizeof(int64_t),
        .keys = row->sorted_summary,
        .positions = row->blocks,
    };
    job->kernels->harvest(row->summary, 0, job->summary, &best);
}

/* A part reads its share of the chosen blocks, or else one stretch of the row. */
static struct range stretches_of(const struct row *row, int part, int parts)
{
    return row->job->block ? lks_share(row->job->task->k, part, parts)
                           : (struct range){part, part + 1};
}

static struct range stretch_at(const struct row *row, int64_t i, int parts)
{
    const int64_t block = row->job->block, length = row->job->task->length;
    if (!block)
        return lks_share(length, i, parts);
    const int64_t bytes = block * row->job->sorter.widths.key;
    if (i + 2 < row->job->task->k && length * row->job->sorter.widths.key > CACHED_BYTES)
        lks_prefetch(row->keys, row->blocks[i + 2] * bytes, lks_min(bytes, PREFETCH_BYTES));
    return (struct range){row->blocks[i] * block, lks_min((row->blocks[i] + 1) * block, length)};
}

static void stand_part(void *data, int part, int parts)
{
    const struct row *row = data;
    const struct top_k_job *job = row->job;
    const int64_t width = job->sorter.widths.key;
    const struct range stretches = stretches_of(row, part, parts);
    struct standing all = {0};
    for (int64_t i = stretches.begin; i < stretches.end; i++) {
        const struct range keys = stretch_at(row, i, parts);
        const struct standing some = job->kernels->stand(
            row->keys + keys.begin * width, keys.end - keys.begin, job->sorter.flip, row->cut);
        all.before += some.before;
        all.ties += some.ties;
    }
    row->standings[part] = all;
}

/* Counts, and moves the cut until enough keys are up to it and not too many before it. The k-th
 * key's own rank always does. */
static struct standing settle_cut(struct row *row, int parts)
{
    const struct top_k_job *job = row->job;
    struct bounds open = {0, UINT64_MAX >> (64 - 8 * job->sorter.widths.key)};
    for (;; row->cut = open.low + (open.high - open.low) / 2) {
        lks_team_run(&job->sorter.cpu->team, parts, stand_part, row);
        struct standing all = {0};
        for (int part = 0; part < parts; part++) {
            all.before += row->standings[part].before;
            all.ties += row->standings[part].ties;
        }
        if (all.before + all.ties < job->task->k)
            open.low = row->cut + 1;
        else if (all.before > job->capacity)
            open.high = row->cut - 1;
        else
            return all;
    }
}

/* Tells each part where its keys go, and how many ties to take. */
static void share_harvest(struct row *row, int parts)
{
    const int64_t k = row->job->task->k;
    if (parts == 1 && row->job->block) { /* there is room for whatever the blocks hold */
        row->standings[0] = (struct standing){0, k};
        return;
    }
    int64_t ties = lks_max(k - settle_cut(row, parts).before, 0), count = 0;
    for (int part = 0; part < parts; part++) {
        const struct standing found = row->standings[part];
        const int64_t taken = lks_min(found.ties, ties);
        row->standings[part] = (struct standing){count, taken};
        count += found.before + taken;
        ties -= taken;
    }
}

static void harvest_part(void *data, int part, int parts)
{
    struct row *row = data;
    const struct top_k_job *job = row->job;
    struct harvest harvest = {
        .flip = job->sorter.flip,
        .cut = row->cut,
        .ties = row->standings[part].ties,
        .count = row->standings[part].before,
        .position_width = job->sorter.widths.value,
        .keys = row->harvest.keys,
        .positions = row->harvest.values,
    };
    const struct range stretches = stretches_of(row, part, parts);
    for (int64_t i = stretches.begin; i < stretches.end; i++) {
        const struct range keys = stretch_at(row, i, parts);
        job->kernels->harvest(row->keys, keys.begin, keys.end, &harvest);
    }
    if (part == parts - 1)
        row->harvested = harvest.count;
}

/* Leaves k keys or more in the harvest, sorted. */
static void select_from(struct row *row, struct crew crew)
{
    const struct top_k_job *job = row->job;
    find_cut(row, crew);
    const int parts = parts_for(crew, job->block ? job->capacity : job->task->length);
    share_harvest(row, parts);
    lks_team_run(&job->sorter.cpu->team, parts, harvest_part, row);
    lks_sort_rows(&job->sorter, crew, row->harvest, row->harvest, 1, row->harvested);
}

static void top_k_rows(const void *data, struct crew crew, struct range rows)
{
    const struct top_k_job *job = data;
    const struct top_k_task *task = job->task;
    const struct sorter *sorter = &job->sorter;
    const struct pairs out = lks_pairs(task->out, task->indices);
    const struct pairs in = lks_pairs(task->in, NULL);
    if (task->length <= SHORT_ROW) {
        lks_sort_short_rows(sorter, crew,
                            lks_pairs_from(in, sorter->widths, rows.begin * task->length),
                            lks_pairs_from(out, sorter->widths, rows.begin * task->k),
                            rows.end - rows.begin, (int)task->length, (int)task->k);
        return;
    }
    struct row row = row_for(job, crew);
    for (int64_t i = rows.begin; i < rows.end; i++) {
        const struct pairs keys = lks_pairs_from(in, sorter->widths, i * task->length);
        row.keys = keys.keys;
        if (job->summary)
            select_from(&row, crew);
        else
            lks_sort_rows(sorter, crew, keys, row.harvest, 1, task->length);
        lks_copy_pairs(&sorter->cpu->team, crew.parts, sorter->widths, row.harvest,
                       lks_pairs_from(out, sorter->widths, i * task->k), task->k);
    }
}

/* Sorting the leaders and reading k blocks again should cost about the same. */
static bool plan_leaders(struct top_k_job *job)
{
    const int64_t length = job->task->length, k = job->task->k;
    const int64_t block = BLOCK_STEP * (1 + (int64_t)sqrt((double)length / (double)k) / 32);
    const bool cached = length * job->sorter.widths.key <= CACHED_BYTES;
    if (length / block < (cached ? k + k / 2 : 6 * k))
        return false;
    job->block = block;
    job->summary = lks_divide_up(length, block);
    job->place = k - 1;
    job->capacity = k * block;
    return true;
}

static bool plan_sample(struct top_k_job *job)
{
    const double length = (double)job->task->length, share = (double)job->task->k / length;
    const double samples = floor(cbrt(length * length));
    const double margin = DEVIATIONS * sqrt(samples * share) + 1;
    const double place = samples * share + margin;
    if (place > samples * 3 / 4)
        return false;
    job->summary = (int64_t)samples;
    job->place = (int64_t)place;
    job->capacity = lks_min((int64_t)((place + 3 * margin) / samples * length), job->task->length);
    return true;
}

lks_status lks_cpu_top_k(struct engine *engine, const struct top_k_task *task)
{
    if (task->k == task->length)
        return lks_cpu_sort(engine, &(struct sort_task){
                                        .key_type = task->type,
                                        .descending = task->descending,
                                        .value_width = task->index_width,
                                        .rows = task->rows,
                                        .length = task->length,
                                        .keys = task->in,
                                        .keys_out = task->out,
                                        .values_out = task->indices,
                                    });
    struct cpu_engine *cpu = lks_cpu_of(engine);
    struct top_k_job job = {
        .task = task,
        .kernels = cpu->kernels->top_k[lks_kernel_type(LKS_SUM, task->type)],
        .sorter = lks_sorter(cpu, task->type, task->descending, task->index_width),
    };
    const bool selects = task->length > SHORT_ROW && (plan_leaders(&job) || plan_sample(&job));
    if (!selects)
        job.capacity = task->length;

    lks_sorter_share(&job.sorter, task->rows, task->length, task->rows);
    LKS_TRY(lks_sorter_take(&job.sorter,
                            selects ? lks_max(job.summary, job.capacity) : task->length, false));
    job.sorter.far = job.sorter.far && (!selects || job.capacity > LEAF);
    job.layout = lay_out(&job);
    const int crews = job.sorter.across ? job.sorter.parts : 1;
    LKS_TRY(lks_take_array(&cpu->scratch, crews * job.layout.bytes, &job.rooms));
    lks_sorter_run(&job.sorter, task->rows, task->length, top_k_rows, &job);
    return LKS_OK;
}
