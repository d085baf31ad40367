/* A product with one row or one column. Each output is a serial chain, so a vector holds the sums
 * of neighbouring outputs however the matrix is stored. The matrix is read once, where it lies. */
#ifndef LKS_CPU_MATRIX_VECTOR_TMPL_H
#define LKS_CPU_MATRIX_VECTOR_TMPL_H

#include "cpu/product_tmpl.h"
#include "cpu/square_tmpl.h"

enum {
    OUTPUTS_AT_ONCE = (16 << 10) / ELEM_BYTES, /* their sums stay in the first-level cache */
    STREAMS = 8,                               /* memory serves more of them slower */
    CHAINS = LANES >= STREAMS ? 1 : STREAMS / LANES,
    AHEAD = 384 / ELEM_BYTES,       /* the processor, held up by a chain of fma, looks less far */
    SHORT_LINE = 2048 / ELEM_BYTES, /* ends before the processor has learnt to prefetch it */
};

/* Continues every sum by `steps` of k. */
LKS_INLINE void add_steps(elem *restrict sums, struct factor matrix, const elem *x, int64_t outputs,
                          int steps)
{
    const elem *in = matrix.data;
    vector factors[STREAMS];
    UNROLL
    for (int k = 0; k < steps; k++)
        factors[k] = splat(x[k]);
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
static void sum_across(elem *sums, struct factor matrix, const elem *x, int64_t outputs,
                       int64_t depth)
{
    memset(sums, 0, (size_t)lks_divide_up(outputs, LANES) * sizeof(vector));
    int64_t k = 0;
    for (; k + STREAMS <= depth; k += STREAMS)
        add_steps(sums, lines_from(matrix, 0, k), x + k, outputs, STREAMS);
    for (; k < depth; k++)
        add_steps(sums, lines_from(matrix, 0, k), x + k, outputs, 1);
}

LKS_INLINE vector add_square(vector sum, const elem *matrix, int64_t stride, const elem *x,
                             int64_t lines, int64_t depth)
{
    const struct square square = load_transposed(matrix, stride, lines, depth);
    UNROLL
    for (int k = 0; k < LANES; k++)
        if (k < depth)
            sum = fused_scalar(x[k], square.at[k], sum);
    return sum;
}

/* Asks for entry k of each line. Past their end, it goes on in the lines that are summed next. */
LKS_INLINE void prefetch_lines(const elem *matrix, int64_t stride, int lines, int64_t k,
                               int64_t depth)
{
    const int64_t first = k < depth ? k : k - depth + lines * stride;
    UNROLL
    for (int i = 0; i < lines; i++)
        lks_prefetch(matrix, (first + i * stride) * ELEM_BYTES, 1);
}

/* Sums `chains` vectors of lines side by side, since each fma waits for the one before it. */
LKS_INLINE void sum_lines(elem *sums, const elem *matrix, int64_t stride, const elem *x,
                          int64_t depth, int chains, int64_t lines)
{
    const int64_t whole = depth - depth % LANES;
    const int64_t ahead = depth <= SHORT_LINE ? depth : AHEAD;
    vector sum[CHAINS] = {0};
    for (int64_t k = 0; k < whole; k += LANES) {
        if (k % LINE_ELEMS == 0)
            prefetch_lines(matrix, stride, chains * LANES, k + ahead, depth);
        UNROLL
        for (int i = 0; i < chains; i++)
            sum[i] =
                add_square(sum[i], matrix + i * LANES * stride + k, stride, x + k, lines, LANES);
    }
    UNROLL
    for (int i = 0; i < chains; i++)
        store(sums + i * LANES, sum[i]);
    for (int i = 0; whole < depth && i < chains; i++)
        store(sums + i * LANES,
              add_square(load(sums + i * LANES), matrix + i * LANES * stride + whole, stride,
                         x + whole, lines, depth - whole));
}

/* For a matrix whose lines run along k. */
static void sum_along(elem *sums, struct factor matrix, const elem *x, int64_t outputs,
                      int64_t depth)
{
    const int64_t stride = matrix.line_stride;
    int64_t i = 0;
    for (; i + CHAINS * LANES <= outputs; i += CHAINS * LANES)
        sum_lines(sums + i, entry(matrix, i, 0), stride, x, depth, CHAINS, LANES);
    for (; i < outputs; i += LANES)
        sum_lines(sums + i, entry(matrix, i, 0), stride, x, depth, 1, lks_min(LANES, outputs - i));
}

/* The one line of a factor, which is copied to `room` if it has gaps. */
LKS_INLINE const elem *dense_line(struct factor line, int64_t depth, elem *room)
{
    if (line.k_stride == 1)
        return line.data;
    for (int64_t k = 0; k < depth; k++)
        room[k] = *entry(line, 0, k);
    return room;
}

static void KERNEL(matmul_vector)(const struct product *p, const struct matmul_plan *plan,
                                  void *scratch)
{
    const bool column = p->rows > 1;
    const struct factor matrix = column ? p->a : p->b;
    const elem *x = dense_line(column ? p->b : p->a, p->depth, (elem *)scratch + plan->b_at);
    const int64_t outputs = p->rows * p->columns, c_stride = column ? p->c_stride : 1;
    for (int64_t first = 0; first < outputs; first += OUTPUTS_AT_ONCE) {
        const int64_t count = lks_min(OUTPUTS_AT_ONCE, outputs - first);
        (matrix.line_stride == 1 ? sum_across : sum_along)(scratch, lines_from(matrix, first, 0), x,
                                                           count, p->depth);
        update_rows((elem *)p->c + first * c_stride, c_stride, scratch, 1, count, 1, scaling_of(p));
    }
}

#endif
