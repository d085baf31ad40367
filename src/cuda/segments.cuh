// What the kernels of segments are given. Rows are segments of one length.
#pragma once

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
    int least_share = 1;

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
        const uint64_t offset =
            offsets.type == LKS_I32 ? int32_t(halves.x) : same_bits<int64_t>(halves);
        return offset - offsets.origin;
    }

    __device__ int64_t start_of(int64_t segment) const { return receive(request(segment)); }

    // Brings an offset into this multiprocessor's cache, by a copy that nobody reads.
    template <int WARPS>
    __device__ void warm(int64_t segment) const
    {
        __shared__ uint32_t unread[WARPS * kLanes];
        if (offsets.data)
            __pipeline_memcpy_async(unread + threadIdx.x, address_of(segment), sizeof *unread);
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

// Lines as segments of one length: their own, or that of a scan's outputs.
SegmentJob rows_of(const axes_task &task, int64_t length);

lks_status reduce_segments(const Queue &queue, SegmentJob job);
lks_status sum_segments_exactly(const Queue &queue, SegmentJob job);
lks_status scan_segments(const Queue &queue, SegmentJob job);

} // namespace lks
