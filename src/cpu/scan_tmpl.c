/* One pass over a row, by batches of tiles of floats and then by vectors. Each is swept up to
 * totals that go into the counter, and swept down from the counter's values. */
#include "cpu/columns_tmpl.h"

/* v without its first lane, and with the first of `next` at its end. */
LKS_INLINE vector move_left(vector v, vector next)
{
    return SHUFFLE(v, next, LANE_PLUS, 1);
}

LKS_INLINE void write_vectors(elem *out, const vector *v, int count, bool stream)
{
    UNROLL
    for (int64_t j = 0; j < count; j++) {
        const vector result = v[j];
        if (stream)
            lks_stream(out + j * LANES, &result, sizeof result);
        else
            store(out + j * LANES, result);
    }
}

/* The scan of one row. */
struct row {
    const struct fold_tile *tile;
    const input *in;
    elem *out;
    int64_t n;
    int64_t readable, writable; /* at least n; what lies beyond n is written later */
    struct counter *counter;
};

enum {
    BATCH = 2048,
    /* The counter takes the totals of this many elements, after so many levels of tiles. */
    LEVELS = TILE_VECTORS == 4 ? 3 : 2,
    TOP = 1 << LEVELS * __builtin_ctz(TILE_VECTORS),
    MOST_TOTALS = BATCH / TILE_VECTORS + TILE,
};

_Static_assert(ROW_GRANULE % TOP == 0, "only a row's last tile may end inside such a block");

/* Scans `count` totals, which `index` precede, into bounds[1..count]. A push is slow, so it takes
 * four at a time where it can. */
LKS_INLINE void scan_top(lks_op op, struct counter *counter, int64_t index, const elem *totals,
                         int64_t count, elem *bounds)
{
    int64_t j = 0;
    for (; index % 4 == 0 && j + 4 <= count; j += 4) {
        const elem start = counter->value, pair = combine(op, totals[j], totals[j + 1]);
        bounds[j + 1] = combine(op, start, totals[j]);
        bounds[j + 2] = combine(op, start, pair);
        bounds[j + 3] = combine(op, bounds[j + 2], totals[j + 2]);
        counter_push(op, counter, (index + j) >> 2,
                     combine(op, pair, combine(op, totals[j + 2], totals[j + 3])));
        bounds[j + 4] = counter->value;
    }
    for (; j < count; j++) {
        counter_push(op, counter, index + j, totals[j]);
        bounds[j + 1] = counter->value;
    }
}

/* Writes the values of the scan at the bounds of some blocks of TILE_VECTORS elements, from element
 * i on, given their totals. Both arrays have room for whole tiles; what lies beyond the last block
 * affects none before it. */
LKS_INLINE void scan_totals(lks_op op, const struct row *row, int64_t i, const elem *totals,
                            int64_t count, elem *bounds)
{
    _Alignas(vector) elem above[LEVELS - 1][2][MOST_TOTALS];
    const elem *totals_at[LEVELS] = {totals};
    elem *bounds_at[LEVELS] = {bounds};
    int64_t counts[LEVELS] = {count};
    vector left[TILE_VECTORS], leaves[TILE_VECTORS];
    UNROLL
    for (int k = 1; k < LEVELS; k++) {
        totals_at[k] = above[k - 1][0];
        bounds_at[k] = above[k - 1][1] + LANES - 1;
        counts[k] = counts[k - 1] / TILE_VECTORS;
        for (int64_t j = 0; j < counts[k]; j += LANES)
            store(above[k - 1][0] + j, totals_up(op, totals_at[k - 1] + j * TILE_VECTORS, left));
    }

    elem *top = bounds_at[LEVELS - 1];
    top[0] = row->counter->value;
    scan_top(op, row->counter, (row->tile->position + i) / TOP, totals_at[LEVELS - 1],
             counts[LEVELS - 1], top);
    if (row->tile->end && i + count * TILE_VECTORS == row->n)
        top[counts[LEVELS - 1]] = *(const elem *)row->tile->end;

    UNROLL
    for (int k = LEVELS - 1; k > 0; k--) {
        bounds_at[k - 1][0] = top[0];
        for (int64_t j = 0; j * TILE < counts[k - 1]; j++) {
            totals_up(op, totals_at[k - 1] + j * TILE, left);
            tile_down(op, left, bounds_at[k] + j * LANES, false, leaves);
            write_vectors(bounds_at[k - 1] + 1 + j * TILE, leaves, TILE_VECTORS, false);
        }
    }
    row->counter->value = bounds[count];
}

