/* Reduces or scans columns, one to a lane, by blocks of a few rows.
 *
 * The state is a binary counter of rows: each level has the total of its block, and the value at
 * that block's end. A block never writes a level that it reads, so vectors may overlap. */
#ifndef LKS_CPU_COLUMNS_TMPL_H
#define LKS_CPU_COLUMNS_TMPL_H

#include "cpu/tree_tmpl.h"

/* What a block of rows reads and writes. Each has an entry for every column. */
struct block {
    const input *in;
    elem *out;
    const elem *previous; /* the value before the block; NULL if there is none */
    const elem *start;    /* that before the siblings which it merges with; likewise */
    const elem *siblings; /* their totals, smallest first */
    int merges;
    elem *level;     /* receives the merged total, and in its second row the new value */
    const elem *end; /* as in the tile, for its last block */
    elem *results;
};

LKS_INLINE int64_t pitch_of(const struct fold_tile *tile)
{
    return lks_column_pitch(tile->lines * (int64_t)sizeof(elem)) / (int64_t)sizeof(elem);
}

/* The level of the block that ends at `position`. */
LKS_INLINE elem *level_at(const struct fold_tile *tile, int64_t position)
{
    return (elem *)tile->state + 2 * __builtin_ctzll((uint64_t)position) * pitch_of(tile);
}

LKS_INLINE const elem *value_at(const struct fold_tile *tile, int64_t position)
{
    return position ? level_at(tile, position) + pitch_of(tile) : tile->start;
}

/* The block of `size` rows from `row` on, which may be cut short if order does not matter. */
LKS_INLINE struct block block_at(const struct fold_tile *tile, bool scans, int64_t row, int size)
{
    const int64_t begin = tile->position + row, end = begin + size;
    const bool last = row + size >= tile->n;
    return (struct block){
        .in = (const input *)tile->in + row * tile->in_stride,
        .out = scans ? (elem *)tile->out + row * tile->out_stride : NULL,
        .previous = value_at(tile, begin),
        .start = value_at(tile, end & (end - 1)),
        .siblings = level_at(tile, size),
        .merges = __builtin_ctzll((uint64_t)end) - __builtin_ctz((unsigned)size),
        .level = level_at(tile, end),
        .end = last ? tile->end : NULL,
        .results = last ? tile->results : NULL,
    };
}

LKS_INLINE vector load_value(lks_op op, const elem *values, int64_t column)
{
    return values ? load(values + column) : splat(identity(op));
}

LKS_INLINE vector load_row(const struct fold_tile *tile, const struct block *block, int64_t row,
                           int64_t column)
{
    const input *in = block->in + row * tile->in_stride + column;
    lks_prefetch(in, tile->ahead, 1);
    return load_input(in);
}

/* Writes a row of a scan, given the values before and after its element. */
LKS_INLINE void write_row(lks_op op, const struct fold_tile *tile, const struct block *block,
                          int64_t row, int64_t column, vector before, vector after)
{
    if (row == 0 && !block->previous)
        before = splat(empty_value(op));
    store(block->out + row * tile->out_stride + column,
          canonical_vector(tile->exclusive ? before : after));
}

/* Both return the new value of the vector at `column`. */
LKS_INLINE vector fold_in_turn(lks_op op, const struct fold_tile *tile, const struct block *block,
                               int64_t rows, int64_t column)
{
    vector value = load_value(op, block->previous, column);
#pragma GCC unroll 1
    for (int64_t row = 0; row < rows; row++) {
        const vector before = value;
        value = combine_vectors(op, value, load_row(tile, block, row, column));
        if (block->out)
            write_row(op, tile, block, row, column, before, value);
    }
    return value;
}

LKS_INLINE vector fold_as_tree(lks_op op, const struct fold_tile *tile, const struct block *block,
                               int rows, int64_t column)
{
    /* Fenwick's layout: totals[i] covers the i & -i rows before row i. */
    vector totals[COLUMN_GRANULE + 1], values[COLUMN_GRANULE + 1];
    UNROLL
    for (int i = 1; i <= rows; i++) {
        totals[i] = load_row(tile, block, i - 1, column);
        UNROLL
        for (int k = 0; k < __builtin_ctz(COLUMN_GRANULE); k++)
            if (i % (2 << k) == 0)
                totals[i] = combine_vectors(op, totals[i - (1 << k)], totals[i]);
    }
    vector total = totals[rows];
    for (int k = 0; k < block->merges; k++)
        total = combine_vectors(op, load(block->siblings + 2 * k * pitch_of(tile) + column), total);
    store(block->level + column, total);
    const vector value = combine_vectors(op, load_value(op, block->start, column), total);

    if (block->out) {
        values[0] = load_value(op, block->previous, column);
        values[rows] = block->end ? load(block->end + column) : value;
        UNROLL
        for (int i = 1; i <= rows; i++) {
            if (i < rows)
                values[i] = combine_vectors(op, values[i & (i - 1)], totals[i]);
            write_row(op, tile, block, i - 1, column, values[i - 1], values[i]);
        }
    }
    return value;
}

/* Folds the blocks of `size` rows from `row` on, and returns where they end. */
LKS_INLINE int64_t fold_blocks(lks_op op, const struct fold_tile *tile, bool scans, int64_t row,
                               int size)
{
    for (; row + (order_matters(op) ? size : 1) <= tile->n; row += size) {
        const struct block block = block_at(tile, scans, row, size);
        if (scans && !block.out)
            __builtin_unreachable();
        for (int64_t next = 0; next < tile->lines; next += LANES) {
            const int64_t column = vector_at(tile, next);
            const vector value =
                order_matters(op)
                    ? fold_as_tree(op, tile, &block, size, column)
                    : fold_in_turn(op, tile, &block, lks_min(size, tile->n - row), column);
            if (block.results)
                store(block.results + column, canonical_vector(value));
            else
                store(block.level + pitch_of(tile) + column, value);
        }
    }
    return row;
}

/* The tile comes by value, so that the compiler knows that no store changes it. */
LKS_INLINE void fold_columns(lks_op op, const struct fold_tile tile, bool scans)
{
    int64_t row = fold_blocks(op, &tile, scans, 0, COLUMN_GRANULE);
    if (order_matters(op)) {
        row = fold_blocks(op, &tile, scans, row, 4);
        row = fold_blocks(op, &tile, scans, row, 2);
        fold_blocks(op, &tile, scans, row, 1);
    }
}

#endif
