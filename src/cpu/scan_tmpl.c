/* One pass over a row, by tiles of floats and then by vectors. Each block is
 * swept up to its total, which goes into the counter, and swept down from the counter's earlier
 * value. That gives the exclusive scan. The inclusive one is the same moved left by one, and ends
 * with the counter's new value. */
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

/* What a tile's up-sweep leaves for its down-sweep. */
struct tile_bounds {
    vector starts; /* of its LANES blocks */
    elem end;
};

LKS_INLINE struct tile_bounds sweep_up(lks_op op, const struct row *row, int64_t i)
{
    const struct fold_tile *tile = row->tile;
    const elem *notes = order_matters(op) ? tile->notes : NULL;
    lks_prefetch(row->in + i, tile->ahead, TILE * sizeof(input));
    vector left[TILE_VECTORS], siblings[LANE_LEVELS];
    const vector totals =
        notes ? load(notes + i / ELEMENTS_PER_NOTE) : tile_up(op, row->in + i, left);
    const vector total = lanes_up(op, totals, siblings);
    const vector starts = lanes_down(op, splat(row->counter->value), siblings);
    counter_push(op, row->counter, (tile->position + i) / TILE, total[0]);
    if (i + TILE == row->n && tile->end)
        row->counter->value = *(const elem *)tile->end;
    return (struct tile_bounds){starts, row->counter->value};
}

LKS_INLINE void sweep_down(lks_op op, const struct row *row, int64_t i, struct tile_bounds bounds)
{
    vector left[TILE_VECTORS], start[2 * TILE_VECTORS + 1], *leaves = start + TILE_VECTORS;
    start[1] = bounds.starts;
    tile_up(op, row->in + i, left); /* again: cheaper than storing `left` */
    tile_down(op, left, start);
    if (!row->tile->exclusive) {
        leaves[TILE_VECTORS] = splat(bounds.end);
        UNROLL
        for (int j = 0; j < TILE_VECTORS; j++)
            leaves[j] = move_left(leaves[j], leaves[j + 1]);
    }
    /* A NaN in a sum needs a block that is not finite, and that shows in every block above it. */
    if (op == LKS_PROD || !__builtin_isfinite((double)bounds.end)) {
        UNROLL
        for (int j = 0; j < TILE_VECTORS; j++)
            leaves[j] = canonical_vector(leaves[j]);
    }
    write_vectors(row->out + i, leaves, TILE_VECTORS, row->tile->stream);
}

/* Scans the whole tiles, and returns where they end. A sweep is a long chain of dependent steps, so
 * the up-sweeps run a tile ahead, where the processor can overlap them with the down-sweeps. */
LKS_INLINE int64_t scan_tiles(lks_op op, const struct row *row)
{
    const int64_t end = row->n - row->n % TILE;
    struct tile_bounds next = {0};
    for (int64_t i = 0; i <= end; i += TILE) {
        const struct tile_bounds previous = next;
        if (i < end)
            next = sweep_up(op, row, i);
        if (i > 0)
            sweep_down(op, row, i - TILE, previous);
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
            i = scan_vectors(op, &row, is_float() && row.n >= TILE ? scan_tiles(op, &row) : 0);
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
