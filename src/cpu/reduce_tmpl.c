/* Reductions whose subtotals are plain values. Where order matters, the bulk of a row leaves a
 * block for each low binary digit of its length, and those are folded onto its value. */
#include "cpu/bulk_tmpl.h"
#include "cpu/columns_tmpl.h"

enum {
    SHORT_LEVELS = 4, /* the blocks of a short segment have fewer than 2^this elements */
    CHEAP_LEVELS = BULK_LEVELS < 7 ? BULK_LEVELS : 7, /* and so have the cheap blocks */
};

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
 * are erratic a branch costs more than a cheap block, so an absent one is read from `neutral`. */
LKS_INLINE elem fold_rest(lks_op op, elem value, const input *in, int64_t n, int levels,
                          const input *neutral)
{
    UNROLL
    for (int level = BULK_LEVELS - 1; level >= 0; level--) {
        const int64_t size = (int64_t)1 << level;
        const bool always = neutral && level < CHEAP_LEVELS;
        if (level >= levels || !(always || (n & size)))
            continue;
        const input *block = in + (n & -2 * size);
        if (always) {
            __asm__("" : "+r"(block)); /* or the compiler brings the branch back */
            block = n & size ? block : neutral;
        }
        value = combine(op, value, block_total(op, block, level));
    }
    return value;
}

LKS_INLINE elem reduce_row(lks_op op, const input *in, int64_t n)
{
    enum { CACHED_BYTES = 4 << 20 }; /* a thread's share of the last cache */
    static const struct fold_tile alone = {.lines = 1}, cached = {.lines = 1, .cached = true};
    if (n == 0)
        return empty_value(op);
    if (!order_matters(op))
        return reduce_bulk(op, in, n, &alone);
    const elem value =
        n < BULK ? identity(op)
                 : reduce_bulk(op, in, n, n * sizeof(input) <= CACHED_BYTES ? &cached : &alone);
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
    const int64_t ahead = lks_lookahead();
    const bool hints = lks_hints_help();
    elem *results = tile->results;
    input neutral[1 << (CHEAP_LEVELS - 1)];
    for (int i = 0; i < 1 << (lks_min(levels, CHEAP_LEVELS) - 1); i++)
        neutral[i] = (input)identity(op);
    for (int64_t line = 0; line < lines; line++) {
        const input *in = all + offsets[line];
        const int64_t n = offsets[line + 1] - offsets[line];
        if (levels < BULK_LEVELS)
            lks_prefetch(in, ahead, 1);
        else if (hints)
            lks_prefetch(in + (n & -BULK), ahead, BULK * sizeof(input));
        else
            lks_prefetch(in + (n & -BULK), ahead, sizeof(input) << CHEAP_LEVELS);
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
    const int64_t ahead = lks_lookahead();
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
                lks_prefetch(in + i, ahead, 1);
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
