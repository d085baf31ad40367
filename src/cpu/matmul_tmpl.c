/* One block of C, by the loop nest of BLIS.
 *
 * k is cut into the contract's panels, and those into slices. For each slice, the block's rows of A
 * are packed into strips one tile high, and its columns of B, a band at a time, into strips one
 * tile wide. A band stays in the second-level cache, and a strip of A in the first, while the
 * micro-kernel multiplies two strips into a tile of registers. Between the slices of a panel a
 * tile's sums wait in scratch, so each is one unbroken chain of fma, as the contract asks. */
#include "cpu/memory.h"
#include "cpu/vector_tmpl.h"

/* A tile takes three quarters of the registers: 32 with AVX-512, else 16. */
enum {
    TILE_ROWS = VECTOR_BYTES == 64 ? 12 : 6,
    ROW_VECTORS = 2,
    TILE_COLUMNS = ROW_VECTORS * LANES,
    TILE = TILE_ROWS * TILE_COLUMNS,
    SLICE = 2048 / sizeof(elem),
    BAND = VECTOR_BYTES == 64 ? 256 : 96, /* in columns */
};

/* The rows of A or the columns of B, from some element on. */
struct factor {
    const elem *data;
    int64_t line_stride, k_stride;
};

/* A block's operands, from its first element on. */
struct product {
    struct factor a, b;
    elem *c;
    int64_t c_stride, rows, columns;
    elem alpha, beta;
};

static elem *element(const struct matrix *matrix, int64_t index, int64_t row, int64_t column)
{
    return (elem *)matrix->data + index * matrix->batch_stride + row * matrix->row_stride +
           column * matrix->column_stride;
}

static struct product product_of(const struct matmul_task *task, const struct matmul_block *block)
{
    const struct matrix *a = &task->a, *b = &task->b;
    struct product product = {
        .c = element(&task->c, block->matrix, block->row, block->column),
        .c_stride = task->c.row_stride,
        .rows = block->rows,
        .columns = block->columns,
        .alpha = (elem)task->alpha,
        .beta = (elem)task->beta,
    };
    if (task->k > 0) {
        product.a = (struct factor){element(a, block->matrix, block->row, 0), a->row_stride,
                                    a->column_stride};
        product.b = (struct factor){element(b, block->matrix, 0, block->column), b->column_stride,
                                    b->row_stride};
    }
    return product;
}

LKS_INLINE const elem *entry(struct factor lines, int64_t line, int64_t k)
{
    return lines.data + line * lines.line_stride + k * lines.k_stride;
}

LKS_INLINE struct factor lines_from(struct factor lines, int64_t line, int64_t k)
{
    return (struct factor){entry(lines, line, k), lines.line_stride, lines.k_stride};
}

LKS_INLINE elem scaled(elem beta, const elem *c)
{
    return beta == 0 ? 0 : beta * *c;
}

static void KERNEL(matmul_direct)(const struct matmul_task *task, const struct matmul_block *block)
{
    const struct product p = product_of(task, block);
    for (int64_t i = 0; i < p.rows; i++) {
        for (int64_t j = 0; j < p.columns; j++) {
            elem *c = p.c + i * p.c_stride + j, value = scaled(p.beta, c);
            for (int64_t k = 0; k < task->k;) {
                elem sum = 0;
                for (const int64_t end = lks_min(k + LKS_MATMUL_PANEL, task->k); k < end; k++)
                    sum = fused(*entry(p.a, i, k), *entry(p.b, j, k), sum);
                value = fused(p.alpha, sum, value);
            }
            *c = canonical(value);
        }
    }
}

/* Packs `count` lines into strips of `width`, in which the entries for one k are neighbours.
 * Zeros fill up the last strip; the sums that they enter are never used. */
LKS_INLINE void pack(elem *restrict to, struct factor from, int64_t count, int64_t depth,
                     int64_t width)
{
    const int64_t whole = count - count % width;
    if (from.line_stride == 1) {
        for (int64_t k = 0; k < depth; k++)
            for (int64_t line = 0; line < whole; line += width)
                memcpy(to + line * depth + k * width, entry(from, line, k),
                       (size_t)width * sizeof(elem));
    } else {
        for (int64_t line = 0; line < whole; line += width)
            for (int64_t k = 0; k < depth; k++)
                for (int64_t i = 0; i < width; i++)
                    to[line * depth + k * width + i] = *entry(from, line + i, k);
    }
    if (whole < count) {
        to += whole * depth;
        memset(to, 0, (size_t)(depth * width) * sizeof(elem));
        for (int64_t k = 0; k < depth; k++)
            for (int64_t i = 0; i < count - whole; i++)
                to[k * width + i] = *entry(from, whole + i, k);
    }
}

