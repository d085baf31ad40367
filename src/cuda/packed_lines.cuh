// A warp's tile, which holds as many short lines as fit.
#pragma once

#include "cuda/short_lines.cuh"

namespace lks
{

// Element i of a line lies in word line * pitch + i * step. The pitch is odd, so that the lanes
// never meet in a bank.
struct Packing {
    int lines, pitch = 1, step = 1;
    uint32_t spread = 0;

    explicit Packing(const ShortLinesJob &job) : lines(kTileSize / job.length)
    {
        if (job.order == Order::kRows) {
            pitch = job.length | 1;
            lines = lks_min(lines, kLanes * kPitch / pitch);
            if (pitch > job.length)
                spread = lks_divide_up(int64_t(1) << 32, job.length);
        }
        if (lines > kLanes)
            lines -= lines % kLanes;
        if (job.order != Order::kRows)
            step = lines;
    }

    Grid grid(const ShortLinesJob &job, int warps) const
    {
        return {lks_divide_up(job.count, warps * lines), warps * kLanes};
    }
};

template <class W>
class PackedLines
{
public:
    // The block has a tile for each warp.
    __device__ PackedLines(const ShortLinesJob &job, const Packing &packing, Tile<W> *tiles)
        : first((int64_t(blockIdx.x) * (blockDim.x / kLanes) + warp_id()) * packing.lines),
          count(lks_min(job.count - first, packing.lines)), job(job), packing(packing),
          tile(tiles[warp_id()])
    {
    }

    __device__ W *operator[](int line) const { return tile.words + line * packing.pitch; }
    __device__ char *result_of(int line) const { return job.out.address_of(first + line); }

    __device__ void load() const
    {
        for_each_window(job.in_starts, [&](Window window) { job.in.request(tile.words, window); });
        job.in.receive(tile);
    }

    // Of a scan.
    __device__ void store() const
    {
        Target::decode(tile.own_row(), job.in.coding);
        for_each_window(job.out_starts, [&](Window window) { job.out.store(tile.words, window); });
    }

    const int64_t first;
    const int count; // the last warps of all may have none

private:
    template <class F>
    __device__ void for_each_window(const Layout &starts, F f) const
    {
        const int sweeps = job.order == Order::kRows    ? 1
                           : job.order == Order::kBands ? (count + kLanes - 1) / kLanes
                                                        : job.length;
#pragma unroll 1
        for (int sweep = 0; sweep < sweeps; sweep++) {
            Window window = run_of(first * job.length, count * job.length);
            window.spread = packing.spread;
            int64_t start = 0;
            if (job.order == Order::kBands) {
                const int line = sweep * kLanes + lane_id();
                window = {
                    {0, job.length, line < count ? 0 : job.length, 1}, 0, line, packing.step, 0};
                start = first + min(line, count - 1);
            } else if (job.order == Order::kLayers) {
                window = {{first, count, lane_id(), kLanes}, 0, sweep * packing.step, 1, 0};
                start = sweep;
            }
            window.offset = starts.offset_of(start);
            f(window);
        }
    }

    const ShortLinesJob &job;
    const Packing &packing;
    Tile<W> &tile;
};

} // namespace lks
