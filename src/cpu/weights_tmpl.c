/* Surveys float weights, and adds them to the records of core/fixed_point.h; `elem` is double.
 *
 * If a record has few digits, anchors cut a vector of weights into a piece for every one of them,
 * and the pieces are added in pairs. Else each weight adds to just the digits that it touches. */
#include "core/anchors.h"
#include "cpu/memory.h"
#include "cpu/tally.h"
#include "cpu/vector_tmpl.h"

enum { LINE = CACHE_LINE / sizeof(input), MOST_CUT_DIGITS = 6 };

/* Of finite sizes: the largest, and the predecessor of the least value of a lowest bit. */
struct extremes {
    vector largest, finest;
    vector_bits finite;
};

/* Clearing the lowest bit of a power of two takes half of it or more. The predecessor of 0 is a
 * NaN, which lesser() passes over. */
LKS_INLINE void widen(struct extremes *extremes, vector weights)
{
    const vector_bits any_size = (vector_bits)weights & INT64_MAX;
    const vector_bits finite = (vector_bits)((vector)any_size < __builtin_inf());
    const vector_bits size = any_size & finite;
    const vector lowest_bit = (vector)size - (vector)(size & (size - 1));
    extremes->largest = greater((vector)size, extremes->largest);
    extremes->finest = lesser((vector)((vector_bits)lowest_bit - 1), extremes->finest);
    extremes->finite &= finite;
}

static struct weight_survey KERNEL(weights_survey)(const void *weights, int64_t n)
{
    const input *in = weights;
    struct extremes extremes = {splat(0), splat(__builtin_inf()), ~(vector_bits){0}};
    int64_t i = 0;
    for (; i + LINE <= n; i += LINE) {
        lks_prefetch(in + i, PREFETCH_BYTES, 1);
        UNROLL
        for (int j = 0; j < LINE; j += LANES)
            widen(&extremes, load_input(in + i + j));
    }
    struct weight_survey survey = {0};
    for (; i < n; i++)
        lks_survey_weight(&survey, lks_bits_of(in[i]));
    for (int lane = 0; lane < LANES; lane++) {
        survey.special |= !extremes.finite[lane];
        if (extremes.largest[lane] > 0) {
            const uint64_t finest = lks_bits_of(extremes.finest[lane]) + 1;
            lks_survey_weight(&survey, finest >> 52 ? finest >> 52 << 52 : finest);
            lks_survey_weight(&survey, lks_bits_of(extremes.largest[lane]));
        }
    }
    return survey;
}

static void add_each(const struct fixed_point format, const uint32_t *entries, const input *in,
                     int64_t n, int64_t *records)
{
    for (int64_t i = 0; i < n; i++) {
        const struct fixed_term term = lks_fixed_term(format, lks_bits_of(in[i]));
        int64_t *words = records + (int64_t)entries[i] * format.words + term.word;
        UNROLL
        for (int k = 0; k < LKS_TERM_PIECES; k++)
            words[k] += term.pieces[k];
    }
}

typedef uint64_t word_pair __attribute__((vector_size(16), aligned(8), may_alias));

LKS_INLINE void add_vector(const vector *anchors, int digits, const uint32_t *entries, vector rest,
                           int64_t *records)
{
    vector pieces[MOST_CUT_DIGITS];
    UNROLL
    for (int k = MOST_CUT_DIGITS - 1; k >= 0; k--) {
        if (k < digits) {
            const vector rounded = rest + anchors[k];
            pieces[k] = (vector)((vector_bits)rounded - (vector_bits)anchors[k]);
            rest -= rounded - anchors[k];
        }
    }
    union {
        vector whole;
        word_pair pairs[LANES / 2];
    } mixed[MOST_CUT_DIGITS];
    UNROLL
    for (int k = 0; k < MOST_CUT_DIGITS; k += 2) {
        if (k + 1 < digits) {
            mixed[k].whole = SHUFFLE(pieces[k], pieces[k + 1], LANE_PAIRED, 0);
            mixed[k + 1].whole = SHUFFLE(pieces[k], pieces[k + 1], LANE_PAIRED, 1);
        }
    }
    UNROLL
    for (int lane = 0; lane < LANES; lane++) {
        int64_t *record = records + (int64_t)entries[lane] * digits;
        UNROLL
        for (int k = 0; k < MOST_CUT_DIGITS; k += 2) {
            if (k + 1 < digits)
                *(word_pair *)(record + k) += mixed[k + lane % 2].pairs[lane / 2];
            else if (k < digits)
                record[k] += (int64_t)((vector_bits)pieces[k])[lane];
        }
    }
}

/* Adds whole vectors, and tells how many weights they had. */
LKS_INLINE int64_t add_cut(int base, int digits, const uint32_t *entries, const input *in,
                           int64_t n, int64_t *records)
{
    vector anchors[MOST_CUT_DIGITS];
    UNROLL
    for (int k = 0; k < MOST_CUT_DIGITS; k++)
        anchors[k] = splat(from_bits(lks_anchor_bits(base + 32 * k)));
    int64_t i = 0;
    for (; i + LANES <= n; i += LANES) {
        lks_prefetch(in + i, PREFETCH_BYTES, 1);
        add_vector(anchors, digits, entries + i, load_input(in + i), records);
    }
    return i;
}

static void KERNEL(weights_add)(const struct fixed_point *format, const uint32_t *entries,
                                const void *weights, int64_t n, int64_t *records)
{
    const input *in = weights;
    const bool cuts =
        !format->specials && format->base + 32 * (format->words - 1) <= LKS_HIGHEST_ANCHOR;
    int64_t done = 0;
    switch (cuts ? format->words : 0) {
    case 1: done = add_cut(format->base, 1, entries, in, n, records); break;
    case 2: done = add_cut(format->base, 2, entries, in, n, records); break;
    case 3: done = add_cut(format->base, 3, entries, in, n, records); break;
    case 4: done = add_cut(format->base, 4, entries, in, n, records); break;
    case 5: done = add_cut(format->base, 5, entries, in, n, records); break;
    case 6: done = add_cut(format->base, 6, entries, in, n, records); break;
    default: break;
    }
    add_each(*format, entries + done, in + done, n - done, records);
}

const struct weights_kernels KERNEL(weights) = {KERNEL(weights_survey), KERNEL(weights_add)};
