/* What goes wrong on one rank reaches them all, writes nothing, and leaves them in step. */
#include "job.h"
#include "support/allocator.h"

#include "ranks/ranks.h"

#include <limits.h>
#include <math.h>
#include <pthread.h>
#include <stdlib.h>

#if HAVE_CUDA
#include <cuda_runtime_api.h>
#endif

static const enum primitive_id collectives[] = {REDUCE,    REDUCE_AXES,    DOT, SCAN, BINCOUNT,
                                                HISTOGRAM, HISTOGRAM_EDGES};

/* The linker sends the CPU backend's requests for scratch here. */
static bool scratch_is_out;
lks_status real_take(void *pool, size_t bytes, void **memory) __asm__("__real_lks_scratch_take");
lks_status take(void *pool, size_t bytes, void **memory) __asm__("__wrap_lks_scratch_take");
lks_status take(void *pool, size_t bytes, void **memory)
{
    return real_take(pool, scratch_is_out ? SIZE_MAX : bytes, memory);
}

static struct trial sound_whole(enum primitive_id primitive)
{
    return primitive == REDUCE_AXES
               ? axes_trial(primitive, RANDOM_ENTRY(float_sums), (struct shape){2, {99, 3}}, 1)
           : primitive == SCAN ? scan_trial(RANDOM_ENTRY(float_sums), INCLUSIVE, 300)
                               : random_trial(primitive, 300);
}

static struct trial sound_part(enum primitive_id primitive)
{
    struct trial whole = sound_whole(primitive);
    return take_part(&whole, random_cut(extent_of(&whole)), false);
}

static void expect_everywhere(lks_status status, lks_status expected, const char *words)
{
    EXPECT_FAILURE(status, expected, words);
    char first[512] = "";
    APPEND(first, "%s", lks_last_error());
    MPI_Bcast(first, sizeof first, MPI_CHAR, 0, MPI_COMM_WORLD);
    cr_assert(strstr(lks_last_error(), strchr(first, ':')), "rank 0 says: %s", first);
}

/* `sound` has the operands that must stay as they are. */
static void check_failure(const struct trial *sound, const struct trial *loaded, lks_status status,
                          const char *words)
{
    expect_everywhere(run_on(MPI_COMM_WORLD, loaded), status, words);
    assert_nothing_written(sound);
    check_part(sound);
}

static void bad_operands(void)
{
    FOR_EACH(primitive, collectives)
        for (int operand = IN; operand <= OUT; operand += OUT) {
            const struct trial part = sound_part(*primitive);
            struct trial loaded = load(&part);
            const int culprit = (int)random_below(ranks);
            if (rank == culprit)
                loaded.operands[operand].rank = 99;
            char words[100] = "";
            APPEND(words, "lks_mpi_%s: rank %d: %s has rank 99", function_name(*primitive) + 4,
                   culprit, operand_name(*primitive, operand));
            check_failure(&part, &loaded, LKS_ERROR_ARGUMENT, words);
        }
}

static void the_first_culprit_is_named(void)
{
    const struct trial part = sound_part(REDUCE);
    struct trial loaded = load(&part);
    if (rank >= ranks / 2)
        loaded.op = (lks_op)(100 + rank);
    char words[100] = "";
    APPEND(words, "rank %d: op is %d", ranks / 2, 100 + ranks / 2);
    check_failure(&part, &loaded, LKS_ERROR_ARGUMENT, words);
}

/* The last rank makes the other call. */
static void check_mismatch(struct trial usual, struct trial other, const char *words)
{
    char all[200] = "";
    APPEND(all, "%s on rank %d", words, ranks - 1);
    const struct trial *own = rank == ranks - 1 ? &other : &usual;
    const struct trial loaded = load(own);
    expect_everywhere(run_on(MPI_COMM_WORLD, &loaded), LKS_ERROR_ARGUMENT, all);
    assert_nothing_written(own);
    clear_arena();
}

static struct trial sum_of_fields(int64_t fields)
{
    return axes_trial(REDUCE_AXES, float_sums[0], (struct shape){2, {9, fields}}, 1);
}

