/* lks_compare as docs/contract.md words it, for views with any strides. */
#ifndef TESTS_REFERENCE_COMPARE_H
#define TESTS_REFERENCE_COMPARE_H

#include "support/elements.h"

#include <lockstep/lockstep.h>

#include <math.h>

/* Floats are counted away from the gap between the zeros, and integers subtracted. */
static inline uint64_t ulps_between(const lks_array *a, const lks_array *b, int64_t i, int64_t j)
{
    if (!is_float(a->type)) {
        const uint64_t x = get_integer(a, i), y = get_integer(b, j);
        const bool rises = is_signed_integer(a->type) ? (int64_t)x < (int64_t)y : x < y;
        return rises ? y - x : x - y;
    }
    const int nans = !!isnan(get_real(a, i)) + !!isnan(get_real(b, j));
    if (nans > 0)
        return nans == 1 ? UINT64_MAX : 0;
    const uint64_t sign = sign_bit(a->type);
    const uint64_t x = get_bits(a, i) & ~sign, y = get_bits(b, j) & ~sign;
    if ((get_bits(a, i) ^ get_bits(b, j)) & sign)
        return x + y + 1;
    return x > y ? x - y : y - x;
}

static inline lks_difference reference_compare(const lks_array *a, const lks_array *b)
{
    lks_difference found = {.first = -1};
    for (int64_t position = 0; position < size_of(a); position++) {
        const int64_t i = offset_of(a, position), j = offset_of(b, position);
        const uint64_t ulps = ulps_between(a, b, i, j);
        if (ulps == 0)
            continue;
        if (found.count++ == 0)
            found.first = position;
        const double gap = is_float(a->type) ? fabs(get_real(a, i) - get_real(b, j)) : (double)ulps;
        found.max_ulps = ulps > found.max_ulps ? ulps : found.max_ulps;
        found.max_absolute = fmax(found.max_absolute, isnan(gap) ? INFINITY : gap);
    }
    return found;
}

#endif
