/* Makes positions count from 1. */
#include "cpu/engine.h"

enum { GRAIN = 64 << 10 };

static void increment_part(void *data, int part, int parts)
{
    const struct increment_task task = *(const struct increment_task *)data;
    const struct range share = lks_share(task.n, part, parts);
    if (task.width == sizeof(uint32_t))
        for (int64_t i = share.begin; i < share.end; i++)
            ((uint32_t *)task.data)[i]++;
    else
        for (int64_t i = share.begin; i < share.end; i++)
            ((uint64_t *)task.data)[i]++;
}

lks_status lks_cpu_increment(struct engine *engine, const struct increment_task *task)
{
    const struct team *team = &lks_cpu_of(engine)->team;
    lks_team_run(team, lks_team_parts(team, task->n, GRAIN), increment_part, (void *)task);
    return LKS_OK;
}
