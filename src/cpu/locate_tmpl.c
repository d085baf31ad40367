/* The position of the first extreme. A row is reduced by blocks, and only the best block is
 * searched. The state is each line's best position so far, and behind those their values. */
#include "cpu/accumulate_tmpl.h"

enum { BLOCK = 2048 / sizeof(elem), BLOCK_ROWS = 16 };

/* `op` is LKS_MIN or LKS_MAX throughout. */
#define WITH_ORDER(op)                                                                             \
    if ((op) == LKS_ARGMIN)                                                                        \
        ACTION(LKS_MIN);                                                                           \
    else                                                                                           \
        ACTION(LKS_MAX)

/* Whether a later x takes the place of `best`. */
LKS_INLINE bool beats(lks_op op, elem x, elem best)
{
    return !(op == LKS_MIN ? x >= best : x <= best) & !is_nan(best);
}

LKS_INLINE vector_bits beats_in_lanes(lks_op op, vector x, vector best)
{
    const vector same = best;
    return (vector_bits)(~(op == LKS_MIN ? x >= best : x <= best) & (best == same));
}

LKS_INLINE bool any_lane(vector_bits mask)
{
    return to_bits(lanes_total(LKS_BIT_OR, (vector)mask)) != 0;
}

/* The first position in in[0..n) of its extreme. */
LKS_INLINE int64_t find(lks_op op, const elem *in, int64_t n, elem extreme)
{
    int64_t i = 0;
    while (i + LANES <= n && !any_lane(~beats_in_lanes(op, splat(extreme), load(in + i))))
        i += LANES;
    while (beats(op, extreme, in[i]))
        i++;
    return i;
}

/* Returns -1 for no elements. `room` elements in front of them may be read. */
LKS_INLINE int64_t locate(lks_op op, const elem *in, int64_t n, int64_t room)
{
    if (n == 0)
        return -1;
    int64_t first = 0;
    elem best = in[0];
    for (int64_t i = 0; i < n; i += BLOCK) {
        const elem extreme = accumulate(op, in + i, lks_min(BLOCK, n - i), room + i);
        const bool better = beats(op, extreme, best);
        first = better ? i : first;
        best = better ? extreme : best;
    }
    return first + find(op, in + first, n - first, best);
}

LKS_INLINE elem *values_of(void *state, int64_t lines)
{
    return (elem *)((int64_t *)state + lines);
}

static void merge(lks_op op, void *left, const void *right, int64_t lines, int64_t shift)
{
    int64_t *positions = left;
    const int64_t *later_positions = right;
    elem *values = values_of(left, lines);
    const elem *later_values = (const elem *)(later_positions + lines);
    for (int64_t i = 0; i < lines; i++)
        if (beats(op == LKS_ARGMIN ? LKS_MIN : LKS_MAX, later_values[i], values[i])) {
            positions[i] = later_positions[i] + shift;
            values[i] = later_values[i];
        }
}

static void finish(lks_op op, const void *subtotals, int64_t lines, lks_type out_type, void *out)
{
    (void)op, (void)out_type;
    memcpy(out, subtotals, (size_t)lines * sizeof(int64_t));
}

LKS_INLINE void locate_rows(lks_op op, const struct fold_tile tile, int64_t *positions)
{
    for (int64_t line = 0; line < tile.lines; line++) {
        const struct range row = row_of(&tile, line);
        positions[line] = locate(op, (const elem *)tile.in + row.begin, row.end - row.begin,
                                 room_before(&tile, row));
    }
}

static void rows(const struct fold_tile *tile)
{
    struct {
        int64_t position;
        elem value;
    } best = {0};
#define ACTION(OP) locate_rows(OP, *tile, tile->state ? &best.position : tile->results)
    WITH_ORDER(tile->op);
#undef ACTION
    if (!tile->state)
        return;
    best.value = ((const elem *)tile->in)[best.position];
    if (tile->position == 0)
        memcpy(tile->state, &best, sizeof(int64_t) + sizeof(elem));
    else
        merge(tile->op, tile->state, &best, 1, tile->position);
    if (tile->results)
        finish(tile->op, tile->state, 1, LKS_I64, tile->results);
}

static void whole(lks_op op, const void *in, int64_t n, lks_type out_type, void *out)
{
    (void)out_type;
    if (n == 0)
        *(int64_t *)out = -1;
    else
        rows(&(struct fold_tile){.op = op, .lines = 1, .n = n, .in = in, .results = out});
}

/* Takes in up to BLOCK_ROWS rows from `first` on, for the vector at `column`. */
LKS_INLINE void locate_in_block(lks_op op, const struct fold_tile *tile, int64_t first,
                                int64_t column)
{
    const elem *in = (const elem *)tile->in + first * tile->in_stride + column;
    int64_t *positions = (int64_t *)tile->state + column;
    elem *values = values_of(tile->state, tile->lines) + column;
    const int64_t before = tile->position + first;

    vector best = load(before > 0 ? values : in);
    vector_bits number = {0}, winner = number + (elem_bits)(before == 0); /* rows count from 1 */
    for (int64_t row = 0; row < lks_min(BLOCK_ROWS, tile->n - first); row++) {
        lks_prefetch(in + row * tile->in_stride, tile->ahead, 1);
        const vector x = load(in + row * tile->in_stride);
        const vector_bits better = beats_in_lanes(op, x, best);
        number += 1;
        best = SELECT(better, x, best);
        winner = (vector_bits)SELECT(better, (vector)number, (vector)winner);
    }
    if (before > 0 && !any_lane(winner))
        return;
    store(values, best);
    elem_bits winners[LANES];
    memcpy(winners, &winner, sizeof winners);
    if (before == 0)
        for (int i = 0; i < LANES; i++)
            positions[i] = (int64_t)winners[i] - 1;
    else
        for (int i = 0; i < LANES; i++)
            positions[i] +=
                (before + (int64_t)winners[i] - 1 - positions[i]) & -(int64_t)(winners[i] != 0);
}

LKS_INLINE void locate_columns(lks_op op, const struct fold_tile tile)
{
    for (int64_t first = 0; first < tile.n; first += BLOCK_ROWS)
        for (int64_t column = 0; column < tile.lines; column += LANES)
            locate_in_block(op, &tile, first, vector_at(&tile, column));
}

static void columns(const struct fold_tile *tile)
{
#define ACTION(OP) locate_columns(OP, *tile)
    WITH_ORDER(tile->op);
#undef ACTION
    if (tile->results)
        finish(tile->op, tile->state, tile->lines, LKS_I64, tile->results);
}

const struct fold_kernels KERNEL(locate) = {LANES, rows, columns, whole, merge, finish, NULL};
