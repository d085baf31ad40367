#include "cpu/digit_map.h"

#include "cpu/pairs.h"

struct digit_map lks_even_map(uint64_t flip, struct bounds bounds, int64_t buckets)
{
    const uint32_t last = lks_fraction(bounds.high - bounds.low, bounds) >> 16;
    return (struct digit_map){
        .flip = flip,
        .bounds = bounds,
        .buckets = (uint32_t)buckets,
        .scale = (uint32_t)((buckets << SCALE_BITS) / (last + 1)),
    };
}

static void count_cells(const struct sort_kernels *kernels, struct digit_map map,
                        const char *sample, int64_t samples, int width, uint32_t *counts)
{
    map.scale = 1 << (SCALE_BITS - 16 + CELL_BITS);
    memset(counts, 0, CELLS * sizeof *counts);
    for (int64_t first = 0; first < samples; first += DIGITS_AT_ONCE) {
        const int64_t n = lks_min(DIGITS_AT_ONCE, samples - first);
        uint16_t cells[DIGITS_AT_ONCE];
        kernels->digits(&map, sample + first * width, n, cells);
        for (int64_t i = 0; i < n; i++)
            counts[cells[i]]++;
    }
}

/* Whether no stretch of the cells in use has far more than its share of the samples. */
static bool is_even(const uint32_t *counts, struct bounds bounds, int64_t samples)
{
    enum { STRETCHES = 16, CHANCE = 16 };
    const int64_t used = (lks_fraction(bounds.high - bounds.low, bounds) >> (32 - CELL_BITS)) + 1;
    for (int i = 0; i < STRETCHES; i++) {
        const struct range cells = lks_share(used, i, STRETCHES);
        uint32_t count = 0;
        for (int64_t cell = cells.begin; cell < cells.end; cell++)
            count += counts[cell];
        if (count > samples / STRETCHES * 3 / 2 + CHANCE)
            return false;
    }
    return true;
}

struct digit_map lks_sampled_map(const struct sort_kernels *kernels, uint64_t flip,
                                 const void *keys, int64_t n, int width, int64_t buckets,
                                 uint32_t *curve, char *room)
{
    const int64_t per_bucket = lks_top_bit(lks_min(MOST_SAMPLES, n / KEYS_PER_SAMPLE) / buckets);
    const int64_t samples = buckets * per_bucket;
    lks_sample(keys, n, width, samples, room);

    /* Keys beyond the sample must not be clamped onto a value that may be very common. */
    struct bounds bounds = kernels->bounds(room, samples, flip);
    bounds.low -= bounds.low > 0;
    bounds.high += bounds.high < UINT64_MAX >> (64 - 8 * width);

    struct digit_map map = lks_even_map(flip, bounds, buckets);
    count_cells(kernels, map, room, samples, width, curve);
    if (is_even(curve, bounds, samples))
        return map;
    for (uint32_t cell = 0, start = 0; cell < CELLS; cell++) {
        const uint32_t rise = curve[cell];
        curve[cell] = start << 16 | rise;
        start += rise;
    }
    map.curve = curve;
    map.curve_shift = lks_trailing_zeros((uint64_t)per_bucket);
    return map;
}
