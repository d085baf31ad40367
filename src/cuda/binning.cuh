// The rules that give a sample its bin. A result that is not below the number of bins leaves the
// sample out.
#pragma once

#include "cuda/launch.cuh"
#include "cuda/memory.cuh"

namespace lks
{

constexpr unsigned kNoBin = ~0U;

struct ByValue {
    unsigned origin;

    template <class T>
    __device__ unsigned operator()(T sample) const
    {
        // A negative one wraps past every bin.
        return sizeof sample <= 4 || uint64_t(sample) >> 32 == 0 ? unsigned(sample) - origin
                                                                 : kNoBin;
    }
};

// For a margin under half a bin. The sample then lies in one of the two bins that meet at the edge
// nearest to its place, and a comparison with that very edge decides.
struct ByEvenBins {
    even_bins bins;

    __device__ unsigned operator()(double sample) const
    {
        // Adding 2^52 rounds to an integer and leaves it in the low bits, without a conversion.
        constexpr double kRounder = 0x1p52;
        const double rounded = fma(sample - bins.lo, bins.scale, kRounder);
        const unsigned nearest = min(unsigned(__double2loint(rounded)), unsigned(bins.count - 1));
        const double index = __hiloint2double(__double2hiint(kRounder), nearest) - kRounder;
        const unsigned bin = nearest - (sample < index * bins.step + bins.lo);
        return sample >= bins.lo && sample <= bins.hi ? bin : kNoBin;
    }
};

struct ByEdges {
    edge_grid grid;
    const double *edges;
    const uint32_t *guide;

    __device__ unsigned operator()(double sample) const
    {
        const unsigned bin = lks_search_cell(guide, edges, lks_cell_of(&grid, sample), sample);
        return sample >= grid.lo && sample <= grid.hi ? bin : kNoBin;
    }
};

// A grid, its guide, and the edges as doubles, end to end in memory.
struct EdgeTable {
    edge_grid *grid;
    double *edges;
    int shared_bytes; // what blocks copy: all of it, all but the edges, or nothing

    __host__ __device__ uint32_t *guide() const { return reinterpret_cast<uint32_t *>(grid + 1); }
    __device__ ByEdges rule() const { return {*grid, edges, guide()}; }

    // Run by a whole block, which must then synchronise.
    __device__ EdgeTable copied_to(char *shared) const
    {
        for (int i = threadIdx.x; i < shared_bytes / int(sizeof(uint4)); i += blockDim.x)
            reinterpret_cast<uint4 *>(shared)[i] = reinterpret_cast<const uint4 *>(grid)[i];
        const auto moved = [&](auto *part) {
            const int64_t at = reinterpret_cast<char *>(part) - reinterpret_cast<char *>(grid);
            return at < shared_bytes ? reinterpret_cast<decltype(part)>(shared + at) : part;
        };
        return {moved(grid), moved(edges), shared_bytes};
    }
};

// Checks the task's edges on the way. Even bins may be given as edges too.
lks_status make_edge_table(const Queue &queue, const histogram_task &task, EdgeTable *table);

} // namespace lks
