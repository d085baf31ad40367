// Dealing out segments of any mix of lengths to warps.
//
// A segment of a tile or more is long, and is cut into pieces of one or two tiles from its start:
// full pieces are nodes of its tree. Elements and segments are laid on one axis of work, on which a
// segment weighs as much as a few elements. A warp takes the short segments and the pieces that
// start in its share of that axis.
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
    int64_t step; // from a segment to the next: the bytes of an offset, or a row's length
    int width;    // of an offset; 0 for rows
    int weight;   // of a segment
    data_fault *report;

    static Cuts of_rows(int64_t count, int64_t length)
    {
        return {{}, count, length, count * length, length, 0, 0, nullptr};
    }

    static Cuts of_offsets(positions offsets, int64_t count, int64_t n, data_fault *report)
    {
        const int width = lks_width(offsets.type);
        return {offsets, count, 0, n, width, width, 0, report};
    }

    bool may_be_long() const { return (offsets.data ? n : length) >= kTileSize; }

    __device__ const char *address_of(int64_t segment) const
    {
        return static_cast<const char *>(offsets.data) + segment * width;
    }

    // Split in two, so that the load's latency can pass in between. Nothing may touch the halves
    // until they are received.
    __device__ uint2 request(int64_t segment, unsigned further = 0) const
    {
        const uint64_t at = uintptr_t(offsets.data) + segment * step + further * step;
        uint2 halves = width ? uint2() : same_bits<uint2>(at);
        if (width)
            halves.x = __ldg(reinterpret_cast<const uint32_t *>(at));
        if (width == 8)
            halves.y = __ldg(reinterpret_cast<const uint32_t *>(at) + 1);
        return halves;
    }
    __device__ int64_t receive(uint2 halves) const
    {
        return offsets.type == LKS_I32 ? int32_t(halves.x) : same_bits<int64_t>(halves);
    }

    __device__ int64_t start_of(int64_t segment) const { return receive(request(segment)); }

    // Brings an offset into this multiprocessor's cache, by a copy that nobody reads.
    __device__ void warm(int64_t segment) const
    {
        __shared__ uint32_t unread[kLanes];
        if (offsets.data)
            __pipeline_memcpy_async(unread + lane_id(), address_of(segment), sizeof *unread);
    }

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
            factors.request_run(tiles[1], first, count);
    }

    template <class T, class W>
    __device__ void receive(Tile<W> *tiles) const
    {
        in.receive(tiles[0]);
        if (!is_dot)
            return;
        factors.receive(tiles[1]);
#pragma unroll 4
        for (int j = 0; j < kLanes; j++) {
            W &word = tiles[0].own_row()[j];
            const T factor = Element<T>::from_bits(tiles[1].own_row()[j]);
            word = Element<T>::to_bits(
                Element<T>::combine(LKS_PROD, Element<T>::from_bits(word), factor));
        }
        __syncwarp();
    }
};

lks_status reduce_segments(const Queue &queue, SegmentJob job);
lks_status sum_segments_exactly(const Queue &queue, SegmentJob job);
lks_status scan_segments(const Queue &queue, SegmentJob job);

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

// The pieces [first, end) of a long segment. The last piece of all may be ragged.
struct Pieces {
    int64_t segment, begin, length, first, end;
};

