/* Matmul's micro-kernels. Each multiplies a few rows of A by a band of B, a tile of registers at a
 * time. There is one for every number of rows, which takes its factors with any strides, packed or
 * where they lie, and one for whole packed strips. */
#ifndef LKS_CPU_TILES_TMPL_H
#define LKS_CPU_TILES_TMPL_H

#include "cpu/product_tmpl.h"

/* A tile takes three quarters of the vector registers. */
#if VECTOR_BYTES == 64 || defined __aarch64__
#define EACH_HEIGHT(X) X(1) X(2) X(3) X(4) X(5) X(6) X(7) X(8) X(9) X(10) X(11) X(12)
enum { TILE_ROWS = 12, MOST_ROWS = 12 };
#else
#define EACH_HEIGHT(X) X(1) X(2) X(3) X(4) X(5) X(6) X(7) X(8)
enum { TILE_ROWS = 6, MOST_ROWS = 8 }; /* the taller ones are only one vector wide */
#endif
enum { ROW_VECTORS = 2, TILE_COLUMNS = ROW_VECTORS * LANES };

/* A row of tiles, over one slice of k. */
struct tiles {
    struct factor a;
    const elem *b;
    int64_t b_step, b_tile_step; /* to the next k, and to the next tile */
    int64_t depth, columns;
    elem *sums;   /* wait here between the slices of a panel, tile after tile */
    bool resumes; /* unless this is the first slice */
    elem *c;      /* NULL unless it is the last */
    int64_t c_stride;
    struct scaling scaling;
};

/* Constants in each copy of the kernel, but for `lanes` in a ragged tile. */
struct tile_shape {
    int rows, vectors;
    int64_t lanes; /* in the last vector of a row */
    bool packed;
};

struct tile {
    vector at[MOST_ROWS][ROW_VECTORS];
};

LKS_INLINE int64_t lanes_of(struct tile_shape shape, int j)
{
    return j == shape.vectors - 1 ? shape.lanes : LANES;
}

/* One k. */
LKS_INLINE void step(struct tile *tile, struct tile_shape shape, const elem *a, int64_t row_stride,
                     const elem *b)
{
    vector from_b[ROW_VECTORS];
    UNROLL
    for (int j = 0; j < shape.vectors; j++)
        from_b[j] = load_some(b + j * LANES, lanes_of(shape, j));
    UNROLL
    for (int i = 0; i < shape.rows; i++) {
        UNROLL
        for (int j = 0; j < shape.vectors; j++)
            tile->at[i][j] = shape.packed
                                 ? fused_entry(a, i, from_b[j], tile->at[i][j])
                                 : fused_scalar(a[i * row_stride], from_b[j], tile->at[i][j]);
    }
}

LKS_INLINE void add_packed(struct tile *tile, struct tile_shape shape, const elem *a, const elem *b,
                           int64_t depth)
{
    const int64_t strip_bytes = depth * TILE_ROWS * ELEM_BYTES;
#pragma GCC unroll 4
    for (int64_t k = 0; k < depth; k++, a += TILE_ROWS, b += TILE_COLUMNS) {
        lks_prefetch_far(a, strip_bytes, 1); /* the next strip */
        step(tile, shape, a, 1, b);
    }
}

LKS_INLINE void add_strided(struct tile *tile, struct tile_shape shape, const struct tiles *t,
                            const elem *b)
{
    const struct factor a = t->a;
    const int64_t b_step = t->b_step;
    for (int64_t k = 0; k < t->depth; k++)
        step(tile, shape, entry(a, 0, k), a.line_stride, b + k * b_step);
}

/* From sums that waited, or from +0 if that is NULL. */
LKS_INLINE void begin_tile(struct tile *tile, struct tile_shape shape, const elem *sums)
{
    UNROLL
    for (int i = 0; i < shape.rows; i++) {
        UNROLL
        for (int j = 0; j < shape.vectors; j++)
            tile->at[i][j] = sums ? load(sums + i * TILE_COLUMNS + j * LANES) : splat(0);
    }
}

LKS_INLINE void suspend_tile(const struct tile *tile, struct tile_shape shape, elem *sums)
{
    UNROLL
    for (int i = 0; i < shape.rows; i++) {
        UNROLL
        for (int j = 0; j < shape.vectors; j++)
            store(sums + i * TILE_COLUMNS + j * LANES, tile->at[i][j]);
    }
}

LKS_INLINE void update_tile(const struct tile *tile, struct tile_shape shape, elem *c,
                            int64_t c_stride, struct scaling scaling, bool reads_c)
{
    UNROLL
    for (int i = 0; i < shape.rows; i++) {
        UNROLL
        for (int j = 0; j < shape.vectors; j++)
            update(c + i * c_stride + j * LANES, tile->at[i][j], lanes_of(shape, j), scaling,
                   reads_c);
    }
}

SPECIALISED void multiply_tile(const struct tiles *t, int64_t index, struct tile_shape shape)
{
    const int64_t size = shape.rows * TILE_COLUMNS, column = index * TILE_COLUMNS;
    struct tile tile;
    begin_tile(&tile, shape, t->resumes ? t->sums + index * size : NULL);

    const elem *b = t->b + index * t->b_tile_step;
    if (shape.packed) {
        /* The next tile's sums, and this one's rows of C, which may end in a further line. */
        lks_prefetch(t->sums, (index + 1) * size * ELEM_BYTES, size * ELEM_BYTES);
        for (int i = 0; t->c && i < shape.rows; i++)
            lks_prefetch(t->c + i * t->c_stride + column, 0, TILE_COLUMNS * ELEM_BYTES + 1);
        add_packed(&tile, shape, t->a.data, b, t->depth);
    } else {
        add_strided(&tile, shape, t, b);
    }

    if (!t->c)
        suspend_tile(&tile, shape, t->sums + index * size);
    else if (t->scaling.beta == 0)
        update_tile(&tile, shape, t->c + column, t->c_stride, t->scaling, false);
    else
        update_tile(&tile, shape, t->c + column, t->c_stride, t->scaling, true);
}

LKS_INLINE void multiply_tiles(const struct tiles *t, int rows, bool packed)
{
    const int64_t whole = t->columns / TILE_COLUMNS, rest = t->columns % TILE_COLUMNS;
    for (int64_t index = 0; rows <= TILE_ROWS && index < whole; index++)
        multiply_tile(t, index, (struct tile_shape){rows, 2, LANES, packed});
    if (rows <= TILE_ROWS && rest > LANES)
        multiply_tile(t, whole, (struct tile_shape){rows, 2, rest - LANES, packed});
    else if (rest > 0)
        multiply_tile(t, whole, (struct tile_shape){rows, 1, rest, packed});
}

typedef void tiles_kernel(const struct tiles *tiles);

__attribute__((noinline)) static void KERNEL(matmul_packed)(const struct tiles *tiles)
{
    multiply_tiles(tiles, TILE_ROWS, true);
}

#define DEFINE(rows)                                                                               \
    static void KERNEL(matmul_rows##rows)(const struct tiles *tiles)                               \
    {                                                                                              \
        multiply_tiles(tiles, rows, false);                                                        \
    }
EACH_HEIGHT(DEFINE)

#define NAME(rows) [rows] = KERNEL(matmul_rows##rows),
static tiles_kernel *const strided_kernels[] = {EACH_HEIGHT(NAME)};

#endif
