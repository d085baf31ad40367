#include "measure.h"

#include "rows.h"
#include "stopwatch.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Contenders take turns, so that a change of clock speed or load hits all of them. */
enum { ROUNDS = 5, MOST_SAMPLES_A_ROUND = 41 };
static const double round_seconds = 0.04;

struct bench {
    lks_context *context;
    struct problem problem;
    void *expected, *seen; /* outputs, on the host */
};

static void require(bool condition, const struct row *row, const char *who, const char *what)
{
    if (!condition) {
        (void)fprintf(stderr, "%s: %s: %s\n", row->name, who, what);
        exit(EXIT_FAILURE);
    }
}

static void must(const struct row *row, lks_status status)
{
    require(status == LKS_OK, row, "lockstep", lks_last_error());
}

static size_t bytes_in(lks_array vector)
{
    return (size_t)vector.shape[0] * lks_type_size(vector.type);
}

static void *allocate(const struct row *row, lks_context *context, size_t bytes)
{
    void *data;
    must(row, lks_alloc(context, bytes, &data));
    return data;
}

static bool run(const struct bench *bench, const struct peer *peer)
{
    if (peer)
        return peer->run(&bench->problem);
    must(bench->problem.row, run_lockstep(bench->context, &bench->problem));
    return true;
}

static void poison(const struct bench *bench)
{
    const struct row *row = bench->problem.row;
    const lks_array seen = output_of(row, bench->seen);
    memset(seen.data, 0xff, bytes_in(seen));
    must(row, lks_copy(bench->context, seen, output_of(row, bench->problem.out)));
}

static double value_at(const void *data, int32_t type, int64_t i)
{
    switch (type) {
    case LKS_F32: return ((const float *)data)[i];
    case LKS_F64: return ((const double *)data)[i];
    case LKS_I64: return (double)((const int64_t *)data)[i];
    default: return ((const uint32_t *)data)[i];
    }
}

/* A peer rounds in its own way, so on floats it need only come close. */
static bool is_close(const struct bench *bench)
{
    const struct row *row = bench->problem.row;
    const lks_array expected = output_of(row, bench->expected);
    const int32_t seen_type = expected.type == LKS_I64 ? LKS_U32 : expected.type;
    const double tolerance = row->type == LKS_F32 ? 1e-2 : row->type == LKS_F64 ? 1e-10 : 0;
    double largest = 0, error = 0;
#pragma omp parallel for reduction(max : largest, error)
    for (int64_t i = 0; i < expected.shape[0]; i++) {
        const double value = value_at(expected.data, expected.type, i);
        const double difference = fabs(value - value_at(bench->seen, seen_type, i));
        largest = fmax(largest, fabs(value));
        error = fmax(error, isnan(difference) ? INFINITY : difference);
    }
    return error <= tolerance * largest;
}

static void check(const struct bench *bench, const struct peer *peer)
{
    const struct row *row = bench->problem.row;
    const lks_array seen = output_of(row, bench->seen);
    must(row, lks_copy(bench->context, output_of(row, bench->problem.out), seen));
    if (peer)
        require(is_close(bench), row, peer->name, "its result is not lockstep's");
    else
        require(memcmp(seen.data, bench->expected, bytes_in(seen)) == 0, row, "lockstep",
                "two backends give different bits");
}

/* The seconds of one call, out of several. */
static double time_calls(const struct bench *bench, const struct peer *peer, int calls)
{
    const enum side side = bench->problem.row->side;
    stopwatch_start(side);
    for (int i = 0; i < calls; i++)
        run(bench, peer);
    return stopwatch_seconds(side) / calls;
}

/* Appends a round's samples. The first call only warms up. The CPU's short calls are timed in
 * batches, and the GPU's singly, with their launch. */
static int sample(const struct bench *bench, const struct peer *peer, double *samples)
{
    const double warm_up = time_calls(bench, peer, 1);
    const int calls = bench->problem.row->side == CPU && warm_up < 1e-3 ? 16 : 1;
    int count = 0;
    for (double spent = 0; count < MOST_SAMPLES_A_ROUND && (count < 2 || spent < round_seconds);
         count++) {
        samples[count] = time_calls(bench, peer, calls);
        spent += samples[count] * calls;
    }
    return count;
}

static int by_value(const void *a, const void *b)
{
    const double x = *(const double *)a, y = *(const double *)b;
    return (x > y) - (x < y);
}

static int by_seconds(const void *a, const void *b)
{
    return by_value(&((const struct timing *)a)->seconds, &((const struct timing *)b)->seconds);
}

static void race(const struct bench *bench, struct result *result)
{
    double samples[1 + MAX_PEERS][ROUNDS * MOST_SAMPLES_A_ROUND];
    int counts[1 + MAX_PEERS] = {0};
    for (int round = 0; round < ROUNDS; round++)
        for (int i = 0; i < result->count; i++) {
            const struct peer *peer = result->timings[i].peer;
            if (round == 0)
                poison(bench);
            counts[i] += sample(bench, peer, samples[i] + counts[i]);
            if (round == 0)
                check(bench, peer);
        }
    for (int i = 0; i < result->count; i++) {
        qsort(samples[i], (size_t)counts[i], sizeof(double), by_value);
        result->timings[i].seconds = samples[i][counts[i] / 2];
    }
    qsort(result->timings + 1, (size_t)result->count - 1, sizeof(struct timing), by_seconds);
}

struct result measure(const struct row *row, const struct peer *const *peers)
{
    const size_t in_bytes = bytes_in(input_of(row, NULL));
    const size_t out_bytes = bytes_in(output_of(row, NULL));
    struct bench bench = {.problem = {.row = row}};
    struct problem *problem = &bench.problem;
    lks_context *other;
    must(row, lks_context_create(row->side == GPU ? "cuda" : "cpu", &bench.context));
    must(row, lks_context_create(row->side == GPU ? "cpu" : "cpu:portable", &other));
    must(row, lks_context_set_stream(bench.context, NULL, 0));

    void *input = allocate(row, other, in_bytes);
    bench.expected = allocate(row, other, out_bytes);
    bench.seen = allocate(row, other, out_bytes);
    problem->in = allocate(row, bench.context, in_bytes);
    problem->out = allocate(row, bench.context, out_bytes);
    problem->scratch_bytes = row->side == GPU ? (size_t)4 << 30 : 0;
    problem->scratch = allocate(row, bench.context, problem->scratch_bytes);
    fill_input(row, input);
    must(row, lks_copy(bench.context, input_of(row, input), input_of(row, problem->in)));
    must(row, run_lockstep(other, &(struct problem){row, input, bench.expected, NULL, 0}));

    struct result result = {.count = 1};
    for (; *peers; peers++)
        if ((*peers)->side == row->side && run(&bench, *peers))
            result.timings[result.count++].peer = *peers;
    race(&bench, &result);

    void *const blocks[] = {input,       bench.expected, bench.seen,
                            problem->in, problem->out,   problem->scratch};
    for (size_t i = 0; i < sizeof blocks / sizeof blocks[0]; i++)
        must(row, lks_free(bench.context, blocks[i]));
    lks_context_destroy(other);
    lks_context_destroy(bench.context);
    return result;
}