// Hands the visitor as many of the segments [*segment, stop) as fit one tile, from *position on.
// Those are sound. Returns false if not even the first fits.
template <class Visitor>
__device__ bool walk_tile(const Cuts &cuts, int64_t *segment, int64_t stop, int64_t *position,
                          int64_t limit, uint2 *next_ends, Visitor &visitor)
{
    constexpr int kMost = kTileSize; // segments, so that any number of empty ones can be counted
    const int lane = lane_id(), left = lks_min(stop - *segment, kMost + 3 * kLanes);
    const int64_t origin = *position;
    int room = lks_min(cuts.n - origin, kTileSize), used = 0, done = 0;
    for (int taken = kLanes; taken == kLanes && done < kMost; done += taken) {
        const uint64_t distance = uint64_t(cuts.receive(*next_ends)) - origin;
        const int end = distance <= unsigned(room) ? int(distance) : -1;
        const int above = __shfl_up_sync(kAllLanes, end, 1), begin = lane == 0 ? used : above;
        const bool fits = done + lane < left && unsigned(end - begin) < kTileSize;
        taken = __clz(__brev(~__ballot_sync(kAllLanes, fits)));
        if (taken == 0)
            break;

        used = __shfl_sync(kAllLanes, end, taken - 1);
        *next_ends = cuts.request(*segment, min(done + taken + lane + 1, left));
        if (done == 0) {
            room = taken < kLanes ? used : lks_max(used, lks_min(cuts.clamp(limit) - origin, room));
            visitor.load(origin, room);
            if (taken == kLanes)
                cuts.warm(*segment + min(kLanes + 8 * lane, left));
        }
        const bool idle = lane >= taken;
        visitor.short_ones(*segment + done, origin, idle ? 2 * kTileSize : begin,
                           idle ? 0 : end - begin);
    }
    if (done > 0)
        visitor.unload(origin, used);
    *segment += done;
    *position += used;
    return done > 0;
}

// Hands a share's work to a visitor, and returns false if it meets bad offsets.
//
//   load(first, count)           fills the tile
//   unload(first, count)         is told how much of it the segments took
//   short_ones(segment, origin, begin, length)
//                                has a segment for each lane, from `segment` on, at `begin` in the
//                                tile that starts at position `origin`. An idle lane's `begin` lies
//                                past the tile, and its length is 0
//   pieces(pieces)               takes pieces of `kPiece` elements, and may use the tile too
//
// The long segments at the share's two edges come first, since other shares have parts of them. A
// visitor that `kWaits` for earlier shares begins at the far edge, so as to hold up no later one.
template <class Visitor>
__device__ bool walk(const Cuts &cuts, const Share &share, Visitor &visitor)
{
    enum { kNearEdge, kFarEdge, kInside };
    const int lane = lane_id();
    const int64_t edges =
        cuts.start_of(lks_max(0, (lane & 2 ? share.end : share.first) - !(lane & 1)));
    uint2 next_ends = cuts.request(lks_min(share.first + lane + 1, share.end));
    int64_t segment = share.first, stop = share.end;
    int64_t position = __shfl_sync(kAllLanes, edges, 1);

    for (int step = 0; step < kInside || segment < stop; step += step < kInside) {
        const int place = step < kInside ? step ^ Visitor::kWaits : kInside;
        Pieces run = {place == kNearEdge ? segment - 1 : stop - 1, position, 0, 0, 0};
        int64_t end;
        if (place == kInside) {
            const int64_t limit = __shfl_sync(kAllLanes, edges, stop < share.end ? 2 : 3);
            if (walk_tile(cuts, &segment, stop, &position, limit, &next_ends, visitor))
                continue;
            position = end = __shfl_sync(kAllLanes, cuts.receive(next_ends), 0);
            run.segment = segment++;
            next_ends = cuts.request(lks_min(segment + lane + 1, stop));
        } else {
            if (place == kFarEdge && segment == stop)
                continue;
            run.begin = __shfl_sync(kAllLanes, edges, 2 * place);
            end = __shfl_sync(kAllLanes, edges, 2 * place + 1);
        }
        if (run.begin < 0 || run.begin > end || end > cuts.n) {
            if (lane == 0)
                report_fault(cuts.report,
                             lks_offsets_fault(cuts.offsets.type, lks_max(0, run.segment),
                                               run.begin, end, cuts.n));
            return false;
        }
        run.length = end - run.begin;
        const int64_t work = cuts.work_before(run.segment, run.begin);
        // A far edge that starts too early follows bad offsets, and would wait for ever.
        if (run.length < kTileSize || (place == kFarEdge && work < share.low))
            continue;
        stop -= place == kFarEdge;
        run.first = lks_divide_up(lks_max(0, share.low - work), Visitor::kPiece);
        run.end =
            lks_divide_up(lks_max(0, lks_min(share.high - work, run.length)), Visitor::kPiece);
        if (run.first < run.end)
            visitor.pieces(run);
    }
    return true;
}

} // namespace lks
