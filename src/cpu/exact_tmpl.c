/* Exact sums. A long run goes into the long integer, block by block.
 *
 * Short runs and columns would spend their time on that integer. They are first summed in a pair of
 * doubles, whose second gathers the rounding errors of the first. That nearly always loses nothing,
 * and a sum that does lose something is done again the long way. */
#include "cpu/slices_tmpl.h"

enum {
    SHORT_RUN = 256,
    STRIP = 512,        /* columns whose pairs stay in the cache */
    ROWS_AT_ONCE = 8,   /* between loading a pair and storing it */
    ROWS_PER_PAIR = 256 /* on the way to a partial */
};

/* Each lane's sum is high + low, unless it is `spoiled`: inexact, or not finite. */
struct pairs {
    doubles high, low;
    doubles_bits spoiled;
};

/* Taking the larger operand from a rounded sum is exact, and so shows any error. */
LKS_INLINE doubles checked_sum(doubles a, doubles b, doubles_bits *spoiled)
{
    const doubles sum = a + b;
    *spoiled |= (doubles_bits)(sum - a != b) | (doubles_bits)(sum - b != a);
    return sum;
}

/* What the rounding of a + b loses, by Knuth's two-sum. */
LKS_INLINE doubles rounding_error(doubles a, doubles b)
{
    const doubles sum = a + b, part = sum - a;
    return (a - (sum - part)) + (b - part);
}

LKS_INLINE void add_to_pairs(struct pairs *pairs, doubles x)
{
    pairs->low = checked_sum(pairs->low, rounding_error(pairs->high, x), &pairs->spoiled);
    pairs->high += x;
}

/* Doubles that convert to the sums in `type`. For F32 they are rounded to odd, after which a second
 * rounding does no harm. */
LKS_INLINE doubles round_pairs(const struct pairs *pairs, lks_type type)
{
    const doubles sum = pairs->high + pairs->low;
    if (sizeof(elem) == 8 || type != LKS_F32)
        return sum;
    const doubles error = rounding_error(pairs->high, pairs->low);
    const doubles_bits toward_zero = (doubles_bits)sum + (doubles_bits)(error * sum < 0);
    return (doubles)(toward_zero | ((doubles_bits)(error != 0) & 1));
}

LKS_INLINE void *result_at(void *out, lks_type type, int64_t i)
{
    return (char *)out + i * lks_width(type) * (type == LKS_I64 ? LKS_PARTIAL_WORDS : 1);
}

LKS_INLINE void write_double(double x, lks_type type, void *out)
{
    const float narrow = (float)x;
    if (type == LKS_F32)
        memcpy(out, &narrow, sizeof narrow);
    else
        memcpy(out, &x, sizeof x);
}

static void write_rounded(const int64_t *words, int first, int last, lks_type type, void *out)
{
    const uint64_t bits = lks_exact_round(words, 1, first, last, type);
    const uint32_t narrow = (uint32_t)bits;
    if (type == LKS_F32)
        memcpy(out, &narrow, sizeof narrow);
    else
        memcpy(out, &bits, sizeof bits);
}

static void KERNEL(exact_add)(const void *in, int64_t n, int64_t *words)
{
    for (int64_t i = 0; i < n; i += BLOCK) {
        const struct span span = add_block((const elem *)in + i, lks_min(BLOCK, n - i), words);
        lks_exact_carry(words, 1, first_digit(span), last_digit(span));
    }
    lks_exact_carry(words, 1, 0, LKS_DIGITS - 1);
}

__attribute__((noinline)) static void sum_long(const elem *in, int64_t n, lks_type type, void *out)
{
    int64_t words[LKS_PARTIAL_WORDS];
    UNROLL /* compilers would use a string instruction, which is slow to start */
        for (int i = 0; i < LKS_PARTIAL_WORDS; i += DOUBLES)
            memcpy(words + i, &(doubles_bits){0}, VECTOR_BYTES);
    if (n <= BLOCK && type != LKS_I64) {
        const struct span span = add_block(in, n, words);
        write_rounded(words, first_digit(span), last_digit(span), type, out);
    } else {
        KERNEL(exact_add)(in, n, words);
        if (type == LKS_I64)
            memcpy(out, words, sizeof words);
        else
            write_rounded(words, 0, LKS_DIGITS - 1, type, out);
    }
}

/* For a few F32, one double is enough. */
LKS_INLINE void add_few(struct pairs *pairs, doubles x)
{
    if (sizeof(elem) == 4)
        pairs->high = checked_sum(pairs->high, x, &pairs->spoiled);
    else
        add_to_pairs(pairs, x);
}

LKS_INLINE doubles splat_double(double x)
{
    return x - (doubles){0};
}

