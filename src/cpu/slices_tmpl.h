/* Adds a block of floats to the long integer of core/exact.h.
 *
 * A first pass finds the bits that the block's elements span. If those are few, a second cuts each
 * element without error into fixed-point slices, which add up as vectors of integers. Else each
 * mantissa goes into a bin for its sign and size. */
#ifndef LKS_CPU_SLICES_TMPL_H
#define LKS_CPU_SLICES_TMPL_H

#include "core/anchors.h"
#include "core/exact.h"
#include "cpu/memory.h"
#include "cpu/vector_tmpl.h"

typedef double doubles __attribute__((vector_size(VECTOR_BYTES)));
typedef uint64_t doubles_bits __attribute__((vector_size(VECTOR_BYTES)));

enum {
    DOUBLES = VECTOR_BYTES / sizeof(double),
    LINE = CACHE_LINE / sizeof(elem),
    BLOCK = LKS_ADDS_PER_CARRY,
    BLOCK_BYTES = BLOCK * sizeof(elem),
    FRACTION = sizeof(elem) == 4 ? 23 : 52,
    INFINITE_FIELD = sizeof(elem) == 4 ? 255 : 2047,
    SLICE_BITS = 51,
    MOST_SLICES = 6, /* enough for any F32 */
    BINS = 64,       /* of each sign */
    /* Positions of bits in the long integer. */
    SMALLEST_SUBNORMAL = sizeof(elem) == 4 ? 1074 - 149 : 0,
};

LKS_INLINE doubles load_doubles(const elem *from)
{
    doubles v = {0};
    UNROLL
    for (int i = 0; i < DOUBLES; i++)
        v[i] = from[i];
    return v;
}

/* Elements are multiples of the bit at position `low`, and smaller than that at `high`. */
struct span {
    int low, high;
    bool finite;
};

LKS_INLINE int first_digit(struct span span)
{
    return span.low / 32;
}

/* The sum of a block stays below this digit. */
LKS_INLINE int last_digit(struct span span)
{
    return span.high / 32 + 2;
}

/* Taking 1 from its bits gives a zero the largest exponent, and lowers no other by more than 1. */
LKS_INLINE void widen_exponents(vector *least, vector *most, const elem *in)
{
    const elem_bits field = (elem_bits)INFINITE_FIELD << FRACTION;
    const vector_bits bits = (vector_bits)load(in);
    *least = lesser(*least, (vector)((bits - 1) & field));
    *most = greater(*most, (vector)(bits & field));
}

#define LANE_XOR(i, distance) ((i) ^ (distance) % LANES)
#define ACROSS_LANES(pick, v, distance)                                                            \
    v = LANES > (distance) ? pick(v, SHUFFLE(v, v, LANE_XOR, distance)) : (v)

LKS_INLINE int extreme_field(vector (*pick)(vector, vector), vector v)
{
    ACROSS_LANES(pick, v, 8);
    ACROSS_LANES(pick, v, 4);
    ACROSS_LANES(pick, v, 2);
    ACROSS_LANES(pick, v, 1);
    return (int)lks_max((int64_t)(to_bits(v[0]) >> FRACTION), 1);
}

/* Needs n >= LINE. Each of the two passes prefetches half of a later block, so that memory is never
 * idle. */
LKS_INLINE struct span find_span(const elem *in, int64_t n)
{
    vector least[2] = {splat((elem)__builtin_inf()), splat((elem)__builtin_inf())};
    vector most[2] = {splat(0), splat(0)};
    int64_t i = 0;
    for (; i + 2 * LINE <= n; i += 2 * LINE) {
        lks_prefetch(in + i / 2, BLOCK_BYTES, 1);
        UNROLL
        for (int j = 0; j < 2 * LINE / LANES; j++)
            widen_exponents(&least[j % 2], &most[j % 2], in + i + j * LANES);
    }
    for (; i < n; i += LANES)
        widen_exponents(&least[0], &most[0], in + lks_min(i, n - LANES));

    const int top = extreme_field(greater, greater(most[0], most[1]));
    const int bottom = (int)lks_min(extreme_field(lesser, lesser(least[0], least[1])), top);
    return (struct span){SMALLEST_SUBNORMAL + bottom - 1, SMALLEST_SUBNORMAL + top + FRACTION,
                         top != INFINITE_FIELD};
}

LKS_INLINE void slice(doubles v, const doubles *anchors, doubles_bits *sums, int slices)
{
    UNROLL
    for (int k = 0; k < MOST_SLICES; k++) {
        if (k < slices) {
            const doubles rounded = v + anchors[k];
            sums[k] += (doubles_bits)rounded;
            v -= rounded - anchors[k];
        }
    }
}

LKS_INLINE void add_units(int64_t *words, int64_t units, int position)
{
    const int64_t rest = units >> (32 - position % 32);
    words[position / 32] += (uint32_t)units << position % 32;
    words[position / 32 + 1] += (uint32_t)rest;
    words[position / 32 + 2] += rest >> 32;
}

