/* While a table of all the bins fits the cache, each part adds its samples to one of its own, and
 * the tables are then added up. More bins are cut into buckets. Bytes without weights are counted
 * by value, and only the 256 values are binned. Samples too few to repay a table are counted
 * straight into the output. */
#include "cpu/histogram.h"

enum {
    GRAIN = 16 << 10,       /* in samples */
    CLEAR_GRAIN = 64 << 10, /* in bins */
    FEW_SAMPLES = 4 << 10,
    BYTES_PER_SAMPLE = 4, /* of its table, that a part's samples repay */
    /* A part may have a small table in any case, and a large one if the parts are few. */
    SMALL_TABLE = 512 << 10,
    LARGE_TABLE = 7 << 20,
    ALL_LARGE_TABLES = 50 << 20,
};

static void clear_part(void *data, int part, int parts)
{
    const struct histogram_task *task = *(const struct histogram_task **)data;
    const struct range share = lks_share(task->bins, part, parts);
    memset((int64_t *)task->out + share.begin, 0,
           (size_t)(share.end - share.begin) * sizeof(int64_t));
}

static int64_t *cleared_counts(const struct team *team, const struct histogram_task *task)
{
    lks_team_run(team, lks_team_parts(team, task->bins, CLEAR_GRAIN), clear_part, &task);
    return task->out;
}

static void count_directly(const struct team *team, const struct binning *binning)
{
    const struct histogram_task *task = binning->task;
    int64_t *counts = cleared_counts(team, task);
    uint32_t bins[STRIP];
    for (int64_t i = 0; i < task->n; i += STRIP) {
        const int64_t n = lks_min(STRIP, task->n - i);
        lks_find_bins(binning, i, n, bins);
        for (int64_t j = 0; j < n; j++)
            if (bins[j] < task->bins)
                counts[bins[j]]++;
    }
}

static lks_status count_by_value(struct cpu_engine *cpu, const struct binning *binning)
{
    const struct histogram_task *task = binning->task;
    int64_t by_value[BYTE_VALUES];
    LKS_TRY(lks_count_bytes(cpu, task->in, task->n, by_value));
    uint8_t values[BYTE_VALUES];
    uint32_t bins[BYTE_VALUES];
    for (int value = 0; value < BYTE_VALUES; value++)
        values[value] = (uint8_t)value;
    binning->kernel(binning, values, BYTE_VALUES, bins);
    int64_t *counts = cleared_counts(&cpu->team, task);
    for (int value = 0; value < BYTE_VALUES; value++)
        if (bins[value] < task->bins)
            counts[bins[value]] += by_value[value];
    return LKS_OK;
}

struct tables_job {
    const struct binning *binning;
    const struct tally *tally;
    struct table *tables;
    struct range batch;
};

static void tally_part(void *data, int part, int parts)
{
    const struct tables_job *job = data;
    const struct range share = lks_share(job->batch.end - job->batch.begin, part, parts);
    const int64_t end = job->batch.begin + share.end;
    struct table *table = &job->tables[part];
    _Alignas(CACHE_LINE) uint32_t bins[STRIP];
    lks_open_table(job->tally, table, 0);
    for (int64_t i = job->batch.begin + share.begin; i < end; i += STRIP) {
        const int64_t n = lks_min(STRIP, end - i);
        lks_find_bins(job->binning, i, n, bins);
        lks_add_to_table(job->tally, table, bins, lks_weights_from(job->tally->task, i), n);
    }
    lks_close_table(job->tally, table);
}

static lks_status tally_in_tables(struct cpu_engine *cpu, const struct binning *binning,
                                  const struct tally *tally, int parts)
{
    const int64_t n = tally->task->n, batch = tally->kernels ? n : LARGEST_BATCH;
    struct tables_job job = {.binning = binning, .tally = tally};
    LKS_TRY(lks_take_tables(cpu, tally, parts, &job.tables));
    do {
        job.batch = (struct range){job.batch.end, lks_min(job.batch.end + batch, n)};
        lks_team_run(&cpu->team, parts, tally_part, &job);
        lks_write_tables(&cpu->team, tally, job.tables, parts, job.batch.begin > 0);
    } while (job.batch.end < n);
    return LKS_OK;
}

lks_status lks_cpu_histogram(struct engine *engine, const struct histogram_task *task)
{
    struct cpu_engine *cpu = lks_cpu_of(engine);
    struct binning binning;
    LKS_TRY(lks_plan_binning(cpu, task, &binning));
    if (!task->weight_type && task->n < lks_max(FEW_SAMPLES, lks_min(task->bins, 2 * GRAIN))) {
        count_directly(&cpu->team, &binning);
        return LKS_OK;
    }
    if (!task->weight_type && lks_width(task->type) == 1)
        return count_by_value(cpu, &binning);

    const struct tally tally = lks_plan_tally(cpu, task);
    const int64_t bytes = lks_table_bytes(&tally), repaying = bytes / BYTES_PER_SAMPLE;
    const int threads = lks_team_size(&cpu->team);
    if (bytes > SMALL_TABLE &&
        (bytes > LARGE_TABLE || threads * bytes > ALL_LARGE_TABLES || task->n < threads * repaying))
        return lks_histogram_in_buckets(cpu, &binning, tally);
    return tally_in_tables(cpu, &binning, &tally,
                           lks_team_parts(&cpu->team, task->n, lks_max(GRAIN, repaying)));
}
