// A warp's way through the segments of its share, which also checks their offsets.
#pragma once

#include "cuda/fault.cuh"
#include "cuda/shares.cuh"

namespace lks
{

// The pieces [first, end) of a long segment. The last piece of all may be ragged.
struct Pieces {
    int64_t segment, begin, length, first, end;
};

// Hands the visitor as many of the segments [*segment, stop) as fit one tile, from *position on.
// Those are sound. Returns false if not even the first fits.
template <int WARPS, class Visitor>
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
        const unsigned fitting = __ballot_sync(kAllLanes, fits);
        taken = __popc(fitting & ~(fitting + 1));
        if (taken == 0)
            break;

        used = __shfl_sync(kAllLanes, end, taken - 1);
        *next_ends = cuts.request(*segment, min(done + taken + lane + 1, left));
        if (done == 0) {
            room = taken < kLanes ? used : lks_max(used, lks_min(cuts.clamp(limit) - origin, room));
            visitor.load(origin, room);
            if (taken == kLanes)
                cuts.warm<WARPS>(*segment + min(kLanes + 8 * lane, left));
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

// Hands a share's work to a visitor, and returns false if it meets bad offsets. The block has WARPS
// warps, each with a share of its own.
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
template <int WARPS, class Visitor>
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
            if (walk_tile<WARPS>(cuts, &segment, stop, &position, limit, &next_ends, visitor))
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
                report_fault(cuts.report, lks_offsets_fault(cuts.offsets, lks_max(0, run.segment),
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
