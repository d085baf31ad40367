/* A histogram whose bins are cut into buckets, each with a table that fits the cache.
 *
 * First each chunk of samples is sorted by bucket, which leaves a run of entries and weights for
 * every bucket. Then the runs are laid end to end, bucket after bucket, and parts take even shares
 * of them. A part writes the buckets that are wholly its own. Those that are cut leave tables to be
 * added up, so a hot bucket is shared by all threads.
 *
 * A sum of floats is rounded once, so its samples are sorted all together. Others go in batches. */
#include "cpu/histogram.h"
#include "cpu/memory.h"

enum {
    BUCKET_BYTES = 256 << 10, /* of records, unless that makes the buckets too many */
    MOST_BUCKETS = 1024,
    SMALLEST_CHUNK = 16 << 10,
    RUN = 64,    /* a chunk's samples for each bucket, at least */
    CURSORS = 4, /* for each bucket, which samples take in turn so as not to wait for each other */
    RUNS_AHEAD = 4,
    SMALLEST_BATCH = 4 << 20,
    SAMPLES_PER_BIN = 2, /* in a larger batch */
    /* What the parts' tables may take: so much, and more for each bin and each sample. */
    TABLE_BYTES = 4 << 20,
    TABLE_BYTES_EACH = 8,
};

struct buckets_job {
    const struct binning *binning;
    struct tally tally; /* of a bucket */
    int shift, buckets, weight_width;
    int64_t chunk_size;
    struct range batch;
    int64_t chunks;
    uint32_t *unsorted; /* a chunk's bins for each part */
    uint32_t *entries;
    char *weights;
    uint32_t *run_starts; /* within their chunks; by bucket up to `buckets`, then by chunk */
    struct table *tables; /* two for each part: of a bucket that starts earlier, and of others */
    int64_t work_before[MOST_BUCKETS + 2];
};

typedef uint32_t bucket_cursors[CURSORS];

LKS_INLINE void move_samples(const struct buckets_job *job, const uint32_t *bins, int64_t first,
                             int64_t n, bucket_cursors *cursors, int64_t width)
{
    const int shift = job->shift;
    const uint32_t mask = (1U << shift) - 1;
    const char *from = lks_weights_from(job->tally.task, job->batch.begin + first);
    uint32_t *entries = job->entries + first;
    char *weights = job->weights + first * width;
    for (int64_t i = 0; i < n; i++) {
        const uint32_t bin = bins[i], to = cursors[bin >> shift][(uint64_t)i % CURSORS]++;
        entries[to] = bin & mask;
        if (width)
            memcpy(weights + to * width, from + i * width, (size_t)width);
    }
}

static void sort_chunk(const struct buckets_job *job, int64_t chunk, uint32_t *bins)
{
    const int64_t first = chunk * job->chunk_size, width = job->weight_width;
    const int64_t n = lks_min(job->chunk_size, job->batch.end - job->batch.begin - first);
    const int shift = job->shift;
    bucket_cursors cursors[MOST_BUCKETS + 1];
    memset(cursors, 0, job->buckets * sizeof *cursors);
    for (int64_t i = 0; i < n; i += STRIP) {
        const int64_t end = lks_min(i + STRIP, n);
        lks_find_bins(job->binning, job->batch.begin + first + i, end - i, bins + i);
        lks_prefetch_far(job->entries + first + i, 0, STRIP * sizeof(uint32_t));
        lks_prefetch_far(job->weights, (first + i) * width, STRIP * width);
        for (int64_t j = i; j < end; j++)
            cursors[bins[j] >> shift][(uint64_t)j % CURSORS]++;
    }

    uint32_t start = 0;
    for (int bucket = 0; bucket < job->buckets; bucket++) {
        job->run_starts[bucket * job->chunks + chunk] = start;
        for (int i = 0; i < CURSORS; i++) {
            const uint32_t count = cursors[bucket][i];
            cursors[bucket][i] = start;
            start += count;
        }
    }
    job->run_starts[job->buckets * job->chunks + chunk] = start;

    switch (width) {
    case 0: move_samples(job, bins, first, n, cursors, 0); break;
    case 1: move_samples(job, bins, first, n, cursors, 1); break;
    case 2: move_samples(job, bins, first, n, cursors, 2); break;
    case 4: move_samples(job, bins, first, n, cursors, 4); break;
    default: move_samples(job, bins, first, n, cursors, 8); break;
    }
}

static void sort_part(void *data, int part, int parts)
{
    const struct buckets_job *job = data;
    const struct range share = lks_share(job->chunks, part, parts);
    for (int64_t chunk = share.begin; chunk < share.end; chunk++)
        sort_chunk(job, chunk, job->unsorted + part * job->chunk_size);
}

/* A bucket's work is a unit for each of its samples, and then one for each of its bins. */
static void measure_work(struct buckets_job *job)
{
    for (int bucket = 0; bucket <= job->buckets; bucket++) {
        int64_t work = bucket * job->tally.bins;
        for (int64_t chunk = 0; chunk < job->chunks; chunk++)
            work += job->run_starts[bucket * job->chunks + chunk];
        job->work_before[bucket] = work;
    }
}