static void calls_that_differ(void)
{
    const struct signature sum = {LKS_SUM, LKS_F32, LKS_F32}, max = {LKS_MAX, LKS_F32, LKS_F32},
                           wider = {LKS_SUM, LKS_F32, LKS_F64}, wide = {LKS_SUM, LKS_F64, LKS_F64};
    check_mismatch(reduce_trial(sum, 9), scan_trial(sum, INCLUSIVE, 9),
                   "the function is lks_mpi_reduce on rank 0, and lks_mpi_scan");
    check_mismatch(reduce_trial(sum, 9), reduce_trial(max, 9),
                   "op is LKS_SUM on rank 0, and LKS_MAX");
    check_mismatch(scan_trial(sum, INCLUSIVE, 9), scan_trial(sum, EXCLUSIVE, 9),
                   "kind is LKS_INCLUSIVE on rank 0, and LKS_EXCLUSIVE");
    check_mismatch(reduce_trial(wider, 9), reduce_trial(wide, 9),
                   "the type of in is F32 on rank 0, and F64");
    check_mismatch(dot_trial(wider, LKS_F32, 9), dot_trial(wider, LKS_F64, 9),
                   "the type of y is F32 on rank 0, and F64");
    check_mismatch(reduce_trial(sum, 9), reduce_trial(wider, 9),
                   "the type of out is F32 on rank 0, and F64");
    check_mismatch(sum_of_fields(3), sum_of_fields(9000),
                   "the number of results is 3 on rank 0, and 9000");
    check_mismatch(bincount_trial(LKS_I32, 9, 4), bincount_trial(LKS_I32, 9, 5),
                   "the number of results is 4 on rank 0, and 5");
    check_mismatch(bincount_trial(LKS_I32, 9, 4), with_weights(bincount_trial(LKS_I32, 9, 4), sum),
                   "the type of weights is LKS_NONE on rank 0, and F32");
    check_mismatch(histogram_trial(LKS_F32, 9, 0, 1, 4), histogram_trial(LKS_F32, 9, 0.5, 1, 4),
                   "lo is 0 on rank 0, and 0.5");
    check_mismatch(histogram_trial(LKS_F32, 9, 0, 1, 4), histogram_trial(LKS_F32, 9, 0, 2, 4),
                   "hi is 1 on rank 0, and 2");
}

static void bad_edges(void)
{
    const double x = 0.5;
    double edges[] = {0, 1, 2 + (rank == ranks - 1)};
    int64_t counts[] = {7, 7};
    if (ranks > 1)
        expect_everywhere(lks_mpi_histogram_edges(NULL, MPI_COMM_WORLD, LKS_SCALAR(&x), LKS_NONE,
                                                  LKS_VECTOR(edges, 3), LKS_VECTOR(counts, 2)),
                          LKS_ERROR_ARGUMENT, "the digest of edges");
    edges[2] = NAN;
    expect_everywhere(lks_mpi_histogram_edges(NULL, MPI_COMM_WORLD, LKS_SCALAR(&x), LKS_NONE,
                                              LKS_VECTOR(edges, 3), LKS_VECTOR(counts, 2)),
                      LKS_ERROR_DATA, "edges");
    EXPECT_ELEMENTS(counts, 7, 7);
}

/* After the first meeting, with each way of merging. Strided parts all need scratch. */
static void no_scratch_on_one_rank(void)
{
    static const lks_op ops[] = {LKS_SUM, LKS_SUM_EXACT, LKS_MAX, LKS_ARGMAX, LKS_SUM};
    FOR_EACH(op, ops) {
        const struct signature signature = {*op, LKS_F64, *op == LKS_ARGMAX ? LKS_I64 : LKS_F64};
        struct trial whole = op == ops ? scan_trial(signature, INCLUSIVE, 100 * ranks)
                                       : reduce_trial(signature, 100 * ranks);
        struct cut cut;
        for (int r = 0; r <= ranks; r++)
            cut.at[r] = 100 * r;
        struct trial part = take_part(&whole, cut, false);
        part.operands[IN] = new_copy(part.operands[IN], SPACED);
        part.context = NULL;
        const struct trial loaded = load(&part);
        for (int culprit = 0; culprit < ranks; culprit++) {
            scratch_is_out = rank == culprit;
            const lks_status status = run_on(MPI_COMM_WORLD, &loaded);
            scratch_is_out = false;
            expect_everywhere(status, LKS_ERROR_MEMORY, "out of host memory");
        }
        assert_nothing_written(&part);
        check_part(&part);
    }
}

