#include "problem.h"

#include "kernels.h"
#include "product.h"

static uint32_t axes_of(const struct row *row)
{
    switch (row->form) {
    case COLUMNS: return 1;
    case ROWS: return 2;
    case AXES_01: return 1 | 2;
    case AXES_02: return 1 | 4;
    case AXES_12: return 2 | 4;
    default: return 0;
    }
}

static int64_t segments_of(const struct row *row)
{
    return row->detail == SKEWED ? row->n / 8 + 1 : row->n / row->detail;
}

static int64_t results_of(const struct row *row)
{
    if (row->form == SEGMENTS || row->form == PARENTS)
        return segments_of(row);
    int64_t results = 1;
    for (int axis = 0; axes_of(row) && axis < row->rank; axis++)
        results *= axes_of(row) >> axis & 1 ? 1 : row->shape[axis];
    return results;
}

static int64_t stored_extent(const struct row *row, int axis)
{
    return row->shape[axis] + (row->form == HALO ? 2 : 0);
}

static lks_array vector(lks_type type, int64_t n)
{
    return lks_vector(NULL, type, n);
}

static lks_array in_of(const struct row *row)
{
    if (row->kind == MATMUL)
        return vector(row->type, product_of(row).a.count + product_of(row).b.count);
    int64_t n = 1;
    for (int axis = 0; axis < row->rank; axis++)
        n *= stored_extent(row, axis);
    return vector(row->type, n);
}

static lks_array extra_of(const struct row *row)
{
    if (row->kind == DOT || row->kind == COMPARE)
        return vector(row->type, row->n);
    if (row->kind == SELECT || row->form == IDS)
        return vector(row->kind == SELECT ? LKS_U8 : LKS_I64, row->n);
    if (row->kind == AXPY || row->kind == LOOK_UP)
        return vector(row->kind == AXPY ? row->type : LKS_I32, row->n);
    if (row->weight_type)
        return vector(row->weight_type, row->n);
    if (has_edges(row))
        return vector(LKS_F32, row->detail + 1);
    if (row->form == SEGMENTS)
        return vector(LKS_I32, segments_of(row) + 1);
    return vector(LKS_I32, row->form == PARENTS || row->kind == GATHER ? row->n : 0);
}

static lks_array out_of(const struct row *row)
{
    switch (row->kind) {
    case SUM:
    case EXACT:
    case MAX:
    case SQUARES:
    case DOT: return vector(row->type, results_of(row));
    case STENCIL: return vector(row->type, row->n + 1);
    case ARGMAX: return vector(LKS_I64, results_of(row));
    case DIGEST: return vector(LKS_U64, 1);
    case COMPARE: return vector(LKS_U64, sizeof(lks_difference) / sizeof(uint64_t));
    case NONZERO: return vector(LKS_I32, row->n);
    case BINCOUNT:
    case HISTOGRAM:
        return vector(row->weight_type >= LKS_F32 ? row->weight_type : LKS_I64, row->detail);
    case TOP_K: return vector(row->type, line_count(row) * row->detail);
    case MATMUL: return vector(row->type, product_of(row).batch * row->shape[0] * row->shape[1]);
    default: return vector(row->type, row->payload == POSITIONS_ALONE ? 0 : row->n);
    }
}

static lks_array values_of(const struct row *row)
{
    const bool given = row->payload == PAIRS || (row->payload != KEYS_ALONE && row->side == GPU);
    return given ? vector(row->payload_type, row->n) : vector(LKS_I32, 0);
}

static lks_array payload_of(const struct row *row)
{
    if (row->payload != KEYS_ALONE)
        return vector(row->payload_type, row->n);
    return vector(LKS_I32, row->kind == TOP_K ? out_of(row).shape[0] : 0);
}

static bool keeps_half(const struct row *row)
{
    return row->kind == SELECT || row->kind == NONZERO;
}

struct problem pose(const struct row *row)
{
    return (struct problem){
        .row = row,
        .operands = {[IN] = in_of(row),
                     [EXTRA] = extra_of(row),
                     [VALUES] = values_of(row),
                     [UNIFORM] = vector(row->type, has_skewed_samples(row) ? row->n : 0),
                     [OUT] = out_of(row),
                     [PAYLOAD] = payload_of(row),
                     [COUNT] = vector(LKS_I64, keeps_half(row))},
    };
}

/* The input in the row's shape, without its halo. */
static lks_array shaped_input(const struct problem *problem)
{
    const struct row *row = problem->row;
    lks_array view = problem->operands[IN];
    view.rank = row->rank;
    int64_t stride = 1, first = 0;
    for (int axis = row->rank - 1; axis >= 0; axis--) {
        view.shape[axis] = row->shape[axis];
        view.stride[axis] = stride;
        first += row->form == HALO ? stride : 0;
        stride *= stored_extent(row, axis);
    }
    if (first > 0)
        view.data = (char *)view.data + (size_t)first * lks_type_size(view.type);
    return view;
}

static lks_status reduce(const struct problem *problem, lks_op op)
{
    lks_context *context = problem->context;
    const lks_array *at = problem->operands;
    switch (problem->row->form) {
    case FLAT:
    case SPREAD: return lks_reduce(context, op, at[IN], at[OUT]);
    case HALO: return lks_reduce(context, op, shaped_input(problem), at[OUT]);
    case SEGMENTS: return lks_reduce_segments(context, op, at[IN], at[EXTRA], at[OUT]);
    case PARENTS: return lks_reduce_parents(context, op, at[IN], at[EXTRA], at[OUT]);
    default:
        return lks_reduce_axes(context, op, shaped_input(problem), axes_of(problem->row), at[OUT]);
    }
}

