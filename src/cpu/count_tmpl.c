/* LKS_COUNT_NONZERO and LKS_ANY count the nonzero elements, and LKS_ALL the zeros. Lanes count at
 * the elements' own width, for as long as that is safe. The state is each line's count so far. */
#include "cpu/accumulate_tmpl.h"

enum { BLOCK = 240 * LANES, BLOCK_ROWS = 16 };

/* -1 in each lane that is zero. */
LKS_INLINE vector_bits zeros_in(vector v)
{
    return (vector_bits)(v == 0);
}

/* Of counts below 256. */
LKS_INLINE int64_t add_lanes(vector_bits counts)
{
    typedef uint64_t words __attribute__((vector_size(VECTOR_BYTES)));
    const uint64_t even_bytes = 0x00ff00ff00ff00ff;
    words pairs = (words)counts;
    if (sizeof(elem) == 1)
        pairs = (pairs & even_bytes) + (pairs >> 8 & even_bytes);
    uint64_t total = 0;
    UNROLL
    for (int i = 0; i < VECTOR_BYTES / 8; i++)
        total += pairs[i];
    return (int64_t)(total * 0x0001000100010001 >> 48);
}

/* `room` elements in front of in[0..n) may be read. */
LKS_INLINE int64_t count_zeros(const elem *in, int64_t n, int64_t room)
{
    int64_t total = 0, i = 0;
    if (n + room < LANES) {
        for (; i < n; i++) {
            total += in[i] == 0;
            KEEP_SCALAR;
        }
        return total;
    }
    vector_bits counts = -zeros_in(load_last(in, n, 1));
    while (i + STEP <= n) {
        for (const int64_t end = lks_min(n, i + BLOCK); i + STEP <= end; i += STEP) {
            lks_prefetch(in + i, PREFETCH_BYTES, STEP * sizeof(elem));
            UNROLL
            for (int64_t j = 0; j < STEP; j += LANES)
                counts -= zeros_in(load(in + i + j));
        }
        total += add_lanes(counts);
        counts = (vector_bits){0};
    }
    lks_prefetch(in + i, PREFETCH_BYTES, STEP * sizeof(elem));
    for (; i + LANES <= n; i += LANES)
        counts -= zeros_in(load(in + i));
    return total + add_lanes(counts);
}

LKS_INLINE int64_t counted(lks_op op, int64_t zeros, int64_t n)
{
    return op == LKS_ALL ? zeros : n - zeros;
}

LKS_INLINE void write_result(lks_op op, int64_t count, void *out, int64_t i)
{
    if (op == LKS_COUNT_NONZERO)
        ((int64_t *)out)[i] = count;
    else
        ((uint8_t *)out)[i] = (count > 0) == (op == LKS_ANY);
}

static void merge(lks_op op, void *left, const void *right, int64_t lines, int64_t shift)
{
    (void)op, (void)shift;
    for (int64_t i = 0; i < lines; i++)
        ((int64_t *)left)[i] += ((const int64_t *)right)[i];
}

static void finish(lks_op op, const void *subtotals, int64_t lines, lks_type out_type, void *out)
{
    (void)out_type;
    for (int64_t i = 0; i < lines; i++)
        write_result(op, ((const int64_t *)subtotals)[i], out, i);
}

static void whole(lks_op op, const void *in, int64_t n, lks_type out_type, void *out)
{
    (void)out_type;
    write_result(op, counted(op, count_zeros(in, n, 0), n), out, 0);
}

static void rows(const struct fold_tile *given)
{
    const struct fold_tile tile = *given;
    int64_t *state = tile.state;
    for (int64_t line = 0; line < tile.lines; line++) {
        const struct range row = row_of(&tile, line);
        const int64_t n = row.end - row.begin;
        const int64_t zeros =
            count_zeros((const elem *)tile.in + row.begin, n, room_before(&tile, row));
        int64_t count = counted(tile.op, zeros, n);
        if (state)
            count = *state = count + (tile.position > 0 ? *state : 0);
        if (tile.results)
            write_result(tile.op, count, tile.results, line);
    }
}

static void columns(const struct fold_tile *given)
{
    const struct fold_tile tile = *given;
    int64_t *state = tile.state;
    if (tile.position == 0)
        memset(state, 0, (size_t)tile.lines * sizeof *state);
    for (int64_t first = 0; first < tile.n; first += BLOCK_ROWS) {
        const int64_t n = lks_min(BLOCK_ROWS, tile.n - first);
        for (int64_t next = 0; next < tile.lines; next += LANES) {
            const int64_t column = vector_at(&tile, next);
            const elem *in = (const elem *)tile.in + first * tile.in_stride + column;
            vector_bits zeros = {0};
            for (int64_t row = 0; row < n; row++) {
                lks_prefetch(in + row * tile.in_stride, tile.ahead, 1);
                zeros -= zeros_in(load(in + row * tile.in_stride));
            }
            const vector_bits fresh =
                (tile.op == LKS_ALL ? zeros : (elem_bits)n - zeros) & lanes_from(next - column);
            elem_bits counts[LANES];
            memcpy(counts, &fresh, sizeof counts);
            for (int i = 0; i < LANES; i++)
                state[column + i] += (int64_t)counts[i];
        }
    }
    if (tile.results)
        finish(tile.op, state, tile.lines, tile.out_type, tile.results);
}

const struct fold_kernels KERNEL(count) = {LANES, rows, columns, whole, merge, finish, NULL};
