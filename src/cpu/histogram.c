/* A kernel finds the bins of a strip of samples, and this file counts them.
 *
 * Each part counts into a private table of 32-bit counters, and the tables are added to the output
 * before they can overflow. An increment must wait for the previous one of the same counter, so
 * a small table has several copies, which samples take in turn, and a large one has spare counters
 * that stand in for a strip's hot bin. Bytes are counted by value, and only the 256 values are
 * binned. Samples too few to repay a table go straight into the output. */
#include "cpu/engine.h"
#include "cpu/memory.h"

enum {
    COUNTER_BYTES = sizeof(uint32_t),
    STRIP = 256,
    COPIES = 4,
    SPARES = 8,
    BYTE_VALUES = 256,
    COPY_SIZE = 1040,        /* in counters; no power of two, so copies use other cache sets */
    CACHED_BINS = 256 << 10, /* past here, tables cost real memory ... */
    LARGE_TABLES = 8,        /* ... so there are at most this many */
    GRAIN = 16 << 10,        /* in samples */
    MERGE_GRAIN = 64 << 10,  /* in counters */
    ROUND = 1 << 30,         /* the samples between merges */
};

struct histogram_job {
    const struct histogram_task *task;
    histogram_kernel *kernel;
    const char *in;
    int64_t n;
    bool by_value;
    int tables, copies;
    int64_t table_size; /* in counters */
    uint32_t *counters;
};

static void count_bytes(const uint8_t *in, int64_t n, uint32_t *table)
{
    int64_t i = 0;
    for (; i + CACHE_LINE <= n; i += CACHE_LINE) {
        lks_prefetch(in + i, PREFETCH_BYTES, 1);
        UNROLL
        for (int j = 0; j < CACHE_LINE; j++)
            (table + j % COPIES * COPY_SIZE)[in[i + j]]++;
    }
    for (; i < n; i++)
        table[in[i]]++;
}

LKS_INLINE void count_strip(const int64_t *bins, int64_t n, uint32_t *table, int copies)
{
    enum { STEP = 4 * COPIES };
    int64_t i = 0;
    for (; i + STEP <= n; i += STEP) {
        UNROLL
        for (int j = 0; j < STEP; j++)
            (table + j % copies * COPY_SIZE)[bins[i + j]]++;
    }
    for (; i < n; i++)
        table[bins[i]]++;
}

/* Counts into a table without copies, which has SPARES more counters from `spare` on. */
static void count_strip_with_spares(const int64_t *bins, int64_t n, uint32_t *table, int64_t spare)
{
    const int64_t hot = bins[n / 2];
    if (hot != bins[0] && hot != bins[n - 1]) {
        count_strip(bins, n, table, 1);
        return;
    }
    for (int64_t i = 0; i < n; i++) {
        const int64_t stand_in = spare + (i & (SPARES - 1));
        table[bins[i] == hot ? stand_in : bins[i]]++;
    }
    for (int j = 0; j < SPARES; j++) {
        table[hot] += table[spare + j];
        table[spare + j] = 0;
    }
}

static void count_part(void *data, int part, int parts)
{
    const struct histogram_job *job = data;
    const struct range share = lks_share(job->n, part, parts);
    uint32_t *table = job->counters + part * job->table_size;
    memset(table, 0, (size_t)job->table_size * sizeof *table);
    if (job->by_value) {
        count_bytes((const uint8_t *)job->in + share.begin, share.end - share.begin, table);
        return;
    }
    _Alignas(CACHE_LINE) int64_t bins[STRIP];
    for (int64_t i = share.begin; i < share.end; i += STRIP) {
        const int64_t n = lks_min(STRIP, share.end - i);
        job->kernel(job->task, job->in + i * lks_width(job->task->type), n, bins);
        if (job->copies > 1)
            count_strip(bins, n, table, COPIES);
        else
            count_strip_with_spares(bins, n, table, job->task->bins + 1);
    }
}

