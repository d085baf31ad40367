/* One panel of one block of C, by the loop nest of BLIS.
 *
 * The panel is cut into slices of k. For each slice, the block's rows of A are packed into strips
 * one tile high, and its columns of B, a band at a time, into strips one tile wide. A band stays in
 * the second-level cache, and a strip of A in the first, while a micro-kernel multiplies them.
 * Between slices a tile's sums wait in scratch, so each is one unbroken chain of fma, as the
 * contract asks. A factor that is used too little to repay packing is read where it lies. */
#include "cpu/matrix_vector_tmpl.h"
#include "cpu/strips_tmpl.h"
#include "cpu/tiles_tmpl.h"

#include <stdlib.h>

enum {
    SLICE = 2048 / ELEM_BYTES,
    BAND = VECTOR_BYTES == 64 ? 256 : 96, /* in columns */
    ROWS_AT_ONCE = 96,                    /* are packed, if they are neighbours */
    STRIDED_ROWS = 8, /* enough to hide the latency of fma, and few enough to address */
    THIN_SLICE = 16,
    NEAR_BYTES = 32 << 10,
};

static void pack_a(elem *to, struct factor from, int64_t rows, int64_t depth)
{
    pack(to, from, rows, depth, TILE_ROWS);
}

static void pack_b(elem *to, struct factor from, int64_t columns, int64_t depth)
{
    pack(to, from, columns, depth, TILE_COLUMNS);
}

LKS_INLINE int64_t round_up(int64_t n, int64_t unit)
{
    return lks_divide_up(n, unit) * unit;
}

/* Moves on to the rows of C below. */
LKS_INLINE void descend(struct tiles *t, int64_t rows)
{
    if (t->c)
        t->c += rows * t->c_stride;
    if (t->sums)
        t->sums += rows * round_up(t->columns, TILE_COLUMNS);
}

/* The last two strips share their rows evenly, since a low tile waits for its own sums. */
LKS_INLINE void multiply_in_place(struct tiles *t, struct factor a, int64_t rows)
{
    const int64_t most = t->columns <= LANES ? STRIDED_ROWS : lks_min(STRIDED_ROWS, TILE_ROWS);
    for (int64_t i = 0;;) {
        const int64_t left = rows - i, height = left <= most ? left : lks_min(most, (left + 1) / 2);
        t->a = lines_from(a, i, 0);
        strided_kernels[height](t);
        descend(t, height);
        if ((i += height) == rows)
            return;
    }
}

/* Strips are packed just before their first use, which then finds them in the cache. */
static void multiply_packed(struct tiles *t, struct factor a, int64_t rows, elem *strips,
                            bool first_band, bool only_band)
{
    const int64_t at_once = a.line_stride == 1 ? ROWS_AT_ONCE : TILE_ROWS;
    for (int64_t first = 0; first < rows; first += at_once) {
        const int64_t count = lks_min(at_once, rows - first);
        elem *packed = strips + (only_band ? 0 : first * t->depth);
        if (first_band)
            pack_a(packed, lines_from(a, first, 0), count, t->depth);
        for (int64_t i = 0; i < count; i += TILE_ROWS) {
            const int64_t height = lks_min(TILE_ROWS, count - i);
            const bool whole = height == TILE_ROWS && t->b_step == TILE_COLUMNS;
            t->a = (struct factor){packed + i * t->depth, 1, TILE_ROWS};
            (whole ? KERNEL(matmul_packed) : strided_kernels[height])(t);
            descend(t, height);
        }
    }
}

