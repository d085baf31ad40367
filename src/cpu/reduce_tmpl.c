/* Where order matters, a row's counter takes tiles of tiles, and tiles. The smaller blocks that are
 * left are folded onto its value. */
#include "cpu/accumulate_tmpl.h"
#include "cpu/columns_tmpl.h"

enum {
    TILE_OF_TILES = TILE_VECTORS * TILE,
    TILE_LEVELS = __builtin_ctz(TILE),
    SHORT_LEVELS = 4, /* the blocks of a short segment have fewer than 2^this elements */
};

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

/* The total of 2^levels < LANES elements. */
LKS_INLINE elem scalars_total(lks_op op, const input *in, int levels)
{
    elem totals[LANES];
    UNROLL
    for (int i = 0; i < LANES / 2; i++)
        if (i < 1 << levels)
            totals[(1 << levels) + i] = (elem)in[i];
    UNROLL
    for (int i = LANES / 2 - 1; i > 0; i--)
        if (i < 1 << levels)
            totals[i] = combine(op, totals[2 * i], totals[2 * i + 1]);
    return totals[1];
}

/* The total of 2^levels < TILE_VECTORS vectors. A last vector is its own sibling until its lanes
 * are back in order. */
LKS_INLINE elem vectors_total(lks_op op, const input *in, int levels)
{
    vector totals[TILE_VECTORS], unused;
    const int count = 1 << levels;
    UNROLL
    for (int64_t i = 0; i < TILE_VECTORS / 2; i++)
        if (i < count)
            totals[count + i] = load_input(in + i * LANES);
    UNROLL
    for (int i = TILE_VECTORS / 2 - 1; i > 0; i--)
        if (i < count)
            totals[i] = parent(op, inputs_per_total(i) * count / TILE_VECTORS, totals[2 * i],
                               totals[2 * i + 1], &unused);
    vector total = totals[1];
    UNROLL
    for (int k = 0; k < LANE_LEVELS; k++)
        if (levels > 0 && k >= levels)
            total = parent(op, 2 << k, total, total, &unused);
    UNROLL
    for (int k = 0; k < LANE_LEVELS; k++)
        if (levels == 0 || k < levels)
            total = combine_vectors(op, total, swap_blocks(total, k));
    return total[0];
}

LKS_INLINE elem block_total(lks_op op, const input *in, int level)
{
    return level < LANE_LEVELS ? scalars_total(op, in, level)
                               : vectors_total(op, in, level - LANE_LEVELS);
}

/* Folds onto `value` the blocks of in[0..n) that are smaller than 2^levels <= TILE. Where lengths
 * are erratic a branch costs more than a block, so an absent block is read from `neutral`. */
LKS_INLINE elem fold_rest(lks_op op, elem value, const input *in, int64_t n, int levels,
                          const input *neutral)
{
    UNROLL
    for (int level = TILE_LEVELS - 1; level >= 0; level--) {
        const int64_t size = (int64_t)1 << level;
        if (level >= levels || !(neutral || (n & size)))
            continue;
        const input *block = in + (n & -2 * size);
        if (neutral) {
            __asm__("" : "+r"(block)); /* or the compiler brings the branch back */
            block = n & size ? block : neutral;
        }
        value = combine(op, value, block_total(op, block, level));
    }
    return value;
}

/* Takes in the whole tiles of in[0..n), which `position` elements precede. */
LKS_INLINE void push_tiles(lks_op op, struct counter *counter, int64_t position, const input *in,
                           int64_t n, elem *notes)
{
    for (int64_t i = 0; i + TILE <= n;) {
        const uint64_t at = (uint64_t)(position + i);
        if (i + TILE_OF_TILES <= n && at % TILE_OF_TILES == 0) {
            counter_push(op, counter, (int64_t)(at / TILE_OF_TILES),
                         tile_of_tiles(op, in, i, notes));
            i += TILE_OF_TILES;
        } else {
            counter_push(op, counter, (int64_t)(at / TILE),
                         lanes_total(op, tile_totals(op, in, i, notes)));
            i += TILE;
        }
    }
}

/* Resumes `counter`, unless it is NULL or the position is 0. Where order matters, the value that it
 * returns lacks the last n % TILE elements. */
__attribute__((noinline)) static elem reduce_bulk(lks_op op, const input *in, int64_t n,
                                                  struct counter *counter, int64_t position,
                                                  elem *notes)
{
    struct counter own;
    counter = counter ? counter : &own;
    if (position == 0)
        counter_start(counter, identity(op));
#define ACTION(OP)                                                                                 \
    if (order_matters(OP))                                                                         \
        push_tiles(OP, counter, position, in, n, notes);                                           \
    else                                                                                           \
        counter_push(OP, counter, 0, accumulate(OP, in, n, 0))
    WITH_OPERATOR(op)
#undef ACTION
    return counter->value;
}

