#include "core/bins.h"

#include "core/error.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>

/* The first bin whose upper edge is not above its lower one, or -1. */
static int64_t first_empty_bin(const struct even_bins *bins)
{
    for (int64_t i = 0; i < bins->count; i++) {
        const double upper = i + 1 < bins->count ? lks_bin_edge(bins, i + 1) : bins->hi;
        if (!(lks_bin_edge(bins, i) < upper))
            return i;
    }
    return -1;
}

lks_status lks_even_bins(double lo, double hi, int64_t count, struct even_bins *bins)
{
    if (!isfinite(lo) || !isfinite(hi))
        return LKS_REFUSE("lo (%g) and hi (%g) must be finite", lo, hi);
    if (lo >= hi)
        return LKS_REFUSE("lo (%.17g) must be below hi (%.17g)", lo, hi);
    if (!isfinite(hi - lo))
        return LKS_REFUSE("the range from lo (%g) to hi (%g) is too wide: hi - lo overflows", lo,
                          hi);

    /* With u = DBL_EPSILON / 2 and in units of bins, a place is off by at most 3 u count (6 if the
     * scale is subnormal), an edge by u count + u reach / step, and hi by 2 u count from the edge
     * that it replaces. The margin has room to spare for a kernel's own rounding. */
    const double step = (hi - lo) / (double)count, reach = fmax(fabs(lo), fabs(hi));
    const double margin =
        step >= DBL_MIN ? 8 * DBL_EPSILON * ((double)count + reach / step) : INFINITY;
    *bins = (struct even_bins){count, lo, hi, step, 1 / step, margin};

    const int64_t empty = margin < 0.5 ? -1 : first_empty_bin(bins);
    if (empty >= 0)
        return LKS_REFUSE("the range from lo (%.17g) to hi (%.17g) is too narrow for %" PRId64
                          " bins: in doubles, the edges of bin %" PRId64 " do not rise",
                          lo, hi, count, empty);
    return LKS_OK;
}
