/* A counting sort. Each part counts its keys by bucket. A scan of those counts, by bucket and then
 * by part, tells each part where its share of a bucket starts, which makes the order stable. Each
 * part then moves its keys, and after them its values. */
#include "cpu/engine.h"

enum {
    GRAIN = 16 << 10,
    KEYS_PER_BUCKET = 16, /* in a part, at least, or its tables would cost more than its keys */
    STACK_BUCKETS = 256,
    /* Buffers pay when the buckets are too many to prefetch, and the output too large to cache. */
    FEWEST_BUFFERED_BITS = 5,
    MOST_BUFFERED_BITS = 13,
    BUFFERED_BYTES = 4 << 20,
};

struct split_job {
    const struct split_task *task;
    const struct split_kernels *kernels;
    int64_t buckets;
    bool buffered;
    char *scratch; /* for each part: starts, cursors, then any buffers */
    int64_t part_bytes;
};

static int64_t *starts_of(const struct split_job *job, int part)
{
    return (int64_t *)(job->scratch + part * job->part_bytes);
}

static void count_part(void *data, int part, int parts)
{
    const struct split_job *job = data;
    const struct range share = lks_share(job->task->n, part, parts);
    memset(starts_of(job, part), 0, (size_t)job->buckets * sizeof(int64_t));
    job->kernels->count(job->task, share.begin, share.end, starts_of(job, part));
}

static void write_offset(const struct split_task *task, int64_t bucket, int64_t offset)
{
    if (task->offset_width == sizeof(uint32_t))
        ((uint32_t *)task->offsets)[bucket] = (uint32_t)offset;
    else if (task->offset_width == sizeof(int64_t))
        ((int64_t *)task->offsets)[bucket] = offset;
}

static void counts_to_starts(const struct split_job *job, int parts)
{
    int64_t start = 0;
    for (int64_t bucket = 0; bucket < job->buckets; bucket++) {
        write_offset(job->task, bucket, start);
        for (int part = 0; part < parts; part++) {
            const int64_t count = starts_of(job, part)[bucket];
            starts_of(job, part)[bucket] = start;
            start += count;
        }
    }
    write_offset(job->task, job->buckets, start);
}

static void move_array(const struct split_job *job, int part, int parts, const void *in, void *out,
                       int width)
{
    const struct range share = lks_share(job->task->n, part, parts);
    int64_t *starts = starts_of(job, part);
    const struct split_move move = {
        .begin = share.begin,
        .end = share.end,
        .width = width,
        .in = in,
        .out = out,
        .starts = starts,
        .cursors = starts + job->buckets,
        .buffers = job->buffered ? (char *)(starts + 2 * job->buckets) : NULL,
    };
    job->kernels->move(job->task, &move);
}

static void move_part(void *data, int part, int parts)
{
    const struct split_job *job = data;
    const struct split_task *task = job->task;
    if (task->keys_out)
        move_array(job, part, parts, task->keys, task->keys_out, task->key_width);
    if (task->values_out)
        move_array(job, part, parts, task->values, task->values_out, task->value_width);
}

lks_status lks_cpu_split(struct engine *engine, const struct split_task *task)
{
    struct cpu_engine *cpu = lks_cpu_of(engine);
    const int64_t buckets = (int64_t)1 << task->bits;
    const int parts =
        lks_team_parts(&cpu->team, task->n, lks_max(GRAIN, KEYS_PER_BUCKET * buckets));
    const bool buffered = task->bits >= FEWEST_BUFFERED_BITS && task->bits <= MOST_BUFFERED_BITS &&
                          task->n >= BUFFERED_BYTES / lks_max(task->key_width, task->value_width) &&
                          task->n / parts >= buckets * SPLIT_BUFFER;
    const int64_t part_bytes =
        lks_whole_lines(buckets * (2 * (int64_t)sizeof(int64_t) + (buffered ? SPLIT_BUFFER : 0)));

    int64_t on_stack[2 * STACK_BUCKETS];
    void *scratch = on_stack;
    if (parts > 1 || part_bytes > (int64_t)sizeof on_stack)
        LKS_TRY(lks_scratch_take(&cpu->scratch, (size_t)(parts * part_bytes), &scratch));
    struct split_task apart = *task;
    void *keys = NULL, *values = NULL;
    const size_t key_bytes = (size_t)(task->n * task->key_width);
    const size_t value_bytes = (size_t)(task->n * task->value_width);
    if (task->n > 0 && task->keys == task->keys_out) {
        LKS_TRY(lks_scratch_take(&cpu->scratch, key_bytes, &keys));
        apart.keys = memcpy(keys, task->keys, key_bytes);
    }
    if (task->n > 0 && task->values && task->values == task->values_out) {
        LKS_TRY(lks_scratch_take(&cpu->scratch, value_bytes, &values));
        apart.values = memcpy(values, task->values, value_bytes);
    }
    struct split_job job = {
        &apart, cpu->kernels->split[task->key_width], buckets, buffered, scratch, part_bytes,
    };
    lks_team_run(&cpu->team, parts, count_part, &job);
    counts_to_starts(&job, parts);
    if (task->n > 0)
        lks_team_run(&cpu->team, parts, move_part, &job);
    return LKS_OK;
}
