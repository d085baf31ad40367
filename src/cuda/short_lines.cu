// Reductions and scans of short lines. A lane folds one at a time.
#include "cuda/packed_lines.cuh"
#include "cuda/tile_tree.cuh"

using namespace lks;

namespace
{

constexpr int kWarps = 4;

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
__global__ __launch_bounds__(kWarps *kLanes, sizeof(W) == 4 ? 8 : 4) void fold_lines(
    const __grid_constant__ ShortLinesJob job, Packing packing)
{
    __shared__ Tile<W> tiles[kWarps];
    const PackedLines<W> lines(job, packing, tiles);
    if (lines.count <= 0)
        return;
    lines.load();
#pragma unroll 1
    for (int line = lane_id(); line < lines.count; line += kLanes) {
        const auto total = job.order == Order::kRows
                               ? fold_line<Op, SCAN, kShortRow<SCAN>>(job, lines[line], 1)
                               : fold_line<Op, SCAN, kShortColumn>(job, lines[line], packing.step);
        if constexpr (!SCAN)
            store_bits(lines.result_of(line), job.out.width, Op::result(total, 0, job.in.coding));
    }
    if constexpr (SCAN)
        lines.store();
}

template <bool SCAN>
lks_status fold_short_lines(const Queue &queue, const ShortLinesJob &job)
{
    const Packing packing(job);
    return with_fold<SCAN>(job.plan, [&](auto op) {
        return queue.launch(fold_lines<decltype(op), SCAN>, packing.grid(job, kWarps), job,
                            packing);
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
