// Dealing out segments of any mix of lengths to warps.
//
// A segment of a tile or more is long, and is cut into pieces of a tile from its start: full pieces
// are nodes of its tree. Elements and segments are laid on one axis of work, on which a segment
// weighs as much as a few elements. A warp takes the short segments and the pieces that start in
// its share of that axis.
#pragma once

#include "cuda/fault.cuh"
#include "cuda/launch.cuh"
#include "cuda/tile.cuh"

namespace lks
{

// Where segments start: at offsets, or without those every `length` positions.
struct Cuts {
    positions offsets;
    int64_t count, length, n;
    int weight; // of a segment
    data_fault *report;

    static Cuts of_rows(int64_t count, int64_t length)
    {
        return {{}, count, length, count * length, 0, nullptr};
    }

    bool may_be_long() const { return (offsets.data ? n : length) >= kTileSize; }

    // Split in two, so that the load's latency can pass in between.
    __device__ uint64_t request(int64_t segment) const
    {
        if (!offsets.data)
            return segment * length;
        if (lks_width(offsets.type) == 4)
            return __ldg(static_cast<const uint32_t *>(offsets.data) + segment);
        return __ldg(static_cast<const uint64_t *>(offsets.data) + segment);
    }
    __device__ int64_t receive(uint64_t raw) const
    {
        return offsets.type == LKS_I32 ? int32_t(raw) : int64_t(raw);
    }

    __device__ int64_t start_of(int64_t segment) const { return receive(request(segment)); }

    __device__ int64_t clamp(int64_t offset) const { return lks_max(0, lks_min(offset, n)); }

    // Where a segment starts on the axis of work.
    __device__ int64_t work_before(int64_t segment, int64_t start) const
    {
        return clamp(start) + segment * weight;
    }
    __device__ int64_t work_before(int64_t segment) const
    {
        return work_before(segment, start_of(segment));
    }
    __host__ __device__ int64_t most_work() const { return n + count * weight; }

    // Of rows: the first that starts at `work` or later.
    __device__ int64_t first_row_from(int64_t work) const
    {
        return lks_min(count, lks_divide_up(work, length + weight));
    }
};

// A reduction or a scan of the segments of `in`, which has `size` elements. A reduction's `out` has
// a position for each segment. In a dot, the elements are multiplied by `factors`.
struct SegmentJob {
    Plan plan;
    bool exclusive, is_dot;
    int64_t size;
    Cuts cuts;
    Source in, factors;
    Target out;

    // A dot has two tiles side by side.
    int tiles() const { return 1 + is_dot; }

    template <class W>
    __device__ void request(Tile<W> *tiles, int64_t first, int count) const
    {
        in.request(tiles[0], first, count);
        if (is_dot)
            factors.request(tiles[1], run_of(first, count));
    }

    template <class T, class W>
    __device__ void receive(Tile<W> *tiles) const
    {
        in.receive(tiles[0]);
        if (!is_dot)
            return;
        factors.receive(tiles[1]);
#pragma unroll 4
        for (int row = 0; row < kLanes; row++) {
            W &word = tiles[0].own_column(row);
            const T factor = Element<T>::from_bits(tiles[1].own_column(row));
            word = Element<T>::to_bits(
                Element<T>::combine(LKS_PROD, Element<T>::from_bits(word), factor));
        }
        __syncwarp();
    }
};

lks_status reduce_segments(const Queue &queue, SegmentJob job);
lks_status sum_segments_exactly(const Queue &queue, SegmentJob job);
lks_status scan_segments(const Queue &queue, SegmentJob job);

// A warp's search for the first entry that is late enough, with a probe for each lane. It is one of
// `left` from `first` on, or the one behind them. Even among entries that are out of order, a later
// key never gives an earlier result.
struct Search {
    int64_t first, left;

    __device__ int64_t step() const { return left / kLanes + 1; }

    template <class Entry>
    __device__ int64_t probe(Entry entry) const
    {
        const int64_t ahead = (lane_id() + 1) * step() - 1;
        return ahead < left ? entry(first + ahead) : INT64_MAX;
    }

