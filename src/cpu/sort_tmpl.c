/* What a sort needs to know of its keys: their bounds, their buckets, and the order of a few. */
#include "cpu/leaf_tmpl.h"
#include "cpu/memory.h"
#include "cpu/rank_tmpl.h"

static struct bounds KERNEL(sort_bounds)(const void *data, int64_t n, uint64_t flip)
{
    const elem *keys = data;
    elem_bits low = (elem_bits)UINT64_MAX, high = 0;
    for (int64_t i = 0; i < n; i++) {
        const elem_bits rank = rank_of(keys[i], (elem_bits)flip);
        low = lower_rank(low, rank);
        high = higher_rank(high, rank);
    }
    return (struct bounds){low, high};
}

static bool KERNEL(sort_in_order)(const void *data, int64_t n, uint64_t flip)
{
    enum { STEP = 512 / sizeof(elem) };
    const elem *keys = data;
    elem_bits falls = 0;
    for (int64_t first = 0; first + 1 < n && !falls; first += STEP) {
        lks_prefetch(keys + first, PREFETCH_BYTES, STEP * sizeof(elem));
        for (int64_t i = first; i < lks_min(first + STEP, n - 1); i++)
            falls |= rank_of(keys[i], (elem_bits)flip) > rank_of(keys[i + 1], (elem_bits)flip);
    }
    return !falls;
}

LKS_INLINE uint32_t fraction_of(elem key, const struct digit_map *map)
{
    const elem_bits low = (elem_bits)map->bounds.low, high = (elem_bits)map->bounds.high;
    const elem_bits rank = lower_rank(higher_rank(rank_of(key, (elem_bits)map->flip), low), high);
    if (sizeof(elem) == sizeof(uint64_t))
        return lks_fraction(rank - low, map->bounds);
    const int shift = lks_leading_zeros(high - low) - 32;
    return (uint32_t)(rank - low) << shift | lks_fraction(0, map->bounds);
}

/* Each step rounds, but none reverses an order. A NaN ends in the last bucket. */
LKS_INLINE bool digits_by_value(const struct digit_map *map, const elem *keys, int64_t n,
                                uint16_t *restrict digits)
{
    const elem first = key_of((elem_bits)map->bounds.low, (elem_bits)map->flip);
    const elem span = key_of((elem_bits)map->bounds.high, (elem_bits)map->flip) - first;
    const elem scale = (elem)map->buckets / span, last = (elem)(map->buckets - 1);
    if (!__builtin_isnormal((double)scale))
        return false;
    for (int64_t i = 0; i < n; i++) {
        const elem place = (keys[i] - first) * scale;
        const elem capped = place < last ? place : last;
        digits[i] = (uint16_t)(int32_t)(capped > 0 ? capped : 0);
    }
    return true;
}

static void KERNEL(sort_digits)(const void *rule, const void *data, int64_t n,
                                uint16_t *restrict digits)
{
    const struct digit_map map = *(const struct digit_map *)rule;
    const elem *keys = data;
    if (is_float() && map.by_value && digits_by_value(&map, keys, n, digits))
        return;
    if (!map.curve) {
        for (int64_t i = 0; i < n; i++)
            digits[i] = (uint16_t)((fraction_of(keys[i], &map) >> 16) * map.scale >> SCALE_BITS);
        return;
    }
    /* The look-ups have a loop of their own, so that the other two can use vectors. The empty
     * statement keeps it scalar, which is faster than a gather. */
    _Alignas(CACHE_LINE) uint32_t fractions[DIGITS_AT_ONCE], cells[DIGITS_AT_ONCE];
    for (int64_t i = 0; i < n; i++) {
        fractions[i] = fraction_of(keys[i], &map);
        cells[i] = fractions[i] >> (32 - CELL_BITS);
    }
#pragma GCC unroll 8
    for (int64_t i = 0; i < n; i++) {
        uint32_t cell = map.curve[cells[i]];
        __asm__("" : "+r"(cell));
        cells[i] = cell;
    }
    for (int64_t i = 0; i < n; i++) {
        const uint32_t rise = cells[i] & UINT16_MAX, along = fractions[i] << CELL_BITS >> 16;
        const uint32_t digit = (cells[i] - rise + rise * along) >> (16 + map.curve_shift);
        digits[i] = (uint16_t)(digit < map.buckets ? digit : map.buckets - 1);
    }
}

static void KERNEL(sort_within)(const void *rule, const void *data, int64_t n,
                                uint16_t *restrict digits)
{
    const struct digit_map map = *(const struct digit_map *)rule;
    const elem *keys = data;
    const elem_bits low = (elem_bits)map.bounds.low, span = (elem_bits)(map.bounds.high - low);
    for (int64_t i = 0; i < n; i++)
        digits[i] = (elem_bits)(rank_of(keys[i], (elem_bits)map.flip) - low) <= span;
}

typedef elem_bits ranks __attribute__((vector_size(VECTOR_BYTES)));

LKS_INLINE ranks load_ranks(const elem_bits *from)
{
    ranks loaded;
    memcpy(&loaded, from, sizeof loaded);
    return loaded;
}

/* A key's place in its row is the number of keys that come before it. The rows lie end to end, so
 * a vector compares keys of several rows with their neighbours at one distance. */
static void KERNEL(sort_tiny_rows)(const void *data, int64_t n, int length, uint64_t flip,
                                   const uint8_t *columns, uint32_t *sources)
{
    const elem *keys = data;
    elem_bits padded[MOST_TINY + SHORT_BATCH + MOST_TINY + LANES], places[SHORT_BATCH];
    elem_bits *rank = padded + MOST_TINY;
    memset(padded, 0, MOST_TINY * sizeof(elem));
    memset(rank + n, 0, (MOST_TINY + LANES) * sizeof(elem));
    for (int64_t i = 0; i < n; i++)
        rank[i] = rank_of(keys[i], (elem_bits)flip);
    for (int64_t i = 0; i < lks_divide_up(n, LANES) * LANES; i++)
        places[i] = columns[i];
    for (int64_t i = 0; i < n; i += LANES) {
        const ranks own = load_ranks(rank + i), column = load_ranks(places + i);
        const ranks after = (elem_bits)(length - 1) - column;
        ranks place = column, distances = {0};
        for (int distance = 1; distance < length; distance++) {
            distances += 1;
            place -= (ranks)((distances <= after) & (load_ranks(rank + i + distance) < own));
            place += (ranks)((distances <= column) & (load_ranks(rank + i - distance) > own));
        }
        memcpy(places + i, &place, sizeof place);
    }
#pragma GCC unroll 4
    for (int64_t i = 0; i < n; i++)
        sources[i - columns[i] + (int64_t)places[i]] = (uint32_t)i;
}

const struct sort_kernels KERNEL(sort) = {
    .bounds = KERNEL(sort_bounds),
    .in_order = KERNEL(sort_in_order),
    .digits = KERNEL(sort_digits),
    .within = KERNEL(sort_within),
    .leaf = KERNEL(sort_leaf),
    .tiny_rows = KERNEL(sort_tiny_rows),
    .tiny_length = LANES >= 16  ? MOST_TINY
                   : LANES >= 8 ? 9
                                : 6,
};