/* Finding the left operands again is cheaper than storing them. */
LKS_INLINE void sweep_down(lks_op op, const struct row *row, struct range batch, const elem *bounds,
                           bool exclusive, int64_t ahead)
{
    /* A NaN in a sum needs a block that is not finite, and that shows in every block above it. */
    const bool has_nans = op == LKS_PROD || !__builtin_isfinite((double)row->counter->value);
    elem *next_notes = row->tile->next_notes;
    for (int64_t i = batch.begin; i < batch.end; i += TILE, bounds += LANES) {
        vector left[TILE_VECTORS], leaves[TILE_VECTORS];
        if (next_notes) {
            const input *next = lks_beyond(row->in + i, ahead);
            lks_prefetch(next, PREFETCH_BYTES, TILE * sizeof(input));
            store(next_notes + (uint64_t)(row->tile->position + i) / TILE_VECTORS,
                  tile_up(op, next, left));
        } else if (ahead) {
            lks_prefetch_far(row->in + i, ahead, TILE * sizeof(input));
        }
        tile_up(op, row->in + i, left);
        tile_down(op, left, bounds, exclusive, leaves);
        if (__builtin_expect(has_nans, false)) {
            UNROLL
            for (int j = 0; j < TILE_VECTORS; j++)
                leaves[j] = canonical_vector(leaves[j]);
        }
        if (row->tile->stream)
            write_vectors(row->out + i, leaves, TILE_VECTORS, true);
        else
            write_vectors(row->out + i, leaves, TILE_VECTORS, false);
    }
}

/* Scans the whole tiles, and returns where they end. */
LKS_INLINE int64_t scan_tiles(lks_op op, const struct row *row)
{
    const int64_t end = row->n - row->n % TILE;
    for (int64_t i = 0; i < end; i += BATCH) {
        const struct range batch = {i, lks_min(i + BATCH, end)};
        const int64_t count = (batch.end - i) / TILE_VECTORS;
        _Alignas(vector) elem own[MOST_TOTALS], room[LANES + MOST_TOTALS];
        const elem *notes = notes_at(op, row->tile, i);
        elem *bounds = room + LANES - 1; /* so that the ends of the blocks are aligned */
        int64_t ahead = row->tile->ahead;
        if (!notes) {
            vector left[TILE_VECTORS];
            for (int64_t j = 0; j < count; j += LANES)
                store(own + j, tile_up(op, row->in + i + j * TILE_VECTORS, left));
            ahead += (batch.end - i) * (int64_t)sizeof(input);
        }
        scan_totals(op, row, i, notes ? notes : own, count, bounds);
        if (row->tile->exclusive)
            sweep_down(op, row, batch, bounds, true, ahead);
        else
            sweep_down(op, row, batch, bounds, false, ahead);
    }
    return end;
}

/* Scans the whole vectors from element i on, and returns where they end. */
LKS_INLINE int64_t scan_vectors(lks_op op, const struct row *row, int64_t i)
{
    const struct fold_tile *tile = row->tile;
    vector start = splat(row->counter->value), siblings[LANE_LEVELS];
    for (; i + LANES <= row->n; i += LANES) {
        lks_prefetch(row->in + i, tile->ahead, 1);
        const vector v = load_input(row->in + i), total = lanes_up(op, v, siblings);
        vector result = lanes_down(op, start, siblings);
        if (order_matters(op)) {
            counter_push(op, row->counter, (tile->position + i) / LANES, total[0]);
            start = splat(row->counter->value);
        } else {
            start = combine_vectors(op, start, total);
        }
        if (!tile->exclusive)
            result = order_matters(op) ? move_left(result, start) : combine_vectors(op, result, v);
        result = canonical_vector(result);
        write_vectors(row->out + i, &result, 1, tile->stream);
    }
    row->counter->value = start[0];
    return i;
}

