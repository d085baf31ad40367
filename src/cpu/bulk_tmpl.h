/* Reduces the bulk of a row. Where order matters, that is all but its last few vectors, and a
 * counter takes it in blocks of many tiles. */
#ifndef LKS_CPU_BULK_TMPL_H
#define LKS_CPU_BULK_TMPL_H

#include "cpu/accumulate_tmpl.h"

enum {
    BULK_VECTORS = 16, /* in the smallest block that a counter takes */
    BULK = BULK_VECTORS * LANES,
    BULK_LEVELS = __builtin_ctz(BULK),
    MOST_TOTALS = 128, /* vectors on one level of a block */
    MOST_TILES = MOST_TOTALS * TILE_VECTORS,
    STREAMS = 4,
    CACHED_PREFETCH_BYTES = 1024, /* the distance that suits memory slows reads from the cache */
};

/* What a block of a row has besides its elements. */
struct extras {
    const elem *factors;   /* as in struct fold_tile */
    elem *notes;           /* likewise */
    bool uncached, cached; /* likewise */
};

/* Writes a vector of totals for each tile. */
LKS_INLINE void read_in_turn(lks_op op, const input *in, int64_t tiles, bool uncached, elem *totals)
{
    vector left[TILE_VECTORS];
    const bool hints = lks_hints_help(), in_streams = uncached && !lks_one_stream_is_best();
    const int64_t ahead = lks_lookahead();
#pragma GCC unroll 1
    for (int64_t j = 0; j < tiles; j++) {
        if (in_streams)
            lks_prefetch_in_streams(in + j * TILE, TILE * sizeof(input));
        else if (hints)
            lks_prefetch(in + j * TILE, ahead, TILE * sizeof(input));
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

/* Writes one for each TILE_VECTORS tiles. Reading in several places at once keeps more of most
 * processors' own prefetches in flight, and those are the fastest. */
LKS_INLINE void read_in_streams(lks_op op, const input *in, int64_t tiles, int streams,
                                struct extras extras, elem *totals)
{
    elem *const notes = extras.notes;
    _Alignas(vector) elem own[STREAMS * TILE];
    vector left[TILE_VECTORS];
    const int64_t length = tiles / streams, pitch = notes ? length * LANES : TILE;
    int64_t ahead = streams == 1 ? lks_helpful_lookahead() : 0;
    if (extras.cached)
        ahead = lks_min(ahead, CACHED_PREFETCH_BYTES);
    for (int64_t first = 0; first < length; first += TILE_VECTORS) {
        elem *lower = notes ? notes + first * LANES : own;
#pragma GCC unroll 1
        for (int64_t j = 0; j < TILE_VECTORS; j++) {
            if (ahead)
                lks_prefetch(in + (first + j) * TILE, ahead, TILE * sizeof(input));
            UNROLL
            for (int64_t s = 0; s < streams; s++)
                store(lower + s * pitch + j * LANES,
                      tile_up(op, in + (s * length + first + j) * TILE, left));
        }
#pragma GCC unroll 1
        for (int64_t s = 0; s < streams; s++)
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
        if (lks_one_stream_is_best())
            read_in_streams(op, in, tiles, 1, extras, totals);
        else
            read_in_streams(op, in, tiles, STREAMS, extras, totals);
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
                                      tile->uncached, tile->cached};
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

#endif
