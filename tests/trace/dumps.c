/* LOCKSTEP_DUMP, and lockstep join. */
#include "tracing.h"

#include "support/inputs.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

TRACE_SUITE(trace_dumps);

static lks_context *dumping_context(const char *trace, const char *record)
{
    setenv("LOCKSTEP_DUMP", record, 1);
    return traced_context(trace, NULL);
}

Test(trace_dumps, hold_what_the_chosen_record_reads_and_writes)
{
    lks_context *context = dumping_context("t", "2");
    double a[] = {1, 2, 3, 4}, c[] = {10, 20, 30, 40};
    const lks_array square = LKS_MATRIX(a, 2, 2);
    cr_assert(mkdir("elsewhere", 0777) == 0 && chdir("elsewhere") == 0);
    for (int i = 0; i < 3; i++)
        ASSERT_OK(
            lks_matmul(context, 1, lks_transpose(square, 0, 1), square, 1, LKS_MATRIX(c, 2, 2)));
    lks_context_destroy(context);
    cr_assert(chdir("..") == 0);
    expect_output("ls *.npy", "t.2.a.npy\nt.2.b.npy\nt.2.c.after.npy\nt.2.c.npy\n");
    EXPECT_NPY("t.2.a.npy", "<f8", "(2, 2)", double, 1, 3, 2, 4);
    EXPECT_NPY("t.2.c.npy", "<f8", "(2, 2)", double, 20, 34, 44, 60);
    EXPECT_NPY("t.2.c.after.npy", "<f8", "(2, 2)", double, 30, 48, 58, 80);

    context = dumping_context("s", "1");
    int8_t values[] = {-1, -2, -3}, out[] = {9, 9, 9};
    ASSERT_OK(lks_select(context, LKS_VECTOR(values, 3), LKS_VECTOR(((uint16_t[]){1, 0, 1}), 3),
                         LKS_VECTOR(out, 3), LKS_NONE));
    lks_context_destroy(context);
    EXPECT_NPY("s.1.in.npy", "|i1", "(3,)", int8_t, -1, -2, -3);
    EXPECT_NPY("s.1.mask.npy", "<u2", "(3,)", uint16_t, 1, 0, 1);
    EXPECT_NPY("s.1.out.npy", "|i1", "(2,)", int8_t, -1, -3);
}

/* It covers a random span of each, which starts and ends inside rows. */
Test(trace_dumps, take_any_layout_and_memory)
{
    FOR_EACH_LAYOUT(layout) {
        const lks_array dense = new_array(LKS_I32, 3, (int64_t[]){4, 5, 6}, DENSE);
        fill_with_bits(dense);
        const lks_array in = new_copy(dense, layout), out = new_vector(LKS_I32, 1);
        const int64_t first = 1 + random_below(50), count = 1 + random_below(69);
        char trace[8] = "", path[32] = "", shape[16] = "";
        APPEND(trace, "t%d", layout);
        APPEND(path, "%s.1.in.npy", trace);
        APPEND(shape, "(%" PRId64 ",)", count);

        lks_context *context = dumping_context(trace, "1");
        char *mirror = load_mirror(!uses_gpu() ? HOST : layout % 2 ? DEVICE : MANAGED);
        ASSERT_OK(lks_reduce_segments(context, LKS_MAX, in_mirror(mirror, in),
                                      LKS_VECTOR(((int64_t[]){first, first + count}), 2),
                                      in_mirror(mirror, out)));
        lks_context_destroy(context);
        expect_npy(path, "<i4", shape, (int32_t *)dense.data + first, count * sizeof(int32_t));
        clear_arena();
    }
}

Test(trace_dumps, one_that_cannot_be_written_is_an_error)
{
    lks_context *context = dumping_context("t", "1");
    cr_assert(mkdir("t.1.in.npy", 0777) == 0);
    EXPECT_FAILURE(lks_checkpoint(context, "x", LKS_SCALAR(&(int){1}), LKS_NONE),
                   LKS_ERROR_UNAVAILABLE, "t.1.in.npy: Is a directory");
    ASSERT_OK(lks_checkpoint(context, "y", LKS_SCALAR(&(int){1}), LKS_NONE));
    lks_context_destroy(context);
    expect_report("lockstep diff t t", 0, "2 records");
}

TRACE_SUITE_ON_CPU(trace_join);

/* Rank 1 has nothing, and each has made as many other calls as its number. */
static void run_three_ranks(const char *trace, const char *record, float last)
{
    const float values[] = {40, 10, 30, last};
    const int32_t ids[] = {4, -1, 3, 2}, starts[] = {0, 3, 3, 4};
    for (int rank = 0; rank < 3; rank++) {
        setenv("LOCKSTEP_DUMP", record, 1);
        lks_context *context = rank_context(trace, rank, 3);
        const int first = starts[rank], count = starts[rank + 1] - first;
        for (int call = 0; call < rank; call++)
            ASSERT_OK(lks_checkpoint(context, "own", LKS_SCALAR(&rank), LKS_NONE));
        ASSERT_OK(lks_checkpoint(context, "all", LKS_VECTOR(values + first, count),
                                 LKS_VECTOR(ids + first, count)));
        lks_context_destroy(context);
    }
}

Test(trace_join, orders_the_elements_of_all_ranks_by_their_ids)
{
    run_three_ranks("t", "global1", 20);
    expect_output("LOCKSTEP_TRACE=t lockstep join t global1 --ids-out ids.npy", "10\n20\n30\n40\n");
    EXPECT_NPY("ids.npy", "<i8", "(4,)", int64_t, -1, 2, 3, 4);
    expect_error("lockstep join t global2", 1, "t has no checkpoint with ids called global2");
    expect_error("lockstep join t global1 --thread 1", 1, "t has no thread 1");

    run_three_ranks("u", "1@2", 21);
    expect_output("ls u*.npy", "u.rank2.1.in.npy\n");
    expect_error("lockstep join u global1", 1, "cannot read u.global1.in.npy");
    expect_error("cp u.rank2 t.rank2; lockstep join t global1", 1,
                 "t.rank2.global1.in.npy is from another run");
}