/* The slices go from the one at position `top` down. */
LKS_INLINE void add_sliced(const elem *in, int64_t n, int top, int slices, int64_t *words)
{
    doubles anchors[MOST_SLICES];
    doubles_bits sums[MOST_SLICES] = {{0}};
    UNROLL
    for (int k = 0; k < MOST_SLICES; k++)
        anchors[k] = (doubles)(sums[k] | lks_anchor_bits(top - k * SLICE_BITS));

    int64_t i = 0;
    for (; i + LINE <= n; i += LINE) {
        lks_prefetch(in, BLOCK_BYTES + (BLOCK + i) * (int64_t)(sizeof(elem) / 2), 1);
        UNROLL
        for (int j = 0; j < LINE; j += DOUBLES)
            slice(load_doubles(in + i + j), anchors, sums, slices);
    }
    for (; i < n; i += DOUBLES) { /* the last vector ends at n, less the lanes already added */
        const int64_t start = lks_min(i, n - DOUBLES);
        doubles lanes = {0};
        UNROLL
        for (int j = 0; j < DOUBLES; j++)
            lanes[j] = j;
        const doubles_bits fresh = (doubles_bits)(lanes >= (double)(i - start));
        slice((doubles)((doubles_bits)load_doubles(in + start) & fresh), anchors, sums, slices);
    }

    UNROLL
    for (int k = 0; k < MOST_SLICES; k++) {
        if (k < slices) {
            uint64_t units = -(uint64_t)i * lks_anchor_bits(top - k * SLICE_BITS);
            UNROLL
            for (int j = 0; j < DOUBLES; j++)
                units += sums[k][j];
            add_units(words, (int64_t)units, top - k * SLICE_BITS);
        }
    }
}

static void add_each(const elem *in, int64_t n, int64_t *words)
{
    for (int64_t i = 0; i < n; i++) {
        lks_prefetch(in + i, BLOCK_BYTES, 1);
        lks_exact_add(words, 1, lks_bits_of(in[i]));
    }
}

/* The low 32 bits of shifted mantissas, and the rest. */
typedef uint64_t bin __attribute__((vector_size(16)));

/* For finite F64. Bin b takes the 32 exponents from 32 b on, in units of position 32 b - 1. */
static void add_binned(const elem *in, int64_t n, int64_t *words)
{
    const elem_bits one = (elem_bits)1 << FRACTION;
    bin bins[2 * BINS] = {{0}};
    int64_t i = 0;
    for (; i + LINE <= n; i += LINE) {
        lks_prefetch(in, BLOCK_BYTES + (BLOCK + i) * (int64_t)(sizeof(elem) / 2), 1);
        uint64_t places[LINE];
        vector terms[LINE / LANES][2];
        UNROLL
        for (int j = 0; j < LINE; j++)
            places[j] = lks_bits_of(in[i + j]) >> 57;
        UNROLL
        for (int j = 0; j < LINE / LANES; j++) {
            const vector_bits bits = (vector_bits)load(in + i + j * LANES);
            const vector_bits field = bits >> FRACTION & INFINITE_FIELD;
            const vector_bits tiny = (vector_bits)(field == 0), shift = (field - tiny) % 32;
            const vector_bits mantissa = bits % one | (~tiny & one);
            const vector low = (vector)(mantissa << shift & UINT32_MAX);
            const vector high = (vector)(mantissa >> (32 - shift));
            terms[j][0] = SHUFFLE(low, high, LANE_PAIRED, 0);
            terms[j][1] = SHUFFLE(low, high, LANE_PAIRED, 1);
        }
        UNROLL
        for (int j = 0; j < LINE; j++) {
            const vector_bits term = (vector_bits)terms[j / LANES][j % 2];
            bins[places[j]] += (bin){term[j % LANES & ~1], term[j % LANES | 1]};
        }
    }
    add_each(in + i, n - i, words);
    for (int b = 0; b < BINS; b++) {
        const bin sum = bins[b] - bins[BINS + b];
        add_units(words, (int64_t)sum[0] >> (b == 0), 32 * b - (b > 0));
        add_units(words, (int64_t)sum[1], 32 * b + 31);
    }
}

/* Adds n <= BLOCK elements, and leaves the digits of their span to be carried. */
static struct span add_block(const elem *in, int64_t n, int64_t *words)
{
    elem padded[LINE];
    if (n < LINE) {
        memset(padded, 0, sizeof padded);
        for (int64_t i = 0; i < n; i++)
            padded[i] = in[i];
        in = padded;
        n = LINE;
    }
    const struct span span = find_span(in, n);
    const int slices = (span.high - span.low + SLICE_BITS - 1) / SLICE_BITS;
    const int top = span.low + (slices - 1) * SLICE_BITS;
    switch (span.finite && top <= LKS_HIGHEST_ANCHOR ? slices : 0) {
    case 1: add_sliced(in, n, top, 1, words); break;
    case 2: add_sliced(in, n, top, 2, words); break;
    case 3: add_sliced(in, n, top, 3, words); break;
    case 4: add_sliced(in, n, top, 4, words); break;
    case 5: add_sliced(in, n, top, 5, words); break;
    case 6: add_sliced(in, n, top, 6, words); break;
    default:
        if (sizeof(elem) == 8 && span.finite && n >= 4 * BINS)
            add_binned(in, n, words);
        else
            add_each(in, n, words);
    }
    return span;
}

#endif
