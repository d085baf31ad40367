/* One pass, by tiles where order matters, then by vectors, then by single elements. Each block is
 * swept up to its total, which goes into the counter, and swept down from the counter's earlier
 * value. That gives the exclusive scan. The inclusive one is the same moved left by one, and ends
 * with the counter's new value. */
#include "cpu/tree_tmpl.h"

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

/* What a tile's up-sweep leaves for its down-sweep. */
struct tile_bounds {
    vector starts; /* of its LANES blocks */
    elem end;
};

LKS_INLINE struct tile_bounds sweep_up(lks_op op, const struct scan_stretch *s, int64_t i,
                                       struct counter *counter)
{
    const input *in = (const input *)s->in + i;
    lks_prefetch(in, s->ahead * (int64_t)sizeof(input), TILE * sizeof(input));
    vector left[TILE_VECTORS], siblings[LANE_LEVELS];
    const vector totals =
        s->notes ? load((const elem *)s->notes + i / ELEMENTS_PER_NOTE) : tile_up(op, in, left);
    const vector total = lanes_up(op, totals, siblings);
    const vector starts = lanes_down(op, splat(counter->value), siblings);
    counter_push(op, counter, i / TILE, total[0]);
    if (i + TILE == s->n && s->end)
        counter->value = read_value(op, s->end);
    return (struct tile_bounds){starts, counter->value};
}

LKS_INLINE void sweep_down(lks_op op, const struct scan_stretch *s, int64_t i,
                           struct tile_bounds bounds)
{
    vector left[TILE_VECTORS], start[2 * TILE_VECTORS + 1], *leaves = start + TILE_VECTORS;
    start[1] = bounds.starts;
    tile_up(op, (const input *)s->in + i, left); /* again: cheaper than storing `left` */
    tile_down(op, left, start);
    if (!s->exclusive) {
        leaves[TILE_VECTORS] = splat(bounds.end);
        UNROLL
        for (int j = 0; j < TILE_VECTORS; j++)
            leaves[j] = move_left(leaves[j], leaves[j + 1]);
    }
    /* A NaN in a sum needs a block that is not finite, and that shows in every block above it. */
    if (op != LKS_SUM || !__builtin_isfinite((double)bounds.end)) {
        UNROLL
        for (int j = 0; j < TILE_VECTORS; j++)
            leaves[j] = canonical_vector(leaves[j]);
    }
    write_vectors((elem *)s->out + i, leaves, TILE_VECTORS, s->stream);
}

/* Scans the whole tiles, and returns where they end. A sweep is a long chain of dependent steps, so
 * the up-sweeps run a tile ahead, where the processor can overlap them with the down-sweeps. */
LKS_INLINE int64_t scan_tiles(lks_op op, const struct scan_stretch *s, struct counter *counter)
{
    const int64_t end = s->n - s->n % TILE;
    struct tile_bounds next = {0};
    for (int64_t i = 0; i <= end; i += TILE) {
        const struct tile_bounds previous = next;
        if (i < end)
            next = sweep_up(op, s, i, counter);
        if (i > 0)
            sweep_down(op, s, i - TILE, previous);
    }
    return end;
}

/* Scans the whole vectors from element i on, and returns where they end. */
LKS_INLINE int64_t scan_vectors(lks_op op, const struct scan_stretch *s, int64_t i,
                                struct counter *counter)
{
    vector start = splat(counter->value), siblings[LANE_LEVELS];
    for (; i + LANES <= s->n; i += LANES) {
        const input *in = (const input *)s->in + i;
        lks_prefetch(in, s->ahead * (int64_t)sizeof(input), 1);
        const vector v = load_input(in), total = lanes_up(op, v, siblings);
        vector result = lanes_down(op, start, siblings);
        if (order_matters(op)) {
            counter_push(op, counter, i / LANES, total[0]);
            start = splat(counter->value);
        } else {
            start = combine_vectors(op, start, total);
        }
        if (!s->exclusive)
            result = order_matters(op) ? move_left(result, start) : combine_vectors(op, result, v);
        result = canonical_vector(result);
        write_vectors((elem *)s->out + i, &result, 1, s->stream);
    }
    counter->value = start[0];
    return i;
}

/* The stretch comes by value, so that the compiler knows that no store changes it. */
LKS_INLINE void scan(lks_op op, const struct scan_stretch s)
{
    const input *in = s.in;
    elem *out = s.out;
    struct counter counter;
    counter_start(&counter, read_value(op, s.start));
    int64_t i = order_matters(op) ? scan_tiles(op, &s, &counter) : 0;
    for (i = scan_vectors(op, &s, i, &counter); i < s.n; i++) {
        const elem before = counter.value;
        counter_push(op, &counter, i, (elem)in[i]);
        out[i] = canonical(s.exclusive ? before : counter.value);
    }
    if (s.total)
        write_value(s.total, counter.value);
    if (s.exclusive && !s.start)
        out[0] = empty_value(op);
}

scan_kernel KERNEL(scan);
void KERNEL(scan)(const struct scan_stretch *stretch)
{
#define CASE(OP)                                                                                   \
    case OP:                                                                                       \
        if (serves(OP))                                                                            \
            scan(OP, *stretch);                                                                    \
        break;
    switch (stretch->op) {
        LKS_OPS(CASE)
    default: break;
    }
}
