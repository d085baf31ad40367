/* What matmul's driver asks of an instruction set. */
#ifndef LKS_CPU_MATMUL_KERNELS_H
#define LKS_CPU_MATMUL_KERNELS_H

#include "core/common.h"

/* The rows of A or the columns of B. One of the strides is 1. */
struct factor {
    const void *data;
    int64_t line_stride, k_stride;
};

/* C = fma(alpha, A B, beta C), for a block of C and at most one of the contract's panels. */
struct product {
    struct factor a, b;
    void *c;
    int64_t c_stride, rows, columns, depth;
    double alpha, beta;
    double zero; /* stands for beta C if beta is 0 */
};

/* How to compute a product, or any with the same strides that is no larger. */
struct matmul_plan {
    void (*multiply)(const struct product *product, const struct matmul_plan *plan, void *scratch);
    int64_t scratch_bytes;
    /* The rest is for `multiply`. */
    bool packs_a, packs_b;
    int64_t slice, band;
    int64_t a_at, b_at; /* in scratch, in elements */
};

struct matmul_kernels {
    int tile_rows, tile_columns; /* blocks of whole tiles are the fastest */
    void (*plan)(const struct product *largest, struct matmul_plan *plan);
    /* Takes A B from `sums`, which is dense, and so reads neither factor. */
    void (*add_sums)(const struct product *product, const void *sums);
};

#endif
