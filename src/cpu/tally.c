/* An addition must wait for the previous one to the same record. So a small table of counts has
 * several copies, which samples take in turn, and any other has spare records that stand in for a
 * strip's hot bin. */
#include "cpu/tally.h"

#include "cpu/memory.h"

enum {
    COPIES = 4,
    COPY_SIZE = 1040, /* in counters; no power of two, so copies use other cache sets */
    SPARES = 8,
    SURVEY_GRAIN = 16 << 10, /* in weights */
    WRITE_GRAIN = 256 << 10, /* in bytes of tables */
    ROUND = 1 << LKS_ROUND_BITS,
};

struct survey_job {
    const struct tally *tally;
    struct weight_survey surveys[LKS_MAX_THREADS];
};

static void survey_part(void *data, int part, int parts)
{
    struct survey_job *job = data;
    const struct histogram_task *task = job->tally->task;
    const struct range share = lks_share(task->n, part, parts);
    job->surveys[part] =
        job->tally->kernels->survey(lks_weights_from(task, share.begin), share.end - share.begin);
}

static struct weight_survey survey_weights(const struct team *team, const struct tally *tally)
{
    struct survey_job job;
    job.tally = tally;
    const int parts = lks_team_parts(team, tally->task->n, SURVEY_GRAIN);
    lks_team_run(team, parts, survey_part, &job);
    struct weight_survey all = {0};
    for (int part = 0; part < parts; part++) {
        all.depth = (int)lks_max(all.depth, job.surveys[part].depth);
        all.height = (int)lks_max(all.height, job.surveys[part].height);
        all.special |= job.surveys[part].special;
    }
    return all;
}

struct tally lks_plan_tally(struct cpu_engine *cpu, const struct histogram_task *task)
{
    struct tally tally = {
        .task = task,
        .kernels = cpu->kernels->weights[task->weight_type],
        .format = {.words = 1},
        .bins = task->bins,
    };
    if (tally.kernels && task->n > 0)
        tally.format = lks_fixed_point(survey_weights(&cpu->team, &tally), task->n);
    tally.record_bytes = task->weight_type ? tally.format.words * (int64_t)sizeof(int64_t)
                                           : (int64_t)sizeof(uint32_t);
    return tally;
}

static bool has_copies(const struct tally *tally)
{
    return !tally->task->weight_type && tally->bins < COPY_SIZE;
}

int64_t lks_table_bytes(const struct tally *tally)
{
    const int64_t records =
        has_copies(tally) ? COPIES * COPY_SIZE : tally->bins + 1 + SPARES + LKS_TERM_PIECES;
    return lks_whole_lines(records * tally->record_bytes);
}

lks_status lks_take_tables(struct cpu_engine *cpu, const struct tally *tally, int count,
                           struct table **tables)
{
    const int64_t bytes = lks_table_bytes(tally);
    void *scratch = NULL;
    LKS_TRY(lks_scratch_take(&cpu->scratch, count * (sizeof(struct table) + bytes), &scratch));
    *tables = scratch;
    for (int i = 0; i < count; i++)
        (*tables)[i] = (struct table){(char *)(*tables + count) + i * bytes, -1, 0};
    return LKS_OK;
}

void lks_open_table(const struct tally *tally, struct table *table, int64_t first_bin)
{
    memset(table->records, 0, (size_t)lks_table_bytes(tally));
    table->first_bin = first_bin;
    table->terms = 0;
}

static char *record_of(const struct tally *tally, const struct table *table, int64_t entry)
{
    return table->records + entry * tally->record_bytes;
}

LKS_INLINE void add_records(const struct tally *tally, void *restrict to, const void *restrict from,
                            int64_t count)
{
    const int64_t words = count * tally->format.words;
    if (tally->task->weight_type)
        for (int64_t i = 0; i < words; i++)
            ((uint64_t *)to)[i] += ((const uint64_t *)from)[i];
    else
        for (int64_t i = 0; i < count; i++)
            ((uint32_t *)to)[i] += ((const uint32_t *)from)[i];
}

static void carry(const struct tally *tally, struct table *table)
{
    for (int64_t entry = 0; entry <= tally->bins; entry++)
        lks_fixed_carry(tally->format, (int64_t *)record_of(tally, table, entry));
    table->terms = 0;
}

/* The parts of the strip take turns, so that runs of equal entries overlap in time. */
LKS_INLINE void count(const uint32_t *entries, int64_t n, uint32_t *counters, int copies)
{
    enum { PARTS = 2 * COPIES };
    const int64_t part = n / PARTS;
    for (int64_t i = 0; i < part; i++) {
        UNROLL
        for (int j = 0; j < PARTS; j++)
            (counters + j % copies * COPY_SIZE)[entries[j * part + i]]++;
    }
    for (int64_t i = PARTS * part; i < n; i++)
        counters[entries[i]]++;
}

static void add_integers(lks_type type, const uint32_t *entries, const void *weights, int64_t n,
                         uint64_t *sums)
{
    lks_prefetch(weights, PREFETCH_BYTES, n * lks_width(type));
#define CASE(TYPE, suffix, T)                                                                      \
    case LKS_##TYPE:                                                                               \
        for (int64_t i = 0; i < n; i++)                                                            \
            sums[entries[i]] += (uint64_t)((const T *)weights)[i];                                 \
        break;
    switch (type) {
        LKS_INTEGER_TYPES(CASE)
    default: break;
    }
#undef CASE
}

