#include "job.h"

#include <stdlib.h>

static int by_value(const void *a, const void *b)
{
    return (*(const int64_t *)a > *(const int64_t *)b) -
           (*(const int64_t *)a < *(const int64_t *)b);
}

struct cut random_cut(int64_t n)
{
    struct cut cut = {{0}};
    const bool even = random_below(8) == 0;
    for (int r = 1; r < ranks; r++) {
        const int64_t anywhere = random_below(n + 1), aligned = anywhere & -(1 << random_below(16));
        const int64_t choices[] = {anywhere,
                                   anywhere,
                                   anywhere,
                                   aligned,
                                   aligned + (aligned < n),
                                   aligned - (aligned > 0),
                                   cut.at[r - 1],
                                   n * random_below(2)};
        cut.at[r] = even ? n * r / ranks : RANDOM_ENTRY(choices);
    }
    cut.at[ranks] = n;
    qsort(cut.at, (size_t)ranks + 1, sizeof *cut.at, by_value);
    return cut;
}

int64_t extent_of(const struct trial *whole)
{
    const lks_array *in = &whole->operands[IN];
    return whole->primitive == REDUCE_AXES ? in->shape[__builtin_ctz(whole->axes)] : size_of(in);
}

static struct trial part_between(const struct trial *whole, int64_t begin, int64_t end)
{
    struct trial part = *whole;
    lks_array *operands = part.operands;
    if (whole->primitive == REDUCE_AXES) {
        operands[IN] = lks_slice(operands[IN], __builtin_ctz(whole->axes), begin, end, 1);
        return part;
    }
    for (int i = IN; i <= WEIGHTS; i++)
        if (operands[i].type)
            operands[i] = part_of(&operands[i], begin, end - begin);
    if (whole->primitive == SCAN) {
        const int64_t outputs = end - begin + (whole->kind == LKS_EXCLUSIVE && random_below(2));
        operands[OUT] = part_of(&operands[OUT], begin, outputs);
        part.expected[OUT] = part_of(&whole->expected[OUT], begin, outputs);
    }
    return part;
}

static void scatter_operands(struct trial *part)
{
    for (int i = 0; i < OPERANDS; i++)
        rearrange(part, i, 1 + (int)random_below(3), (enum layout)random_below(LAYOUTS));
}

/* NULL if this machine lacks it. */
static lks_context *context_for(int backend)
{
    static const char *const names[] = {"cpu",  "cpu:portable", "cpu:avx2",
                                        "auto", "cuda",         "verify"};
    static lks_context *contexts[COUNT_OF(names)];
    if (!contexts[backend])
        lks_context_create(names[backend], &contexts[backend]);
    return contexts[backend];
}

/* In a job with GPUs, every third rank stays away from them. */
static void equip(struct trial *part, int of_rank)
{
    enum { CPU, PORTABLE, AVX2, AUTO, CUDA, VERIFY };
    static const int on_cpu[] = {CPU, PORTABLE, AVX2, AUTO};
    static const int on_gpu[] = {CUDA, CUDA, CUDA, CUDA, AUTO, AUTO, VERIFY, CPU};
    static const enum memory memories[] = {DEVICE, DEVICE, DEVICE, DEVICE, DEVICE, HOST, MANAGED};
    const bool has_gpu = job_has_gpus && of_rank % 3 != 1;
    const int backend = has_gpu ? RANDOM_ENTRY(on_gpu) : RANDOM_ENTRY(on_cpu);
    const int threads = 1 + (int)random_below(3);
    place_all(part, has_gpu ? RANDOM_ENTRY(memories) : HOST);
    if (has_gpu && random_below(3) == 0 && part->operands[OUT].data != part->operands[IN].data)
        part->memory[OUT] = HOST;
    if (of_rank != rank)
        return;
    part->context = context_for(backend);
    cr_assert(part->context || backend == AVX2, "%s", lks_last_error());
    ASSERT_OK(lks_context_set_threads(part->context, threads));
}

struct trial take_part(struct trial *whole, struct cut cut, bool wild)
{
    solve(whole);
    struct trial own = {0};
    for (int r = 0; r < ranks; r++) {
        struct trial part = part_between(whole, cut.at[r], cut.at[r + 1]);
        if (wild && random_below(4))
            scatter_operands(&part);
        else if (part.primitive == SCAN)
            part = maybe_in_place(part);
        equip(&part, r);
        own = r == rank ? part : own;
    }
    return own;
}

lks_status run_on(MPI_Comm comm, const struct trial *loaded)
{
    lks_context *context = loaded->context;
    const lks_array *x = loaded->operands;
    switch (loaded->primitive) {
    case REDUCE: return lks_mpi_reduce(context, comm, loaded->op, x[IN], x[OUT]);
    case REDUCE_AXES:
        return lks_mpi_reduce_axes(context, comm, loaded->op, x[IN], loaded->axes, x[OUT]);
    case DOT: return lks_mpi_dot(context, comm, loaded->op, x[X], x[Y], x[OUT]);
    case SCAN: return lks_mpi_scan(context, comm, loaded->op, loaded->kind, x[IN], x[OUT]);
    case BINCOUNT: return lks_mpi_bincount(context, comm, x[IN], x[WEIGHTS], x[OUT]);
    case HISTOGRAM:
        return lks_mpi_histogram(context, comm, x[IN], x[WEIGHTS], loaded->lo, loaded->hi, x[OUT]);
    default: return lks_mpi_histogram_edges(context, comm, x[IN], x[WEIGHTS], x[EDGES], x[OUT]);
    }
}

void check_part(const struct trial *part)
{
    const struct trial loaded = load(part);
    if (run_on(MPI_COMM_WORLD, &loaded) != LKS_OK)
        cr_assert_fail("%s%s", lks_last_error(), describe_trial(part));
    assert_outputs(part);
    clear_arena();
}

void check_across_ranks(struct trial whole, bool wild)
{
    const struct trial part = take_part(&whole, random_cut(extent_of(&whole)), wild);
    check_part(&part);
}