/* On a new context and a new communicator, which have yet to allocate anything. */
static bool check_shortage(struct trial part, int culprit, struct shortage shortage)
{
    MPI_Comm comm;
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    part.context = new_context(memory_of(&part, IN) == HOST ? "cpu" : "cuda");
    struct trial loaded = load(&part);
    if (rank == culprit)
        begin_shortage(shortage);
    const lks_status status = run_on(comm, &loaded);
    int struck = rank == culprit && end_shortage();
    MPI_Bcast(&struck, 1, MPI_INT, culprit, MPI_COMM_WORLD);
    int failures = status != LKS_OK;
    MPI_Allreduce(MPI_IN_PLACE, &failures, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    if (failures > 0) {
        cr_assert(struck, "%s", lks_last_error());
        if (failures == ranks)
            expect_everywhere(status, LKS_ERROR_MEMORY, "memory");
        else if (rank == culprit) /* in the last step, which no collective follows */
            EXPECT_FAILURE(status, LKS_ERROR_MEMORY, "memory");
        else
            ASSERT_OK(status);
        (status == LKS_OK ? assert_outputs : assert_nothing_written)(&part);
        loaded = load(&part);
        ASSERT_OK(run_on(comm, &loaded));
    }
    assert_outputs(&part);
    lks_context_destroy(part.context);
    MPI_Comm_free(&comm);
    cr_assert(count_leaks() == 0);
    return struck;
}

static void each_allocation_fails_on_one_rank(void)
{
    FOR_EACH(primitive, collectives)
        for (int round = 0; round < 3; round++) {
            struct trial whole = sound_whole(*primitive);
            const struct trial part = take_part(&whole, random_cut(extent_of(&whole)), round > 0);
            const int culprit = (int)random_below(ranks);
            bool struck = check_shortage(part, culprit, (struct shortage){INT_MAX, false});
            FOR_EACH_SHORTAGE(shortage, struck)
                struck = check_shortage(part, culprit, shortage);
            clear_arena();
        }
}

static int phantom_ranks, handled_error;

int MPI_Comm_size(MPI_Comm comm, int *size)
{
    const int code = PMPI_Comm_size(comm, size);
    *size += phantom_ranks;
    return code;
}

/* NOLINTNEXTLINE(readability-non-const-parameter): MPI sets the signature */
static void note_error(MPI_Comm *comm, int *code, ...)
{
    (void)comm;
    handled_error = *code;
}

/* The rank cannot tell the others, so it leaves the job's fate to the error handler. */
static void no_memory_to_hear_from_many_ranks(void)
{
    MPI_Comm comm;
    MPI_Errhandler handler;
    MPI_Comm_dup(MPI_COMM_SELF, &comm);
    MPI_Comm_create_errhandler(note_error, &handler);
    MPI_Comm_set_errhandler(comm, handler);
    float x = 1, sum = 7;
    phantom_ranks = 1024;
    begin_shortage((struct shortage){0, true});
    const lks_status status = lks_mpi_reduce(NULL, comm, LKS_SUM, LKS_SCALAR(&x), LKS_SCALAR(&sum));
    cr_assert(end_shortage());
    phantom_ranks = 0;
    EXPECT_FAILURE(status, LKS_ERROR_MEMORY, "16 bytes from each rank");
    cr_assert(handled_error == MPI_ERR_NO_MEM && sum == 7);
    MPI_Errhandler_free(&handler);
    MPI_Comm_free(&comm);
}

/* Nothing of either size is touched. */
static void too_many_results_or_elements(void)
{
    double x = 1;
    lks_array in = LKS_VECTOR(&x, (int64_t)1 << 40);
    in.stride[0] = 0;
    const lks_array out = LKS_VECTOR(&x + 1, (int64_t)1 << 40);
    expect_everywhere(lks_mpi_reduce_axes(NULL, MPI_COMM_WORLD, LKS_MAX, in, 0, out),
                      LKS_ERROR_ARGUMENT, "1099511627776 results");
    expect_everywhere(lks_mpi_reduce_axes(NULL, MPI_COMM_WORLD, LKS_SUM, in, 0, out),
                      LKS_ERROR_ARGUMENT, "1099511627776 results");
    if (ranks < 8)
        return;
    uint8_t byte = 1, sum;
    in = LKS_VECTOR(&byte, (int64_t)1 << 60);
    in.stride[0] = 0;
    expect_everywhere(lks_mpi_reduce(NULL, MPI_COMM_WORLD, LKS_SUM, in, LKS_SCALAR(&sum)),
                      LKS_ERROR_ARGUMENT, "ranks 0 to 7 have 2^63 elements");
}

static lks_status sum_on(MPI_Comm comm)
{
    float x = 1;
    return lks_mpi_reduce(NULL, comm, LKS_SUM, LKS_SCALAR(&x), LKS_SCALAR(&x));
}

static void *sum_on_new_thread(void *unused)
{
    expect_everywhere(sum_on(MPI_COMM_WORLD), LKS_ERROR_ARGUMENT, "LOCKSTEP_BACKEND");
    return unused;
}

/* A new thread has no default context yet. */
static void no_context_on_one_rank(void)
{
    pthread_t thread;
    setenv("LOCKSTEP_BACKEND", rank == ranks - 1 ? "abacus" : "cpu", 1);
    cr_assert(pthread_create(&thread, NULL, sum_on_new_thread, NULL) == 0);
    pthread_join(thread, NULL);
    setenv("LOCKSTEP_BACKEND", "cpu", 1);
}

static void bad_communicators(void)
{
    EXPECT_REFUSAL(sum_on(MPI_COMM_NULL), "lks_mpi_reduce: comm is MPI_COMM_NULL");
    if (ranks == 1)
        return;
    MPI_Comm half, both;
    MPI_Comm_split(MPI_COMM_WORLD, rank % 2, rank, &half);
    MPI_Intercomm_create(half, 0, MPI_COMM_WORLD, 1 - rank % 2, 0, &both);
    EXPECT_REFUSAL(sum_on(both), "comm is an intercommunicator");
    MPI_Comm_free(&both);
    MPI_Comm_free(&half);
}

static void libraries_of_two_releases(void)
{
    EXPECT_FAILURE(lks_run_collective_(RANKS_PROTOCOL + 1, NULL, NULL, NULL), LKS_ERROR_UNAVAILABLE,
                   "use both from one release");
}

/* Rank 0 only queues its calls, first into a graph and then to run. */
static void capture_on_one_rank(void)
{
#if HAVE_CUDA
    cudaStream_t stream = NULL;
    lks_context *context = new_context(rank == 0 ? "cuda" : "cpu");
    if (rank == 0) {
        cr_assert(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking) == cudaSuccess);
        ASSERT_OK(lks_context_set_stream(context, stream, 0));
    }
    FOR_EACH(primitive, collectives) {
        struct trial whole = sound_whole(*primitive);
        struct cut cut = {{0}};
        for (int r = 1; r <= ranks; r++)
            cut.at[r] = extent_of(&whole);
        struct trial part = take_part(&whole, cut, false);
        part.context = context;
        place_all(&part, rank == 0 ? DEVICE : HOST);
        const struct trial loaded = load(&part);
        cudaGraph_t graph;
        cr_assert(rank > 0 ||
                  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal) == cudaSuccess);
        expect_everywhere(run_on(MPI_COMM_WORLD, &loaded), LKS_ERROR_ARGUMENT, "graph capture");
        cr_assert(rank > 0 || (cudaStreamEndCapture(stream, &graph) == cudaSuccess &&
                               cudaGraphDestroy(graph) == cudaSuccess));
        assert_nothing_written(&part);

        load(&part);
        ASSERT_OK(run_on(MPI_COMM_WORLD, &loaded));
        ASSERT_OK(lks_synchronize(context));
        assert_outputs(&part);
        clear_arena();
    }
    lks_context_destroy(context);
    cr_assert(rank > 0 || cudaStreamDestroy(stream) == cudaSuccess);
#else
    cr_assert_fail("a build without CUDA has found a GPU");
#endif
}

const struct test failure_tests[] = {
    TEST(bad_operands),
    TEST(the_first_culprit_is_named),
    TEST(calls_that_differ, .least_ranks = 2),
    TEST(bad_edges),
    TEST(no_scratch_on_one_rank),
    TEST(each_allocation_fails_on_one_rank),
    TEST(no_memory_to_hear_from_many_ranks),
    TEST(too_many_results_or_elements),
    TEST(no_context_on_one_rank),
    TEST(bad_communicators),
    TEST(libraries_of_two_releases),
    TEST(capture_on_one_rank, .needs_gpu = true),
    {0},
};
