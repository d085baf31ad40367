#include "solve.h"

#include "../message.h"
#include "fills.h"

#include <stdio.h>
#include <stdlib.h>

/* This gives other bits if a compiler regroups, takes a reciprocal, drops the sign of a zero or
 * shortens a constant. The subtraction shows the tree. */
static const lks_kernel_source kernel_source = {
    .size = sizeof kernel_source,
    .params = "T x, T y, out T product, out T third, out T fused, sum T total, reduce T chain",
    .map = "product = x * y + x;"
           "third = (x + y - y) / 3 + 0;"
           "fused = fma(sqrt(fabs(x)), (T)(0.1 * y), x / y);"
           "total = x * y;"
           "chain = x;",
    .reduce = "chain = left.chain - right.chain;",
};

/* A compiler that may fuse does so only where a product has no other use, as here. */
static const lks_kernel_source map_source = {
    .size = sizeof map_source,
    .params = "T x, T y, out T z",
    .map = "z = x * y + x;",
};

static const lks_kernel_source math_source = {
    .size = sizeof math_source,
    .params = "T x, T y, out T e, out T l, out T s, out T c, out T p",
    .map = "e = exp(x); l = log(x); s = sin(x); c = cos(x); p = pow(x, y);",
};

static lks_status run_kernel(lks_context *context, const lks_kernel_source *source, uint32_t axes,
                             int count, const lks_array *arrays)
{
    lks_kernel *kernel;
    lks_status status = lks_kernel_create(source, &kernel);
    if (status == LKS_OK)
        status = lks_kernel_run(context, kernel, axes, count, arrays);
    lks_kernel_destroy(kernel);
    return status;
}

static lks_status call(lks_context *c, const struct row *row, const lks_array *a)
{
    const lks_op op = row->op;
    const int *n = row->integers;
    const double *x = row->reals;
    const uint32_t last_axis = 1U << a[0].rank >> 1;
    switch (row->function) {
    case CALL_copy: return lks_copy(c, a[0], a[1]);
    case CALL_reduce: return lks_reduce(c, op, a[0], a[1]);
    case CALL_reduce_axes: return lks_reduce_axes(c, op, a[0], (uint32_t)n[0], a[1]);
    case CALL_reduce_segments: return lks_reduce_segments(c, op, a[0], a[1], a[2]);
    case CALL_reduce_parents: return lks_reduce_parents(c, op, a[0], a[1], a[2]);
    case CALL_dot: return lks_dot(c, op, a[0], a[1], a[2]);
    case CALL_round_partial: return lks_round_partial(c, a[0], a[1]);
    case CALL_scan: return lks_scan(c, op, row->kind, a[0], a[1]);
    case CALL_scan_axis: return lks_scan_axis(c, op, row->kind, a[0], n[0], a[1]);
    case CALL_scan_segments: return lks_scan_segments(c, op, row->kind, a[0], a[1], a[2]);
    case CALL_nonzero: return lks_nonzero(c, a[0], a[1], a[2]);
    case CALL_select: return lks_select(c, a[0], a[1], a[2], a[3]);
    case CALL_gather: return lks_gather(c, a[0], a[1], a[2]);
    case CALL_bincount: return lks_bincount(c, a[0], a[1], a[2]);
    case CALL_histogram: return lks_histogram(c, a[0], a[1], x[0], x[1], a[2]);
    case CALL_histogram_edges: return lks_histogram_edges(c, a[0], a[1], a[2], a[3]);
    case CALL_split: return lks_split(c, n[0], n[1], a[0], a[1], a[2], a[3], a[4]);
    case CALL_sort: return lks_sort(c, row->order, a[0], a[1], a[2], a[3]);
    case CALL_top_k: return lks_top_k(c, row->order, a[0], a[1], a[2]);
    case CALL_matmul: return lks_matmul(c, x[0], a[0], a[1], x[1], a[2]);
    case CALL_digest: return lks_digest(c, a[0], a[1], a[2]);
    case CALL_compare: return lks_compare(c, a[0], a[1], a[2].data);
    case CALL_kernel: return run_kernel(c, &kernel_source, last_axis, row->array_count, a);
    case CALL_kernel_map: return run_kernel(c, &map_source, 0, row->array_count, a);
    case CALL_kernel_math: return run_kernel(c, &math_source, 0, row->array_count, a);
    }
    abort();
}

static lks_status upload(lks_context *context, lks_array array, bool column_major, lks_array *copy)
{
    *copy = array;
    for (int axis = 0; column_major && axis < array.rank; axis++)
        copy->stride[axis] = axis == 0 ? 1 : copy->stride[axis - 1] * array.shape[axis - 1];
    const lks_status status = lks_alloc(context, byte_count(&array), &copy->data);
    return status == LKS_OK ? lks_copy(context, array, *copy) : status;
}

/* Not by lks_digest, which is on trial too, and takes all NaNs as one. */
static uint64_t digest_of_bits(const lks_array *array, uint64_t first_id)
{
    const void *data = array->data;
    const int bits = type_bits(array->type);
    uint64_t sum = 0;
    for (int64_t i = 0, count = element_count(array); i < count; i++) {
        const uint64_t element = bits == 8    ? ((const uint8_t *)data)[i]
                                 : bits == 16 ? ((const uint16_t *)data)[i]
                                 : bits == 32 ? ((const uint32_t *)data)[i]
                                              : ((const uint64_t *)data)[i];
        sum += scramble(scramble(first_id + (uint64_t)i + 1) + element);
    }
    return sum;
}

static bool note(struct solution *solution, lks_status status, const char *error)
{
    if (solution->status == LKS_OK && status != LKS_OK) {
        solution->status = status;
        (void)snprintf(solution->error, sizeof solution->error, "%s",
                       error ? error : library_error());
    }
    return solution->status == LKS_OK;
}

static void add_output(struct solution *solution, lks_context *context, lks_array copy,
                       lks_array host, uint64_t first_id)
{
    host.data = calloc(byte_count(&host) + 1, 1);
    if (!host.data)
        note(solution, LKS_ERROR_MEMORY, "not enough memory");
    else if (note(solution, lks_copy(context, copy, host), NULL))
        solution->digest += digest_of_bits(&host, first_id);
    free(host.data);
}

struct solution solve_row(lks_context *context, const struct row *row)
{
    struct solution solution = {.status = LKS_OK};
    lks_array copies[MAX_ARRAYS] = {0};
    for (int i = 0; i < row->array_count && solution.status == LKS_OK; i++) {
        const struct use use = row->uses[i];
        if (use.in_place)
            copies[i] = copies[0];
        else if (row->arrays[i].type)
            note(&solution, upload(context, row->arrays[i], use.column_major, &copies[i]), NULL);
    }
    if (solution.status == LKS_OK)
        note(&solution, call(context, row, copies), NULL);

    uint64_t id = 0;
    for (int i = 0; i < row->array_count && solution.status == LKS_OK; i++) {
        if (!row->uses[i].written)
            continue;
        add_output(&solution, context, copies[i], row->arrays[i], id);
        id += (uint64_t)element_count(&row->arrays[i]);
    }
    for (int i = 0; i < row->array_count; i++)
        if (!row->uses[i].in_place)
            note(&solution, lks_free(context, copies[i].data), NULL);
    return solution;
}