static struct range run_of(const struct buckets_job *job, int bucket, int64_t chunk)
{
    const uint32_t *start = job->run_starts + bucket * job->chunks + chunk;
    const int64_t first = chunk * job->chunk_size;
    return (struct range){first + start[0], first + start[job->chunks]};
}

/* Adds those of the bucket's samples whose work lies in `share`. */
static void tally_bucket(const struct buckets_job *job, int bucket, struct range share,
                         struct table *table)
{
    const int64_t width = job->weight_width;
    int64_t work = job->work_before[bucket];
    lks_open_table(&job->tally, table, bucket * job->tally.bins);
    for (int64_t chunk = 0; chunk < job->chunks && work < share.end; chunk++) {
        const struct range run = run_of(job, bucket, chunk);
        const int64_t begin = run.begin + lks_max(share.begin - work, 0);
        const int64_t end = lks_min(run.end, run.begin + share.end - work);
        work += run.end - run.begin;
        if (begin < end && chunk + RUNS_AHEAD < job->chunks) {
            const struct range later = run_of(job, bucket, chunk + RUNS_AHEAD);
            const int64_t n = lks_min(later.end - later.begin, STRIP);
            lks_prefetch(job->entries + later.begin, 0, n * (int64_t)sizeof(uint32_t) + CACHE_LINE);
            lks_prefetch(job->weights, later.begin * width, n * width);
        }
        for (int64_t i = begin; i < end; i += STRIP)
            lks_add_to_table(&job->tally, table, job->entries + i,
                             width ? job->weights + i * width : NULL, lks_min(STRIP, end - i));
    }
    lks_close_table(&job->tally, table);
}

static void tally_part(void *data, int part, int parts)
{
    const struct buckets_job *job = data;
    const struct range share = lks_share(job->work_before[job->buckets], part, parts);
    struct table *earlier = &job->tables[2 * part], *own = earlier + 1;
    earlier->first_bin = own->first_bin = -1;
    for (int bucket = 0; bucket < job->buckets && job->work_before[bucket] < share.end; bucket++) {
        const int64_t samples_end = job->work_before[bucket + 1] - job->tally.bins;
        if (job->work_before[bucket] >= share.begin) {
            tally_bucket(job, bucket, share, own);
            if (samples_end <= share.end) {
                lks_write_table(&job->tally, own, job->batch.begin > 0);
                own->first_bin = -1;
            }
        } else if (samples_end > share.begin) {
            tally_bucket(job, bucket, share, earlier);
        }
    }
}

static lks_status take_sorting_scratch(struct cpu_engine *cpu, struct buckets_job *job,
                                       int64_t batch, int parts)
{
    const int64_t run_starts = (job->buckets + 1) * lks_divide_up(batch, job->chunk_size);
    const int64_t weight_bytes = lks_whole_lines(batch * job->weight_width);
    const int64_t numbers = parts * job->chunk_size + batch + run_starts;
    void *scratch = NULL;
    LKS_TRY(lks_scratch_take(&cpu->scratch, weight_bytes + numbers * sizeof(uint32_t), &scratch));
    job->weights = scratch;
    job->unsorted = (uint32_t *)(job->weights + weight_bytes);
    job->entries = job->unsorted + parts * job->chunk_size;
    job->run_starts = job->entries + batch;
    return LKS_OK;
}

lks_status lks_histogram_in_buckets(struct cpu_engine *cpu, const struct binning *binning,
                                    struct tally tally)
{
    const struct team *team = &cpu->team;
    const struct histogram_task *task = tally.task;
    tally.bins = lks_max(lks_top_bit(BUCKET_BYTES / tally.record_bytes),
                         lks_top_bit(2 * lks_divide_up(task->bins, MOST_BUCKETS) - 1));
    struct buckets_job job = {
        .binning = binning,
        .tally = tally,
        .shift = lks_trailing_zeros((uint64_t)tally.bins),
        .buckets = (int)(task->bins / tally.bins) + 1, /* the last has the samples without a bin */
        .weight_width = task->weight_type ? lks_width(task->weight_type) : 0,
    };
    job.chunk_size = lks_max(SMALLEST_CHUNK, RUN * lks_top_bit(job.buckets));
    const int64_t most = lks_max(SMALLEST_BATCH, SAMPLES_PER_BIN * task->bins);
    const int64_t batch = tally.kernels ? task->n : lks_min(task->n, lks_min(most, LARGEST_BATCH));
    const int sorters = lks_team_parts(team, batch, job.chunk_size);
    const int parts = lks_team_parts(team, TABLE_BYTES + TABLE_BYTES_EACH * (task->bins + batch),
                                     2 * lks_table_bytes(&tally));
    LKS_TRY(take_sorting_scratch(cpu, &job, batch, sorters));
    LKS_TRY(lks_take_tables(cpu, &tally, 2 * parts, &job.tables));
    do {
        job.batch = (struct range){job.batch.end, lks_min(job.batch.end + batch, task->n)};
        job.chunks = lks_divide_up(job.batch.end - job.batch.begin, job.chunk_size);
        lks_team_run(team, sorters, sort_part, &job);
        measure_work(&job);
        lks_team_run(team, parts, tally_part, &job);
        lks_write_tables(team, &tally, job.tables, 2 * parts, job.batch.begin > 0);
    } while (job.batch.end < task->n);
    return LKS_OK;
}
