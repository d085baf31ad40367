/* The library's own threads, and those of the program that calls it. */
#include "cpu/team.h"
#include "support/batches.h"
#include "support/faults.h"

#include <dirent.h>
#include <sched.h>

#ifdef _OPENMP
#include <omp.h>
#endif

/* Meson runs this suite under OMP_THREAD_LIMIT and OMP_DYNAMIC too. */
Test(threads, any_number_gives_the_same_bits)
{
    FOR_EACH_PRIMITIVE(primitive)
        check_on_all_threads(random_trial(primitive, ragged_size(primitive == MATMUL ? 18 : 20)));
}

Test(threads, of_a_parallel_region_may_all_call)
{
#ifdef _OPENMP
    prepare_batches(LARGE);
    int passed = 0, teams = 0;
#pragma omp parallel for num_threads(THREADS) reduction(+ : passed, teams)
    for (int i = 0; i < THREADS; i++) {
        passed += passes(&batches[i], NULL);
        lks_context_info info = {.size = sizeof info};
        teams += lks_context_describe(NULL, &info) != LKS_OK || info.threads > 1;
    }
    cr_expect_eq(passed, THREADS);
    cr_expect_eq(teams, 0);
#else
    cr_skip_test("built without OpenMP");
#endif
}

static void *pass_batch(void *batch)
{
    return passes(batch, NULL) ? batch : NULL;
}

Test(threads, run_contexts_side_by_side)
{
    prepare_batches(LARGE);
    expect_of_each_thread(pass_batch);
}

static int count_threads(void)
{
    DIR *folder = opendir("/proc/self/task");
    cr_assert(folder);
    int count = 0;
    for (const struct dirent *entry; (entry = readdir(folder));)
        count += entry->d_name[0] != '.';
    closedir(folder);
    return count;
}

Test(threads, are_started_only_for_a_large_input)
{
    lks_context *context = new_context("cpu");
    ASSERT_OK(lks_context_set_threads(context, 4));
    const int before = count_threads();
    FOR_EACH_PRIMITIVE(primitive) {
        struct trial trial = random_trial(primitive, 100);
        trial.context = context;
        ASSERT_OK(run(&trial));
        cr_assert_eq(count_threads(), before, "%s", function_name(primitive));
    }
#ifdef _OPENMP
    struct trial large = random_trial(SCAN, 1 << 20);
    large.context = context;
    ASSERT_OK(run(&large));
    if (omp_get_thread_limit() > 1 && !omp_get_dynamic())
        cr_expect_gt(count_threads(), before);
#endif
    lks_context_destroy(context);
}

static void pin_this_thread(void)
{
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    cr_assert(sched_setaffinity(0, sizeof one, &one) == 0);
}

Test(threads, without_cores_are_woken_only_for_much_work)
{
#ifdef _OPENMP
    const int cores = omp_get_num_procs(), crowd = 4 * cores;
    if (cores == 1 || crowd > LKS_MAX_THREADS || omp_get_thread_limit() < crowd ||
        omp_get_dynamic())
        cr_skip_test("this needs two cores, and four threads for each");
    const struct team by_default = {0}, chosen = {crowd};

    /* The other threads keep their cores. */
    omp_set_num_threads(cores);
#pragma omp parallel
#pragma omp master
    pin_this_thread();
    cr_expect_eq(lks_team_parts(&by_default, 2, 1), 2);

    omp_set_num_threads(crowd);
    cr_expect_eq(lks_team_parts(&by_default, 8, 1), 1);
    cr_expect_eq(lks_team_parts(&by_default, 1 << 20, 1), crowd);
    cr_expect_eq(lks_team_parts(&chosen, 8, 1), 8);
#else
    cr_skip_test("built without OpenMP");
#endif
}

/* A thread that waited for one that has yet to start would wait for ever. */
Test(threads, may_outnumber_the_cores)
{
    end_a_hang();
    pin_this_thread();
    lks_context *context = new_context("cpu");
    ASSERT_OK(lks_context_set_threads(context, 16));
    FOR_EACH_PRIMITIVE(primitive) {
        struct trial trial = random_trial(primitive, ragged_size(primitive == MATMUL ? 17 : 20));
        trial.context = context;
        solve(&trial);
        cr_assert(gives_expected(&trial), "%s", describe_trial(&trial));
        clear_arena();
    }
    lks_context_destroy(context);
}
