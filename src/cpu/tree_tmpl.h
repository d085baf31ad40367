/* The contract's tree, as reduce and scan share it, at three scales: across the lanes of a vector,
 * over a tile of vectors, and above those as a binary counter. */
#ifndef LKS_CPU_TREE_TMPL_H
#define LKS_CPU_TREE_TMPL_H

#include "cpu/memory.h"
#include "cpu/team.h"
#include "cpu/vector_tmpl.h"

/* Whether a driver can pick this variant for `op`. The others are not compiled. */
LKS_INLINE bool serves(lks_op op)
{
    if (sizeof(input) < sizeof(elem))
        return lks_is_arithmetic(op);
    return is_float() ? !lks_is_bitwise(op) : (elem)-1 > 0 || lks_is_ordering(op);
}

/* Ends the body of a loop that is too short to repay being vectorised. */
#define KEEP_SCALAR __asm__ volatile("")

/* Runs ACTION(OP), a statement, with `op` as a constant. */
#define WITH_OPERATOR(op)                                                                          \
    switch (op) {                                                                                  \
        LKS_OPS(OPERATOR_CASE) default : break;                                                    \
    }
#define OPERATOR_CASE(OP)                                                                          \
    case OP:                                                                                       \
        if (serves(OP)) {                                                                          \
            ACTION(OP);                                                                            \
        }                                                                                          \
        break;

LKS_INLINE bool order_matters(lks_op op)
{
    return is_float() && lks_is_arithmetic(op);
}

/* Where row `line` of a tile lies. */
LKS_INLINE struct range row_of(const struct fold_tile *tile, int64_t line)
{
    if (tile->offsets)
        return (struct range){tile->offsets[line], tile->offsets[line + 1]};
    return (struct range){line * tile->in_stride, line * tile->in_stride + tile->n};
}

/* The first column of the vector that takes in `column`. The last overlaps the one before it. */
LKS_INLINE int64_t vector_at(const struct fold_tile *tile, int64_t column)
{
    return lks_min(column, tile->lines - LANES);
}

/* Across a vector ---------------------------------------------------------------------------- */

enum { LANE_LEVELS = __builtin_ctz(LANES) };

/* All ones in the lanes from `first` <= LANES on. Every instruction set can compare bytes. */
LKS_INLINE vector_bits lanes_from(int64_t first)
{
    typedef int8_t bytes __attribute__((vector_size(VECTOR_BYTES)));
    const bytes ends = {EACH_OF(VECTOR_BYTES)(LANE_PLUS, 0, 1)};
    return (vector_bits)(ends > (int8_t)(first * (int64_t)sizeof(elem)));
}

/* Swaps each block of 2^k lanes with its neighbour. */
LKS_INLINE vector swap_blocks(vector v, int k)
{
    typedef uint16_t byte_pairs __attribute__((vector_size(VECTOR_BYTES)));
    if (VECTOR_BYTES == 16 && sizeof(elem) << k == 1) /* SSE2 cannot shuffle bytes */
        return (vector)((byte_pairs)v << 8 | (byte_pairs)v >> 8);
#define SWAPPED(i, block) (((i) ^ (block)) % LANES)
    switch (k) {
    case 0: return SHUFFLE(v, v, SWAPPED, 1);
    case 1: return SHUFFLE(v, v, SWAPPED, 2);
    case 2: return SHUFFLE(v, v, SWAPPED, 4);
    case 3: return SHUFFLE(v, v, SWAPPED, 8);
    case 4: return SHUFFLE(v, v, SWAPPED, 16);
    default: return SHUFFLE(v, v, SWAPPED, 32);
    }
}

/* Returns the total of v in every lane. siblings[k] receives, for each lane, the total of the
 * block of 2^k lanes beside its own. Every operator commutes, so both blocks get the same bits. */
LKS_INLINE vector lanes_up(lks_op op, vector v, vector siblings[LANE_LEVELS])
{
    UNROLL
    for (int k = 0; k < LANE_LEVELS; k++) {
        siblings[k] = swap_blocks(v, k);
        v = combine_vectors(op, v, siblings[k]);
    }
    return v;
}

