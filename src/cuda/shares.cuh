// Dealing out segments of any mix of lengths to warps.
//
// A segment of a tile or more is long, and is cut into pieces of one or two tiles from its start:
// full pieces are nodes of its tree. Elements and segments are laid on one axis of work, on which a
// segment weighs as much as some elements. A warp takes the short segments and the pieces that
// start in its share of that axis.
#pragma once

#include "cuda/segments.cuh"

namespace lks
{

// A search for the first entry that is late enough. It is one of `left` from `first` on, or the one
// behind them. Even among entries that are out of order, a later key never gives an earlier result.
template <int WAYS>
struct Search {
    int64_t first, left;

    __device__ int64_t step() const { return uint64_t(left) / WAYS + 1; }

    // The last entry of a way.
    template <class Entry>
    __device__ int64_t probe(int way, Entry entry) const
    {
        const int64_t ahead = (way + 1) * step() - 1;
        const int64_t value = entry(first + lks_max(0, lks_min(ahead, left - 1)));
        return ahead < left ? value : INT64_MAX;
    }

    __device__ void follow(int way)
    {
        const int64_t skipped = way * step();
        first += skipped;
        left = lks_min(step() - 1, left - skipped);
    }
};

// Run by a warp, with a way for each lane: two searches side by side.
template <class Entry>
__device__ void search_twice(Search<kLanes> *low, int64_t low_key, Search<kLanes> *high,
                             int64_t high_key, Entry entry)
{
    while (low->left > 0 || high->left > 0) {
        const int64_t near_low = low->probe(lane_id(), entry);
        const int64_t near_high = high->probe(lane_id(), entry);
        low->follow(__ffs(__ballot_sync(kAllLanes, near_low >= low_key)) - 1);
        high->follow(__ffs(__ballot_sync(kAllLanes, near_high >= high_key)) - 1);
    }
}

// The stretch [low, high) of the axis of work, and the segments [first, end) that start in it. On
// bad offsets too, the shares' segments follow each other and leave none out.
struct Share {
    int64_t low, high, first, end;
};

// One even share for each warp of a grid.
class EvenShares
{
public:
    // The weight suits a reduction. Rows that are all alike need none, unless they are empty.
    static int64_t count_blocks(const Queue &queue, Cuts *cuts, int warps, int per_multiprocessor)
    {
        cuts->weight = cuts->offsets.data || cuts->length == 0 ? 8 : 0;
        return queue.resident_blocks(cuts->most_work(), warps * kTileSize, per_multiprocessor);
    }

    __device__ explicit EvenShares(const Cuts &cuts)
        : count(gridDim.x * (blockDim.x / kLanes)), origin(cuts.work_before(0))
    {
        size = lks_max(cuts.least_share,
                       lks_divide_up(lks_max(0, cuts.work_before(cuts.count) - origin), count));
    }

    __device__ int index_of(int64_t work) const
    {
        return lks_min(lks_max(0, work - origin) / size, count - 1);
    }

    __device__ Share own(const Cuts &cuts) const
    {
        const int index = blockIdx.x * (blockDim.x / kLanes) + warp_id();
        Share share = {origin + index * size, origin + (index + 1) * size, 0, 0};
        if (!cuts.offsets.data)
            return {share.low, share.high, cuts.first_row_from(share.low),
                    cuts.first_row_from(share.high)};
        Search<kLanes> low = {0, cuts.count}, high = low;
        search_twice(&low, share.low, &high, share.high,
                     [&](int64_t segment) { return cuts.work_before(segment); });
        share.first = index == 0 ? 0 : low.first;
        share.end = index == count - 1 ? cuts.count : high.first;
        return share;
    }

    const int count;

private:
    const int64_t origin;
    int64_t size;
};

} // namespace lks
