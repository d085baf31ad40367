#include "cpu/digit_map.h"

#include "cpu/pairs.h"

enum { LEAST_UNEVEN = 6, MOST_UNEVEN = 14 }; /* the fullest buckets, in quarters of the mean */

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

/* Adds each sample to counts[digit * stretch >> 16]. */
static void count_sample(const struct map_request *request, const struct digit_map *map,
                         int64_t samples, int64_t stretch, uint32_t *counts)
{
    for (int64_t first = 0; first < samples; first += DIGITS_AT_ONCE) {
        const int64_t n = lks_min(DIGITS_AT_ONCE, samples - first);
        uint16_t digits[DIGITS_AT_ONCE];
        request->kernels->digits(map, request->room + first * request->width, n, digits);
        for (int64_t i = 0; i < n; i++)
            counts[digits[i] * stretch >> 16]++;
    }
}

/* Buckets may be uneven as long as that does not decide whether they fit a leaf. */
static bool is_even_enough(const struct map_request *request, const struct digit_map *map,
                           int64_t samples)
{
    enum { STRETCHES = 16, CHANCE = 8 };
    uint32_t counts[STRETCHES] = {0};
    count_sample(request, map, samples, (STRETCHES << 16) / request->buckets, counts);
    const int64_t mean = request->n / request->buckets;
    const int64_t quarters =
        mean > request->leaf ? MOST_UNEVEN : lks_min(3 * request->leaf / mean, MOST_UNEVEN);
    for (int i = 0; i < STRETCHES; i++)
        if (counts[i] > samples / STRETCHES * lks_max(quarters, LEAST_UNEVEN) / 4 + CHANCE)
            return false;
    return true;
}

/* The sample's own distribution function. */
static void fit_curve(const struct map_request *request, struct digit_map *map, int64_t samples)
{
    uint32_t *curve = memset(request->curve, 0, CELLS * sizeof *curve);
    struct digit_map cells = *map;
    cells.scale = 1 << (SCALE_BITS - 16 + CELL_BITS);
    count_sample(request, &cells, samples, 1 << 16, curve);
    for (uint32_t cell = 0, start = 0; cell < CELLS; cell++) {
        const uint32_t rise = curve[cell];
        curve[cell] = start << 16 | rise;
        start += rise;
    }
    map->curve = curve;
    map->curve_shift = lks_trailing_zeros((uint64_t)(samples / request->buckets));
}

struct digit_map lks_sampled_map(const struct map_request *request)
{
    const int64_t buckets = request->buckets;
    const int64_t samples =
        buckets * lks_top_bit(lks_min(MOST_SAMPLES, request->n / KEYS_PER_SAMPLE) / buckets);
    lks_sample(request->keys, request->n, request->width, samples, request->room);

    /* Keys beyond the sample must not be clamped onto a value that may be very common. */
    struct bounds bounds = request->kernels->bounds(request->room, samples, request->flip);
    bounds.low -= bounds.low > 0;
    bounds.high += bounds.high < UINT64_MAX >> (64 - 8 * request->width);

    struct digit_map map = lks_even_map(request->flip, bounds, buckets);
    struct digit_map by_value = map;
    by_value.by_value = true;
    if (request->floats && is_even_enough(request, &by_value, samples))
        return by_value;
    if (!is_even_enough(request, &map, samples))
        fit_curve(request, &map, samples);
    return map;
}
