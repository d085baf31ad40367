#include "workloads.h"

#include <inttypes.h>
#include <stdio.h>

enum { BINS = 256, DIGIT_BITS = 8, OFFSETS = (1 << DIGIT_BITS) + 1, WIDE_SPREAD = 31 };

/* A problem on `size` elements whose speed is that of memory. */
static struct problem streaming(const char *what, int64_t size, lks_type in_type, lks_type out_type,
                                int64_t out_count)
{
    struct problem problem = {
        .size = size,
        .in_type = in_type,
        .out_type = out_type,
        .in_count = size,
        .out_count = out_count,
        .spread = WIDE_SPREAD,
        .work = (double)(size * lks_type_size(in_type) + out_count * lks_type_size(out_type)),
        .unit = "GB/s",
    };
    (void)snprintf(problem.description, sizeof problem.description, "%s %" PRId64 " %s", what, size,
                   dtype_of(in_type)->name);
    return problem;
}

static lks_array part(lks_array vector, int64_t start, int64_t count)
{
    return lks_slice(vector, 0, start, start + count, 1);
}

static struct problem pose_reduce(int64_t size)
{
    return streaming("the sum of", size, LKS_F32, LKS_F32, 1);
}

static lks_status solve_reduce(lks_context *context, const struct problem *problem, lks_array in,
                               lks_array out)
{
    return lks_reduce(context, LKS_SUM, in, lks_scalar(out.data, problem->out_type));
}

static struct problem pose_scan(int64_t size)
{
    return streaming("the running sums of", size, LKS_F32, LKS_F32, size);
}

static lks_status solve_scan(lks_context *context, const struct problem *problem, lks_array in,
                             lks_array out)
{
    (void)problem;
    return lks_scan(context, LKS_SUM, LKS_INCLUSIVE, in, out);
}

static struct problem pose_histogram(int64_t size)
{
    struct problem problem = streaming("256 even bins of", size, LKS_F32, LKS_I64, BINS);
    problem.spread = 0;
    return problem;
}

/* The edges are inexact in binary, and some samples lie outside them. */
static lks_status solve_histogram(lks_context *context, const struct problem *problem, lks_array in,
                                  lks_array out)
{
    (void)problem;
    return lks_histogram(context, in, LKS_NONE, -0.97, 0.99, out);
}

static struct problem pose_split(int64_t size)
{
    return streaming("an 8-bit digit of", size, LKS_U32, LKS_U32, size + OFFSETS);
}

static lks_status solve_split(lks_context *context, const struct problem *problem, lks_array in,
                              lks_array out)
{
    return lks_split(context, 5, DIGIT_BITS, in, LKS_NONE, part(out, 0, problem->size), LKS_NONE,
                     part(out, problem->size, OFFSETS));
}

/* No extent is a whole number of tiles. */
struct extents {
    int64_t m, k, n;
};

static struct extents extents_for(int64_t scale)
{
    return (struct extents){scale + 3, scale + 12, scale - 12};
}

static struct problem pose_matmul(int64_t size)
{
    int64_t scale = 32;
    while (scale * scale * scale < 16 * size)
        scale += 32;
    const struct extents e = extents_for(scale);
    struct problem problem = {
        .size = scale,
        .in_type = LKS_F64,
        .out_type = LKS_F64,
        .in_count = e.m * e.k + e.k * e.n,
        .out_count = e.m * e.n,
        .spread = WIDE_SPREAD,
        .work = (double)(2 * e.m * e.k * e.n),
        .unit = "GFLOP/s",
    };
    (void)snprintf(problem.description, sizeof problem.description,
                   "%" PRId64 " x %" PRId64 " times %" PRId64 " x %" PRId64 " float64", e.m, e.k,
                   e.k, e.n);
    return problem;
}

static lks_status solve_matmul(lks_context *context, const struct problem *problem, lks_array in,
                               lks_array out)
{
    const struct extents e = extents_for(problem->size);
    return lks_matmul(context, 1, lks_matrix(in.data, in.type, e.m, e.k),
                      lks_reshape(part(in, e.m * e.k, e.k * e.n), 2, (int64_t[]){e.k, e.n}), 0,
                      lks_matrix(out.data, out.type, e.m, e.n));
}

const struct workload workloads[WORKLOADS] = {
    {"reduce", pose_reduce, solve_reduce},          {"scan", pose_scan, solve_scan},
    {"histogram", pose_histogram, solve_histogram}, {"split", pose_split, solve_split},
    {"matmul", pose_matmul, solve_matmul},
};

/* The low bits of a linear congruential generator have short periods, so the high ones are folded
 * onto them. */
static uint64_t next_random(uint64_t *state)
{
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return *state ^ *state >> 32;
}

/* Only the conversion of the integer rounds; scaling by powers of two is exact. */
static double random_float(uint64_t bits, int spread)
{
    return (double)(int64_t)bits * 0x1p-63 * (double)((int64_t)1 << (bits & (uint64_t)spread));
}

bool create_input(const struct problem *problem, struct array *input)
{
    if (!array_create_vector(input, dtype_of(problem->in_type), problem->in_count))
        return false;
    void *data = input->view.data;
    uint64_t state = 0;
    for (int64_t i = 0; i < problem->in_count; i++) {
        const uint64_t bits = next_random(&state);
        switch (problem->in_type) {
        case LKS_F32: ((float *)data)[i] = (float)random_float(bits, problem->spread); break;
        case LKS_F64: ((double *)data)[i] = random_float(bits, problem->spread); break;
        default: ((uint32_t *)data)[i] = (uint32_t)bits;
        }
    }
    return true;
}