/* b in the lanes whose number has bit k, and a in the others. */
LKS_INLINE vector blend_blocks(vector a, vector b, int k)
{
    const vector_bits lane = {EACH_LANE(LANE_PLUS, 0)};
    if (sizeof(elem) < 4 || VECTOR_BYTES != 32) /* only here is a shuffle cheaper than a mask */
        return SELECT((lane & (elem_bits)(1 << k)) != 0, b, a);
#define BLENDED(i, block) ((i) + (i) / (block) % 2 * LANES)
    switch (k) {
    case 0: return SHUFFLE(a, b, BLENDED, 1);
    case 1: return SHUFFLE(a, b, BLENDED, 2);
    default: return SHUFFLE(a, b, BLENDED, 4);
    }
}

/* The exclusive scan of that vector: each lane folds the blocks to its left onto `start`. */
LKS_INLINE vector lanes_down(lks_op op, vector start, const vector siblings[LANE_LEVELS])
{
    UNROLL
    for (int k = LANE_LEVELS - 1; k >= 0; k--)
        start = blend_blocks(start, combine_vectors(op, start, siblings[k]), k);
    return start;
}

LKS_INLINE elem lanes_total(lks_op op, vector v)
{
    vector siblings[LANE_LEVELS];
    return lanes_up(op, v, siblings)[0];
}

/* Over a tile ----------------------------------------------------------------------------------
 *
 * A tile is a heap of vectors: node i has the children 2i and 2i + 1, and the leaves are the input.
 * Unzipping two children parts the left operands from the right ones, so that every lane of every
 * operation does useful work. */

enum {
    /* Also the elements behind each of a tile's totals. Only floats use tiles, and narrower types
     * get the smallest. */
    TILE_VECTORS = LANES > ELEMENTS_PER_NOTE && sizeof(elem) >= 4 ? LANES : ELEMENTS_PER_NOTE,
    TILE = TILE_VECTORS * LANES,
    GROUP = 16 / sizeof(elem), /* the lanes among which shuffles are cheapest */
};

/* Unzipping takes the even (side 0) or odd (side 1) pieces of `piece` lanes from two vectors,
 * within each `span` lanes. Zipping is its inverse. */
#define UNZIPPED(i, piece, span, side)                                                             \
    ((i) / ((span) / 2) % 2 * LANES + (i) / (span) * (span) + (i) % (piece) +                      \
     ((i) % ((span) / 2) / (piece)*2 + (side)) * (piece) % (span))
#define ZIPPED(i, piece, span, side)                                                               \
    ((i) / (piece) % 2 * LANES + (i) / (span) * (span) + (i) % (piece) +                           \
     ((i) % (span) / (piece) / 2 * (piece) + (side) * (span) / 2) % (span))

/* The lowest nodes stay inside groups, which permutes their totals. Those above move whole groups,
 * which restores the order, and any above those move single lanes. */
#define SHUFFLE_AT(inputs, a, b, f, side)                                                          \
    ((inputs) <= GROUP   ? SHUFFLE(a, b, f, 1, GROUP, side)                                        \
     : (inputs) <= LANES ? SHUFFLE(a, b, f, GROUP, LANES, side)                                    \
                         : SHUFFLE(a, b, f, 1, LANES, side))

/* The root's is 0. */
LKS_INLINE int level_of(int node)
{
    return 31 - __builtin_clz((unsigned)node);
}

LKS_INLINE int inputs_per_total(int node)
{
    return TILE_VECTORS >> level_of(node);
}

/* The parent of a and b, each lane of which stands for `inputs` elements. */
LKS_INLINE vector parent(lks_op op, int inputs, vector a, vector b, vector *left)
{
    vector even = SHUFFLE_AT(inputs, a, b, UNZIPPED, 0);
#if defined __clang__ && defined __x86_64__
    __asm__("" : "+v"(even)); /* or clang picks the slower horizontal add */
#endif
    *left = even;
    return combine_vectors(op, even, SHUFFLE_AT(inputs, a, b, UNZIPPED, 1));
}

