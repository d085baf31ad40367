/* Where order matters, the counter takes blocks of the tree in falling sizes: tiles of tiles,
 * tiles, vectors, then single elements. Elsewhere a few vectors accumulate side by side. */
#include "cpu/tree_tmpl.h"

enum { ACCUMULATORS = 4, STEP = ACCUMULATORS * LANES, TILE_OF_TILES = TILE_VECTORS * TILE };

/* The total of n elements, a multiple of STEP, in no particular order. */
LKS_INLINE elem accumulate(lks_op op, const input *in, int64_t n)
{
    vector totals[ACCUMULATORS];
    UNROLL
    for (int j = 0; j < ACCUMULATORS; j++)
        totals[j] = splat(identity(op));
    for (int64_t i = 0; i < n; i += STEP) {
        lks_prefetch(in + i, PREFETCH_BYTES, STEP * sizeof(input));
        UNROLL
        for (int64_t j = 0; j < ACCUMULATORS; j++)
            totals[j] = combine_vectors(op, totals[j], load_input(in + i + j * LANES));
    }
    UNROLL
    for (int j = 1; j < ACCUMULATORS; j++)
        totals[0] = combine_vectors(op, totals[0], totals[j]);
    return lanes_total(op, totals[0]);
}

/* The totals of the tile at element i. */
LKS_INLINE vector tile_totals(lks_op op, const input *in, int64_t i, elem *notes)
{
    vector left[TILE_VECTORS];
    lks_prefetch(in + i, PREFETCH_BYTES, TILE * sizeof(input));
    const vector totals = tile_up(op, in + i, left);
    if (notes)
        store(notes + i / ELEMENTS_PER_NOTE, totals);
    return totals;
}

/* The total of the TILE_OF_TILES elements from i on, whose tiles' totals make a tile in turn. */
LKS_INLINE elem tile_of_tiles(lks_op op, const input *in, int64_t i, elem *notes)
{
    vector totals[TILE_VECTORS], left[TILE_VECTORS];
#pragma GCC unroll 1
    for (int64_t j = 0; j < TILE_VECTORS; j++)
        totals[j] = tile_totals(op, in, i + j * TILE, notes);
    return lanes_total(op, leaves_up(op, totals, left));
}

LKS_INLINE elem reduce(lks_op op, elem start, const input *in, int64_t n, elem *notes)
{
    struct counter counter;
    counter_start(&counter, start);
    int64_t i = 0;
    if (order_matters(op)) {
        for (; i + TILE_OF_TILES <= n; i += TILE_OF_TILES)
            counter_push(op, &counter, i / TILE_OF_TILES, tile_of_tiles(op, in, i, notes));
        for (; i + TILE <= n; i += TILE)
            counter_push(op, &counter, i / TILE, lanes_total(op, tile_totals(op, in, i, notes)));
        for (; i + LANES <= n; i += LANES)
            counter_push(op, &counter, i / LANES, lanes_total(op, load_input(in + i)));
    } else if (n >= STEP) {
        i = n - n % STEP;
        counter_push(op, &counter, 0, accumulate(op, in, i));
    }
    for (; i < n; i++)
        counter_push(op, &counter, i, (elem)in[i]);
    return counter.value;
}

reduce_kernel KERNEL(reduce);
void KERNEL(reduce)(lks_op op, const void *start, const void *in, int64_t n, void *out, void *notes)
{
    if (n == 0 && !start) {
        write_value(out, empty_value(op));
        return;
    }
#define CASE(OP)                                                                                   \
    case OP:                                                                                       \
        if (serves(OP))                                                                            \
            write_value(out, reduce(OP, read_value(OP, start), in, n, notes));                     \
        break;
    switch (op) {
        LKS_OPS(CASE)
    default: break;
    }
}