    __device__ void narrow(bool is_late)
    {
        const int64_t skipped = (__ffs(__ballot_sync(kAllLanes, is_late)) - 1) * step();
        first += skipped;
        left = lks_min(step() - 1, left - skipped);
    }
};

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
        size = lks_divide_up(lks_max(1, cuts.work_before(cuts.count) - origin), count);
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
        const auto work = [&](int64_t segment) { return cuts.work_before(segment); };
        Search low = {0, cuts.count}, high = low;
        while (low.left > 0 || high.left > 0) {
            const int64_t near_low = low.probe(work), near_high = high.probe(work);
            low.narrow(near_low >= share.low);
            high.narrow(near_high >= share.high);
        }
        share.first = low.first;
        share.end = index == count - 1 ? cuts.count : high.first;
        return share;
    }

    const int count;

private:
    const int64_t origin;
    int64_t size;
};

// The pieces [first, end) of a long segment. The last piece of all may be ragged.
struct Pieces {
    int64_t segment, begin, length, first, end;
};

// Hands a share's work to a visitor, and returns false if it meets bad offsets.
//
//   load(first, count)           fills the tile
//   unload(first, count)         is told how much of it the segments took
//   short_ones(segment, origin, begin, length)
//                                has a segment for each lane, from `segment` on, at `begin` in the
//                                tile that starts at position `origin`. An idle lane's `begin` lies
//                                past the tile, and its length is 0
//   pieces(pieces)               may use the tile too
//
// The pieces of a segment that began in an earlier share come last. In a scan they wait for that
// share, and nothing that later shares wait for must be held up behind them.
template <class Visitor>
__device__ bool walk(const Cuts &cuts, const Share &share, Visitor &visitor)
{
    const int lane = lane_id();
    const auto request_ends = [&](int64_t segment) {
        return cuts.request(lks_min(segment + lane + 1, share.end));
    };
    const int64_t earlier = cuts.start_of(lks_max(0, share.first - 1));
    const int64_t start = cuts.start_of(share.first), limit = cuts.start_of(share.end);
    uint64_t next_ends = request_ends(share.first);

    int64_t segment = share.first, position = start, origin = start;
    int loaded = 0;
    for (bool more = true; more;) {
        int64_t begin = earlier, end = start, long_one = share.first - 1;
        more = segment < share.end;
        if (more) {
            end = cuts.receive(next_ends);
            begin = __shfl_up_sync(kAllLanes, end, 1);
            begin = lane == 0 ? position : begin;
            long_one = segment;
        }
        if (begin < 0 || begin > end || end > cuts.n)
            report_fault(cuts.report,
                         lks_offsets_fault(cuts.offsets.type,
                                           more ? segment + lane : lks_max(0, long_one), begin, end,
                                           cuts.n));
        if (__any_sync(kAllLanes, begin < 0 || begin > end || end > cuts.n))
            return false;

        const auto count_fitting = [&](int room) {
            const bool fits =
                segment + lane < share.end && end - origin <= room && end - begin < kTileSize;
            return __clz(__brev(~__ballot_sync(kAllLanes, fits)));
        };
        int taken = count_fitting(loaded);
        if (taken == 0) {
            if (position > origin)
                visitor.unload(origin, position - origin);
            origin = position;
            loaded = 0;
            taken = count_fitting(kTileSize);
        }
        if (more) {
            position = __shfl_sync(kAllLanes, end, taken > 0 ? taken - 1 : 0);
            segment += taken > 0 ? taken : 1;
            next_ends = request_ends(segment);
        }

        if (taken > 0) {
            if (position - origin > loaded) {
                const int64_t wanted = taken < kLanes ? position : cuts.clamp(limit);
                loaded = lks_min(lks_max(wanted, position) - origin, kTileSize);
                visitor.load(origin, loaded);
            }
            const bool idle = lane >= taken;
            visitor.short_ones(segment - taken, origin, idle ? 2 * kTileSize : int(begin - origin),
                               idle ? 0 : int(end - begin));
            continue;
        }
        origin = position;
        Pieces pieces = {long_one, __shfl_sync(kAllLanes, begin, 0),
                         __shfl_sync(kAllLanes, end - begin, 0), 0, 0};
        const int64_t work = cuts.work_before(long_one, pieces.begin);
        pieces.first = lks_divide_up(lks_max(0, share.low - work), kTileSize);
        pieces.end =
            lks_divide_up(lks_max(0, lks_min(share.high - work, pieces.length)), kTileSize);
        if (pieces.length >= kTileSize && pieces.first < pieces.end)
            visitor.pieces(pieces);
    }
    return true;
}

} // namespace lks
