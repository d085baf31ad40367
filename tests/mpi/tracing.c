/* A call across ranks is one record in each rank's trace, whatever steps it takes. */
#include "job.h"

#include <stdlib.h>
#include <unistd.h>

static void expect_lines(const char *path, const char *const *starts, int count)
{
    char line[400];
    FILE *file = fopen(path, "r");
    cr_assert(file, "there is no %s", path);
    for (int i = 0; i < count; i++) {
        cr_assert(fgets(line, sizeof line, file), "the trace ends before: %s", starts[i]);
        cr_assert(strncmp(line, starts[i], strlen(starts[i])) == 0, "%s is not %s", line,
                  starts[i]);
    }
    cr_assert(!fgets(line, sizeof line, file), "the trace goes on: %s", line);
    cr_assert(fclose(file) == 0);
}

static void one_record_a_call(void)
{
    char folder[] = "/tmp/lockstep-mpi-XXXXXX", path[100] = "";
    cr_assert(mkdtemp(folder));
    APPEND(path, "%s/trace", folder);
    setenv("LOCKSTEP_TRACE", path, 1);
    lks_context *context = new_context("cpu");
    unsetenv("LOCKSTEP_TRACE");

    double x[] = {1, 2, 3}, sum;
    const lks_array in = LKS_VECTOR(x, 3), out = LKS_SCALAR(&sum);
    ASSERT_OK(lks_mpi_reduce(context, MPI_COMM_WORLD, LKS_SUM, in, out));
    ASSERT_OK(lks_mpi_scan(context, MPI_COMM_WORLD, LKS_SUM, LKS_INCLUSIVE, in, in));
    EXPECT_REFUSAL(lks_mpi_dot(context, MPI_COMM_WORLD, LKS_SUM, in, rank ? in : out, out),
                   "rank 0");
    fail_collective(0);
    EXPECT_FAILURE(lks_mpi_reduce(context, MPI_COMM_WORLD, LKS_MAX, in, out), LKS_ERROR_MPI,
                   "MPI_Allgather");
    ASSERT_OK(lks_reduce(context, LKS_MIN, in, out));

    const int first_bin = 1;
    int64_t count;
    ASSERT_OK(lks_context_set_origin(context, 1, NULL));
    ASSERT_OK(lks_mpi_bincount(context, MPI_COMM_WORLD, LKS_SCALAR(&first_bin), LKS_NONE,
                               LKS_VECTOR(&count, 1)));
    cr_assert(count == ranks);
    lks_context_destroy(context);

    static const char *const starts[] = {
        "lockstep-trace 1 rank=",
        "call 1 lks_mpi_reduce global=1 scope=replicated .op=SUM @in=F64[3]:",
        "done 1 OK @out=F64[]:",
        "call 2 lks_mpi_scan .op=SUM",
        "done 2 OK @out=F64[3]:",
        "call 3 lks_mpi_dot global=2",
        "done 3 ARGUMENT\n",
        "call 4 lks_mpi_reduce global=3",
        "done 4 MPI\n",
        "call 5 lks_reduce .op=MIN",
        "done 5 OK",
        "call 6 lks_mpi_bincount global=4",
        "done 6 OK",
    };
    if (rank > 0)
        APPEND(path, ".rank%d", rank);
    expect_lines(path, starts, COUNT_OF(starts));
    cr_assert(unlink(path) == 0 && rmdir(folder) == 0);
}

const struct test tracing_tests[] = {TEST(one_record_a_call), {0}};
