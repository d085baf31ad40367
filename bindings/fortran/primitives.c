/* The primitives of lockstep.f90. */
#include "views.h"

#include <inttypes.h>
#include <stdlib.h>

void lks_fortran_copy(descriptor *in, descriptor *out, lks_context *const *context, int *stat,
                      descriptor *errmsg)
{
    struct call call = lks_begin_("lks_copy", context, stat, errmsg);
    lks_end_(&call, lks_copy(call.context, VIEW(in, LOGICALS), VIEW(out, LOGICALS)));
}

void lks_fortran_reduce(int op, descriptor *in, descriptor *out, descriptor *dim,
                        lks_context *const *context, int *stat, descriptor *errmsg)
{
    struct call call = lks_begin_("lks_reduce", context, stat, errmsg);
    const unsigned use = dim ? SHAPED : NUMBERS;
    const lks_array from = VIEW(in, LOGICALS | use), to = lks_results_(&call, op, out, use);
    lks_end_(&call, use == SHAPED ? lks_reduce_axes(call.context, op, from,
                                                    lks_axes_(&call, dim, "in", from.rank), to)
                                  : lks_reduce(call.context, op, from, to));
}

void lks_fortran_reduce_segments(int op, descriptor *in, descriptor *offsets, descriptor *out,
                                 lks_context *const *context, int *stat, descriptor *errmsg)
{
    struct call call = lks_begin_("lks_reduce_segments", context, stat, errmsg);
    lks_end_(&call,
             lks_reduce_segments(call.context, op, VIEW(in, LOGICALS), VIEW(offsets, NUMBERS),
                                 lks_results_(&call, op, out, NUMBERS)));
}

void lks_fortran_reduce_parents(int op, descriptor *in, descriptor *parents, descriptor *out,
                                lks_context *const *context, int *stat, descriptor *errmsg)
{
    struct call call = lks_begin_("lks_reduce_parents", context, stat, errmsg);
    lks_end_(&call, lks_reduce_parents(call.context, op, VIEW(in, LOGICALS), VIEW(parents, NUMBERS),
                                       lks_results_(&call, op, out, NUMBERS)));
}

void lks_fortran_dot(int op, descriptor *x, descriptor *y, descriptor *out,
                     lks_context *const *context, int *stat, descriptor *errmsg)
{
    struct call call = lks_begin_("lks_dot", context, stat, errmsg);
    lks_end_(&call,
             lks_dot(call.context, op, VIEW(x, LOGICALS), VIEW(y, LOGICALS), VIEW(out, NUMBERS)));
}

void lks_fortran_round_partial(descriptor *words, descriptor *out, lks_context *const *context,
                               int *stat, descriptor *errmsg)
{
    struct call call = lks_begin_("lks_round_partial", context, stat, errmsg);
    lks_end_(&call, lks_round_partial(call.context, VIEW(words, SHAPED), VIEW(out, NUMBERS)));
}

void lks_fortran_scan(int op, int kind, descriptor *in, descriptor *out, const int *dim,
                      lks_context *const *context, int *stat, descriptor *errmsg)
{
    struct call call = lks_begin_("lks_scan", context, stat, errmsg);
    const unsigned use = dim ? SHAPED : NUMBERS;
    const lks_array from = VIEW(in, LOGICALS | use), to = VIEW(out, use);
    lks_end_(&call, dim ? lks_scan_axis(call.context, op, kind, from,
                                        lks_axis(&call, *dim, "in", from.rank), to)
                        : lks_scan(call.context, op, kind, from, to));
}

void lks_fortran_scan_segments(int op, int kind, descriptor *in, descriptor *offsets,
                               descriptor *out, lks_context *const *context, int *stat,
                               descriptor *errmsg)
{
    struct call call = lks_begin_("lks_scan_segments", context, stat, errmsg);
    lks_end_(&call, lks_scan_segments(call.context, op, kind, VIEW(in, LOGICALS),
                                      VIEW(offsets, NUMBERS), VIEW(out, NUMBERS)));
}

void lks_fortran_nonzero(descriptor *in, descriptor *indices, descriptor *count,
                         lks_context *const *context, int *stat, descriptor *errmsg)
{
    struct call call = lks_begin_("lks_nonzero", context, stat, errmsg);
    lks_end_(&call, lks_nonzero(call.context, VIEW(in, LOGICALS), VIEW(indices, NUMBERS),
                                VIEW(count, OPTIONAL)));
}

void lks_fortran_select(descriptor *in, descriptor *mask, descriptor *out, descriptor *count,
                        lks_context *const *context, int *stat, descriptor *errmsg)
{
    struct call call = lks_begin_("lks_select", context, stat, errmsg);
    lks_end_(&call, lks_select(call.context, VIEW(in, LOGICALS), VIEW(mask, LOGICALS),
                               VIEW(out, LOGICALS), VIEW(count, OPTIONAL)));
}

