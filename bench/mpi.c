/* Calls across ranks, against a plain local sum and an MPI_Allreduce of one number.
 *
 *     mpirun -n RANKS lockstep-bench-mpi [cpu | cuda | one-gpu]
 *
 * With one-gpu, only the last rank has a long part, and only it uses a GPU. That times a part that
 * starts anywhere, without ranks taking turns on the GPU.
 *
 * The local sum is lockstep's own, or on the CPU an OpenMP loop if that is faster. A sample is the
 * time of the slowest rank, from a barrier on. Rank 0 checks each rank's result against that of
 * one process. */
#include "random.h"

#include <lockstep/mpi.h>

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum { SAMPLES = 41, UNEVENNESS = 4321 };
enum contender { ACROSS_RANKS, OWN_SUM, LOOP, CONTENDERS };

struct race {
    enum kind kind;
    lks_type type;
    int64_t n;   /* of a long part */
    bool uneven; /* whether each part has UNEVENNESS more, and so starts off the powers of two */
    lks_context *context;
    lks_array x, y, out;
};

static int rank, ranks;
static bool one_gpu;

static void require(bool condition, const char *cause)
{
    if (!condition) {
        (void)fprintf(stderr, "lockstep-bench-mpi: %s\n", cause);
        MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
    }
}

static void must(lks_status status)
{
    require(status == LKS_OK, lks_last_error());
}

static int64_t start_of(const struct race *race, int of_rank)
{
    const int long_parts = one_gpu ? of_rank == ranks : of_rank;
    return long_parts * race->n + (race->uneven ? of_rank * UNEVENNESS : 0);
}

static lks_array new_vector(lks_context *context, lks_type type, int64_t n)
{
    void *data;
    must(lks_alloc(context, (size_t)n * lks_type_size(type), &data));
    return lks_vector(data, type, n);
}

static lks_array new_input(const struct race *race, enum operand operand, int64_t first, int64_t n)
{
    const lks_array host = lks_vector(malloc((size_t)(n + 1) * sizeof(double)), race->type, n);
    require(host.data, "out of memory");
#pragma omp parallel for
    for (int64_t i = 0; i < n; i++)
        store_uniform(host, i, random_bits(operand, first + i), 0, 1);
    const lks_array input = new_vector(race->context, race->type, n);
    must(lks_copy(race->context, host, input));
    free(host.data);
    return input;
}

/* Gives the race the elements of the ranks from `first` up to `end`. */
static void set_up(struct race *race, const char *backend, int first, int end, double *scalar)
{
    const int64_t start = start_of(race, first), n = start_of(race, end) - start;
    must(lks_context_create(backend, &race->context));
    race->x = new_input(race, IN, start, n);
    race->y = race->kind == DOT ? new_input(race, EXTRA, start, n) : LKS_NONE;
    race->out = race->kind == SCAN ? new_vector(race->context, race->type, n)
                                   : lks_scalar(scalar, race->type);
}

static void tear_down(const struct race *race)
{
    must(lks_free(race->context, race->x.data));
    must(lks_free(race->context, race->y.data));
    must(lks_free(race->context, race->kind == SCAN ? race->out.data : NULL));
    lks_context_destroy(race->context);
}

static lks_status run_locally(const struct race *race, lks_op op)
{
    if (race->kind == SCAN)
        return lks_scan(race->context, op, LKS_INCLUSIVE, race->x, race->out);
    return race->kind == DOT ? lks_dot(race->context, op, race->x, race->y, race->out)
                             : lks_reduce(race->context, op, race->x, race->out);
}

static lks_op op_of(const struct race *race)
{
    return race->kind == EXACT ? LKS_SUM_EXACT : LKS_SUM;
}

static lks_status run_across_ranks(const struct race *race)
{
    const lks_op op = op_of(race);
    if (race->kind == SCAN)
        return lks_mpi_scan(race->context, MPI_COMM_WORLD, op, LKS_INCLUSIVE, race->x, race->out);
    return race->kind == DOT
               ? lks_mpi_dot(race->context, MPI_COMM_WORLD, op, race->x, race->y, race->out)
               : lks_mpi_reduce(race->context, MPI_COMM_WORLD, op, race->x, race->out);
}

static void sum_by_loop(lks_array x, void *out)
{
    float narrow = 0;
    double wide = 0;
    if (x.type == LKS_F32) {
#pragma omp parallel for simd reduction(+ : narrow)
        for (int64_t i = 0; i < x.shape[0]; i++)
            narrow += ((const float *)x.data)[i];
        memcpy(out, &narrow, sizeof narrow);
    } else {
#pragma omp parallel for simd reduction(+ : wide)
        for (int64_t i = 0; i < x.shape[0]; i++)
            wide += ((const double *)x.data)[i];
        memcpy(out, &wide, sizeof wide);
    }
}

