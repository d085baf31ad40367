/* The digests of an array's parts add up to that of the whole. */
#include "cpu/engine.h"

enum { GRAIN = 16 << 10 };

struct digest_job {
    const struct digest_task *task;
    digest_kernel *kernel;
    _Atomic uint64_t sum;
};

static void digest_part(void *data, int part, int parts)
{
    struct digest_job *job = data;
    const struct range share = lks_share(job->task->n, part, parts);
    job->sum += job->kernel(job->task, share.begin, share.end);
}

lks_status lks_cpu_digest(struct engine *engine, const struct digest_task *task)
{
    const struct cpu_engine *cpu = lks_cpu_of(engine);
    struct digest_job job = {task, cpu->kernels->digest[lks_kernel_type(LKS_SUM, task->type)], 0};
    lks_team_run(&cpu->team, lks_team_parts(&cpu->team, task->n, GRAIN), digest_part, &job);
    *task->out = job.sum;
    return LKS_OK;
}
