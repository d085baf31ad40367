#include "measure.h"

#include "check.h"
#include "inputs.h"
#include "problem.h"
#include "stopwatch.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

/* Contenders take turns, so that a change of clock speed or load hits all of them. */
enum { ROUNDS = 5, MOST_SAMPLES_A_ROUND = 41 };
static const double round_seconds = 0.04;

struct bench {
    struct problem problem;   /* on the side that is timed */
    struct problem reference; /* on the host, and solved by another backend */
    void *seen;               /* room on the host for an output of `problem` */
    struct result result;
};

/* Memory is kept from row to row, since touching new pages would take longer than the timing. */
struct block {
    void *data;
    size_t bytes;
};
static struct block problem_blocks[2][OPERANDS], reference_blocks[OPERANDS], seen_block,
    scratch_blocks[2];

/* Records the row's first failure. Returns whether it has had none. */
static bool require(struct bench *bench, bool condition, const char *who, const char *what)
{
    char *failure = bench->result.failure;
    if (!condition && !failure[0])
        (void)snprintf(failure, sizeof bench->result.failure, "%s: %s", who, what);
    return !failure[0];
}

static bool works(struct bench *bench, lks_status status)
{
    return require(bench, status == LKS_OK, "lockstep", status == LKS_OK ? "" : lks_last_error());
}

static void *reserve(struct bench *bench, lks_context *context, struct block *block, size_t bytes)
{
    if (bytes > block->bytes) {
        works(bench, lks_free(context, block->data));
        works(bench, lks_alloc(context, bytes, &block->data));
        block->bytes = block->data ? bytes : 0;
    }
    return block->data;
}

static bool allocate(struct bench *bench, struct problem *problem, const char *backend,
                     struct block blocks[OPERANDS])
{
    if (!works(bench, lks_context_create(backend, &problem->context)))
        return false;
    for (int i = 0; i < OPERANDS; i++)
        problem->operands[i].data =
            reserve(bench, problem->context, &blocks[i], bytes_in(problem->operands[i]));
    return works(bench, lks_context_set_stream(problem->context, NULL, 0));
}

/* Sets every bit of the outputs. The first element is copied to the rest, in their own memory. */
static bool poison(struct bench *bench, const struct problem *problem)
{
    static const uint64_t ones = UINT64_MAX;
    bool ok = true;
    for (int i = OUT; i < OPERANDS; i++) {
        const lks_array out = problem->operands[i];
        if (out.shape[0] == 0)
            continue;
        const lks_array rest = lks_slice(out, 0, 1, out.shape[0], 1);
        lks_array first = lks_vector(out.data, out.type, rest.shape[0]);
        first.stride[0] = 0;
        ok = works(bench, lks_copy(problem->context, lks_scalar(&ones, out.type),
                                   lks_scalar(out.data, out.type))) &&
             works(bench, lks_copy(problem->context, first, rest));
    }
    return ok;
}

static bool prepare(struct bench *bench)
{
    struct problem *problem = &bench->problem, *reference = &bench->reference;
    const bool gpu = problem->row->side == GPU;
    if (!allocate(bench, problem, gpu ? "cuda" : "cpu", problem_blocks[gpu]) ||
        !allocate(bench, reference, gpu ? "cpu" : "cpu:portable", reference_blocks))
        return false;
    problem->scratch_bytes = gpu                      ? (size_t)4 << 30
                             : has_keys(problem->row) ? 8 * (size_t)problem->row->n
                                                      : 0;
    problem->scratch =
        reserve(bench, problem->context, &scratch_blocks[gpu], problem->scratch_bytes);
    for (int i = OUT; i < OPERANDS; i++)
        bench->seen =
            reserve(bench, reference->context, &seen_block, bytes_in(problem->operands[i]));

    fill_inputs(reference);
    for (int i = IN; i < OUT; i++)
        if (!works(bench, lks_copy(problem->context, reference->operands[i], problem->operands[i])))
            return false;
    return poison(bench, reference) && works(bench, solve(reference));
}

