#include "workloads.h"

#include "inputs.h"

#include <inttypes.h>
#include <stdio.h>

enum {
    BINS = 256,
    MORE_BINS = 1000,
    DIGIT_BITS = 8,
    OFFSETS = (1 << DIGIT_BITS) + 1,
    WIDE_SPREAD = 31,
    COLUMNS = 1001,
};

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

static struct problem guided(struct problem problem, enum guide guide, int64_t count)
{
    problem.guide = guide;
    problem.guide_count = count;
    problem.work += (double)(count * lks_type_size(guide_type(guide)));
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

static lks_status solve_reduce(const struct call *call)
{
    return lks_reduce(call->context, LKS_SUM, call->in, call->out);
}

static struct problem pose_scan(int64_t size)
{
    return streaming("the running sums of", size, LKS_F32, LKS_F32, size);
}

static lks_status solve_scan(const struct call *call)
{
    return lks_scan(call->context, LKS_SUM, LKS_INCLUSIVE, call->in, call->out);
}

static struct problem pose_histogram(int64_t size)
{
    struct problem problem = streaming("256 even bins of", size, LKS_F32, LKS_I64, BINS);
    problem.spread = 0;
    return problem;
}

/* The edges are inexact in binary, and some samples lie outside them. */
static lks_status solve_histogram(const struct call *call)
{
    return lks_histogram(call->context, call->in, LKS_NONE, -0.97, 0.99, call->out);
}

static struct problem pose_histogram_edges(int64_t size)
{
    struct problem problem = streaming("1000 uneven bins of", size, LKS_F32, LKS_I64, MORE_BINS);
    problem.spread = 0;
    return guided(problem, BY_EDGES, MORE_BINS + 1);
}

static lks_status solve_histogram_edges(const struct call *call)
{
    return lks_histogram_edges(call->context, call->in, LKS_NONE, call->guide, call->out);
}

/* In the weighted problems the input holds the weights, and the guide the samples. */
static struct problem pose_histogram_weighted(int64_t size)
{
    const int64_t count = size / 2 + 1;
    return guided(streaming("the sums in 1000 even bins of", count, LKS_F64, LKS_F64, MORE_BINS),
                  BY_INDICES, count);
}

static lks_status solve_histogram_weighted(const struct call *call)
{
    const double size = (double)call->problem->size;
    return lks_histogram(call->context, call->guide, call->in, 0.01 * size, 0.97 * size, call->out);
}

static struct problem pose_bincount_weighted(int64_t size)
{
    const int64_t count = size / 2 + 1;
    return guided(
        streaming("the sums in many skewed bins of", count, LKS_F32, LKS_F32, count / 16 + 1),
        BY_BINS, count);
}

static lks_status solve_bincount_weighted(const struct call *call)
{
    return lks_bincount(call->context, call->guide, call->in, call->out);
}

static struct problem pose_split(int64_t size)
{
    return streaming("an 8-bit digit of", size, LKS_U32, LKS_U32, size + OFFSETS);
}

static lks_status solve_split(const struct call *call)
{
    return lks_split(call->context, 5, DIGIT_BITS, call->in, LKS_NONE,
                     part(call->out, 0, call->problem->size), LKS_NONE,
                     part(call->out, call->problem->size, OFFSETS));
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

static lks_status solve_matmul(const struct call *call)
{
    const struct extents e = extents_for(call->problem->size);
    return lks_matmul(call->context, 1, lks_matrix(call->in.data, call->in.type, e.m, e.k),
                      lks_reshape(part(call->in, e.m * e.k, e.k * e.n), 2, (int64_t[]){e.k, e.n}),
                      0, lks_matrix(call->out.data, call->out.type, e.m, e.n));
}

static struct problem pose_exact(int64_t size)
{
    return streaming("the exact sum of", size, LKS_F32, LKS_F64, 1);
}

static lks_status solve_exact(const struct call *call)
{
    return lks_reduce(call->context, LKS_SUM_EXACT, call->in, call->out);
}

static struct problem pose_partial(int64_t size)
{
    return streaming("the words and the rounded sum of", size, LKS_F32, LKS_I64,
                     LKS_PARTIAL_WORDS + 1);
}

/* The last word receives the bits of a float64. */
static lks_status solve_partial(const struct call *call)
{
    const lks_array words = part(call->out, 0, LKS_PARTIAL_WORDS);
    const lks_array rounded = lks_scalar(part(call->out, LKS_PARTIAL_WORDS, 1).data, LKS_F64);
    const lks_status status = lks_reduce(call->context, LKS_SUM_PARTIAL, call->in, words);
    return status == LKS_OK ? lks_round_partial(call->context, words, rounded) : status;
}

static struct problem pose_argmax(int64_t size)
{
    return streaming("the position of the largest of", size, LKS_F32, LKS_I64, 1);
}

static lks_status solve_argmax(const struct call *call)
{
    return lks_reduce(call->context, LKS_ARGMAX, call->in, call->out);
}

static struct problem pose_dot(int64_t size)
{
    return streaming("the two halves of", size, LKS_F32, LKS_F32, 1);
}

static lks_status solve_dot(const struct call *call)
{
    const int64_t half = call->problem->size / 2;
    return lks_dot(call->context, LKS_SUM, part(call->in, 0, half), part(call->in, half, half),
                   call->out);
}

static int64_t whole_rows(int64_t size)
{
    return (size + COLUMNS - 1) / COLUMNS * COLUMNS;
}

static lks_array as_matrix(lks_array vector)
{
    return lks_matrix(vector.data, vector.type, vector.shape[0] / COLUMNS, COLUMNS);
}

static struct problem pose_reduce_axes(int64_t size)
{
    return streaming("the sums of 1001 columns of", whole_rows(size), LKS_F32, LKS_F32, COLUMNS);
}

static lks_status solve_reduce_axes(const struct call *call)
{
    return lks_reduce_axes(call->context, LKS_SUM, as_matrix(call->in), 1, call->out);
}

static struct problem pose_scan_axis(int64_t size)
{
    return streaming("the running sums of 1001 columns of", whole_rows(size), LKS_F32, LKS_F32,
                     whole_rows(size));
}

static lks_status solve_scan_axis(const struct call *call)
{
    return lks_scan_axis(call->context, LKS_SUM, LKS_INCLUSIVE, as_matrix(call->in), 0, call->out);
}

static struct problem pose_reduce_segments(int64_t size)
{
    return guided(streaming("the sums of segments of", size, LKS_F32, LKS_F32, segments_in(size)),
                  BY_OFFSETS, segments_in(size) + 1);
}

static lks_status solve_reduce_segments(const struct call *call)
{
    return lks_reduce_segments(call->context, LKS_SUM, call->in, call->guide, call->out);
}

static struct problem pose_reduce_parents(int64_t size)
{
    return guided(streaming("the argmin of segments of", size, LKS_F32, LKS_I64, segments_in(size)),
                  BY_PARENTS, size);
}

static lks_status solve_reduce_parents(const struct call *call)
{
    return lks_reduce_parents(call->context, LKS_ARGMIN, call->in, call->guide, call->out);
}

static struct problem pose_scan_segments(int64_t size)
{
    return guided(streaming("the running sums of segments of", size, LKS_F32, LKS_F32, size),
                  BY_OFFSETS, segments_in(size) + 1);
}

static lks_status solve_scan_segments(const struct call *call)
{
    return lks_scan_segments(call->context, LKS_SUM, LKS_INCLUSIVE, call->in, call->guide,
                             call->out);
}

/* The mask is its only input. */
static struct problem pose_nonzero(int64_t size)
{
    struct problem problem =
        streaming("half the positions of", size, LKS_U8, LKS_I64, kept_of(size) + 1);
    problem.in_count = 0;
    problem.work -= (double)size;
    return guided(problem, BY_MASK, size);
}

static lks_status solve_nonzero(const struct call *call)
{
    const int64_t kept = kept_of(call->problem->size);
    return lks_nonzero(call->context, call->guide, part(call->out, 0, kept),
                       part(call->out, kept, 1));
}

static struct problem pose_select(int64_t size)
{
    return guided(streaming("half of", size, LKS_F32, LKS_F32, kept_of(size)), BY_MASK, size);
}

static lks_status solve_select(const struct call *call)
{
    return lks_select(call->context, call->in, call->guide, call->out, LKS_NONE);
}

/* It reads no more elements than it writes. */
static struct problem pose_gather(int64_t size)
{
    const int64_t count = size / 8 + 1;
    struct problem problem = streaming("a random eighth of", size, LKS_F32, LKS_F32, count);
    problem.work = (double)(2 * count * sizeof(float));
    return guided(problem, BY_INDICES, count);
}

static lks_status solve_gather(const struct call *call)
{
    return lks_gather(call->context, call->in, call->guide, call->out);
}

static struct problem pose_sort(int64_t size)
{
    const int64_t count = size / 2 + 1;
    return streaming("the rising order of", count, LKS_F32, LKS_F32, count);
}

static lks_status solve_sort(const struct call *call)
{
    return lks_sort(call->context, LKS_ASCENDING, call->in, LKS_NONE, call->out, LKS_NONE);
}

/* The guide holds the keys, whose many ties show whether the sort is stable. */
static struct problem pose_sort_pairs(int64_t size)
{
    const int64_t count = size / 4 + 1;
    return guided(
        streaming("the order, by falling skewed keys, of", count, LKS_F64, LKS_F64, count), BY_BINS,
        count);
}

static lks_status solve_sort_pairs(const struct call *call)
{
    return lks_sort(call->context, LKS_DESCENDING, call->guide, call->in, LKS_NONE, call->out);
}

static struct problem pose_sort_rows(int64_t size)
{
    const int64_t count = whole_rows(size / 4 + 1);
    return streaming("the sorted positions in rows of 1001 of", count, LKS_F64, LKS_I32, count);
}

static lks_status solve_sort_rows(const struct call *call)
{
    return lks_sort(call->context, LKS_ASCENDING, as_matrix(call->in), LKS_NONE, LKS_NONE,
                    call->out);
}

static struct problem pose_top_k(int64_t size)
{
    return streaming("the largest thousandth of", size, LKS_F32, LKS_U32, 2 * (size / 1000 + 1));
}

/* The first half of the output receives the bits of the entries, and the second their positions. */
static lks_status solve_top_k(const struct call *call)
{
    const int64_t k = call->problem->out_count / 2;
    return lks_top_k(call->context, LKS_DESCENDING, call->in,
                     lks_vector(call->out.data, LKS_F32, k), part(call->out, k, k));
}

const struct workload workloads[] = {
    {"reduce", pose_reduce, solve_reduce},
    {"exact", pose_exact, solve_exact},
    {"partial", pose_partial, solve_partial},
    {"argmax", pose_argmax, solve_argmax},
    {"dot", pose_dot, solve_dot},
    {"reduce_axes", pose_reduce_axes, solve_reduce_axes},
    {"reduce_segments", pose_reduce_segments, solve_reduce_segments},
    {"reduce_parents", pose_reduce_parents, solve_reduce_parents},
    {"scan", pose_scan, solve_scan},
    {"scan_axis", pose_scan_axis, solve_scan_axis},
    {"scan_segments", pose_scan_segments, solve_scan_segments},
    {"nonzero", pose_nonzero, solve_nonzero},
    {"select", pose_select, solve_select},
    {"gather", pose_gather, solve_gather},
    {"histogram", pose_histogram, solve_histogram},
    {"histogram_edges", pose_histogram_edges, solve_histogram_edges},
    {"histogram_weighted", pose_histogram_weighted, solve_histogram_weighted},
    {"bincount_weighted", pose_bincount_weighted, solve_bincount_weighted},
    {"split", pose_split, solve_split},
    {"sort", pose_sort, solve_sort},
    {"sort_pairs", pose_sort_pairs, solve_sort_pairs},
    {"sort_rows", pose_sort_rows, solve_sort_rows},
    {"top_k", pose_top_k, solve_top_k},
    {"matmul", pose_matmul, solve_matmul},
    {0},
};