static void KERNEL(matmul_nest)(const struct product *p, const struct matmul_plan *plan,
                                void *scratch)
{
    struct tiles t;
    t.c_stride = p->c_stride;
    t.scaling = scaling_of(p);
    for (int64_t k = 0; k < p->depth; k += plan->slice) {
        t.depth = lks_min(plan->slice, p->depth - k);
        t.resumes = k > 0;
        t.sums = t.depth < p->depth ? scratch : NULL;
        for (int64_t first = 0; first < p->columns; first += plan->band) {
            t.columns = lks_min(plan->band, p->columns - first);
            t.c = k + t.depth == p->depth ? (elem *)p->c + first : NULL;
            t.b = entry(p->b, first, k);
            t.b_step = p->b.k_stride;
            t.b_tile_step = TILE_COLUMNS;
            if (plan->packs_b) {
                elem *band = (elem *)scratch + plan->b_at;
                pack_b(band, lines_from(p->b, first, k), t.columns, t.depth);
                t.b = band;
                t.b_step = TILE_COLUMNS;
                t.b_tile_step = TILE_COLUMNS * t.depth;
            }
            if (plan->packs_a)
                multiply_packed(&t, lines_from(p->a, 0, k), p->rows, (elem *)scratch + plan->a_at,
                                first == 0, t.columns == p->columns);
            else
                multiply_in_place(&t, lines_from(p->a, 0, k), p->rows);
        }
    }
}

/* With no panels, C is only scaled. */
static void KERNEL(matmul_scale)(const struct product *p, const struct matmul_plan *plan,
                                 void *scratch)
{
    (void)plan, (void)scratch;
    const struct scaling by = scaling_of(p);
    for (int64_t i = 0; i < p->rows; i++) {
        elem *c = (elem *)p->c + i * p->c_stride;
        for (int64_t j = 0; j < p->columns; j++)
            c[j] = by.beta == 0 ? by.zero : canonical(by.beta * c[j]);
    }
}

/* Whether a walk along k through neighbouring lines keeps to the first-level cache. */
LKS_INLINE bool is_near(struct factor lines, int64_t depth)
{
    return llabs(lines.k_stride) <= NEAR_BYTES / ELEM_BYTES &&
           llabs(lines.k_stride) * depth <= NEAR_BYTES / ELEM_BYTES;
}

static void plan_nest(const struct product *p, struct matmul_plan *plan)
{
    plan->multiply = KERNEL(matmul_nest);
    plan->slice = SLICE;
    plan->band = BAND;
    plan->packs_a =
        p->a.k_stride == 1 ? p->columns > 256 && p->rows > 12 : !is_near(p->a, p->depth);
    plan->packs_b = p->b.line_stride != 1 || !is_near(p->b, p->depth);
    if (p->b.line_stride == 1 && plan->packs_b && p->rows <= 12) {
        plan->packs_a = plan->packs_b = false;
        plan->slice = THIN_SLICE;
        plan->band = 1024;
    }

    const int64_t depth = lks_min(p->depth, plan->slice);
    const int64_t columns = round_up(p->columns, TILE_COLUMNS);
    const int64_t rows = p->columns > plan->band ? p->rows : lks_min(p->rows, ROWS_AT_ONCE);
    plan->b_at = depth < p->depth ? p->rows * columns : 0;
    plan->a_at = plan->b_at + (plan->packs_b ? lks_min(columns, plan->band) * depth : 0);
    plan->scratch_bytes =
        (plan->a_at + (plan->packs_a ? round_up(rows, TILE_ROWS) * depth + LANES : 0)) * ELEM_BYTES;
}

static void make_plan(const struct product *p, struct matmul_plan *plan)
{
    if (p->depth == 0) {
        *plan = (struct matmul_plan){.multiply = KERNEL(matmul_scale)};
    } else if (p->rows == 1 || p->columns == 1) {
        const int64_t outputs = lks_min(p->rows * p->columns, OUTPUTS_AT_ONCE);
        *plan = (struct matmul_plan){.multiply = KERNEL(matmul_vector),
                                     .scratch_bytes = round_up(outputs, LANES) * ELEM_BYTES};
    } else {
        plan_nest(p, plan);
    }
}

static void add_sums(const struct product *p, const void *sums)
{
    update_rows(p->c, p->c_stride, sums, p->columns, p->rows, p->columns, scaling_of(p));
}

const struct matmul_kernels KERNEL(matmul) = {TILE_ROWS, TILE_COLUMNS, make_plan, add_sums};
