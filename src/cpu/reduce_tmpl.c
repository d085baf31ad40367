/* Where order matters, a row's counter takes blocks of many tiles. The smaller blocks that are left
 * are folded onto its value. */
#include "cpu/accumulate_tmpl.h"
#include "cpu/columns_tmpl.h"

enum {
    BULK_VECTORS = 16, /* in the smallest block that a counter takes */
    BULK = BULK_VECTORS * LANES,
    BULK_LEVELS = __builtin_ctz(BULK),
    MOST_TOTALS = 128, /* vectors on one level of a block */
    MOST_TILES = MOST_TOTALS * TILE_VECTORS,
    STREAMS = 4,
    SHORT_LEVELS = 4, /* the blocks of a short segment have fewer than 2^this elements */
};

/* What a block of a row has besides its elements. */
struct extras {
    const elem *factors; /* as in struct fold_tile */
    elem *notes;         /* likewise */
    bool uncached;       /* likewise */
};

/* Writes a vector of totals for each tile. */
LKS_INLINE void read_in_turn(lks_op op, const input *in, int64_t tiles, bool uncached, elem *totals)
{
    vector left[TILE_VECTORS];
#pragma GCC unroll 1
    for (int64_t j = 0; j < tiles; j++) {
        if (uncached)
            lks_prefetch_in_streams(in + j * TILE, TILE * sizeof(input));
        else
            lks_prefetch(in + j * TILE, PREFETCH_BYTES, TILE * sizeof(input));
        store(totals + j * LANES, tile_up(op, in + j * TILE, left));
    }
}

/* The same for products. */
LKS_INLINE void read_products(const input *in, const elem *factors, int64_t tiles, elem *totals)
{
    vector leaves[TILE_VECTORS], left[TILE_VECTORS];
#pragma GCC unroll 1
    for (int64_t j = 0; j < tiles; j++) {
        UNROLL
        for (int64_t i = 0; i < TILE_VECTORS; i++)
            leaves[i] =
                load_input(in + j * TILE + i * LANES) * load(factors + j * TILE + i * LANES);
        store(totals + j * LANES, leaves_up(LKS_SUM, leaves, left));
    }
}

/* Writes one for each TILE_VECTORS tiles. Reading in several places at once keeps more of the
 * processor's own prefetches in flight, and those are the fastest. */
LKS_INLINE void read_in_streams(lks_op op, const input *in, int64_t tiles, elem *notes,
                                elem *totals)
{
    _Alignas(vector) elem own[STREAMS * TILE];
    vector left[TILE_VECTORS];
    const int64_t length = tiles / STREAMS, pitch = notes ? length * LANES : TILE;
    for (int64_t first = 0; first < length; first += TILE_VECTORS) {
        elem *lower = notes ? notes + first * LANES : own;
#pragma GCC unroll 1
        for (int64_t j = 0; j < TILE_VECTORS; j++) {
            UNROLL
            for (int64_t s = 0; s < STREAMS; s++)
                store(lower + s * pitch + j * LANES,
                      tile_up(op, in + (s * length + first + j) * TILE, left));
        }
#pragma GCC unroll 1
        for (int64_t s = 0; s < STREAMS; s++)
            store(totals + (s * length + first) / TILE_VECTORS * LANES,
                  totals_up(op, lower + s * pitch, left));
    }
}

/* The total of a power of two of tiles. Their totals are tiles in turn, while there are enough. */
LKS_INLINE elem tiles_total(lks_op op, const input *in, int64_t tiles, struct extras extras)
{
    _Alignas(vector) elem totals[MOST_TOTALS * LANES];
    vector left[TILE_VECTORS];
    elem *level = totals;
    int64_t vectors = tiles;
    if (op == LKS_SUM && extras.factors) {
        read_products(in, extras.factors, tiles, totals);
    } else if (tiles > MOST_TOTALS) {
        read_in_streams(op, in, tiles, extras.notes, totals);
        vectors /= TILE_VECTORS;
    } else {
        level = extras.notes ? extras.notes : totals;
        read_in_turn(op, in, tiles, extras.uncached, level);
    }
    for (; vectors >= TILE_VECTORS; vectors /= TILE_VECTORS, level = totals)
#pragma GCC unroll 1
        for (int64_t j = 0; j < vectors / TILE_VECTORS; j++)
            store(totals + j * LANES, totals_up(op, level + j * TILE, left));
    for (; vectors > 1; vectors /= 2, level = totals)
#pragma GCC unroll 1
        for (int64_t j = 0; j < vectors; j += 2)
            store(totals + j / 2 * LANES, parent(op, 2 * LANES, load(level + j * LANES),
                                                 load(level + (j + 1) * LANES), left));
    return lanes_total(op, load(level));
}

