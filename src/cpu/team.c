#include "cpu/team.h"

#include "core/float_mode.h"

#include <sched.h>

#ifdef _OPENMP

#include <omp.h>
#include <pthread.h>

/* A child inherits libgomp's pool but not its threads, and would wait for them for ever. */
static bool forked;

static void note_fork(void)
{
    forked = true;
}

__attribute__((constructor)) static void watch_for_fork(void)
{
    if (pthread_atfork(NULL, NULL, note_fork) != 0)
        forked = true;
}

int lks_team_size(const struct team *team)
{
    if (forked || omp_get_level() > 0)
        return 1;
    const int wanted = team->threads > 0 ? team->threads : omp_get_max_threads();
    return (int)lks_min(lks_min(wanted, omp_get_thread_limit()), LKS_MAX_THREADS);
}

static void note_cores(void *job, int part, int parts)
{
    (void)part, (void)parts;
    atomic_bool *usable = job;
    cpu_set_t own;
    const bool known = sched_getaffinity(0, sizeof own, &own) == 0;
    for (int core = 0; core < CPU_SETSIZE; core++)
        if (!known || CPU_ISSET(core, &own))
            atomic_store_explicit(&usable[core], true, memory_order_relaxed);
}

/* Those of the whole team, since a program may pin each thread. A stale count costs only time. */
static int count_cores(const struct team *team, int threads)
{
    static _Thread_local int asked, cores;
    if (threads > asked && threads > cores) {
        atomic_bool usable[CPU_SETSIZE] = {false};
        lks_team_run(team, threads, note_cores, usable);
        asked = threads;
        cores = 0;
        for (int core = 0; core < CPU_SETSIZE; core++)
            cores += usable[core];
    }
    return cores;
}

/* Threads that outnumber the cores sleep between calls, and the other cores' help must repay waking
 * them all. A smaller team would cost the program its own threads' threadprivate data. A context's
 * own number of threads is taken at its word, since it may be there to cross-check. */
int lks_team_repaid(const struct team *team, int64_t grains)
{
    enum { GRAINS_TO_WAKE = 3 };
    const int threads = lks_team_size(team);
    if (team->threads == 0 && threads > 1) {
        const int helpers = count_cores(team, threads) - 1;
        if (threads - 1 > helpers && (helpers == 0 || grains < GRAINS_TO_WAKE * threads / helpers))
            return 1;
    }
    return (int)lks_min(grains, threads);
}

void lks_team_run(const struct team *team, int parts, part_function *function, void *job)
{
    if (parts == 1) {
        function(job, 0, 1);
        return;
    }
    /* The whole team starts even for fewer parts: libgomp ends the threads that a region leaves
     * out, and the next region would have to create them again. */
#pragma omp parallel num_threads(lks_team_size(team))
    {
        lks_float_mode mode;
        lks_float_mode_enter(&mode);
        for (int part = omp_get_thread_num(); part < parts; part += omp_get_num_threads())
            function(job, part, parts);
        lks_float_mode_leave(&mode);
    }
}

#else

int lks_team_size(const struct team *team)
{
    (void)team;
    return 1;
}

int lks_team_repaid(const struct team *team, int64_t grains)
{
    (void)grains;
    return lks_team_size(team);
}

void lks_team_run(const struct team *team, int parts, part_function *function, void *job)
{
    (void)team;
    for (int part = 0; part < parts; part++)
        function(job, part, parts);
}

#endif

/* A few microseconds. A longer wait means that the other thread is not running. */
enum { SPINS = 10000 };

int64_t lks_take_ticket(_Atomic int64_t *tickets, int64_t wanted)
{
    for (int spins = 0; spins < SPINS; spins++)
        if (atomic_load_explicit(tickets, memory_order_relaxed) >= wanted)
            break;
    return atomic_fetch_add_explicit(tickets, 1, memory_order_relaxed);
}

void lks_wait_for(const atomic_bool *flag)
{
    for (int spins = 0; !atomic_load_explicit(flag, memory_order_acquire);) {
        if (spins < SPINS)
            spins++;
        else
            sched_yield();
    }
}
