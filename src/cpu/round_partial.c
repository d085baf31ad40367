#include "cpu/engine.h"

enum { GRAIN = 256 };

struct round_job {
    const struct round_task *task;
    const struct exact_kernels *kernels;
};

static void round_part(void *data, int part, int parts)
{
    const struct round_job *job = data;
    const struct round_task *task = job->task;
    const struct range share = lks_share(task->count, part, parts);
    job->kernels->round(task->words + share.begin * LKS_PARTIAL_WORDS, share.end - share.begin,
                        (char *)task->out + share.begin * lks_width(task->type));
}

lks_status lks_cpu_round_partial(struct engine *engine, const struct round_task *task)
{
    struct cpu_engine *cpu = lks_cpu_of(engine);
    struct round_job job = {task, cpu->kernels->exact[task->type]};
    lks_team_run(&cpu->team, lks_team_parts(&cpu->team, task->count, GRAIN), round_part, &job);
    return LKS_OK;
}
