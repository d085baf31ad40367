/* Threads compare even shares, whose differences are then merged. */
#include "core/difference.h"
#include "cpu/engine.h"

enum { GRAIN_BYTES = 64 << 10 };

struct compare_job {
    const struct compare_task *task;
    compare_kernel *kernel;
    lks_difference *differences; /* of each part */
};

static void compare_part(void *data, int part, int parts)
{
    const struct compare_job *job = data;
    const struct range share = lks_share(job->task->n, part, parts);
    job->differences[part] = job->kernel(job->task, share.begin, share.end);
}

lks_status lks_cpu_compare(struct engine *engine, const struct compare_task *task)
{
    struct cpu_engine *cpu = lks_cpu_of(engine);
    const int parts = lks_team_parts(&cpu->team, task->n, GRAIN_BYTES / lks_width(task->type));
    void *differences = NULL;
    LKS_TRY(lks_scratch_take(&cpu->scratch, (size_t)parts * sizeof(lks_difference), &differences));
    struct compare_job job = {task, cpu->kernels->compare[task->type], differences};
    lks_team_run(&cpu->team, parts, compare_part, &job);
    for (int part = 1; part < parts; part++)
        job.differences[0] = lks_merge_differences(job.differences[0], job.differences[part]);
    *task->out = job.differences[0];
    return LKS_OK;
}
