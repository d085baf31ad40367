/* Threads reduce chunks of a power of two elements, which are nodes of the tree. The tree over
 * their totals is the top of the whole one, and the elements left over are folded onto it. */
#include "cpu/engine.h"

enum { GRAIN_BYTES = 256 << 10 };

/* The task is copied in, since each pointer that a thread follows costs it a cache miss. */
struct reduce_job {
    _Alignas(CACHE_LINE) struct reduce_task task;
    reduce_kernel *kernel;
    int64_t chunk;
    char *totals;
};

/* The largest chunk with which the longest share and the leftovers exceed an even share by no more
 * than 1/32. That makes fewer than 128 chunks for each part. */
static int64_t choose_chunk(int64_t n, int parts)
{
    const int64_t even = n / parts;
    int64_t chunk = lks_top_bit(even);
    while (lks_divide_up(n / chunk, parts) * chunk + n % chunk > even + even / 32)
        chunk /= 2;
    return chunk;
}

static const void *chunk_input(const struct reduce_job *job, int64_t index)
{
    return (const char *)job->task.in + index * job->chunk * lks_width(job->task.in_type);
}

static void reduce_chunks(void *data, int part, int parts)
{
    const struct reduce_job *job = data;
    const struct range share = lks_share(job->task.n / job->chunk, part, parts);
    for (int64_t i = share.begin; i < share.end; i++)
        job->kernel(job->task.op, NULL, chunk_input(job, i), job->chunk,
                    job->totals + i * lks_width(job->task.out_type), NULL);
}

lks_status lks_cpu_reduce(struct engine *engine, const struct reduce_task *task)
{
    struct cpu_engine *cpu = lks_cpu_of(engine);
    const lks_op op = task->op;
    reduce_kernel *kernel =
        lks_fold_kernels(cpu->kernels, op, task->in_type, task->out_type)->reduce;
    const int width = lks_width(task->out_type);
    const int parts = lks_team_parts(&cpu->team, task->n, GRAIN_BYTES / width);
    if (parts == 1) {
        kernel(op, NULL, task->in, task->n, task->out, NULL);
        return LKS_OK;
    }

    const int64_t chunk = choose_chunk(task->n, parts), chunks = task->n / chunk;
    void *totals = NULL;
    LKS_TRY(lks_scratch_take(&cpu->scratch, (size_t)(chunks * width), &totals));
    struct reduce_job job = {*task, kernel, chunk, totals};
    lks_team_run(&cpu->team, parts, reduce_chunks, &job);

    lks_fold_kernels(cpu->kernels, op, task->out_type, task->out_type)
        ->reduce(op, NULL, totals, chunks, task->out, NULL);
    kernel(op, task->out, chunk_input(&job, chunks), task->n % chunk, task->out, NULL);
    return LKS_OK;
}