LKS_INLINE elem reduce_row(lks_op op, const input *in, int64_t n)
{
    if (n == 0)
        return empty_value(op);
    if (!order_matters(op))
        return reduce_bulk(op, in, n, NULL, 0, NULL);
    const elem value = n < TILE ? identity(op) : reduce_bulk(op, in, n, NULL, 0, NULL);
    return fold_rest(op, value, in, n, TILE_LEVELS, NULL);
}

static void whole(lks_op op, const void *in, int64_t n, lks_type out_type, void *out)
{
    (void)out_type;
#define ACTION(OP) *(elem *)out = canonical(reduce_row(OP, in, n))
    WITH_OPERATOR(op)
#undef ACTION
}

/* Segments, most of which are shorter than 2^levels. */
LKS_INLINE void reduce_segments(lks_op op, const struct fold_tile *tile, int levels)
{
    input neutral[TILE / 2];
    for (int i = 0; i < 1 << (levels - 1); i++)
        neutral[i] = (input)identity(op);
    for (int64_t line = 0; line < tile->lines; line++) {
        const input *in = (const input *)tile->in + tile->offsets[line];
        const int64_t n = tile->offsets[line + 1] - tile->offsets[line];
        elem *result = (elem *)tile->results + line;
        lks_prefetch(in, PREFETCH_BYTES, levels < TILE_LEVELS ? 1 : TILE * sizeof(input));
        elem value = from_bits(to_bits(identity(op)) * (n > 0) | to_bits(empty_value(op)));
        if (n >> levels) {
            if (levels < TILE_LEVELS) {
                whole(op, in, n, tile->out_type, result);
                continue;
            }
            value = reduce_bulk(op, in, n, NULL, 0, NULL);
        }
        *result = canonical(fold_rest(op, value, in, n, levels, neutral));
    }
}

LKS_INLINE void reduce_rows(lks_op op, const struct fold_tile tile)
{
    if (order_matters(op) && tile.offsets) {
        const int64_t n = tile.offsets[tile.lines] - tile.offsets[0];
        if (n <= tile.lines << (SHORT_LEVELS - 1))
            reduce_segments(op, &tile, SHORT_LEVELS);
        else
            reduce_segments(op, &tile, TILE_LEVELS);
        return;
    }
    for (int64_t line = 0; line < tile.lines; line++) {
        const struct range row = row_of(&tile, line);
        const input *in = (const input *)tile.in + row.begin;
        const int64_t n = row.end - row.begin;
        elem value = n > 0 ? identity(op) : empty_value(op);
        if (tile.state || (order_matters(op) && n >= TILE))
            value = reduce_bulk(op, in, n, tile.state, tile.position, tile.notes);
        else if (!order_matters(op))
            value = accumulate(op, in, n, room_before(&tile, row));
        if (order_matters(op)) {
            for (int64_t i = n - n % TILE; i < n; i += CACHE_LINE / sizeof(input))
                lks_prefetch(in + i, PREFETCH_BYTES, 1);
            value = fold_rest(op, value, in, n, TILE_LEVELS, NULL);
        }
        if (tile.results)
            ((elem *)tile.results)[line] = canonical(value);
    }
}

static void rows(const struct fold_tile *tile)
{
#define ACTION(OP) reduce_rows(OP, *tile)
    WITH_OPERATOR(tile->op)
#undef ACTION
}

static void columns(const struct fold_tile *tile){
#define ACTION(OP) fold_columns(OP, *tile, false)
    WITH_OPERATOR(tile->op)
#undef ACTION
}

LKS_INLINE void merge_values(lks_op op, elem *left, const elem *right, int64_t lines)
{
    int64_t i = 0;
    for (; i + LANES <= lines; i += LANES)
        store(left + i, canonical_vector(combine_vectors(op, load(left + i), load(right + i))));
    for (; i < lines; i++) {
        left[i] = canonical(combine(op, left[i], right[i]));
        KEEP_SCALAR;
    }
}

static void merge(lks_op op, void *left, const void *right, int64_t lines, int64_t shift)
{
    (void)shift;
#define ACTION(OP) merge_values(OP, left, right, lines)
    WITH_OPERATOR(op)
#undef ACTION
}

static void multiply(const void *in, const void *factors, int64_t n, void *out)
{
    const input *x = in;
    const elem *y = factors;
    elem *products = out;
    int64_t i = 0;
    for (; serves(LKS_PROD) && i + LANES <= n; i += LANES) {
        lks_prefetch(x + i, PREFETCH_BYTES, 1);
        vector v = load_input(x + i);
        if (y) {
            lks_prefetch(y + i, PREFETCH_BYTES, 1);
            v = combine_vectors(LKS_PROD, v, load(y + i));
        }
        store(products + i, v);
    }
    for (; i < n; i++) {
        products[i] = y ? combine(LKS_PROD, (elem)x[i], y[i]) : (elem)x[i];
        KEEP_SCALAR;
    }
}

const struct fold_kernels KERNEL(reduce) = {LANES, rows, columns, whole, merge, NULL, multiply};