/* Returns the totals of the tile's LANES blocks, and keeps each node's left operands. */
LKS_INLINE vector leaves_up(lks_op op, const vector leaves[TILE_VECTORS], vector left[TILE_VECTORS])
{
    vector total[2 * TILE_VECTORS];
    UNROLL
    for (int i = 0; i < TILE_VECTORS; i++)
        total[TILE_VECTORS + i] = leaves[i];
    UNROLL
    for (int step = TILE_VECTORS - 1; step > 0; step--) {
        /* Each level goes from left to right, so that the input is read in rising order. */
        const int i = step ^ (TILE_VECTORS / inputs_per_total(step) - 1);
        total[i] = parent(op, inputs_per_total(i), total[2 * i], total[2 * i + 1], &left[i]);
    }
    return total[1];
}

LKS_INLINE vector tile_up(lks_op op, const input *in, vector left[TILE_VECTORS])
{
    vector leaves[TILE_VECTORS];
    UNROLL
    for (int64_t i = 0; i < TILE_VECTORS; i++)
        leaves[i] = load_input(in + i * LANES);
    return leaves_up(op, leaves, left);
}

/* The totals of a tile of totals. */
LKS_INLINE vector totals_up(lks_op op, const elem *totals, vector left[TILE_VECTORS])
{
    vector leaves[TILE_VECTORS];
    UNROLL
    for (int64_t i = 0; i < TILE_VECTORS; i++)
        leaves[i] = load(totals + i * LANES);
    return leaves_up(op, leaves, left);
}

/* Scans a tile, given the LANES + 1 values of the scan at the bounds of its blocks. Each node knows
 * the values at its two ends, and that at its middle is the first and its left operand. */
LKS_INLINE void tile_down(lks_op op, const vector left[TILE_VECTORS], const elem *bounds,
                          bool exclusive, vector leaves[TILE_VECTORS])
{
    vector start[TILE_VECTORS], end[TILE_VECTORS];
    start[1] = load(bounds);
    end[1] = load(bounds + 1);
    UNROLL
    for (int i = 1; i < TILE_VECTORS; i++) {
        const int inputs = inputs_per_total(i);
        const vector middle = combine_vectors(op, start[i], left[i]);
        const vector starts[2] = {SHUFFLE_AT(inputs, start[i], middle, ZIPPED, 0),
                                  SHUFFLE_AT(inputs, start[i], middle, ZIPPED, 1)};
        const vector ends[2] = {SHUFFLE_AT(inputs, middle, end[i], ZIPPED, 0),
                                SHUFFLE_AT(inputs, middle, end[i], ZIPPED, 1)};
        UNROLL
        for (int side = 0; side < 2; side++) {
            if (2 * i < TILE_VECTORS) {
                start[2 * i + side] = starts[side];
                end[2 * i + side] = ends[side];
            } else {
                leaves[2 * i + side - TILE_VECTORS] = exclusive ? starts[side] : ends[side];
            }
        }
    }
}

/* Where the notes of a row's tile start from element i on, if it has any. */
LKS_INLINE elem *notes_at(lks_op op, const struct fold_tile *tile, int64_t i)
{
    return order_matters(op) && tile->notes
               ? (elem *)tile->notes + (uint64_t)(tile->position + i) / TILE_VECTORS
               : NULL;
}

/* Above them --------------------------------------------------------------------------------- */

/* A stack with one block for each binary digit of the elements so far. */
struct counter {
    struct {
        elem total, start; /* of the block, and of all before it */
    } blocks[64];
    int depth;
    elem value; /* the reduction so far */
};

_Static_assert(sizeof(struct counter) <= ROW_STATE_BYTES, "it is the state of a row");

LKS_INLINE void counter_start(struct counter *counter, elem start)
{
    counter->depth = 0;
    counter->value = start;
}

/* Takes in the next block, which `index` blocks of its size would precede. */
LKS_INLINE void counter_push(lks_op op, struct counter *counter, int64_t index, elem total)
{
    elem start = counter->value;
    if (order_matters(op)) {
        int depth = counter->depth;
        for (; (index & 1) && depth > 0; index >>= 1) {
            depth--;
            total = combine(op, counter->blocks[depth].total, total);
            start = counter->blocks[depth].start;
        }
        counter->blocks[depth].total = total;
        counter->blocks[depth].start = start;
        counter->depth = depth + 1;
    }
    counter->value = combine(op, start, total);
}

#endif
