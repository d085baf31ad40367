/* A product with one row or one column. Each output is a serial chain, so a vector holds the sums
 * of neighbouring outputs however the matrix is stored. The matrix is read once, where it lies. */
#ifndef LKS_CPU_MATRIX_VECTOR_TMPL_H
#define LKS_CPU_MATRIX_VECTOR_TMPL_H

#include "cpu/square_tmpl.h"

enum {
    OUTPUTS_AT_ONCE = (16 << 10) / ELEM_BYTES, /* their sums stay in the first-level cache */
    STREAMS = 8,
    CHAINS = LANES >= STREAMS ? 1 : STREAMS / LANES,
};

/* Continues every sum by `steps` of k. */
LKS_INLINE void add_steps(elem *restrict sums, struct factor matrix, struct factor x,
                          int64_t outputs, int steps)
{
    const elem *in = matrix.data;
    vector factors[STREAMS];
    UNROLL
    for (int k = 0; k < steps; k++)
        factors[k] = splat(*entry(x, 0, k));
    int64_t i = 0;
    for (; i + LANES <= outputs; i += LANES) {
        vector sum = load(sums + i);
        UNROLL
        for (int k = 0; k < steps; k++)
            sum = fused(factors[k], load(in + k * matrix.k_stride + i), sum);
        store(sums + i, sum);
    }
    if (i < outputs) {
        vector sum = load(sums + i);
        UNROLL
        for (int k = 0; k < steps; k++)
            sum = fused(factors[k], load_first(in + k * matrix.k_stride + i, outputs - i), sum);
        store(sums + i, sum);
    }
}

/* For a matrix whose lines are neighbours. */
static void sum_across(elem *sums, struct factor matrix, struct factor x, int64_t outputs,
                       int64_t depth)
{
    memset(sums, 0, (size_t)lks_divide_up(outputs, LANES) * sizeof(vector));
    int64_t k = 0;
    for (; k + STREAMS <= depth; k += STREAMS)
        add_steps(sums, lines_from(matrix, 0, k), lines_from(x, 0, k), outputs, STREAMS);
    for (; k < depth; k++)
        add_steps(sums, lines_from(matrix, 0, k), lines_from(x, 0, k), outputs, 1);
}

LKS_INLINE vector add_square(vector sum, struct factor matrix, struct factor x, int64_t lines,
                             int64_t depth)
{
    const struct square square = load_transposed(matrix.data, matrix.line_stride, lines, depth);
    UNROLL
    for (int k = 0; k < LANES; k++)
        if (k < depth)
            sum = fused(splat(*entry(x, 0, k)), square.at[k], sum);
    return sum;
}

/* Sums `chains` vectors of lines side by side, since each fma waits for the one before it. */
LKS_INLINE void sum_lines(elem *sums, struct factor matrix, struct factor x, int64_t depth,
                          int chains, int64_t lines)
{
    vector sum[CHAINS] = {0};
    matrix.k_stride = 1;
    int64_t k = 0;
    for (; k + LANES <= depth; k += LANES) {
        UNROLL
        for (int i = 0; i < chains; i++)
            sum[i] = add_square(sum[i], lines_from(matrix, i * LANES, k), lines_from(x, 0, k),
                                lines, LANES);
    }
    UNROLL
    for (int i = 0; i < chains; i++)
        store(sums + i * LANES, k == depth ? sum[i]
                                           : add_square(sum[i], lines_from(matrix, i * LANES, k),
                                                        lines_from(x, 0, k), lines, depth - k));
}

/* For a matrix whose lines run along k. */
static void sum_along(elem *sums, struct factor matrix, struct factor x, int64_t outputs,
                      int64_t depth)
{
    int64_t i = 0;
    for (; i + CHAINS * LANES <= outputs; i += CHAINS * LANES)
        sum_lines(sums + i, lines_from(matrix, i, 0), x, depth, CHAINS, LANES);
    for (; i < outputs; i += LANES)
        sum_lines(sums + i, lines_from(matrix, i, 0), x, depth, 1, lks_min(LANES, outputs - i));
}

static void KERNEL(matmul_vector)(const struct product *p, const struct matmul_plan *plan,
                                  void *scratch)
{
    (void)plan;
    const bool column = p->rows > 1;
    const struct factor matrix = column ? p->a : p->b, x = column ? p->b : p->a;
    const int64_t outputs = p->rows * p->columns, c_stride = column ? p->c_stride : 1;
    for (int64_t first = 0; first < outputs; first += OUTPUTS_AT_ONCE) {
        const int64_t count = lks_min(OUTPUTS_AT_ONCE, outputs - first);
        (matrix.line_stride == 1 ? sum_across : sum_along)(scratch, lines_from(matrix, first, 0), x,
                                                           count, p->depth);
        update_rows((elem *)p->c + first * c_stride, c_stride, scratch, 1, count, 1, scaling_of(p));
    }
}

#endif
