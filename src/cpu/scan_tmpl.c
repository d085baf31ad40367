/* One pass, by tiles where order matters, then by vectors, then by single elements. Each block is
 * swept up to its total, which goes into the counter, and swept down from the counter's earlier
 * value. That gives the exclusive scan. The inclusive one is the same moved left by one, and ends
 * with the counter's new value. */
#include "cpu/tree_tmpl.h"

/* v without its first lane, and with the first of `next` at its end. */
LKS_INLINE vector move_left(vector v, vector next)
{
    return shuffle(v, next, lane_numbers() + 1);
}

LKS_INLINE void write_vectors(elem *out, const vector *v, int count, bool stream)
{
    UNROLL
    for (int64_t j = 0; j < count; j++) {
        const vector result = canonical_vector(v[j]);
        if (stream)
            lks_stream(out + j * LANES, &result, sizeof result);
        else
            store(out + j * LANES, result);
    }
}

LKS_INLINE void scan_tile(lks_op op, const struct scan_stretch *s, int64_t i,
                          struct counter *counter)
{
    const input *in = (const input *)s->in + i;
    lks_prefetch(in, s->ahead * (int64_t)sizeof(input), TILE * sizeof(input));

    vector left[TILE_VECTORS], siblings[LANE_LEVELS], start[2 * TILE_VECTORS + 1];
    const vector total = lanes_up(op, tile_up(op, in, left), siblings);
    start[1] = lanes_down(op, splat(counter->value), siblings);
    tile_down(op, left, start);
    counter_push(op, counter, i / TILE, total[0]);
    if (i + TILE == s->n && s->end)
        counter->value = read_value(op, s->end);

    vector *leaves = start + TILE_VECTORS;
    if (!s->exclusive) {
        leaves[TILE_VECTORS] = splat(counter->value);
        UNROLL
        for (int j = 0; j < TILE_VECTORS; j++)
            leaves[j] = move_left(leaves[j], leaves[j + 1]);
    }
    write_vectors((elem *)s->out + i, leaves, TILE_VECTORS, s->stream);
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
    int64_t i = 0;
    for (; order_matters(op) && i + TILE <= s.n; i += TILE)
        scan_tile(op, &s, i, &counter);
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
    }
}
