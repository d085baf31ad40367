/* Sorts keys that fit the cache, by way of 32-bit words. This file is a part of sort_tmpl.c.
 *
 * A word is a key's distance from the lowest, if that fits and only keys are wanted. Otherwise
 * it holds the leading bits of the distance and then the key's position, so that the order is
 * stable, and keys whose leading bits agree are put in order afterwards. */
#ifndef LKS_CPU_LEAF_TMPL_H
#define LKS_CPU_LEAF_TMPL_H

#include "cpu/marks.h"
#include "cpu/rank_tmpl.h"

#define SORT_WORDS KERNEL_NAME(words, u32)
words_kernel SORT_WORDS;

enum {
    LONG_RUN = 12, /* of words that agree; shorter ones are sorted by insertion */
    WORTH_A_GAP = sizeof(elem) == 4 ? 512 : 64, /* fewer keys seldom agree */
};

struct leaf {
    const elem *keys;
    elem_bits flip;
    int position_bits;
};

LKS_INLINE uint32_t position_mask(struct leaf leaf)
{
    return (1U << leaf.position_bits) - 1;
}

LKS_INLINE elem_bits rank_behind(struct leaf leaf, uint32_t word)
{
    return rank_of(leaf.keys[word & position_mask(leaf)], leaf.flip);
}

/* How many low bits of a distance up to `span` do not fit a word. */
LKS_INLINE int lost_bits(struct leaf leaf, uint64_t span)
{
    return (int)lks_max(lks_bit_length(span) + leaf.position_bits - 32, 0);
}

LKS_INLINE uint32_t word_of(struct leaf leaf, elem_bits distance, int lost, uint32_t position)
{
    return (uint32_t)(distance >> lost) << leaf.position_bits | position;
}

static void sort_run(struct leaf leaf, struct word_room room, int64_t n);

/* Moves sorted[i] down to its place. Its first step is a toss-up, and so takes no branch. */
LKS_INLINE void insert(struct leaf leaf, uint32_t *sorted, int64_t i)
{
    const uint32_t word = sorted[i], before = sorted[i - 1];
    const elem_bits rank = rank_behind(leaf, word);
    const uint32_t swap = (word ^ before) & -(uint32_t)(rank_behind(leaf, before) > rank);
    sorted[i] = word ^ swap;
    sorted[--i] = before ^ swap;
    for (; i > 0 && rank_behind(leaf, sorted[i - 1]) > rank; i--) {
        sorted[i] = sorted[i - 1];
        sorted[i - 1] = word;
    }
}

/* Whether runs may be out of order. Where many words agree, the reason is often equal keys, and
 * seeing that is faster than settling them. */
static bool needs_settling(struct leaf leaf, const uint32_t *sorted, int64_t n)
{
    const uint32_t mask = position_mask(leaf);
    uint32_t agreeing = 0;
    for (int64_t i = 0; i + 1 < n; i++)
        agreeing += (sorted[i] ^ sorted[i + 1]) <= mask;
    if (agreeing <= n / 16)
        return agreeing > 0;
    elem_bits last = to_bits(leaf.keys[sorted[0] & mask]);
    for (int64_t i = 1; i < n; i++) {
        const elem_bits bits = to_bits(leaf.keys[sorted[i] & mask]);
        if ((bits ^ last) & -(elem_bits)((sorted[i] ^ sorted[i - 1]) <= mask))
            return true;
        last = bits;
    }
    return false;
}

/* Orders each run of sorted words whose leading bits agree. */
static void settle_runs(struct leaf leaf, const struct word_room *room, int64_t n)
{
    uint32_t *sorted = room->sorted;
    const uint32_t mask = position_mask(leaf);
    for (int64_t first = 0, next; first + 1 < n; first = next) {
        uint8_t agrees[MARKS_PER_WORD];
        for (int j = 0; j < MARKS_PER_WORD; j++)
            agrees[j] = (sorted[first + j] ^ sorted[first + j + 1]) <= mask ? UINT8_MAX : 0;
        next = lks_min(first + MARKS_PER_WORD, n - 1);
        uint64_t marks = lks_marks_of(agrees, MARKS_PER_WORD);
        marks &= UINT64_MAX >> (MARKS_PER_WORD - (next - first));
        for (; marks; marks &= marks - 1) {
            const int64_t i = first + lks_trailing_zeros(marks);
            if (i + LONG_RUN >= n || (sorted[i] ^ sorted[i + LONG_RUN]) > mask) {
                insert(leaf, sorted, i + 1);
                continue;
            }
            for (next = i + LONG_RUN; next < n && (sorted[i] ^ sorted[next]) <= mask;)
                next++;
            sort_run(leaf, (struct word_room){room->words, room->spare, sorted + i, NULL},
                     next - i);
            break;
        }
    }
}

