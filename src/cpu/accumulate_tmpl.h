/* Reductions in no particular order, by a few vectors side by side. */
#ifndef LKS_CPU_ACCUMULATE_TMPL_H
#define LKS_CPU_ACCUMULATE_TMPL_H

#include "cpu/tree_tmpl.h"

enum { ACCUMULATORS = 4, STEP = ACCUMULATORS * LANES, LONG_BYTES = 4096 };

/* How many elements in front of a row's first may be read. */
LKS_INLINE int64_t room_before(const struct fold_tile *tile, struct range row)
{
    return tile->offsets ? row.begin : 0;
}

/* The last n % LANES elements of in[0..n), and `filler` in the other lanes. It needs n + room >=
 * LANES. */
LKS_INLINE vector load_last(const input *in, int64_t n, elem filler)
{
    return SELECT(lanes_from(LANES - (n & (LANES - 1))), load_input(in + n - LANES), splat(filler));
}

/* The total of in[0..n), in front of which `room` elements may be read. */
LKS_INLINE elem accumulate(lks_op op, const input *in, int64_t n, int64_t room)
{
    if (n + room < LANES) {
        elem total = identity(op);
        for (int64_t i = 0; i < n; i++) {
            total = combine(op, total, (elem)in[i]);
            KEEP_SCALAR;
        }
        return total;
    }
    vector total = load_last(in, n, identity(op));
    const int64_t ahead = lks_lookahead();
    int64_t i = 0;
    if (n >= STEP) {
        vector totals[ACCUMULATORS];
        UNROLL
        for (int j = 0; j < ACCUMULATORS; j++)
            totals[j] = splat(identity(op));
        const bool hints = n * sizeof(input) < LONG_BYTES || lks_hints_help();
        for (; i + STEP <= n; i += STEP) {
            if (hints)
                lks_prefetch(in + i, ahead, STEP * sizeof(input));
            UNROLL
            for (int64_t j = 0; j < ACCUMULATORS; j++)
                totals[j] = combine_vectors(op, totals[j], load_input(in + i + j * LANES));
        }
        UNROLL
        for (int j = 0; j < ACCUMULATORS; j++)
            total = combine_vectors(op, total, totals[j]);
    }
    lks_prefetch(in + i, ahead, STEP * sizeof(input));
    for (; i + LANES <= n; i += LANES)
        total = combine_vectors(op, total, load_input(in + i));
    return lanes_total(op, total);
}

#endif
