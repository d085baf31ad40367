/* Finds the bins of up to STRIP samples; `elem` is double.
 *
 * Even bins: while the margin is under half a bin, a sample lies in one of the two bins that meet
 * at the edge nearest to its place. One comparison with that very edge decides, so samples on an
 * edge are as fast as any others. Narrower bins, and the last few samples, take the scalar search.
 * F32 samples are first tried in single precision, which stands unless one is close to an edge. */
#include "cpu/binning.h"
#include "cpu/memory.h"
#include "cpu/vector_tmpl.h"

typedef int32_t vector_of_bins __attribute__((vector_size(VECTOR_BYTES / 2)));

LKS_INLINE vector_of_bins even_bins_of(const struct even_bins *even, vector x)
{
    /* Adding 2^52 rounds a place to an integer. */
    const vector shift = splat(0x1p52), last = splat((double)(even->count - 1));
    const vector place = (x - even->lo) * even->scale;
    const vector nearest = lesser(place, last) + shift - shift;
    const vector edge = nearest * even->step + even->lo;
    const vector bin = nearest - SELECT(x < edge, splat(1), splat(0));
    const vector inside = lesser(greater(x, splat(even->lo)), splat(even->hi));
    return __builtin_convertvector(SELECT(x == inside, bin, splat((double)even->count)),
                                   vector_of_bins);
}

static void find_even(const struct even_bins even, const input *in, int64_t n, uint32_t *bins)
{
    int64_t i = 0;
    for (; even.margin < 0.5 && i + LANES <= n; i += LANES) {
        const vector_of_bins found = even_bins_of(&even, load_input(in + i));
        memcpy(bins + i, &found, sizeof found);
    }
    for (; i < n; i++)
        bins[i] = (uint32_t)lks_find_bin(&even, (double)in[i]);
}

/* Tells whether all the bins are sure. The places of NaN and of samples outside are too large as
 * unsigned numbers, and become one that is sure of having no bin. */
static bool find_coarsely(const struct coarse_bins coarse, uint32_t count, const input *restrict in,
                          int64_t n, uint32_t *restrict bins)
{
    const uint32_t fraction = (1U << coarse.fraction_bits) - 1;
    const uint32_t outside = count << coarse.fraction_bits | fraction;
    uint32_t least = fraction;
    for (int64_t i = 0; i < n; i++) {
        const float sum = (float)in[i] * coarse.scale + coarse.offset;
        uint32_t place;
        memcpy(&place, &sum, sizeof place);
        place -= coarse.origin;
        place = place < outside ? place : outside;
        least = (place & fraction) < least ? place & fraction : least;
        bins[i] = place >> coarse.fraction_bits;
    }
    return least >= coarse.doubt;
}

/* Few cells have more than one edge, and one comparison without a branch settles the others. */
static void find_between_edges(const struct binning *binning, const input *restrict in, int64_t n,
                               uint32_t *restrict bins)
{
    const struct edge_grid grid = binning->grid;
    const uint32_t *guide = binning->guide, count = (uint32_t)binning->task->bins;
    const double *edges = binning->edges;
    for (int64_t i = 0; i < n; i++)
        bins[i] = (uint32_t)lks_cell_of(&grid, (double)in[i]);
    for (int64_t i = 0; i < n; i++) {
        const uint32_t cell = bins[i], first = guide[cell];
        if (__builtin_expect(guide[cell + 1] - first > 1, 0))
            bins[i] = lks_search_cell(guide, edges, (int32_t)cell, (double)in[i]);
        else
            bins[i] = first + (edges[first + 1] <= (double)in[i]);
    }
    for (int64_t i = 0; i < n; i++) {
        const uint32_t bin = bins[i] < count - 1 ? bins[i] : count - 1;
        bins[i] = (((double)in[i] >= grid.lo) & ((double)in[i] <= grid.hi)) ? bin : count;
    }
}

/* Negative integers convert to values above any count. */
static void find_integers(uint32_t origin, uint32_t count, const input *restrict in, int64_t n,
                          uint32_t *restrict bins)
{
    for (int64_t i = 0; i < n; i++) {
        const uint32_t low = (uint32_t)in[i] - origin;
        const uint32_t high = sizeof(input) > sizeof low ? (uint32_t)((uint64_t)in[i] >> 32) : 0;
        bins[i] = ((high == 0) & (low < count)) ? low : count;
    }
}

binning_kernel KERNEL(binning);
void KERNEL(binning)(const struct binning *binning, const void *in, int64_t n, uint32_t *bins)
{
    const struct histogram_task *task = binning->task;
    const bool floats = (input)0.5 != 0;
    lks_prefetch(in, PREFETCH_BYTES, n * (int64_t)sizeof(input));
    if (floats && binning->coarse.doubt &&
        find_coarsely(binning->coarse, (uint32_t)task->bins, in, n, bins))
        return;
    if (task->even)
        find_even(*task->even, in, n, bins);
    else if (binning->edges)
        find_between_edges(binning, in, n, bins);
    else if (!floats)
        find_integers((uint32_t)task->origin, (uint32_t)task->bins, in, n, bins);
}