static int64_t total_of(const struct histogram_job *job, int64_t entry)
{
    int64_t total = 0;
    for (int table = 0; table < job->tables; table++)
        for (int copy = 0; copy < job->copies; copy++)
            total += job->counters[table * job->table_size + copy * COPY_SIZE + entry];
    return total;
}

static void merge_part(void *data, int part, int parts)
{
    const struct histogram_job *job = data;
    const struct range share = lks_share(job->task->bins, part, parts);
    for (int64_t bin = share.begin; bin < share.end; bin++)
        ((int64_t *)job->task->out)[bin] += total_of(job, bin);
}

static void merge_values(const struct histogram_job *job)
{
    uint8_t values[BYTE_VALUES];
    int64_t bins[BYTE_VALUES];
    for (int value = 0; value < BYTE_VALUES; value++)
        values[value] = (uint8_t)value;
    job->kernel(job->task, values, BYTE_VALUES, bins);
    for (int value = 0; value < BYTE_VALUES; value++)
        if (bins[value] < job->task->bins)
            ((int64_t *)job->task->out)[bins[value]] += total_of(job, value);
}

static void count_directly(const struct histogram_job *job)
{
    const struct histogram_task *task = job->task;
    int64_t bins[STRIP];
    for (int64_t i = 0; i < task->n; i += STRIP) {
        const int64_t n = lks_min(STRIP, task->n - i);
        job->kernel(task, job->in + i * lks_width(task->type), n, bins);
        for (int64_t j = 0; j < n; j++)
            if (bins[j] < task->bins)
                ((int64_t *)task->out)[bins[j]]++;
    }
}

static void clear_part(void *data, int part, int parts)
{
    const struct histogram_task *task = ((const struct histogram_job *)data)->task;
    const struct range share = lks_share(task->bins, part, parts);
    memset(((int64_t *)task->out) + share.begin, 0,
           (size_t)(share.end - share.begin) * sizeof(int64_t));
}

lks_status lks_cpu_histogram(struct engine *engine, const struct histogram_task *task)
{
    struct cpu_engine *cpu = lks_cpu_of(engine);
    const struct team *team = &cpu->team;
    struct histogram_job job = {
        .task = task,
        .kernel = cpu->kernels->histogram[task->type],
        .in = task->in,
        .by_value = lks_width(task->type) == 1,
    };
    /* One more entry takes the samples that have no bin. */
    const int64_t entries = job.by_value ? BYTE_VALUES : task->bins + 1;
    const int64_t spared = lks_whole_lines((entries + SPARES) * COUNTER_BYTES) / COUNTER_BYTES;
    job.copies = entries <= COPY_SIZE ? COPIES : 1;
    job.table_size = job.copies > 1 ? COPIES * COPY_SIZE : spared;
    if (task->n < job.table_size) {
        lks_team_run(team, lks_team_parts(team, task->bins, MERGE_GRAIN), clear_part, &job);
        count_directly(&job);
        return LKS_OK;
    }

    job.tables = lks_team_parts(team, task->n, lks_max(GRAIN, job.table_size));
    if (entries > CACHED_BINS + 1)
        job.tables = (int)lks_min(job.tables, LARGE_TABLES);
    const int64_t counters = job.tables * job.table_size;
    void *scratch = NULL;
    LKS_TRY(lks_scratch_take(&cpu->scratch, (size_t)counters * COUNTER_BYTES, &scratch));
    job.counters = scratch;

    lks_team_run(team, lks_team_parts(team, task->bins, MERGE_GRAIN), clear_part, &job);
    for (int64_t done = 0; done < task->n; done += ROUND) {
        job.in = (const char *)task->in + done * lks_width(task->type);
        job.n = lks_min(ROUND, task->n - done);
        lks_team_run(team, job.tables, count_part, &job);
        if (job.by_value)
            merge_values(&job);
        else
            lks_team_run(team, lks_team_parts(team, counters, MERGE_GRAIN), merge_part, &job);
    }
    return LKS_OK;
}