static bool run(struct bench *bench, const struct peer *peer)
{
    return peer ? peer->run(&bench->problem) : works(bench, solve(&bench->problem));
}

static bool check(struct bench *bench, const struct peer *peer, enum operand output)
{
    const struct problem *problem = &bench->problem;
    const lks_array expected = bench->reference.operands[output];
    const lks_array seen = lks_vector(bench->seen, expected.type, expected.shape[0]);
    if (!works(bench, lks_synchronize(problem->context)) ||
        !works(bench, lks_copy(problem->context, problem->operands[output], seen)))
        return false;
    if (peer)
        return require(bench, peer_agrees(&bench->reference, output, seen.data), peer->name,
                       "its result is not lockstep's");

    const int64_t index = first_difference(expected, seen.data);
    char what[80];
    (void)snprintf(what, sizeof what, "two backends differ in element %" PRId64 " of the %s", index,
                   output == OUT     ? "output"
                   : output == COUNT ? "count"
                                     : "values or positions");
    return require(bench, index < 0, "lockstep", what);
}

/* The seconds of one call, out of several. */
static double time_calls(struct bench *bench, const struct peer *peer, int calls)
{
    const enum side side = bench->problem.row->side;
    stopwatch_start(side);
    for (int i = 0; i < calls; i++)
        run(bench, peer);
    return stopwatch_seconds(side) / calls;
}

/* Appends a round's samples. The first call only warms up. The CPU's short calls are timed in
 * batches, and the GPU's singly, with their launch. */
static int sample(struct bench *bench, const struct peer *peer, double *samples)
{
    const struct row *row = bench->problem.row;
    if (row->side == CPU && row->kind == MATMUL) /* OpenBLAS may have a pool of its own */
        wait_for_idle_threads();
    const double warm_up = time_calls(bench, peer, 1);
    const int calls = row->side == CPU && warm_up < 1e-3 ? 16 : 1;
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

static int by_rank(const void *a, const void *b)
{
    const struct timing *x = a, *y = b;
    const int yardsticks_last = !x->peer->version - !y->peer->version;
    return yardsticks_last ? yardsticks_last : by_value(&x->seconds, &y->seconds);
}

static void race(struct bench *bench)
{
    struct result *result = &bench->result;
    double samples[1 + MAX_PEERS][ROUNDS * MOST_SAMPLES_A_ROUND];
    int counts[1 + MAX_PEERS] = {0};
    for (int round = 0; round < ROUNDS; round++)
        for (int i = 0; i < result->count; i++) {
            const struct peer *peer = result->timings[i].peer;
            const bool checked = round == 0 && (!peer || peer->version);
            if (checked && !poison(bench, &bench->problem))
                return;
            counts[i] += sample(bench, peer, samples[i] + counts[i]);
            for (int output = OUT; checked && output < OPERANDS; output++)
                if (!check(bench, peer, output))
                    return;
        }
    for (int i = 0; i < result->count; i++) {
        qsort(samples[i], (size_t)counts[i], sizeof(double), by_value);
        result->timings[i].seconds = samples[i][counts[i] / 2];
    }
    qsort(result->timings + 1, (size_t)result->count - 1, sizeof(struct timing), by_rank);
}

struct result measure(const struct row *row, const struct peer *const *peers)
{
    struct bench bench = {.problem = pose(row), .reference = pose(row), .result = {.count = 1}};
    if (prepare(&bench) && run(&bench, NULL) &&
        works(&bench, lks_synchronize(bench.problem.context))) {
        for (; *peers; peers++)
            if ((*peers)->side == row->side && run(&bench, *peers))
                bench.result.timings[bench.result.count++].peer = *peers;
        race(&bench);
    }
    lks_context_destroy(bench.reference.context);
    lks_context_destroy(bench.problem.context);
    return bench.result;
}
