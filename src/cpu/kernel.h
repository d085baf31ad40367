/* Users' kernels. Their compiled code has only loops over contiguous rows, in jit/embedded.
 * Threads, strides and the top of the tree are the drivers' job. */
#ifndef LKS_CPU_KERNEL_H
#define LKS_CPU_KERNEL_H

#include "cpu/engine.h"
#include "cpu/kernel_loops.h"
#include "cpu/memory.h"
#include "jit/program.h"

struct kernel_job {
    struct cpu_engine *cpu;
    const struct kernel_task *task;
    struct lks_loops loops;
    enum target target;
    int parts;
};

/* Asks at once for what the calling thread has just written. A worker would else wait for each
 * cache line in turn. */
LKS_INLINE void lks_prefetch_job(const struct kernel_job *job, const struct kernel_task *task)
{
    lks_prefetch(job, 0, sizeof *job + CACHE_LINE);
    lks_prefetch(task, 0, offsetof(struct kernel_task, call.slots[6]));
}

/* Like lks_team_run, but a bad subscript ends its part. Reports that of the first such part. */
lks_status lks_run_kernel_parts(const struct kernel_job *job, int parts, part_function *function,
                                void *data);

/* What compiled code calls for that. */
void lks_stop_kernel_part(const struct lks_stray *stray);

lks_status lks_reduce_kernel(const struct kernel_job *job);

#endif
