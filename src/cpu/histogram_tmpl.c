/* Finds the bins of samples; `elem` is double.
 *
 * While the margin is under half a bin, a sample lies in one of the two bins that meet at the edge
 * nearest to its place. One comparison with that very edge decides, so samples on an edge are as
 * fast as any others. Narrower bins, and the last few samples, take the scalar search. */
#include "cpu/memory.h"
#include "cpu/vector_tmpl.h"

LKS_INLINE vector find_even_bins(const struct even_bins *even, vector x)
{
    /* Adding 2^52 rounds a place to an integer, and leaves that in the low bits. */
    const vector shift = splat(0x1p52), last = splat((double)(even->count - 1));
    const vector place = (x - even->lo) * even->scale;
    const vector nearest = lesser(place, last) + shift;
    const vector edge = (nearest - shift) * even->step + even->lo;
    /* A comparison that holds is -1. */
    const vector_bits bin = ((vector_bits)nearest ^ (vector_bits)shift) + (vector_bits)(x < edge);
    const vector inside = lesser(greater(x, splat(even->lo)), splat(even->hi));
    return SELECT(x == inside, (vector)bin, splat(from_bits((uint64_t)even->count)));
}

static void find_bins(const struct even_bins even, const input *in, int64_t n, int64_t *bins)
{
    int64_t i = 0;
    for (; even.margin < 0.5 && i + LANES <= n; i += LANES)
        store((elem *)(bins + i), find_even_bins(&even, load_input(in + i)));
    for (; i < n; i++)
        bins[i] = lks_find_bin(&even, (double)in[i]);
}

/* Negative integers convert to values above any count. */
static void find_integers(uint64_t count, const input *restrict in, int64_t n,
                          int64_t *restrict bins)
{
    for (int64_t i = 0; i < n; i++)
        bins[i] = (int64_t)((uint64_t)in[i] < count ? (uint64_t)in[i] : count);
}

histogram_kernel KERNEL(histogram);
void KERNEL(histogram)(const struct histogram_task *task, const void *in, int64_t n, int64_t *bins)
{
    lks_prefetch(in, PREFETCH_BYTES, n * (int64_t)sizeof(input));
    if (task->even)
        find_bins(*task->even, in, n, bins);
    else if ((input)0.5 == 0)
        find_integers((uint64_t)task->bins, in, n, bins);
}
