/* Runs the parts of a user's kernel, and gets out of one that meets a bad subscript. */
#include "cpu/kernel.h"

#include <setjmp.h>

struct guard {
    part_function *function;
    void *data;
    atomic_flag busy;
    int part; /* the first that has stopped, or INT_MAX */
    struct lks_stray stray;
};

/* The part that this thread is running. */
static _Thread_local struct escape {
    jmp_buf place;
    struct guard *guard;
    int part;
} * escape;

void lks_stop_kernel_part(const struct lks_stray *stray)
{
    struct guard *guard = escape->guard;
    while (atomic_flag_test_and_set(&guard->busy))
        continue;
    if (escape->part < guard->part) {
        guard->part = escape->part;
        guard->stray = *stray;
    }
    atomic_flag_clear(&guard->busy);
    longjmp(escape->place, 1);
}

static void run_guarded(void *data, int part, int parts)
{
    struct escape here = {.guard = data, .part = part};
    escape = &here;
    if (setjmp(here.place) == 0)
        here.guard->function(here.guard->data, part, parts);
    escape = NULL;
}

lks_status lks_run_kernel_parts(const struct kernel_job *job, int parts, part_function *function,
                                void *data)
{
    if (!job->task->program->has_raw) {
        lks_team_run(&job->cpu->team, parts, function, data);
        return LKS_OK;
    }
    struct guard guard = {function, data, ATOMIC_FLAG_INIT, .part = INT_MAX};
    lks_team_run(&job->cpu->team, parts, run_guarded, &guard);
    return guard.part == INT_MAX ? LKS_OK : lks_report_stray(&guard.stray);
}