/* Returns whether a pair could hold the sum. */
LKS_INLINE bool sum_short(const elem *in, int64_t n, lks_type type, void *out)
{
    struct pairs total = {{0}, {0}, {0}};
    int64_t i = 0;
    if (n >= 2 * DOUBLES) {
        struct pairs lanes = {load_doubles(in), {0}, {0}};
        for (i = DOUBLES; i + DOUBLES <= n; i += DOUBLES)
            add_few(&lanes, load_doubles(in + i));
        UNROLL
        for (int j = 0; j < DOUBLES; j++) {
            add_few(&total, splat_double(lanes.high[j]));
            if (sizeof(elem) == 8)
                total.low = checked_sum(total.low, splat_double(lanes.low[j]), &total.spoiled);
            total.spoiled |= lanes.spoiled[j];
        }
    }
    for (; i < n; i++)
        add_few(&total, splat_double(in[i]));
    write_double(total.high[0] + total.low[0], type, out);
    return !total.spoiled[0];
}

static void KERNEL(exact_sum)(const void *in, int64_t n, lks_type type, void *out)
{
    if (n > SHORT_RUN || type == LKS_I64 || !sum_short(in, n, type, out))
        sum_long(in, n, type, out);
}

/* Adds `rows` <= ROWS_AT_ONCE rows to the pairs of some whole vectors of columns. */
LKS_INLINE void add_rows(const elem *in, int rows, int64_t stride, int64_t vectors,
                         struct pairs *strip)
{
    for (int64_t v = 0; v < vectors; v++, in += DOUBLES) {
        struct pairs pairs = strip[v];
        doubles x = load_doubles(in);
        UNROLL
        for (int r = 1; r < ROWS_AT_ONCE; r++) {
            if (r < rows && sizeof(elem) == 4)
                x = checked_sum(x, load_doubles(in + r * stride), &pairs.spoiled);
            else if (r < rows)
                add_to_pairs(&pairs, load_doubles(in + r * stride));
        }
        add_to_pairs(&pairs, x);
        strip[v] = pairs;
        if (v % (LINE / DOUBLES) == 0) {
            UNROLL
            for (int r = 0; r < ROWS_AT_ONCE; r++)
                if (r < rows)
                    lks_prefetch_far(in, (int64_t)((uint64_t)stride * (r + rows) * sizeof(elem)),
                                     1);
        }
    }
}

/* Sums up to STRIP columns in pairs. Those beyond the last whole vector come out spoiled. */
static void sum_strip(const elem *in, int64_t rows, int64_t stride, int64_t columns,
                      struct pairs *strip)
{
    const int64_t vectors = columns / DOUBLES;
    for (int64_t v = 0; v * DOUBLES < columns; v++)
        strip[v] = (struct pairs){.spoiled = (doubles_bits){0} + (v == vectors)};
    int64_t r = 0;
    for (; r + ROWS_AT_ONCE <= rows; r += ROWS_AT_ONCE)
        add_rows(in + r * stride, ROWS_AT_ONCE, stride, vectors, strip);
    if (r < rows)
        add_rows(in + r * stride, (int)(rows - r), stride, vectors, strip);
}

LKS_INLINE bool is_spoiled(const struct pairs *pairs)
{
    uint64_t spoiled = 0;
    UNROLL
    for (int j = 0; j < DOUBLES; j++)
        spoiled |= pairs->spoiled[j];
    return spoiled;
}

/* Up to LINE columns of up to ROWS_PER_PAIR rows, each made contiguous. */
struct tile {
    elem columns[LINE][ROWS_PER_PAIR + LINE]; /* the padding spreads them over the cache's sets */
};

static void transpose(const elem *in, int64_t rows, int64_t stride, int64_t columns,
                      struct tile *tile)
{
    int64_t r = 0;
    for (; r + ROWS_AT_ONCE <= rows; r += ROWS_AT_ONCE) {
        for (int64_t c = 0; c < columns; c++) {
            UNROLL
            for (int j = 0; j < ROWS_AT_ONCE; j++)
                tile->columns[c][r + j] = in[(r + j) * stride + c];
        }
    }
    for (; r < rows; r++)
        for (int64_t c = 0; c < columns; c++)
            tile->columns[c][r] = in[r * stride + c];
}

/* How many columns from c on go the long way together. */
LKS_INLINE int64_t rest_of_line(int64_t c, int64_t columns)
{
    return lks_min(LINE - c % LINE, columns - c);
}