void lks_fortran_gather(descriptor *in, descriptor *indices, descriptor *out,
                        lks_context *const *context, int *stat, descriptor *errmsg)
{
    struct call call = lks_begin_("lks_gather", context, stat, errmsg);
    lks_end_(&call, lks_gather(call.context, VIEW(in, LOGICALS | SHAPED), VIEW(indices, NUMBERS),
                               VIEW(out, LOGICALS)));
}

void lks_fortran_bincount(descriptor *in, descriptor *out, descriptor *weights,
                          lks_context *const *context, int *stat, descriptor *errmsg)
{
    struct call call = lks_begin_("lks_bincount", context, stat, errmsg);
    lks_end_(&call, lks_bincount(call.context, VIEW(in, NUMBERS),
                                 VIEW(weights, LOGICALS | OPTIONAL), VIEW(out, SHAPED)));
}

void lks_fortran_histogram(descriptor *in, double lo, double hi, descriptor *out,
                           descriptor *weights, lks_context *const *context, int *stat,
                           descriptor *errmsg)
{
    struct call call = lks_begin_("lks_histogram", context, stat, errmsg);
    lks_end_(&call, lks_histogram(call.context, VIEW(in, NUMBERS),
                                  VIEW(weights, LOGICALS | OPTIONAL), lo, hi, VIEW(out, SHAPED)));
}

void lks_fortran_histogram_edges(descriptor *in, descriptor *edges, descriptor *out,
                                 descriptor *weights, lks_context *const *context, int *stat,
                                 descriptor *errmsg)
{
    struct call call = lks_begin_("lks_histogram_edges", context, stat, errmsg);
    lks_end_(&call, lks_histogram_edges(call.context, VIEW(in, NUMBERS),
                                        VIEW(weights, LOGICALS | OPTIONAL), VIEW(edges, NUMBERS),
                                        VIEW(out, SHAPED)));
}

/* A `values_out` holds values, which may be LOGICAL, or else positions. */
static unsigned like(descriptor *values)
{
    return values ? LOGICALS : NUMBERS;
}

void lks_fortran_split(int first_bit, int bits, descriptor *keys, descriptor *values,
                       descriptor *keys_out, descriptor *values_out, descriptor *offsets,
                       lks_context *const *context, int *stat, descriptor *errmsg)
{
    struct call call = lks_begin_("lks_split", context, stat, errmsg);
    lks_end_(&call,
             lks_split(call.context, first_bit, bits, VIEW(keys, LOGICALS),
                       VIEW(values, LOGICALS | OPTIONAL), VIEW(keys_out, LOGICALS | OPTIONAL),
                       VIEW(values_out, like(values) | OPTIONAL), VIEW(offsets, OPTIONAL)));
}

/* Makes rows of the lines along `dim`. The core would show the swapped shapes in a message, so
 * they are compared here with that of the keys. */
static lks_array rows(struct call *call, const char *name, descriptor *array, unsigned use,
                      const int *dim, const char *keys_name, descriptor *keys)
{
    const lks_array view = lks_view_(call, name, array, use | SHAPED);
    if (!dim || view.type == 0 || call->status != LKS_OK)
        return view;
    const int axis = lks_axis(call, *dim, keys_name, keys->rank);
    if (array->rank != keys->rank)
        lks_refuse_(call, "%s has rank %d, and with dim needs the %d of %s", name, array->rank,
                    keys->rank, keys_name);
    for (int d = 0; d < keys->rank && call->status == LKS_OK; d++)
        if (d != *dim - 1 && lks_extent_of(array, d) != lks_extent_of(keys, d))
            lks_refuse_(call, "%s has extent %td in dimension %d, and %s has %td", name,
                        lks_extent_of(array, d), d + 1, keys_name, lks_extent_of(keys, d));
    return call->status == LKS_OK ? lks_transpose(view, axis, view.rank - 1) : REFUSED;
}

#define ROWS(array, use, keys) rows(&call, #array, array, use, dim, #keys, keys)

void lks_fortran_sort(int order, descriptor *keys, descriptor *values, descriptor *keys_out,
                      descriptor *values_out, const int *dim, lks_context *const *context,
                      int *stat, descriptor *errmsg)
{
    struct call call = lks_begin_("lks_sort", context, stat, errmsg);
    const lks_array first = ROWS(keys, LOGICALS, keys);
    lks_end_(&call, lks_sort(call.context, order, first, ROWS(values, LOGICALS | OPTIONAL, keys),
                             ROWS(keys_out, LOGICALS | OPTIONAL, keys),
                             ROWS(values_out, like(values) | OPTIONAL, keys)));
}

