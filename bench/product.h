/* A matmul row's C = A B, as lockstep and the peers are to see it. */
#ifndef LKS_BENCH_PRODUCT_H
#define LKS_BENCH_PRODUCT_H

#include "bench.h"

/* A matrix, or a batch of them. Strides count elements. */
struct factor {
    bool transposed; /* stored by columns */
    int64_t leading, batch_stride;
    int64_t first, count; /* its elements in IN */
};

/* C is dense, and stored by rows. */
struct product {
    int64_t batch, m, n, k;
    struct factor a, b;
};

static inline struct product product_of(const struct row *row)
{
    const int64_t m = row->shape[0], n = row->shape[1], k = row->shape[2];
    const int64_t batch = row->detail > 0 ? row->detail : 1;
    const bool turn_a = row->form == TN || row->form == TT;
    const bool turn_b = row->form == NT || row->form == TT;
    const int64_t b_stride = row->form == SHARED ? 0 : k * n;
    const struct factor a = {turn_a, turn_a ? m : k, m * k, 0, batch * m * k};
    const struct factor b = {turn_b, turn_b ? k : n, b_stride, a.count,
                             (batch - 1) * b_stride + k * n};
    const struct product product = {batch, m, n, k, a, b};
    return product;
}

static inline int64_t row_stride(struct factor factor)
{
    return factor.transposed ? 1 : factor.leading;
}

static inline int64_t column_stride(struct factor factor)
{
    return factor.transposed ? factor.leading : 1;
}

static inline bool has_vector(struct product product)
{
    return product.batch == 1 && (product.m == 1 || product.n == 1);
}

#endif