static void add_samples(const struct tally *tally, const struct table *table,
                        const uint32_t *entries, const void *weights, int64_t n)
{
    if (tally->kernels)
        tally->kernels->add(&tally->format, entries, weights, n, (int64_t *)table->records);
    else if (weights)
        add_integers(tally->task->weight_type, entries, weights, n, (uint64_t *)table->records);
    else
        count(entries, n, (uint32_t *)table->records, 1);
}

void lks_add_to_table(const struct tally *tally, struct table *table, uint32_t *entries,
                      const void *weights, int64_t n)
{
    if (has_copies(tally)) {
        count(entries, n, (uint32_t *)table->records, COPIES);
        return;
    }
    if (tally->kernels && table->terms + n > ROUND)
        carry(tally, table);
    table->terms += n;

    const uint32_t hot = entries[n / 2], spare = (uint32_t)tally->bins + 1;
    if (n < SPARES * tally->format.words || (hot != entries[0] && hot != entries[n - 1])) {
        add_samples(tally, table, entries, weights, n);
        return;
    }
    for (uint32_t i = 0; i < (uint32_t)n; i++)
        entries[i] = entries[i] == hot ? spare + i % SPARES : entries[i];
    add_samples(tally, table, entries, weights, n);
    for (int i = 0; i < SPARES; i++)
        add_records(tally, record_of(tally, table, hot), record_of(tally, table, spare + i), 1);
    memset(record_of(tally, table, spare), 0, (size_t)(SPARES * tally->record_bytes));
}

void lks_close_table(const struct tally *tally, struct table *table)
{
    for (int copy = 1; has_copies(tally) && copy < COPIES; copy++)
        add_records(tally, table->records, record_of(tally, table, copy * COPY_SIZE), tally->bins);
    if (tally->kernels && tally->task->n > ROUND) /* or the sum of the tables could overflow */
        carry(tally, table);
}

static void write_floats(const struct tally *tally, const int64_t *record, struct range bins)
{
    const struct histogram_task *task = tally->task;
    for (int64_t bin = bins.begin; bin < bins.end; bin++, record += tally->format.words) {
        int64_t specials[LKS_SPECIALS];
        const struct exact_sum sum = lks_fixed_sum(tally->format, record, specials);
        if (task->out_type == LKS_I64)
            lks_exact_write_partial(&sum, (int64_t *)task->out + bin * LKS_PARTIAL_WORDS);
        else if (task->out_type == LKS_F64)
            ((uint64_t *)task->out)[bin] = lks_exact_round_sum(&sum, LKS_F64);
        else
            ((uint32_t *)task->out)[bin] = (uint32_t)lks_exact_round_sum(&sum, LKS_F32);
    }
}

static void write_integers(const struct histogram_task *task, const uint64_t *sums,
                           struct range bins, bool again)
{
#define CASE(T)                                                                                    \
    case sizeof(T):                                                                                \
        for (int64_t bin = bins.begin; bin < bins.end; bin++)                                      \
            ((T *)task->out)[bin] = (T)(*sums++ + (again ? ((T *)task->out)[bin] : 0));            \
        break;
    switch (lks_width(task->out_type)) {
        CASE(uint8_t) CASE(uint16_t) CASE(uint32_t) CASE(uint64_t)
    }
#undef CASE
}

static void write_counts(const uint32_t *counters, struct range bins, bool again, int64_t *out)
{
    for (int64_t bin = bins.begin; bin < bins.end; bin++)
        out[bin] = *counters++ + (again ? out[bin] : 0);
}

static void write_entries(const struct tally *tally, const struct table *table,
                          struct range entries, bool again)
{
    const struct histogram_task *task = tally->task;
    const void *records = record_of(tally, table, entries.begin);
    const struct range bins = {table->first_bin + entries.begin,
                               lks_min(table->first_bin + entries.end, task->bins)};
    if (tally->kernels)
        write_floats(tally, records, bins);
    else if (task->weight_type)
        write_integers(task, records, bins, again);
    else
        write_counts(records, bins, again, task->out);
}

void lks_write_table(const struct tally *tally, const struct table *table, bool again)
{
    write_entries(tally, table, (struct range){0, tally->bins}, again);
}

struct write_job {
    const struct tally *tally;
    const struct table *tables;
    int count;
    bool again;
};

static void write_part(void *data, int part, int parts)
{
    const struct write_job *job = data;
    const struct tally *tally = job->tally;
    const struct range share = lks_share(tally->bins, part, parts);
    const struct table *sum = NULL;
    for (const struct table *table = job->tables; table < job->tables + job->count; table++) {
        if (sum && table->first_bin == sum->first_bin) {
            add_records(tally, record_of(tally, sum, share.begin),
                        record_of(tally, table, share.begin), share.end - share.begin);
        } else if (table->first_bin >= 0) {
            if (sum)
                write_entries(tally, sum, share, job->again);
            sum = table;
        }
    }
    if (sum)
        write_entries(tally, sum, share, job->again);
}

void lks_write_tables(const struct team *team, const struct tally *tally,
                      const struct table *tables, int count, bool again)
{
    struct write_job job = {tally, tables, count, again};
    const int parts = lks_team_parts(team, count * lks_table_bytes(tally), WRITE_GRAIN);
    lks_team_run(team, parts, write_part, &job);
}
