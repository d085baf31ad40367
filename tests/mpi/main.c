/* The tests across ranks:
 *
 *     mpirun -n RANKS lockstep-mpi-tests cpu | mixed
 *
 * With "mixed", two ranks in three also use the GPU. */
#include "job.h"

#include <signal.h>
#include <stdarg.h>
#include <stdlib.h>
#include <unistd.h>

int rank, ranks;
bool job_has_gpus;
static const char *running = "the start";

void fail_test(const char *file, int line, const char *check, const char *format, ...)
{
    char message[4096];
    va_list values;
    va_start(values, format);
    (void)vsnprintf(message, sizeof message, format, values);
    va_end(values);
    (void)fprintf(stderr, "[FAIL] %s, on rank %d of %d: %s:%d: %s: %s\n", running, rank, ranks,
                  file, line, check, message);
    MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
    abort();
}

void cr_skip_test(const char *format, ...)
{
    cr_assert_fail("a job cannot skip one test: %s", format);
}

/* Ranks that are out of step wait until their time is up. */
static void name_stopped_test(int number)
{
    const char *const words[] = {"[FAIL] stopped in ", running, "\n"};
    FOR_EACH(word, words)
        if (write(STDERR_FILENO, *word, strlen(*word)) < 0)
            break;
    _exit(128 + number);
}

static void expect_no_mpi(const char *words)
{
    float x = 0;
    EXPECT_REFUSAL(lks_mpi_reduce(NULL, MPI_COMM_WORLD, LKS_SUM, LKS_SCALAR(&x), LKS_SCALAR(&x)),
                   words);
}

static bool finds_gpu(void)
{
    int devices = 0;
    if (rank == 0 && lks_device_count(&devices) != LKS_OK) {
        cr_assert(!is_enabled("LOCKSTEP_TEST_REQUIRE_GPU"), "%s", lks_last_error());
        (void)fprintf(stderr, "[SKIP] Every test: %s\n", lks_last_error());
    }
    MPI_Bcast(&devices, 1, MPI_INT, 0, MPI_COMM_WORLD);
    return devices > 0;
}

static void run_all(void)
{
    const struct test *const lists[] = {result_tests, failure_tests, tracing_tests, traffic_tests};
    int passed = 0, skipped = 0;
    cr_assert(signal(SIGTERM, name_stopped_test) != SIG_ERR);
    FOR_EACH(list, lists)
        for (const struct test *test = *list; test->name; test++) {
            running = test->name;
            if (ranks >= test->least_ranks && (job_has_gpus || !test->needs_gpu)) {
                test->run();
                passed++;
                continue;
            }
            skipped++;
            if (rank == 0)
                (void)fprintf(stderr, "[SKIP] %s: it needs %s\n", running,
                              ranks < test->least_ranks ? "more ranks" : "a GPU");
        }
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank == 0)
        (void)fprintf(
            stderr,
            "[====] %d tests passed and %d skipped on %d ranks, %s, LOCKSTEP_TEST_SEED=%" PRIu64
            "\n",
            passed, skipped, ranks, job_has_gpus ? "mixed" : "cpu", test_seed());
}

int main(int argc, char **argv)
{
    setenv("LOCKSTEP_BACKEND", "cpu", 1); /* or ranks might draw different inputs */
    expect_no_mpi("MPI_Init has not been called");
    MPI_Init_thread(&argc, &argv, MPI_THREAD_SERIALIZED, &(int){0});
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    job_has_gpus = argc == 2 && strcmp(argv[1], "mixed") == 0;
    cr_assert(job_has_gpus || (argc == 2 && strcmp(argv[1], "cpu") == 0), "give cpu or mixed");
    cr_assert_leq(ranks, MOST_RANKS);

    const bool skipped = job_has_gpus && !finds_gpu();
    if (!skipped)
        run_all();
    MPI_Finalize();
    expect_no_mpi("MPI_Finalize has been called");
    return skipped ? EXIT_SKIPPED : EXIT_SUCCESS;
}
