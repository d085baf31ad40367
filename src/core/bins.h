/* Even bins: their edges, and which one a sample falls in. */
#ifndef LKS_CORE_BINS_H
#define LKS_CORE_BINS_H

#include "core/common.h"

/* A sample's place is (x - lo) * scale: its distance from lo, in bins. Rounding moves a place and
 * the edges by less than `margin` in all, so a place that is further than that from every integer
 * has the bin floor(place). A margin of 1/2 or more, or infinite, means that no place is sure. */
struct even_bins {
    int64_t count;
    double lo, hi, step, scale, margin;
};

LKS_BEGIN_C

/* Refuses edges that are not finite or do not rise strictly. count >= 1. */
lks_status lks_even_bins(double lo, double hi, int64_t count, struct even_bins *bins);

LKS_END_C

/* The lower edge of bin i < count. */
LKS_INLINE double lks_bin_edge(const struct even_bins *bins, int64_t i)
{
    return (double)i * bins->step + bins->lo;
}

/* The bin of x by the edges themselves, or `count` if it has none. */
LKS_INLINE int64_t lks_find_bin(const struct even_bins *bins, double x)
{
    if (!(x >= bins->lo && x <= bins->hi))
        return bins->count;
    /* A subnormal step has no finite reciprocal. */
    const double place =
        bins->margin < 0.5 ? (x - bins->lo) * bins->scale : (x - bins->lo) / bins->step;
    int64_t i = place < (double)bins->count ? (int64_t)place : bins->count - 1;
    while (x < lks_bin_edge(bins, i))
        i--;
    while (i + 1 < bins->count && x >= lks_bin_edge(bins, i + 1))
        i++;
    return i;
}

#endif
