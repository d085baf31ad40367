/* Reduces one contiguous line whose subtotals are plain values. Threads share its blocks of a power
 * of two, and then the binary digits of the rest.
 *
 * reduce.c would give the same bits. But in the cache a thread spends as long on fetching that
 * plan from another core as on its data, whereas this job is one cache line. */
#include "cpu/fold.h"

enum {
    BLOCKS_PER_SHARE = 16, /* enough for even shares; none has over twice as many */
    MOST_TOTALS = 2 * BLOCKS_PER_SHARE + 1 + 64,
};

struct flat_job {
    _Alignas(CACHE_LINE) struct reduce_task task;
    whole_kernel *whole;
    int64_t block;
    char *totals; /* of the blocks, and then of the digits */
};

static void reduce_share(void *data, int part, int parts)
{
    const struct flat_job *job = data;
    const struct reduce_task *task = &job->task;
    const int64_t in_width = lks_width(task->in_type), width = lks_width(task->out_type);
    const struct range share = lks_share(task->n / job->block, part, parts);
    const int64_t end = part == parts - 1 ? task->n : share.end * job->block;
    _Alignas(uint64_t) char totals[MOST_TOTALS * sizeof(uint64_t)];
    int64_t bytes = 0;
    for (int64_t i = share.begin * job->block, n = 0; i < end; i += n, bytes += width) {
        n = lks_min(job->block, lks_top_bit(end - i));
        job->whole(task->op, (const char *)task->in + i * in_width, n, task->out_type,
                   totals + bytes);
    }
    memcpy(job->totals + share.begin * width, totals, (size_t)bytes);
}

/* The largest that leaves the shares nearly even. */
static int64_t choose_block(int64_t n, int parts)
{
    const int64_t share = n / parts;
    int64_t block = lks_top_bit(share);
    while (n % (block * parts) > share / BLOCKS_PER_SHARE && block > share / BLOCKS_PER_SHARE)
        block /= 2;
    return block;
}

lks_status lks_reduce_flat(struct cpu_engine *cpu, const struct reduce_task *task, int parts)
{
    const lks_op op = task->op;
    const int64_t width = lks_width(task->out_type);
    const int64_t block = choose_block(task->n, parts), blocks = task->n / block;
    const int64_t count = blocks + __builtin_popcountll((uint64_t)(task->n % block));
    void *totals = NULL;
    LKS_TRY(lks_scratch_take(&cpu->scratch, (size_t)(count * width), &totals));
    struct flat_job job = {
        *task, lks_reduce_kernels(cpu->kernels, op, task->in_type, task->out_type)->whole, block,
        totals};
    lks_team_run(&cpu->team, parts, reduce_share, &job);

    const struct fold_kernels *top =
        lks_reduce_kernels(cpu->kernels, op, task->out_type, task->out_type);
    top->whole(op, totals, blocks, task->out_type, task->out);
    for (int64_t i = blocks; i < count; i++)
        top->merge(op, task->out, job.totals + i * width, 1, 0);
    return LKS_OK;
}