/* Adds up to ROWS_PER_PAIR rows of up to STRIP columns to their partials, and carries nothing. */
static void add_strip(const elem *in, int64_t rows, int64_t stride, int64_t columns, int64_t *words)
{
    struct pairs strip[STRIP / DOUBLES];
    sum_strip(in, rows, stride, columns, strip);
    for (int64_t c = 0; c < columns;) {
        const struct pairs *pairs = &strip[c / DOUBLES];
        if (is_spoiled(pairs)) {
            struct tile tile;
            const int64_t count = rest_of_line(c, columns);
            transpose(in + c, rows, stride, count, &tile);
            for (int64_t j = 0; j < count; j++, c++)
                add_block(tile.columns[j], rows, words + c * LKS_PARTIAL_WORDS);
        } else {
            for (int j = 0; j < DOUBLES; j++, c++) {
                lks_exact_add(words + c * LKS_PARTIAL_WORDS, 1, lks_bits_of(pairs->high[j]));
                lks_exact_add(words + c * LKS_PARTIAL_WORDS, 1, lks_bits_of(pairs->low[j]));
            }
        }
    }
}

static void KERNEL(exact_add_columns)(const void *in, int64_t rows, int64_t stride, int64_t columns,
                                      int64_t *words)
{
    for (int64_t first = 0; first < columns; first += STRIP) {
        const int64_t end = lks_min(first + STRIP, columns);
        for (int64_t r = 0; r < rows;) {
            const int64_t height = lks_min(ROWS_PER_PAIR, rows - r);
            add_strip((const elem *)in + r * stride + first, height, stride, end - first,
                      words + first * LKS_PARTIAL_WORDS);
            r += height;
            if (r == rows || r % LKS_ADDS_PER_CARRY == 0)
                for (int64_t c = first; c < end; c++)
                    lks_exact_carry(words + c * LKS_PARTIAL_WORDS, 1, 0, LKS_DIGITS - 1);
        }
    }
}

/* Sums up to LINE columns, of which pairs could not hold all. */
static void sum_columns_again(const elem *in, int64_t rows, int64_t stride, int64_t columns,
                              lks_type type, void *out)
{
    if (rows <= ROWS_PER_PAIR) {
        struct tile tile;
        transpose(in, rows, stride, columns, &tile);
        for (int64_t c = 0; c < columns; c++)
            KERNEL(exact_sum)(tile.columns[c], rows, type, result_at(out, type, c));
        return;
    }
    int64_t words[LINE * LKS_PARTIAL_WORDS] = {0};
    KERNEL(exact_add_columns)(in, rows, stride, columns, words);
    for (int64_t c = 0; c < columns; c++)
        write_rounded(words + c * LKS_PARTIAL_WORDS, 0, LKS_DIGITS - 1, type,
                      result_at(out, type, c));
}

LKS_INLINE void write_pairs(const struct pairs *pairs, lks_type type, void *out)
{
    const doubles sums = round_pairs(pairs, type);
    UNROLL
    for (int j = 0; j < DOUBLES; j++)
        write_double(sums[j], type, result_at(out, type, j));
}

static void KERNEL(exact_sum_columns)(const void *in, int64_t rows, int64_t stride, int64_t columns,
                                      lks_type type, void *out)
{
    if (type == LKS_I64 || rows == 0) {
        memset(out, 0, (size_t)((char *)result_at(out, type, columns) - (char *)out));
        KERNEL(exact_add_columns)(in, rows, stride, columns, out);
        return;
    }
    for (int64_t first = 0; first < columns; first += STRIP) {
        const int64_t end = lks_min(first + STRIP, columns);
        struct pairs strip[STRIP / DOUBLES];
        sum_strip((const elem *)in + first, rows, stride, end - first, strip);
        for (int64_t c = first; c < end;) {
            const struct pairs *pairs = &strip[(c - first) / DOUBLES];
            void *results = result_at(out, type, c);
            const bool spoiled = is_spoiled(pairs);
            const int64_t count = spoiled ? rest_of_line(c, end) : DOUBLES;
            if (spoiled)
                sum_columns_again((const elem *)in + c, rows, stride, count, type, results);
            else if (type == LKS_F32)
                write_pairs(pairs, LKS_F32, results);
            else
                write_pairs(pairs, LKS_F64, results);
            c += count;
        }
    }
}

static void KERNEL(exact_round)(const int64_t *words, int64_t count, void *out)
{
    const lks_type type = sizeof(elem) == 4 ? LKS_F32 : LKS_F64;
    for (int64_t i = 0; i < count; i++)
        write_rounded(words + i * LKS_PARTIAL_WORDS, 0, LKS_DIGITS - 1, type, (elem *)out + i);
}

const struct exact_kernels KERNEL(exact) = {
    KERNEL(exact_add),         KERNEL(exact_add_columns), KERNEL(exact_sum),
    KERNEL(exact_sum_columns), KERNEL(exact_round),
};