static lks_status scan(const struct problem *problem)
{
    lks_context *context = problem->context;
    const lks_array *at = problem->operands;
    const enum form form = problem->row->form;
    switch (form) {
    case FLAT: return lks_scan(context, LKS_SUM, LKS_INCLUSIVE, at[IN], at[OUT]);
    case HALO: return lks_scan(context, LKS_SUM, LKS_INCLUSIVE, shaped_input(problem), at[OUT]);
    case SEGMENTS:
        return lks_scan_segments(context, LKS_SUM, LKS_INCLUSIVE, at[IN], at[EXTRA], at[OUT]);
    default:
        return lks_scan_axis(context, LKS_SUM, LKS_INCLUSIVE, shaped_input(problem), form == ROWS,
                             at[OUT]);
    }
}

static lks_status histogram(const struct problem *problem)
{
    lks_context *context = problem->context;
    const lks_array *at = problem->operands;
    const lks_array weights = problem->row->weight_type ? at[EXTRA] : LKS_NONE;
    if (problem->row->kind == BINCOUNT)
        return lks_bincount(context, at[IN], weights, at[OUT]);
    if (has_edges(problem->row))
        return lks_histogram_edges(context, at[IN], LKS_NONE, at[EXTRA], at[OUT]);
    return lks_histogram(context, at[IN], weights, -1, 1, at[OUT]);
}

/* An operand as a matrix with a row for each line of keys, or LKS_NONE if it is empty. */
static lks_array in_lines(const struct problem *problem, enum operand operand)
{
    const lks_array flat = problem->operands[operand];
    const int64_t lines = line_count(problem->row);
    return flat.shape[0] ? lks_matrix(flat.data, flat.type, lines, flat.shape[0] / lines)
                         : LKS_NONE;
}

static lks_status order(const struct problem *problem)
{
    lks_context *context = problem->context;
    const struct row *row = problem->row;
    const lks_array keys = in_lines(problem, IN), out = in_lines(problem, OUT);
    const lks_array values = row->payload == PAIRS ? in_lines(problem, VALUES) : LKS_NONE;
    const lks_array payload = in_lines(problem, PAYLOAD);
    if (row->kind == SPLIT)
        return lks_split(context, 0, row->detail, keys, values, out, payload, LKS_NONE);
    if (row->kind == SORT)
        return lks_sort(context, LKS_ASCENDING, keys, values, out, payload);
    return lks_top_k(context, LKS_DESCENDING, keys, out, payload);
}

static lks_array matrices(const lks_array *all, struct factor factor, int64_t batch, int64_t rows,
                          int64_t columns)
{
    return (lks_array){
        .data = (char *)all->data + factor.first * (all->type == LKS_F32 ? 4 : 8),
        .type = all->type,
        .rank = 3,
        .shape = {batch, rows, columns},
        .stride = {factor.batch_stride, row_stride(factor), column_stride(factor)},
    };
}

static lks_status matmul(const struct problem *problem)
{
    const lks_array *in = &problem->operands[IN], *out = &problem->operands[OUT];
    const struct product p = product_of(problem->row);
    const struct factor c = {.leading = p.n, .batch_stride = p.m * p.n};
    return lks_matmul(problem->context, 1, matrices(in, p.a, p.batch, p.m, p.k),
                      matrices(in, p.b, p.batch, p.k, p.n), 0, matrices(out, c, p.batch, p.m, p.n));
}

lks_status solve(const struct problem *problem)
{
    lks_context *context = problem->context;
    const lks_array *at = problem->operands;
    switch (problem->row->kind) {
    case SUM: return reduce(problem, LKS_SUM);
    case EXACT: return reduce(problem, LKS_SUM_EXACT);
    case MAX: return reduce(problem, LKS_MAX);
    case ARGMAX: return reduce(problem, LKS_ARGMAX);
    case DOT: return lks_dot(context, LKS_SUM, at[IN], at[EXTRA], at[OUT]);
    case SCAN: return scan(problem);
    case SELECT: return lks_select(context, at[IN], at[EXTRA], at[OUT], at[COUNT]);
    case NONZERO: return lks_nonzero(context, at[IN], at[OUT], at[COUNT]);
    case GATHER: return lks_gather(context, at[IN], at[EXTRA], at[OUT]);
    case BINCOUNT:
    case HISTOGRAM: return histogram(problem);
    case SPLIT:
    case SORT:
    case TOP_K: return order(problem);
    case MATMUL: return matmul(problem);
    case DIGEST:
        return lks_digest(context, at[IN], problem->row->form == IDS ? at[EXTRA] : LKS_NONE,
                          at[OUT]);
    case COMPARE: return lks_compare(context, at[IN], at[EXTRA], at[OUT].data);
    default: return run_users_kernel(problem, shaped_input(problem), axes_of(problem->row));
    }
}

size_t bytes_in(lks_array vector)
{
    return (size_t)vector.shape[0] * lks_type_size(vector.type);
}

double rate_of(const struct row *row, double seconds, const char **unit)
{
    const bool multiplies = row->kind == MATMUL;
    if (multiplies && !has_vector(product_of(row))) {
        *unit = "GFLOP/s";
        return 2 * (double)(product_of(row).batch * row->n) / seconds / 1e9;
    }
    const double n = (double)(multiplies ? in_of(row).shape[0] : row->n);
    const size_t payload = bytes_in(payload_of(row)) * (row->payload == PAIRS ? 2 : 1);
    const double bytes = n * (double)lks_type_size(row->type) +
                         (double)(bytes_in(extra_of(row)) + payload) +
                         (double)bytes_in(out_of(row)) * (keeps_half(row) ? 0.5 : 1);
    *unit = "GB/s";
    return bytes / seconds / 1e9;
}