/* The total of 2^levels < LANES elements. */
LKS_INLINE elem scalars_total(lks_op op, const input *in, int levels)
{
    elem totals[LANES] = {0};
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

/* The total of 2^levels < BULK_VECTORS vectors. A last vector is its own sibling until its lanes
 * are back in order. */
LKS_INLINE elem vectors_total(lks_op op, const input *in, int levels)
{
    vector totals[BULK_VECTORS], unused;
    const int count = 1 << levels;
    UNROLL
    for (int64_t i = 0; i < BULK_VECTORS / 2; i++)
        if (i < count)
            totals[count + i] = load_input(in + i * LANES);
    UNROLL
    for (int i = BULK_VECTORS / 2 - 1; i > 0; i--)
        if (i < count)
            totals[i] = parent(op, count >> level_of(i), totals[2 * i], totals[2 * i + 1], &unused);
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

/* Folds onto `value` the blocks of in[0..n) that are smaller than 2^levels <= BULK. Where lengths
 * are erratic a branch costs more than a block, so an absent block is read from `neutral`. */
LKS_INLINE elem fold_rest(lks_op op, elem value, const input *in, int64_t n, int levels,
                          const input *neutral)
{
    UNROLL
    for (int level = BULK_LEVELS - 1; level >= 0; level--) {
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

/* Takes in all but the last n % BULK of in[0..n). */
LKS_INLINE void push_tiles(lks_op op, struct counter *counter, const input *in, int64_t n,
                           const struct fold_tile *tile)
{
    const elem *factors = tile->factors;
    const int64_t most = (factors ? MOST_TOTALS : MOST_TILES) * TILE;
    for (int64_t i = 0, size = 0; i + BULK <= n; i += size) {
        const int level = __builtin_ctzll((tile->position + i) | lks_top_bit(n - i) | most);
        size = (int64_t)1 << level;
        const struct extras extras = {factors ? factors + i : NULL, notes_at(op, tile, i),
                                      tile->uncached};
        counter_push(op, counter, (tile->position + i) >> level,
                     tiles_total(op, in + i, size / TILE, extras));
    }
}

/* Reduces a row of a tile. Where order matters, the value that it returns lacks the last n % BULK
 * elements. */
__attribute__((noinline)) static elem reduce_bulk(lks_op op, const input *in, int64_t n,
                                                  const struct fold_tile *tile)
{
    struct counter own, *counter = tile->state ? tile->state : &own;
    if (!tile->state || tile->position == 0)
        counter_start(counter, identity(op));
#define ACTION(OP)                                                                                 \
    if (order_matters(OP))                                                                         \
        push_tiles(OP, counter, in, n, tile);                                                      \
    else                                                                                           \
        counter_push(OP, counter, 0, accumulate(OP, in, n, 0))
    WITH_OPERATOR(op)
#undef ACTION
    return counter->value;
}

LKS_INLINE elem reduce_row(lks_op op, const input *in, int64_t n)
{
    static const struct fold_tile alone = {.lines = 1};
    if (n == 0)
        return empty_value(op);
    if (!order_matters(op))
        return reduce_bulk(op, in, n, &alone);
    const elem value = n < BULK ? identity(op) : reduce_bulk(op, in, n, &alone);
    return fold_rest(op, value, in, n, BULK_LEVELS, NULL);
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
    const input *all = tile->in;
    const int64_t *offsets = tile->offsets, lines = tile->lines;
    elem *results = tile->results;
    input neutral[BULK / 2];
    for (int i = 0; i < 1 << (levels - 1); i++)
        neutral[i] = (input)identity(op);
    for (int64_t line = 0; line < lines; line++) {
        const input *in = all + offsets[line];
        const int64_t n = offsets[line + 1] - offsets[line];
        lks_prefetch(levels < BULK_LEVELS ? in : in + (n & -BULK), PREFETCH_BYTES,
                     levels < BULK_LEVELS ? 1 : BULK * sizeof(input));
        elem value = from_bits(to_bits(identity(op)) * (n > 0) | to_bits(empty_value(op)));
        if (__builtin_expect(n >> levels, 0)) {
            if (levels < BULK_LEVELS) {
                whole(op, in, n, tile->out_type, results + line);
                continue;
            }
            value = reduce_bulk(op, in, n, tile);
        }
        results[line] = canonical(fold_rest(op, value, in, n, levels, neutral));
    }
}

LKS_INLINE void reduce_rows(lks_op op, const struct fold_tile *given)
{
    const struct fold_tile tile = *given;
    if (order_matters(op) && tile.offsets) {
        const int64_t n = tile.offsets[tile.lines] - tile.offsets[0];
        if (n <= tile.lines << (SHORT_LEVELS - 1))
            reduce_segments(op, given, SHORT_LEVELS);
        else
            reduce_segments(op, given, BULK_LEVELS);
        return;
    }
    for (int64_t line = 0; line < tile.lines; line++) {
        const struct range row = row_of(&tile, line);
        const input *in = (const input *)tile.in + row.begin;
        const int64_t n = row.end - row.begin;
        elem value = n > 0 ? identity(op) : empty_value(op);
        if (tile.state || (order_matters(op) && n >= BULK))
            value = reduce_bulk(op, in, n, given);
        else if (!order_matters(op))
            value = accumulate(op, in, n, room_before(&tile, row));
        if (order_matters(op)) {
            for (int64_t i = n - n % BULK; i < n; i += CACHE_LINE / sizeof(input))
                lks_prefetch(in + i, PREFETCH_BYTES, 1);
            value = fold_rest(op, value, in, n, BULK_LEVELS, NULL);
        }
        if (tile.results)
            ((elem *)tile.results)[line] = canonical(value);
    }
}

static void rows(const struct fold_tile *tile)
{
#define ACTION(OP) reduce_rows(OP, tile)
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
