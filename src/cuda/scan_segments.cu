// Scans of segments and of rows, in one pass.
//
// Shares are a tile long and are taken by ticket, so that the pieces of a long segment can learn
// their prefixes by look-back. A lane scans a short segment's nodes and its ragged end, and the
// warp scans its full blocks of 32.
#include "cuda/look_back.cuh"
#include "cuda/memory.cuh"
#include "cuda/segments.cuh"
#include "cuda/tile_tree.cuh"

using namespace lks;

namespace
{

constexpr int kWarps = 4, kThreads = kWarps * kLanes;

template <class Op>
constexpr int kBlocksPerMultiprocessor = sizeof(typename Op::Bits) == 4 ? 8 : 4;

struct Shares {
    int64_t count;
    int size;
    int64_t *firsts; // of offsets: each share's first segment, and then their number
};

__global__ __launch_bounds__(kThreads) void find_shares(Cuts cuts, Shares shares)
{
    const int64_t share = int64_t(blockIdx.x) * kThreads + threadIdx.x;
    if (share > shares.count)
        return;
    int64_t low = share < shares.count ? 0 : cuts.count, high = cuts.count;
    while (low < high) {
        const int64_t middle = low + (high - low) / 2;
        if (cuts.work_before(middle) >= share * shares.size)
            high = middle;
        else
            low = middle + 1;
    }
    shares.firsts[share] = low;
}

template <class Op>
struct Scanner {
    using T = typename Op::Value;
    using W = typename Op::Bits;
    const SegmentJob &job;
    const LookBack<T> &look_back;
    Tile<W> &tile;
    W *block_nodes;

    // The total of an exclusive scan has no element.
    __device__ void load(int64_t first, int count)
    {
        job.in.request(tile, first, lks_min(count, job.size - first));
        job.in.receive(tile);
    }

    __device__ void unload(int64_t first, int count)
    {
        job.out.store(tile, first, count, job.in.coding);
    }

    __device__ void short_ones(int64_t, int64_t, int begin, int length)
    {
        const auto words = [&](int i) -> W & { return tile[i]; };
        T prefix = Op::identity();
        if (__any_sync(kAllLanes, length >= kLanes)) {
            const RowBlock block(begin, length);
            __syncwarp();
            if (block.first >= 0)
                block_nodes[lane_id()] =
                    Op::lower(node_at<Op, kLanes>(values_of<Op>(tile, 0), block.first));
            __syncwarp();
            const auto nodes = [&](int i) -> W & { return block_nodes[i]; };
            prefix = scan_blocks<Op>(prefix, nodes, begin / kLanes, length / kLanes, false);
            __syncwarp();
            if (block.first >= 0) {
                const T before = block.leads ? Op::identity() : Op::lift(nodes(lane_id() - 1), 0);
                scan_block<Op, kLanes>(words, block.first, before, Op::lift(nodes(lane_id()), 0),
                                       job.exclusive);
            }
            __syncwarp();
        }
        scan_blocks<Op>(prefix, words, begin + (length & -kLanes), length, job.exclusive);
        if (job.exclusive && length > 0)
            tile[begin] = Op::lower(Op::empty());
    }

    // There is just one.
    __device__ void pieces(const Pieces &run)
    {
        const int64_t first = run.begin + run.first * kTileSize;
        const int64_t left = run.begin + run.length - first;
        load(first, lks_min(left, kTileSize));
        const LaneTree<Op> rows(node_at<Op, kLanes>(values_of_row<Op>(tile, 0), 0));
        T before, after;
        look_back.template exchange<Op, true>(
            {unsigned(run.first), run.begin / kTileSize, left <= kTileSize}, rows.total, &before,
            &after);
        before = rows.prefix(before);
        const T next = __shfl_down_sync(kAllLanes, before, 1);
        scan_own_row<Op>(tile, before, lane_id() == kLanes - 1 ? after : next, job.exclusive);
        if (job.exclusive && run.first + lane_id() == 0)
            tile[0] = Op::lower(Op::empty());
        unload(first, lks_min(left, kTileSize));
    }
};

template <class Op, class T = typename Op::Value>
__global__ __launch_bounds__(kThreads, kBlocksPerMultiprocessor<Op>) void scan_shares(
    const __grid_constant__ SegmentJob job, Shares shares,
    const __grid_constant__ LookBack<T> look_back)
{
    using W = typename Op::Bits;
    __shared__ Tile<W> tiles[kWarps];
    __shared__ W block_nodes[kWarps][kLanes];
    const int64_t index = int64_t(look_back.take_ticket()) * kWarps + warp_id();
    if (index >= shares.count)
        return;

    Share share = {index * shares.size, (index + 1) * shares.size, 0, 0};
    share.first = shares.firsts ? shares.firsts[index] : job.cuts.first_row_from(share.low);
    share.end = shares.firsts ? shares.firsts[index + 1] : job.cuts.first_row_from(share.high);
    Scanner<Op> scanner = {job, look_back, tiles[warp_id()], block_nodes[warp_id()]};
    if (!walk(job.cuts, share, scanner))
        look_back.abandon();
}

} // namespace

lks_status lks::scan_segments(const Queue &queue, SegmentJob job)
{
    // A share of rows is either one piece, or as many whole rows as fit a tile.
    Cuts &cuts = job.cuts;
    const bool rows = !cuts.offsets.data, has_long = cuts.may_be_long();
    cuts.weight = !rows ? 1 : has_long ? -cuts.length & (kTileSize - 1) : 0;
    Shares shares = {0, rows && !has_long ? int(kTileSize - kTileSize % cuts.length) : kTileSize,
                     nullptr};
    shares.count = lks_divide_up(lks_max(cuts.most_work(), 1), shares.size);

    return with_fold<true>(job.plan, [&](auto op) {
        using Op = decltype(op);
        LookBack<typename Op::Value> look_back;
        if (has_long)
            LKS_TRY(look_back.prepare(queue, lks_divide_up(cuts.n, kTileSize)));
        if (!rows) {
            LKS_TRY(queue.take(shares.count + 1, &shares.firsts));
            LKS_TRY(
                queue.launch(find_shares, {shares.count / kThreads + 1, kThreads}, cuts, shares));
        }
        return queue.launch(scan_shares<Op>, {lks_divide_up(shares.count, kWarps), kThreads}, job,
                            shares, look_back);
    });
}
