/* The collectives of a call and their bytes are those of docs/mpi.md. MPI's profiling interface
 * lets a program see them. */
#include "job.h"

static char calls[200];
static int failing_call = -1; /* counts down to the one that returns an error */

void fail_collective(int after)
{
    failing_call = after;
}

static bool passes(const char *name, int count, MPI_Datatype type)
{
    int size;
    PMPI_Type_size(type, &size);
    if (strlen(calls) < sizeof calls / 2)
        APPEND(calls, "%s %d; ", name, count * size);
    return failing_call < 0 || failing_call-- > 0;
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): each MPI has its own */
int MPI_Allgather(const void *own, int count, MPI_Datatype type, void *all, int each,
                  MPI_Datatype each_type, MPI_Comm comm)
{
    return passes("gather", count, type)
               ? PMPI_Allgather(own, count, type, all, each, each_type, comm)
               : MPI_ERR_OTHER;
}

int MPI_Allreduce(const void *own, void *all, int count, MPI_Datatype type, MPI_Op op,
                  MPI_Comm comm)
{
    return passes("reduce", count, type) ? PMPI_Allreduce(own, all, count, type, op, comm)
                                         : MPI_ERR_OTHER;
}

int MPI_Exscan(const void *own, void *before, int count, MPI_Datatype type, MPI_Op op,
               MPI_Comm comm)
{
    return passes("scan", count, type) ? PMPI_Exscan(own, before, count, type, op, comm)
                                       : MPI_ERR_OTHER;
}

int MPI_Bcast(void *data, int count, MPI_Datatype type, int root, MPI_Comm comm)
{
    return passes("broadcast", count, type) ? PMPI_Bcast(data, count, type, root, comm)
                                            : MPI_ERR_OTHER;
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */

/* Before its last collective, a call has one meeting or two. */
static void expect_traffic(struct trial whole, int meetings, const char *last, int bytes)
{
    const struct trial part = take_part(&whole, random_cut(extent_of(&whole)), false);
    calls[0] = '\0';
    check_part(&part);
    char expected[100] = "";
    APPEND(expected, "gather 16; %s%s %d; ", meetings == 2 ? "gather 16; " : "", last, bytes);
    cr_assert(strcmp(calls, expected) == 0, "%s instead of %s", calls, expected);
}

static void formulas(void)
{
    const struct signature sum = {LKS_SUM, LKS_F64, LKS_F64}, max = {LKS_MAX, LKS_F64, LKS_F64},
                           exact = {LKS_SUM_EXACT, LKS_F64, LKS_F64},
                           count = {LKS_COUNT_NONZERO, LKS_F64, LKS_I64},
                           argmax = {LKS_ARGMAX, LKS_F64, LKS_I64};
    for (int digits = 4; digits <= 16; digits += 12) {
        const int64_t n = (1 << digits) - 3;
        const int nodes = 2 * digits * 8;
        expect_traffic(reduce_trial(sum, n), 1, "reduce", 48 + nodes);
        expect_traffic(dot_trial(sum, LKS_F64, n), 1, "reduce", 48 + nodes);
        expect_traffic(axes_trial(REDUCE_AXES, sum, (struct shape){2, {n, 3}}, 1), 1, "reduce",
                       48 + 3 * nodes);
        expect_traffic(scan_trial(sum, INCLUSIVE, n), 2, "scan", 48 + nodes);
        expect_traffic(scan_trial(max, INCLUSIVE, n), 2, "scan", 48 + 8);
        expect_traffic(reduce_trial(exact, n), 1, "reduce", 8 + 576);
        expect_traffic(reduce_trial(max, n), 1, "reduce", 48 + 8);
        expect_traffic(reduce_trial(argmax, n), 1, "reduce", 48 + 16);
        expect_traffic(reduce_trial(count, n), 1, "reduce", 8 + 8);
        expect_traffic(bincount_trial(LKS_I32, n, 10), 1, "reduce", 8 + 10 * 8);
        expect_traffic(with_weights(bincount_trial(LKS_I32, n, 10), exact), 1, "reduce",
                       8 + 10 * 576);
    }
    for (int fields = 1040; fields <= 1041; fields++)
        expect_traffic(axes_trial(REDUCE_AXES, sum, (struct shape){2, {3, fields}}, 1),
                       fields - 1039, "reduce", 48 + fields * 2 * 2 * 8);
}

static void errors_of_mpi(void)
{
    static const char *const names[] = {"MPI_Allgather failed", "MPI_Allreduce failed",
                                        "MPI_Exscan failed"};
    for (int i = 0; i < COUNT_OF(names); i++) {
        struct trial whole =
            i < 2 ? reduce_trial(float_sums[0], 99) : scan_trial(float_sums[0], INCLUSIVE, 99);
        const struct trial part = take_part(&whole, random_cut(99), false), loaded = load(&part);
        fail_collective(i);
        EXPECT_FAILURE(run_on(MPI_COMM_WORLD, &loaded), LKS_ERROR_MPI, names[i]);
        assert_nothing_written(&part);
        check_part(&part);
    }
}

const struct test traffic_tests[] = {TEST(formulas), TEST(errors_of_mpi), {0}};
