// The histogram loops that an OpenMP programmer would write.
#include "binning.h"

#include <algorithm>
#include <vector>

// An array reduction keeps each thread's bins on its stack.
constexpr int MOST_BINS_ON_STACK = 1 << 16;

struct Search {
    const float *samples, *edges;
    int bins;
    int operator()(int64_t i) const
    {
        const float x = samples[i];
        if (!(x >= edges[0] && x <= edges[bins]))
            return -1;
        return int(std::upper_bound(edges, edges + bins, x) - edges) - 1;
    }
};

template <class Bin, class Weights, class Sum>
static void reduce_on_stack(Bin bin_of, Weights weights, int64_t n, Sum *sums)
{
#pragma omp parallel for firstprivate(bin_of) reduction(+ : sums[:bin_of.bins])
    for (int64_t i = 0; i < n; i++)
        if (const int bin = bin_of(i); bin >= 0)
            sums[bin] += weights[i];
}

template <class Bin, class Weights, class Sum>
static void reduce_on_heap(Bin bin_of, Weights weights, int64_t n, Sum *sums)
{
#pragma omp parallel firstprivate(bin_of)
    {
        static thread_local std::vector<Sum> kept;
        kept.assign(bin_of.bins, 0);
        Sum *mine = kept.data();
#pragma omp for nowait
        for (int64_t i = 0; i < n; i++)
            if (const int bin = bin_of(i); bin >= 0)
                mine[bin] += weights[i];
#pragma omp critical
        for (int bin = 0; bin < bin_of.bins; bin++)
            sums[bin] += mine[bin];
    }
}

template <class Bin, class Weights, class Sum>
static void add_atomically(Bin bin_of, Weights weights, int64_t n, Sum *sums)
{
#pragma omp parallel firstprivate(bin_of)
    {
#pragma omp for
        for (int bin = 0; bin < bin_of.bins; bin++)
            sums[bin] = 0;
#pragma omp for
        for (int64_t i = 0; i < n; i++)
            if (const int bin = bin_of(i); bin >= 0) {
#pragma omp atomic
                sums[bin] += weights[i];
            }
    }
}

static bool run_reduction(const problem *p)
{
    const auto reduce = [&](auto bin_of, auto weights, auto *sums) {
        std::fill_n(sums, bin_of.bins, 0);
        if (bin_of.bins <= MOST_BINS_ON_STACK)
            reduce_on_stack(bin_of, weights, p->row->n, sums);
        else
            reduce_on_heap(bin_of, weights, p->row->n, sums);
        return true;
    };
    if (!has_edges(p->row))
        return with_even_bins(p, reduce);
    const Search search{data<const float>(p, IN), data<const float>(p, EXTRA), p->row->detail};
    return reduce(search, Ones{}, data<uint32_t>(p, OUT));
}

// Threads that share few bins would only wait for each other.
static bool run_atomic(const problem *p)
{
    return p->row->detail > MOST_BINS_ON_STACK &&
           with_even_bins(p, [&](auto bin_of, auto weights, auto *sums) {
               add_atomically(bin_of, weights, p->row->n, sums);
               return true;
           });
}

const peer peer_openmp_reduction = {"OpenMP reduction", CPU, run_reduction, compiler_version};
const peer peer_openmp_atomic = {"OpenMP atomic", CPU, run_atomic, compiler_version};
