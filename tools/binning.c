#include "binning.h"

#include "message.h"
#include "npy.h"
#include "number.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>

/* One stray large integer must not make gigabytes of zeros unasked. */
enum { MAX_UNASKED_BINS = 1 << 24 };

static bool is_too_wide(const struct binning *binning)
{
    return binning->rule == EVEN && isinf(binning->hi - binning->lo);
}

/* Even edges are the contract's. Where its hi - lo overflows, they are twice those of the halved
 * range: scaling such large numbers is exact. */
double edge_at(const struct binning *binning, int64_t bin)
{
    if (binning->rule != EVEN)
        return binning->rule == EXPLICIT ? array_float_at(&binning->edges, bin) : (double)bin;
    if (bin == binning->count)
        return binning->hi;
    const double scale = is_too_wide(binning) ? 2 : 1;
    const double lo = binning->lo / scale, hi = binning->hi / scale;
    return bin == 0 ? binning->lo
                    : ((double)bin * ((hi - lo) / (double)binning->count) + lo) * scale;
}

/* The first bin whose upper edge is not above its lower one, or -1. */
static int64_t first_hollow_bin(const struct binning *binning)
{
    for (int64_t bin = 0; bin < binning->count; bin++)
        if (!(edge_at(binning, bin) < edge_at(binning, bin + 1)))
            return bin;
    return -1;
}

bool bin_by_integer(struct binning *binning, const struct array *samples, const char *name)
{
    *binning = (struct binning){.rule = BY_INTEGER, .count = 1};
    for (int64_t i = 0; i < samples->count; i++) {
        const bool negative = samples->dtype->kind == SIGNED && array_signed_at(samples, i) < 0;
        const uint64_t value = array_unsigned_at(samples, i);
        if (negative || value >= MAX_UNASKED_BINS)
            return FAIL("%s holds %s, and only 0 to %d get bins of their own: give --bins N", name,
                        format_element(samples, i).text, MAX_UNASKED_BINS - 1);
        if ((int64_t)value >= binning->count)
            binning->count = (int64_t)value + 1;
    }
    return true;
}

static bool load_edges(struct binning *binning, const char *path)
{
    const struct array *edges = &binning->edges;
    if (!npy_load(path, &binning->edges))
        return false;
    if (edges->view.rank != 1 || edges->count < 2)
        return FAIL("edges must be a vector of at least two numbers, but %s has shape %s",
                    npy_name(path), format_shape(&edges->view).text);
    binning->count = edges->count - 1;
    const int64_t bin = first_hollow_bin(binning);
    return bin < 0 ||
           FAIL("edges must rise as float64, but in %s entry %" PRId64 " is %s and the next is %s",
                npy_name(path), bin, format_element(edges, bin).text,
                format_element(edges, bin + 1).text);
}

bool bin_by_edges(struct binning *binning, const struct option *option)
{
    *binning = (struct binning){.rule = EXPLICIT};
    if (option->length == 0)
        return load_edges(binning, option->text);
    binning->count = option->length - 1;
    if (!array_create_vector(&binning->edges, dtype_of(LKS_F64), option->length))
        return false;
    option_numbers(option, binning->edges.view.data);
    return true;
}

/* Moves both ends apart until the edges differ. A constant gets at least NumPy's half either side.
 */
static void make_room(struct binning *binning)
{
    const double lo = binning->lo, hi = binning->hi;
    const double spacing = fmax(fmax(fabs(lo), fabs(hi)) * DBL_EPSILON, DBL_TRUE_MIN);
    double margin = fmax(lo == hi ? 0.5 : 0, spacing * (double)binning->count);
    while (first_hollow_bin(binning) >= 0) {
        binning->lo = fmax(lo - margin, -DBL_MAX);
        binning->hi = fmin(hi + margin, DBL_MAX);
        margin *= 2;
    }
}

struct binning bin_over_samples(const struct array *samples, int64_t count)
{
    struct binning binning = {.rule = EVEN, .count = count, .lo = 0, .hi = 1};
    int64_t finite = 0;
    for (int64_t i = 0; i < samples->count; i++) {
        const double sample = array_float_at(samples, i);
        if (!isfinite(sample))
            continue;
        if (finite == 0 || sample < binning.lo)
            binning.lo = sample;
        if (finite == 0 || sample > binning.hi)
            binning.hi = sample;
        finite++;
    }
    make_room(&binning);

    report("note: using --range %s %s", format_float(binning.lo, LKS_F64).text,
           format_float(binning.hi, LKS_F64).text);
    if (finite < samples->count)
        report("note: left out %" PRId64 " of %" PRId64 " samples, which are NaN or infinite",
               samples->count - finite, samples->count);
    return binning;
}

bool list_edges(const struct binning *binning, struct array *edges)
{
    if (!array_create_vector(edges, dtype_of(LKS_F64), binning->count + 1))
        return false;
    for (int64_t i = 0; i < edges->count; i++)
        ((double *)edges->view.data)[i] = edge_at(binning, i);
    return true;
}

bool fill_bins(lks_context *context, const struct binning *binning, lks_array samples,
               lks_array weights, lks_array sums)
{
    if (binning->rule == BY_INTEGER)
        return succeeded(lks_bincount(context, samples, weights, sums));
    if (binning->rule == EXPLICIT)
        return succeeded(lks_histogram_edges(context, samples, weights, binning->edges.view, sums));
    if (!is_too_wide(binning))
        return succeeded(lks_histogram(context, samples, weights, binning->lo, binning->hi, sums));

    struct array edges = {0};
    const bool ok = list_edges(binning, &edges) &&
                    succeeded(lks_histogram_edges(context, samples, weights, edges.view, sums));
    array_free(&edges);
    return ok;
}