/* A plain scan needs its part's sum first, and an MPI_Exscan of that. */
static void run_plainly(const struct race *race, enum contender contender)
{
    MPI_Datatype type = race->type == LKS_F32 ? MPI_FLOAT : MPI_DOUBLE;
    if (race->kind == SCAN) {
        double total;
        must(lks_reduce(race->context, LKS_SUM, race->x, lks_scalar(&total, race->type)));
        MPI_Exscan(MPI_IN_PLACE, &total, 1, type, MPI_SUM, MPI_COMM_WORLD);
    }
    if (contender == LOOP)
        sum_by_loop(race->x, race->out.data);
    else
        must(run_locally(race, LKS_SUM));
    if (race->kind != SCAN)
        MPI_Allreduce(MPI_IN_PLACE, race->out.data, 1, type, MPI_SUM, MPI_COMM_WORLD);
}

static int by_value(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* Contenders take turns, and each has a call to warm up. Lockstep's result stays in `out`. */
static void time_contenders(const struct race *race, int count, double *medians)
{
    static double samples[CONTENDERS][SAMPLES];
    for (int sample = 0; sample < SAMPLES; sample++)
        for (int call = 2 * count - 1; call >= 0; call--) {
            MPI_Barrier(MPI_COMM_WORLD);
            const double start = MPI_Wtime();
            if (call / 2 == ACROSS_RANKS)
                must(run_across_ranks(race));
            else
                run_plainly(race, (enum contender)(call / 2));
            samples[call / 2][sample] = MPI_Wtime() - start;
        }
    for (int i = 0; i < count; i++) {
        MPI_Allreduce(MPI_IN_PLACE, samples[i], SAMPLES, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
        qsort(samples[i], SAMPLES, sizeof(double), by_value);
        medians[i] = samples[i][SAMPLES / 2];
    }
}

static uint64_t digest_of(lks_context *context, lks_array array)
{
    uint64_t digest;
    must(lks_digest(context, array, LKS_NONE, LKS_SCALAR(&digest)));
    return digest;
}

static void check(const struct race *race)
{
    uint64_t *digests = malloc((size_t)ranks * sizeof *digests);
    require(digests, "out of memory");
    const uint64_t own = digest_of(race->context, race->out);
    MPI_Gather(&own, 1, MPI_UINT64_T, digests, 1, MPI_UINT64_T, 0, MPI_COMM_WORLD);
    if (rank == 0) {
        struct race whole = *race;
        set_up(&whole, "cpu", 0, ranks, &(double){0});
        must(run_locally(&whole, op_of(race)));
        for (int i = 0; i < ranks; i++) {
            const lks_array part = race->kind == SCAN ? lks_slice(whole.out, 0, start_of(race, i),
                                                                  start_of(race, i + 1), 1)
                                                      : whole.out;
            require(digests[i] == digest_of(whole.context, part),
                    "a rank's result is not that of one process");
        }
        tear_down(&whole);
    }
    free(digests);
}

static void report(struct race race, const char *backend)
{
    static const char *const names[] = {
        [SUM] = "sum", [EXACT] = "exact", [DOT] = "dot", [SCAN] = "scan"};
    const bool has_loop =
        !one_gpu && strcmp(backend, "cpu") == 0 && (race.kind == SUM || race.kind == EXACT);
    double medians[CONTENDERS];
    set_up(&race, backend, rank, rank + 1, &(double){0});
    time_contenders(&race, has_loop ? CONTENDERS : LOOP, medians);
    check(&race);
    tear_down(&race);
    const enum contender plain = has_loop && medians[LOOP] < medians[OWN_SUM] ? LOOP : OWN_SUM;
    if (rank == ranks - 1)
        printf("%-6s %-4s %9" PRId64 " %10.1f %10.1f  %-9s %5.2f\n", names[race.kind],
               lks_type_name(race.type), race.x.shape[0], 1e6 * medians[ACROSS_RANKS],
               1e6 * medians[plain], plain == LOOP ? "OpenMP" : "lockstep",
               medians[ACROSS_RANKS] / medians[plain]);
}

int main(int argc, char **argv)
{
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &(int){0});
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    const char *mode = argc > 1 ? argv[1] : "cpu";
    one_gpu = strcmp(mode, "one-gpu") == 0;
    require(argc <= 2 && (one_gpu || strcmp(mode, "cpu") == 0 || strcmp(mode, "cuda") == 0),
            "its one argument is cpu, cuda or one-gpu");
    const char *backend = !one_gpu ? mode : rank == ranks - 1 ? "cuda" : "cpu";
    if (rank == ranks - 1)
        printf("%d ranks, %s. Times are in microseconds, and the cost is their ratio.\n"
               "call   type  elements   lockstep      plain  local sum  cost\n",
               ranks, mode);
    static const enum kind kinds[] = {SUM, EXACT, DOT, SCAN};
    for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++) {
        for (lks_type type = LKS_F32; type <= LKS_F64; type++)
            for (int uneven = 0; uneven < 2; uneven++)
                report((struct race){kinds[i], type, .n = 1 << 24, .uneven = uneven}, backend);
        report((struct race){kinds[i], LKS_F64, .n = 0, .uneven = true}, backend);
    }
    MPI_Finalize();
    return EXIT_SUCCESS;
}
