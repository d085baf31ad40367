/* Float sums and products of rows that are shorter than a vector. A square of them is transposed,
 * so that each lane has a row. */
#include "cpu/square_tmpl.h"

/* The total of `size` vectors, a power of two. */
LKS_INLINE vector block_total(lks_op op, const vector *block, int size)
{
    vector heap[LANES];
    UNROLL
    for (int i = 0; i < LANES / 2; i++)
        if (i < size)
            heap[size + i] = block[i];
    UNROLL
    for (int i = LANES / 2 - 1; i > 0; i--)
        if (i < size)
            heap[i] = combine_vectors(op, heap[2 * i], heap[2 * i + 1]);
    return heap[1];
}

LKS_INLINE void fold_stubs(lks_op op, const struct fold_tile tile)
{
    for (int64_t first = 0; first < tile.lines; first += LANES) {
        const int64_t count = lks_min(tile.lines - first, LANES);
        const struct square square = load_transposed((const elem *)tile.in + first * tile.in_stride,
                                                     tile.in_stride, LANES, LANES);
        vector value =
            tile.start ? load_first((const elem *)tile.start + first, count) : splat(identity(op));
        UNROLL
        for (int level = __builtin_ctz(LANES) - 1; level >= 0; level--)
            if (tile.n >> level & 1)
                value = combine_vectors(
                    op, value, block_total(op, square.at + (tile.n & -(2 << level)), 1 << level));
        store_first((elem *)tile.results + first, value, count);
    }
}

tile_kernel KERNEL(stubs);

void KERNEL(stubs)(const struct fold_tile *tile)
{
    if (tile->op == LKS_SUM)
        fold_stubs(LKS_SUM, *tile);
    else
        fold_stubs(LKS_PROD, *tile);
}