__attribute__((noinline)) static vector load_some(const input *in, int64_t n)
{
    input some[LANES] = {0};
    memcpy(some, in, (size_t)n * sizeof(input));
    return load_input(some);
}

/* Scans the elements from i on, which are fewer than a vector. No lane affects those before it, so
 * it does not matter what follows them. */
LKS_INLINE void scan_rest(lks_op op, const struct row *row, int64_t i)
{
    const int64_t n = row->n - i;
    vector siblings[LANE_LEVELS];
    lks_prefetch(row->in + i, row->tile->ahead, 1);
    const vector v =
        i + LANES <= row->readable ? load_input(row->in + i) : load_some(row->in + i, n);
    lanes_up(op, v, siblings);
    const vector before = canonical_vector(lanes_down(op, splat(row->counter->value), siblings));
    const vector result = row->tile->exclusive ? before : move_left(before, before);
    elem lanes[LANES];
    if (i + LANES <= row->writable) {
        store(row->out + i, result);
    } else {
        store(lanes, result);
        memcpy(row->out + i, lanes, (size_t)n * sizeof(elem));
    }
    if (row->tile->results) {
        store(lanes, before);
        row->counter->value = lanes[n];
    }
}

LKS_INLINE struct row row_at(const struct fold_tile *tile, int64_t line, struct counter *counter)
{
    const struct range in = row_of(tile, line);
    const int64_t n = in.end - in.begin;
    const bool dense = tile->in_stride == n && tile->out_stride == n;
    const int64_t onward = tile->offsets ? tile->offsets[tile->lines] - in.begin
                           : dense       ? (tile->lines - line) * n
                                         : n;
    return (struct row){
        .tile = tile,
        .in = (const input *)tile->in + in.begin,
        .out = (elem *)tile->out + (tile->offsets ? in.begin : line * tile->out_stride),
        .n = n,
        .readable = onward,
        .writable = tile->in == tile->out ? n : onward,
        .counter = counter,
    };
}

/* The tile comes by value, so that the compiler knows that no store changes it. */
LKS_INLINE void scan_rows(lks_op op, const struct fold_tile tile)
{
    struct counter counter;
    for (int64_t line = 0; line < tile.lines; line++) {
        const struct row row = row_at(&tile, line, &counter);
        if (tile.position > 0)
            counter = *(const struct counter *)tile.state;
        else
            counter_start(&counter, tile.start ? *(const elem *)tile.start : identity(op));
        int64_t i = 0;
        if (row.n >= LANES)
            i = scan_vectors(op, &row,
                             is_float() && row.n >= ROW_GRANULE ? scan_tiles(op, &row) : 0);
        if (i < row.n || (tile.offsets && i + LANES <= row.writable)) /* spares a branch */
            scan_rest(op, &row, i);
        if (op == LKS_SUM && is_float() && tile.exclusive && !tile.start && tile.position == 0 &&
            row.writable > 0)
            row.out[0] = empty_value(op);
        if (tile.results)
            ((elem *)tile.results)[line] = canonical(counter.value);
        if (tile.state)
            *(struct counter *)tile.state = counter;
    }
}

static void rows(const struct fold_tile *tile)
{
#define ACTION(OP) scan_rows(OP, *tile)
    WITH_OPERATOR(tile->op)
#undef ACTION
}

static void columns(const struct fold_tile *tile)
{
#define ACTION(OP) fold_columns(OP, *tile, true)
    WITH_OPERATOR(tile->op)
#undef ACTION
}

const struct fold_kernels KERNEL(scan) = {LANES, .rows = rows, .columns = columns};