/* Sorts a run by its next 15 bits or more. So this recursion is at most four deep. */
static void sort_run(struct leaf leaf, struct word_room room, int64_t n)
{
    elem_bits low = (elem_bits)UINT64_MAX, high = 0;
    for (int64_t i = 0; i < n; i++) {
        low = lower_rank(low, rank_behind(leaf, room.sorted[i]));
        high = higher_rank(high, rank_behind(leaf, room.sorted[i]));
    }
    if (low == high)
        return;
    const int lost = lost_bits(leaf, high - low);
    for (int64_t i = 0; i < n; i++)
        room.words[i] = word_of(leaf, rank_behind(leaf, room.sorted[i]) - low, lost,
                                room.sorted[i] & position_mask(leaf));
    SORT_WORDS(&room, n, n, word_of(leaf, high - low, lost, position_mask(leaf)));
    if (lost > 0)
        settle_runs(leaf, &room, n);
}

/* Zeros and NaNs tie but differ. For 4-byte floats, this replaces their sorted words by ones that
 * key_of() turns into their own bits, in the order of the input. */
static void restore_ties(const elem *keys, int64_t n, elem_bits flip, elem_bits low,
                         uint32_t *sorted)
{
    uint32_t next_zero = 0, next_nan = 0;
    for (int64_t i = 0; i < n; i++) {
        next_zero += rank_of(keys[i], flip) < rank_of(0, flip);
        next_nan += !is_nan(keys[i]);
    }
    const elem_bits sign = to_bits((elem)-0.0);
    for (int64_t i = 0; i < n; i++) {
        if (keys[i] != 0 && !is_nan(keys[i]))
            continue;
        const elem_bits bits = to_bits(keys[i]), rising = bits & sign ? ~bits : bits | sign;
        sorted[is_nan(keys[i]) ? next_nan++ : next_zero++] = (uint32_t)((rising ^ flip) - low);
    }
}

/* It fails on doubles whose ranks do not give back their bits. */
LKS_INLINE bool sort_distances(const elem *keys, int64_t n, int64_t length, elem_bits flip,
                               elem_bits low, uint32_t span, elem *out,
                               const struct word_room *room)
{
    uint32_t *restrict words = room->words;
    elem_bits changed = 0;
    for (int64_t i = 0; i < n; i++) {
        const elem_bits rank = rank_of(keys[i], flip);
        words[i] = (uint32_t)(rank - low);
        changed |= to_bits(key_of(rank, flip)) ^ to_bits(keys[i]);
    }
    if (changed && sizeof(elem) > sizeof(uint32_t))
        return false;
    SORT_WORDS(room, n, length, span);
    for (int64_t first = 0; changed && first < n; first += length)
        restore_ties(keys + first, length, flip, low, room->sorted + first);
    const uint32_t *sorted = room->sorted;
    for (int64_t i = 0; i < n; i++)
        out[i] = key_of((elem_bits)(low + sorted[i]), flip);
    return true;
}

/* Floats leave most ranks around zero unused, which would waste a word's leading bits. This is how
 * many of them on either side of zero no key has. */
LKS_INLINE elem_bits gap_at_zero(struct leaf leaf, int64_t n, struct bounds bounds)
{
    const elem_bits zero = rank_of(0, leaf.flip);
    if (!is_float() || n < WORTH_A_GAP || bounds.low > zero || bounds.high < zero)
        return 0;
    elem_bits gap = (elem_bits)UINT64_MAX;
    for (int64_t i = 0; i < n; i++) {
        const elem_bits magnitude = to_bits(leaf.keys[i]) & (elem_bits)UINT64_MAX >> 1;
        gap = lower_rank(gap, magnitude - 1); /* that of a zero wraps around */
    }
    return gap;
}

LKS_INLINE elem_bits close_gap(struct leaf leaf, elem_bits rank, elem_bits gap)
{
    const elem_bits zero = rank_of(0, leaf.flip);
    return (elem_bits)(rank + (rank < zero ? gap : 0) - (rank > zero ? gap : 0));
}

static uint32_t KERNEL(sort_leaf)(const void *keys, int64_t n, int64_t length, uint64_t flip,
                                  struct bounds bounds, void *keys_out,
                                  const struct word_room *room)
{
    const struct leaf leaf = {keys, (elem_bits)flip, lks_bit_length((uint64_t)n - 1)};
    if (keys_out && bounds.high - bounds.low <= UINT32_MAX &&
        sort_distances(keys, n, length, leaf.flip, (elem_bits)bounds.low,
                       (uint32_t)(bounds.high - bounds.low), keys_out, room))
        return 0;

    const elem_bits gap = gap_at_zero(leaf, n, bounds);
    const elem_bits low = close_gap(leaf, (elem_bits)bounds.low, gap);
    const elem_bits span = close_gap(leaf, (elem_bits)bounds.high, gap) - low;
    const int lost = lost_bits(leaf, span);
    uint32_t *restrict words = room->words;
    for (int i = 0; i < (int)n; i++) {
        const elem_bits rank = close_gap(leaf, rank_of(leaf.keys[i], leaf.flip), gap);
        words[i] = word_of(leaf, rank - low, lost, (uint32_t)i);
    }
    SORT_WORDS(room, n, length, word_of(leaf, span, lost, position_mask(leaf)));
    if (lost == 0 || !needs_settling(leaf, room->sorted, n))
        return position_mask(leaf);
    for (struct word_room row = *room; row.sorted < room->sorted + n; row.sorted += length)
        settle_runs(leaf, &row, length);
    return position_mask(leaf);
}

#endif