/* The micro-kernel: continues a tile's sums, or starts them, with two packed strips. */
static void multiply_strips(const elem *a, const elem *b, int64_t depth, bool resume, elem *sums)
{
    vector tile[TILE_ROWS * ROW_VECTORS];
    UNROLL
    for (int64_t i = 0; i < TILE / LANES; i++)
        tile[i] = resume ? load(sums + i * LANES) : splat(0);
    lks_prefetch(sums, TILE * sizeof(elem), TILE * sizeof(elem)); /* the next tile's */
    for (int64_t k = 0; k < depth; k++, a += TILE_ROWS, b += TILE_COLUMNS) {
        lks_prefetch_far(a, depth * TILE_ROWS * (int64_t)sizeof(elem), 1); /* the next strip */
        UNROLL
        for (int64_t i = 0; i < TILE / LANES; i++)
            tile[i] = fused_vectors(splat(a[i / ROW_VECTORS]), load(b + i % ROW_VECTORS * LANES),
                                    tile[i]);
    }
    UNROLL
    for (int64_t i = 0; i < TILE / LANES; i++)
        store(sums + i * LANES, tile[i]);
}

LKS_INLINE void prefetch_tile(const struct product *p, int64_t row, int64_t column)
{
    for (int64_t i = row; i < lks_min(row + TILE_ROWS, p->rows); i++)
        lks_prefetch(p->c + i * p->c_stride + column, 0, TILE_COLUMNS * sizeof(elem));
}

/* Adds a panel's sums to the tile of C at `row` and `column`. */
static void update(const struct product *p, int64_t row, int64_t column, const elem *sums)
{
    const int64_t rows = lks_min(TILE_ROWS, p->rows - row);
    const int64_t columns = lks_min(TILE_COLUMNS, p->columns - column);
    const elem alpha = p->alpha, beta = p->beta;
    for (int64_t i = 0; i < rows; i++, sums += TILE_COLUMNS) {
        elem *c = p->c + (row + i) * p->c_stride + column;
        int64_t j = 0;
        for (; j + LANES <= columns; j += LANES) {
            const vector old = beta == 0 ? splat(0) : beta * load(c + j);
            store(c + j, canonical_vector(fused_vectors(splat(alpha), load(sums + j), old)));
        }
        for (; j < columns; j++)
            c[j] = canonical(fused(alpha, sums[j], scaled(beta, c + j)));
    }
}

/* Where the packed operands and the sums lie in scratch, in elements. */
struct layout {
    int64_t a, b, sums, size;
    int64_t tile_step; /* 0 if k is one slice, and so no sums wait */
};

static struct layout layout_of(int64_t rows, int64_t columns, int64_t k)
{
    const int64_t down = lks_divide_up(rows, TILE_ROWS);
    const int64_t across = lks_divide_up(columns, TILE_COLUMNS), depth = lks_min(k, SLICE);
    struct layout at = {.sums = 0, .tile_step = k > SLICE ? TILE : 0};
    at.b = lks_max(down * across * at.tile_step, TILE);
    at.a = at.b + lks_min(across * TILE_COLUMNS, BAND) * depth;
    at.size = at.a + down * TILE_ROWS * depth;
    return at;
}

static int64_t scratch_bytes(int64_t rows, int64_t columns, int64_t k)
{
    return layout_of(rows, columns, k).size * (int64_t)sizeof(elem);
}

static void KERNEL(matmul_packed)(const struct matmul_task *task, const struct matmul_block *block,
                                  void *scratch)
{
    struct product p = product_of(task, block);
    const struct layout at = layout_of(p.rows, p.columns, task->k);
    elem *a = (elem *)scratch + at.a, *b = (elem *)scratch + at.b;
    for (int64_t k = 0; k < task->k; k += SLICE) {
        const int64_t depth = lks_min(SLICE, task->k - k);
        const bool resume = k % LKS_MATMUL_PANEL != 0;
        const bool ends_panel = k + depth == task->k || (k + depth) % LKS_MATMUL_PANEL == 0;
        elem *sums = (elem *)scratch + at.sums;
        pack(a, lines_from(p.a, 0, k), p.rows, depth, TILE_ROWS);
        for (int64_t band = 0; band < p.columns; band += BAND) {
            const int64_t columns = lks_min(BAND, p.columns - band);
            pack(b, lines_from(p.b, band, k), columns, depth, TILE_COLUMNS);
            for (int64_t i = 0; i < p.rows; i += TILE_ROWS) {
                for (int64_t j = 0; j < columns; j += TILE_COLUMNS, sums += at.tile_step) {
                    if (ends_panel)
                        prefetch_tile(&p, i, band + j);
                    multiply_strips(a + i * depth, b + j * depth, depth, resume, sums);
                    if (ends_panel)
                        update(&p, i, band + j, sums);
                }
            }
        }
        if (ends_panel)
            p.beta = 1;
    }
}

const struct matmul_kernels KERNEL(matmul) = {
    TILE_ROWS, TILE_COLUMNS, scratch_bytes, KERNEL(matmul_packed), KERNEL(matmul_direct),
};