void lks_fortran_top_k(int order, descriptor *in, descriptor *out, descriptor *indices,
                       const int *dim, lks_context *const *context, int *stat, descriptor *errmsg)
{
    struct call call = lks_begin_("lks_top_k", context, stat, errmsg);
    const lks_array first = ROWS(in, LOGICALS, in);
    lks_end_(&call, lks_top_k(call.context, order, first, ROWS(out, LOGICALS | OPTIONAL, in),
                              ROWS(indices, OPTIONAL, in)));
}

/* A batch of matrices, from an operand that may lack the batch, and as a vector also its rows or
 * its columns. */
static lks_array matrices(lks_array view, bool has_rows, bool has_columns, int64_t batch)
{
    lks_array all = {view.data, view.type, 3, {batch, 1, 1}, {0, 1, 1}};
    const int axes[] = {has_rows ? 1 : 2, has_rows && has_columns ? 2 : 0, 0};
    for (int d = 0; d < view.rank && d < 3; d++) {
        all.shape[axes[d]] = view.shape[view.rank - 1 - d];
        all.stride[axes[d]] = view.stride[view.rank - 1 - d];
    }
    return all;
}

static void check_ranks(struct call *call, const lks_array *a, const lks_array *b,
                        const lks_array *c)
{
    const int least = a->rank < b->rank ? a->rank : b->rank, most = a->rank + b->rank - least;
    if (least < 1 || most > 3 || (least == 1 && most != 2) || c->rank != (least == 1 ? 1 : most))
        lks_refuse_(call,
                    "a, b and c have ranks %d, %d and %d, and need those of MATMUL, or 3 for a "
                    "batch in c and a factor",
                    a->rank, b->rank, c->rank);
    const lks_array *const factors[] = {a, b};
    for (int i = 0; i < 2; i++)
        if (factors[i]->rank == 3 && factors[i]->shape[0] != c->shape[0])
            lks_refuse_(call, "%c has a batch of %" PRId64 ", and c of %" PRId64, "ab"[i],
                        factors[i] -> shape[0], c -> shape[0]);
}

void lks_fortran_matmul(descriptor *a, descriptor *b, descriptor *c, const double *alpha,
                        const double *beta, lks_context *const *context, int *stat,
                        descriptor *errmsg)
{
    struct call call = lks_begin_("lks_matmul", context, stat, errmsg);
    const lks_array left = VIEW(a, SHAPED), right = VIEW(b, SHAPED), product = VIEW(c, SHAPED);
    check_ranks(&call, &left, &right, &product);
    if (call.status != LKS_OK) {
        lks_end_(&call, call.status);
        return;
    }
    const bool has_rows = left.rank > 1, has_columns = right.rank > 1;
    const int64_t batch = product.rank == 3 ? product.shape[0] : 1;
    lks_end_(&call,
             lks_matmul(call.context, alpha ? *alpha : 1, matrices(left, has_rows, true, batch),
                        matrices(right, true, has_columns, batch), beta ? *beta : 0,
                        matrices(product, has_rows, has_columns, batch)));
}

void lks_fortran_digest(descriptor *in, descriptor *out, descriptor *ids,
                        lks_context *const *context, int *stat, descriptor *errmsg)
{
    struct call call = lks_begin_("lks_digest", context, stat, errmsg);
    lks_array bits = VIEW(out, NUMBERS);
    if (bits.type == LKS_I64)
        bits.type = LKS_U64;
    else
        lks_refuse_(&call, "out needs to be INTEGER(int64), for the 64 bits of a digest");
    lks_end_(&call, lks_digest(call.context, VIEW(in, LOGICALS), VIEW(ids, OPTIONAL), bits));
}

void lks_fortran_compare(descriptor *a, descriptor *b, lks_difference *difference,
                         lks_context *const *context, int *stat, descriptor *errmsg)
{
    struct call call = lks_begin_("lks_compare", context, stat, errmsg);
    lks_end_(&call, lks_compare(call.context, VIEW(a, LOGICALS), VIEW(b, LOGICALS), difference));
}

void lks_fortran_checkpoint(descriptor *label, descriptor *in, descriptor *ids,
                            lks_context *const *context, int *stat, descriptor *errmsg)
{
    struct call call = lks_begin_("lks_checkpoint", context, stat, errmsg);
    char *text = lks_string(&call, label);
    lks_end_(&call, lks_checkpoint(call.context, text, VIEW(in, LOGICALS), VIEW(ids, OPTIONAL)));
    free(text);
}
