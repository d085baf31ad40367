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

enum {
    SLICE = 2048 / ELEM_BYTES,
    BAND = VECTOR_BYTES == 64 ? 256 : 96, /* in columns */
    ROWS_AT_ONCE = 96,                    /* are packed, if they are neighbours */
    STRIDED_ROWS = 8, /* enough to hide the latency of fma, and few enough to address */
};

/* For products that are skinny or small. */
enum {
    FEW_ROWS = 24,
    FEW_COLUMNS = 96,
    SMALL_A = (128 << 10) / ELEM_BYTES, /* stays in the second-level cache beside a band */
    LONG_SLICE = 1024, /* rows of A that are read in place come from memory in long runs */
    SHORT_SLICE = 128, /* what is packed for a single band stays near */
    THIN_SLICE = 8,    /* rows of B that are read in place are as many streams */
    STREAM_COLUMNS = 2048,
    LONG_ROW = 2048 / ELEM_BYTES,   /* of B: a shorter one makes no stream */
    NEAR = (32 << 10) / ELEM_BYTES, /* elements in the first-level cache */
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
    for (int64_t left = rows; left > 0;) {
        const int64_t height = left <= most ? left : lks_min(most, (left + 1) / 2);
        t->a = lines_from(a, rows - left, 0);
        strided_kernels[height](t);
        descend(t, height);
        left -= height;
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

/* Few rows of A by long rows of B. Their sums wait so often that they have to stay in the cache. */
static void KERNEL(matmul_stream)(const struct product *p, const struct matmul_plan *plan,
                                  void *scratch)
{
    struct product part = *p;
    for (int64_t first = 0; first < p->columns; first += plan->band) {
        part.b = lines_from(p->b, first, 0);
        part.c = (elem *)p->c + first;
        part.columns = lks_min(plan->band, p->columns - first);
        KERNEL(matmul_nest)(&part, plan, scratch);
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

/* Whether a walk along k is as dense as a strip, or all that it passes fits the cache. */
LKS_INLINE bool is_near(struct factor lines, int64_t depth)
{
    const int64_t step = lks_max(lines.k_stride, -lines.k_stride);
    return step <= TILE_COLUMNS || (step <= NEAR && step * depth <= NEAR);
}

static void choose_blocking(const struct product *p, struct matmul_plan *plan)
{
    const bool few_rows = p->rows <= FEW_ROWS, few_columns = p->columns <= FEW_COLUMNS;
    const bool far_b = !is_near(p->b, p->depth);
    *plan = (struct matmul_plan){.multiply = KERNEL(matmul_nest), .slice = SLICE, .band = BAND};
    if (few_rows && p->b.line_stride == 1 && far_b && p->columns >= LONG_ROW) {
        plan->multiply = KERNEL(matmul_stream);
        plan->slice = THIN_SLICE;
        plan->band = STREAM_COLUMNS;
        return;
    }
    plan->packs_b = p->b.line_stride != 1 || far_b;
    if (p->a.k_stride == 1) {
        plan->packs_a = !few_rows && !few_columns && p->rows > SMALL_A / p->depth;
        plan->slice = few_columns && !few_rows ? LONG_SLICE : SLICE;
    } else {
        plan->packs_a = !is_near(p->a, p->depth);
        plan->slice = few_columns && plan->packs_a ? SHORT_SLICE : SLICE;
    }
}

static void plan_nest(const struct product *p, struct matmul_plan *plan)
{
    choose_blocking(p, plan);
    const int64_t depth = lks_min(p->depth, plan->slice);
    const int64_t columns = round_up(p->columns, TILE_COLUMNS), band = lks_min(columns, plan->band);
    const int64_t waiting = plan->multiply == KERNEL(matmul_stream) ? band : columns;
    const int64_t rows = p->columns > plan->band ? p->rows : lks_min(p->rows, ROWS_AT_ONCE);
    plan->b_at = depth < p->depth ? p->rows * waiting : 0;
    plan->a_at = plan->b_at + (plan->packs_b ? band * depth : 0);
    plan->scratch_bytes =
        (plan->a_at + (plan->packs_a ? round_up(rows, TILE_ROWS) * depth + LANES : 0)) * ELEM_BYTES;
}

/* A single ragged tile then takes less time than the kernel for vectors does to start. */
LKS_INLINE bool is_tiny(const struct product *p)
{
    return p->rows * p->columns <= STRIDED_ROWS && p->depth <= STRIDED_ROWS;
}

static void make_plan(const struct product *p, struct matmul_plan *plan)
{
    if (p->depth == 0) {
        *plan = (struct matmul_plan){.multiply = KERNEL(matmul_scale)};
    } else if ((p->rows == 1 || p->columns == 1) && !is_tiny(p)) {
        const int64_t sums = round_up(lks_min(p->rows * p->columns, OUTPUTS_AT_ONCE), LANES);
        *plan = (struct matmul_plan){.multiply = KERNEL(matmul_vector),
                                     .scratch_bytes = (sums + p->depth) * ELEM_BYTES,
                                     .b_at = sums};
    } else {
        plan_nest(p, plan);
    }
}

static void add_sums(const struct product *p, const void *sums)
{
    update_rows(p->c, p->c_stride, sums, p->columns, p->rows, p->columns, scaling_of(p));
}

const struct matmul_kernels KERNEL(matmul) = {TILE_ROWS, TILE_COLUMNS, make_plan, add_sums};
