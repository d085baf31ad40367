// A warp's tile holds as many lines as fit, and a lane folds one at a time.
#include "cuda/short_lines.cuh"
#include "cuda/tile_tree.cuh"

using namespace lks;

namespace
{

constexpr int kWarps = 4;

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
};

// Of a length below LIMIT.
template <class Op, bool SCAN, int LIMIT, class W>
__device__ typename Op::Value fold_line(const ShortLinesJob &job, W *line, int step)
{
    if constexpr (SCAN) {
        const auto words = [=](int i) -> W & { return line[i * step]; };
        const auto total =
            scan_blocks<Op, LIMIT / 2>(Op::identity(), words, 0, job.length, job.exclusive);
        if (job.exclusive)
            *line = Op::lower(Op::empty());
        return total;
    } else {
        const auto values = [=](int i) { return Op::lift(line[i * step], i); };
        return fold_blocks<Op, LIMIT / 2>(Op::identity(), values, 0, job.length);
    }
}

template <class Op, bool SCAN, class W = typename Op::Bits>
__global__ __launch_bounds__(kWarps *kLanes,
                             sizeof(typename Op::Value) == 4
                                 ? 8
                                 : 4) void fold_lines(const __grid_constant__ ShortLinesJob job,
                                                      Packing packing)
{
    __shared__ Tile<W> tiles[kWarps];
    Tile<W> &tile = tiles[warp_id()];
    const int64_t first = (int64_t(blockIdx.x) * kWarps + warp_id()) * packing.lines;
    const int lines = lks_min(job.count - first, packing.lines);
    if (lines <= 0)
        return;

    const auto for_each_window = [&](const Layout &starts, auto f) {
        const int sweeps = job.order == Order::kRows    ? 1
                           : job.order == Order::kBands ? (lines + kLanes - 1) / kLanes
                                                        : job.length;
#pragma unroll 1
        for (int sweep = 0; sweep < sweeps; sweep++) {
            Window window = run_of(first * job.length, lines * job.length);
            window.spread = packing.spread;
            int64_t start = 0;
            if (job.order == Order::kBands) {
                const int line = sweep * kLanes + lane_id();
                window = {
                    {0, job.length, line < lines ? 0 : job.length, 1}, 0, line, packing.step, 0};
                start = first + min(line, lines - 1);
            } else if (job.order == Order::kLayers) {
                window = {{first, lines, lane_id(), kLanes}, 0, sweep * packing.step, 1, 0};
                start = sweep;
            }
            window.offset = starts.offset_of(start);
            f(window);
        }
    };
    for_each_window(job.in_starts, [&](Window window) { job.in.request(tile, window); });
    job.in.receive(tile);

#pragma unroll 1
    for (int line = lane_id(); line < lines; line += kLanes) {
        W *const own = tile.words + line * packing.pitch;
        const auto total = job.order == Order::kRows
                               ? fold_line<Op, SCAN, kShortRow<SCAN>>(job, own, 1)
                               : fold_line<Op, SCAN, kShortColumn>(job, own, packing.step);
        if constexpr (!SCAN)
            store_bits(job.out.address_of(first + line), job.out.width,
                       Op::result(total, 0, job.in.coding));
    }
    if constexpr (SCAN) {
        Target::decode(tile, job.in.coding);
        for_each_window(job.out_starts, [&](Window window) { job.out.store(tile, window); });
    }
}

template <bool SCAN>
lks_status fold_short_lines(const Queue &queue, const ShortLinesJob &job)
{
    const Packing packing(job);
    return with_fold<SCAN>(job.plan, [&](auto op) {
        return queue.launch(fold_lines<decltype(op), SCAN>,
                            {lks_divide_up(job.count, kWarps * packing.lines), kWarps * kLanes},
                            job, packing);
    });
}

} // namespace

lks_status lks::reduce_short_lines(const Queue &queue, const ShortLinesJob &job)
{
    return fold_short_lines<false>(queue, job);
}

lks_status lks::scan_short_lines(const Queue &queue, const ShortLinesJob &job)
{
    return fold_short_lines<true>(queue, job);
}
