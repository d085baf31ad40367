/* Transposes LANES vectors in registers: first within each 16 bytes, where shuffles are cheapest,
 * and then by exchanging ever larger groups of lanes. */
#ifndef LKS_CPU_SQUARE_TMPL_H
#define LKS_CPU_SQUARE_TMPL_H

#include "cpu/fused_tmpl.h"

enum { GROUP = 16 / sizeof(elem) };

/* In each group, the lanes of two vectors in turn: those of its lower half, or its upper. */
#define LANE_ZIPPED(i, upper)                                                                      \
    ((i) / GROUP * GROUP + (i) % GROUP / 2 + (upper) * (GROUP / 2) + (i) % 2 * LANES)

/* Runs of `run` lanes of two vectors in turn: the even runs, or the odd. */
#define LANE_IN_RUNS(i, run, odd)                                                                  \
    (((i) % (run) + (i) / (2 * (run)) * 2 * (run) + (odd) * (run)) % LANES +                       \
     (i) / (run) % 2 * LANES)

LKS_INLINE vector alternate_runs(vector a, vector b, int run, bool odd)
{
    if (run == GROUP)
        return odd ? SHUFFLE(a, b, LANE_IN_RUNS, GROUP, 1) : SHUFFLE(a, b, LANE_IN_RUNS, GROUP, 0);
    return odd ? SHUFFLE(a, b, LANE_IN_RUNS, 2 * GROUP, 1)
               : SHUFFLE(a, b, LANE_IN_RUNS, 2 * GROUP, 0);
}

struct square {
    vector at[LANES];
};

LKS_INLINE struct square zip_groups(struct square in)
{
    struct square out;
    UNROLL
    for (int i = 0; i < LANES; i++) {
        const int first = i / GROUP * GROUP + i % GROUP / 2;
        const vector a = in.at[first], b = in.at[first + GROUP / 2];
        out.at[i] = i % 2 ? SHUFFLE(a, b, LANE_ZIPPED, 1) : SHUFFLE(a, b, LANE_ZIPPED, 0);
    }
    return out;
}

LKS_INLINE struct square exchange_runs(struct square in, int run)
{
    if (run >= LANES)
        return in;
    struct square out;
    UNROLL
    for (int i = 0; i < LANES; i++)
        out.at[i] = alternate_runs(in.at[i & ~run], in.at[(i | run) % LANES], run, i & run);
    return out;
}

/* Lane i of vector k is from[i * stride + k], for k < depth. Lanes from `lines` on repeat the last
 * line. */
SPECIALISED struct square load_transposed(const elem *from, int64_t stride, int64_t lines,
                                          int64_t depth)
{
    struct square square;
    UNROLL
    for (int i = 0; i < LANES; i++)
        square.at[i] = load_some(from + lks_min(i, lines - 1) * stride, depth);
    square = zip_groups(GROUP == 4 ? zip_groups(square) : square);
    return exchange_runs(exchange_runs(square, GROUP), 2 * GROUP);
}

#endif
