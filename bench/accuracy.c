#include "accuracy.h"

#include "check.h"
#include "problem.h"
#include "random.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { SIDE = 64, OUTPUTS = SIDE * SIDE };

/* An output as the sum of two doubles, and the sum of its terms' magnitudes. */
struct exact {
    double high, low, magnitude;
};

static void add_product(struct exact *sum, double x, double y)
{
    const double term = x * y, high = sum->high + term, taken = high - sum->high;
    sum->low += (sum->high - (high - taken)) + (term - taken) + fma(x, y, -term);
    sum->high = high;
    sum->magnitude += fabs(term);
}

static struct exact exact[OUTPUTS];

static bool works(lks_status status)
{
    if (status != LKS_OK)
        (void)fprintf(stderr, "%s\n", lks_last_error());
    return status == LKS_OK;
}

/* Fills A and B in host memory, and `exact`. */
static void draw(lks_array in, int64_t k, bool one_sign)
{
    for (int64_t i = 0; i < in.shape[0]; i++) {
        const uint64_t bits = random_bits(IN, i);
        const double value = (double)(bits >> 11) * (one_sign || bits % 2 ? 0x1p-53 : -0x1p-53);
        if (in.type == LKS_F32)
            ((float *)in.data)[i] = (float)value;
        else
            ((double *)in.data)[i] = value;
    }
    memset(exact, 0, sizeof exact);
#pragma omp parallel for
    for (int64_t row = 0; row < SIDE; row++)
        for (int64_t i = 0; i < k * SIDE; i++)
            add_product(&exact[row * SIDE + i % SIDE],
                        value_at(in.data, in.type, row * k + i / SIDE),
                        value_at(in.data, in.type, SIDE * k + i));
}

/* Prints the largest error of a solved problem. */
static bool print_error(const struct problem *problem, const char *who)
{
    static double room[OUTPUTS];
    const lks_type type = problem->row->type;
    if (!works(lks_copy(problem->context, problem->operands[OUT], lks_vector(room, type, OUTPUTS))))
        return false;
    double largest = 0;
    for (int64_t i = 0; i < OUTPUTS; i++) {
        const double error = value_at(room, type, i) - exact[i].high - exact[i].low;
        largest = isnan(error) ? INFINITY : fmax(largest, fabs(error) / exact[i].magnitude);
    }
    printf("  %s %.2f", who, largest / (type == LKS_F32 ? 0x1p-24 : 0x1p-53));
    return true;
}

static bool compare(const struct row *row, lks_array in, const struct peer *const *peers)
{
    struct problem problem = pose(row);
    lks_array *x = problem.operands;
    if (!works(lks_context_create(row->side == GPU ? "cuda" : "cpu", &problem.context)))
        return false;
    bool ok = works(lks_alloc(problem.context, bytes_in(x[IN]), &x[IN].data)) &&
              works(lks_alloc(problem.context, bytes_in(x[OUT]), &x[OUT].data)) &&
              works(lks_copy(problem.context, in, x[IN])) && works(solve(&problem)) &&
              print_error(&problem, row->side == GPU ? "lockstep (GPU)" : "lockstep");
    for (; ok && *peers; peers++)
        if ((*peers)->side == row->side && (*peers)->version && (*peers)->run(&problem))
            ok = print_error(&problem, (*peers)->name);
    ok &= works(lks_free(problem.context, x[IN].data));
    ok &= works(lks_free(problem.context, x[OUT].data));
    lks_context_destroy(problem.context);
    return ok;
}

static bool report_line(lks_type type, int64_t k, bool one_sign, const struct peer *const *peers)
{
    struct row row = {
        .kind = MATMUL, .type = type, .rank = 3, .shape = {SIDE, SIDE, k}, .n = OUTPUTS * k};
    lks_array in = pose(&row).operands[IN];
    in.data = malloc(bytes_in(in));
    if (!in.data) {
        perror("lockstep-bench");
        return false;
    }
    draw(in, k, one_sign);
    printf("%s, k = %5" PRId64 ", %-10s", lks_type_name(type), k,
           one_sign ? "one sign" : "both signs");
    int gpus;
    const enum side last = lks_device_count(&gpus) == LKS_OK ? GPU : CPU;
    bool ok = true;
    for (row.side = CPU; ok && row.side <= last; row.side++)
        ok = compare(&row, in, peers);
    puts(last == GPU ? "" : "  (GPU skipped)");
    free(in.data);
    return ok;
}

bool report_accuracy(const struct peer *const *peers)
{
    printf("The largest |error| / (u sum |a b|) in a %d x %d product\n", SIDE, SIDE);
    for (lks_type type = LKS_F32; type <= LKS_F64; type++)
        for (int one_sign = 0; one_sign <= 1; one_sign++)
            for (int64_t k = 256; k <= 65536; k *= 16)
                if (!report_line(type, k, one_sign, peers))
                    return false;
    return fflush(stdout) == 0 && !ferror(stdout);
}
