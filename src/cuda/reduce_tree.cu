// Float sums and products, in one launch. A full tile is a node of the tree, so each block turns
// one into its node. The block that finishes last then folds the nodes, and the elements behind the
// last full tile.
#include "core/nodes.h"
#include "cuda/feed.cuh"
#include "cuda/flat.cuh"
#include "cuda/tree.cuh"

using namespace lks;

namespace
{

constexpr int kWarps = 16, kThreads = kWarps * kLanes, kTile = kThreads * kLanes;

// The node over a full tile, in thread 0.
template <class Op, class F, class T = typename Op::Value>
__device__ T node_of_tile(const F &feed, int64_t first)
{
    constexpr int V = F::V, kRows = kTile / kThreads / V;
    __shared__ T warp_nodes[kWarps];

    first += (warp_id() * kRows * kLanes + lane_id()) * V;
    T rows[kRows];
    const auto read = [&](auto aligned) {
#pragma unroll
        for (int r = 0; r < kRows; r++) {
            const auto group = feed.template group_at<aligned>(first + r * kLanes * V);
            rows[r] = node_at<Op, V>([&](int j) { return group[j]; }, 0);
        }
    };
    feed.is_aligned() ? read(std::true_type()) : read(std::false_type());
    const LaneTree<Op, kRows> warp(node_of_row<Op, kRows>([&](int r) { return rows[r]; }));
    if (lane_id() == 0)
        warp_nodes[warp_id()] = warp.total;
    __syncthreads();
    return threadIdx.x == 0 ? node_of<Op, kWarps>(warp_nodes) : T();
}

// Continues a prefix over n <= kTile values of a run, from `start` on. Thread r takes
// the node over row r of 32 values, so the base-32 digits of n pick a warp, a lane of that warp,
// and a value in the ragged row. What lies past n enters no node that is used. It is out of line
// because four copies are slow to compile.
template <class Op, class Run, class T>
__device__ __noinline__ T fold(T prefix, Run run, int64_t start, int n)
{
    constexpr int kInFlight = 16; // rows
    __shared__ T row_nodes[kThreads], warp_nodes[kWarps], result;
    if (n == 0)
        return prefix;
    const auto value = [&](int row) {
        const int i = row * kLanes + lane_id();
        return i < n ? run(start + i) : T();
    };
    const int rows = n / kLanes, last_warp = rows / kLanes;
    const T ragged = value(rows);
#pragma unroll 1
    for (int first = warp_id() * kInFlight; first < rows; first += kWarps * kInFlight) {
        const T node = node_of_row<Op, kInFlight>([&](int r) { return value(first + r); });
        if (lane_id() < kInFlight)
            row_nodes[first + lane_id()] = node;
    }
    __syncthreads();
    const LaneTree<Op> lanes(row_nodes[threadIdx.x]);
    if (lane_id() == 0)
        warp_nodes[warp_id()] = lanes.total;
    __syncthreads();
    if (warp_id() == last_warp % kWarps) {
        prefix = LaneTree<Op>(warp_nodes[lane_id() % kWarps]).prefix_at(prefix, last_warp);
        prefix = LaneTree<Op>(ragged).prefix(lanes.prefix_at(prefix, rows % kLanes));
        if (lane_id() == n % kLanes)
            result = prefix;
    }
    __syncthreads();
    return result;
}

// S(count) of the nodes. Their own full tiles come first, and the nodes over those replace them.
template <class Op, class T>
__device__ T fold_nodes(T *nodes, int count)
{
    const int tiles = count / kTile;
    const auto run = [nodes](int64_t i) { return load_shared_by_blocks(nodes + i); };
    T prefix = Op::identity();
#pragma unroll 1
    for (int i = 0; i < tiles; i++) {
        const T node = fold<Op>(prefix, run, i * kTile, kTile);
        if (threadIdx.x == 0)
            nodes[i] = node;
        __syncthreads();
    }
    prefix = fold<Op>(prefix, run, 0, tiles);
    return fold<Op>(prefix, run, tiles * kTile, count % kTile);
}

template <class Op, class F, class T = typename Op::Value>
__global__ __launch_bounds__(kThreads, 2) void reduce_tiles(F feed, int64_t n, workspace scratch,
                                                            T *out)
{
    T prefix = n > 0 ? Op::identity() : Op::empty();
    int64_t done = 0;
    if (T *const nodes = static_cast<T *>(scratch.plain)) {
        const T node = node_of_tile<Op>(feed, int64_t(blockIdx.x) * kTile);
        if (threadIdx.x == 0)
            nodes[blockIdx.x] = node;
        if (!is_last_block(scratch.counter))
            return;
        prefix = fold_nodes<Op>(nodes, gridDim.x);
        done = n - n % kTile;
    }
    prefix = fold<Op>(prefix, feed, done, n - done);
    if (threadIdx.x == 0)
        *out = Element<T>::canonical(prefix);
}

// A part of a longer sequence. Its tiles are those of the whole, and the nodes that are smaller
// than a tile lie before and behind them.
struct Part {
    int64_t position, n;
    int head, small_nodes; // the elements before the first tile, and the nodes outside the tiles

    __host__ __device__ int64_t node_size(int64_t first) const
    {
        return lks_node_size(position + first, position + n);
    }
};

// Run by a whole block. The warps take turns at the nodes that one of them can make alone. Padding
// a node with the identity changes nothing.
template <class Op, class T>
__device__ void fold_large_nodes(const Part &part, T *tile_nodes, T *out)
{
    constexpr int kRows = 16;
    int index = 0;
    for (int64_t first = 0, size = 0; first < part.n; first += size, index++) {
        size = part.node_size(first);
        const int tiles = size / kTile;
        if (tiles > kRows * kLanes) {
            const T node = fold_nodes<Op>(tile_nodes, tiles);
            if (threadIdx.x == 0)
                out[index] = Element<T>::canonical(node);
        } else if (tiles > 0 && index % kWarps == warp_id()) {
            const LaneTree<Op, kRows> rows(node_of_row<Op, kRows>([&](int r) {
                const int i = r * kLanes + lane_id();
                return i < tiles ? load_shared_by_blocks(tile_nodes + i) : Op::identity();
            }));
            if (lane_id() == 0)
                out[index] = Element<T>::canonical(rows.total);
        }
        tile_nodes += tiles;
    }
}

// The first blocks take a small node each, and the others a tile.
template <class Op, class F, class T = typename Op::Value>
__global__ __launch_bounds__(kThreads, 2) void reduce_part(F feed, Part part, workspace scratch,
                                                           T *out)
{
    T *const tile_nodes = static_cast<T *>(scratch.plain);
    if (const int tile = blockIdx.x - part.small_nodes; tile >= 0) {
        const T node = node_of_tile<Op>(feed.from(part.head), int64_t(tile) * kTile);
        if (threadIdx.x == 0)
            tile_nodes[tile] = node;
    } else {
        int index = 0;
        int64_t first = 0, size = part.node_size(0);
        for (int passed = 0; size >= kTile || passed++ < int(blockIdx.x); index++) {
            first += size;
            size = part.node_size(first);
        }
        const T node = fold<Op>(Op::identity(), feed, first, size);
        if (threadIdx.x == 0)
            out[index] = Element<T>::canonical(node);
    }
    if (tile_nodes && is_last_block(scratch.counter))
        fold_large_nodes<Op>(part, tile_nodes, out);
}

lks_status check_tiles(int64_t n)
{
    if (n / kTile >= int64_t(kTile) * kTile)
        return LKS_REFUSE("in has %lld elements, too many for a GPU", (long long)n);
    return LKS_OK;
}

template <lks_op OP, class F, class T = typename F::Value>
lks_status reduce_nodes(const Queue &queue, F feed, const nodes_task &task)
{
    Part part = {task.position, task.lines.length, int(-task.position & (kTile - 1)), 0};
    LKS_TRY(check_tiles(part.n));
    int64_t tiles = 0;
    for (int64_t first = 0, size = 0; first < part.n; first += size) {
        size = part.node_size(first);
        tiles += size / kTile;
        part.small_nodes += size < kTile;
    }
    workspace scratch = {};
    if (tiles > 0)
        LKS_TRY(queue.workspace(0, tiles * sizeof(T), &scratch));
    return queue.launch(reduce_part<Operator<T, OP>, F>, {part.small_nodes + tiles, kThreads}, feed,
                        part, scratch, static_cast<T *>(task.lines.out.across.data));
}

template <lks_op OP, class F, class T = typename F::Value>
lks_status reduce(const Queue &queue, F feed, int64_t n, void *out)
{
    const int64_t tiles = lks_max(n / kTile, 1);
    LKS_TRY(check_tiles(n));
    workspace scratch = {};
    if (n > kTile)
        LKS_TRY(queue.workspace(0, tiles * sizeof(T), &scratch));
    return queue.launch(reduce_tiles<Operator<T, OP>, F>, {tiles, kThreads}, feed, n, scratch,
                        static_cast<T *>(out));
}

} // namespace

lks_status lks::reduce_by_tree(const Queue &queue, const reduce_task &task)
{
    return with_feed<false>(task.in_type, task.out_type, task.in, nullptr, [&](auto feed) {
        return task.op == LKS_SUM ? reduce<LKS_SUM>(queue, feed, task.n, task.out)
                                  : reduce<LKS_PROD>(queue, feed, task.n, task.out);
    });
}

lks_status lks::dot_by_tree(const Queue &queue, const dot_task &task)
{
    return with_feed<true>(
        lks_type(task.x.type), task.type, task.x.data, task.y.data,
        [&](auto feed) { return reduce<LKS_SUM>(queue, feed, task.n, task.out); });
}

lks_status lks::nodes_by_tree(const Queue &queue, const nodes_task &task)
{
    const lks_array &in = task.lines.in.along;
    const lks_type in_type = lks_type(in.type), type = lks_type(task.lines.out.across.type);
    if (task.factor.type)
        return with_feed<true>(in_type, type, in.data, task.factor.data,
                               [&](auto feed) { return reduce_nodes<LKS_SUM>(queue, feed, task); });
    return with_feed<false>(in_type, type, in.data, nullptr, [&](auto feed) {
        return task.lines.op == LKS_SUM ? reduce_nodes<LKS_SUM>(queue, feed, task)
                                        : reduce_nodes<LKS_PROD>(queue, feed, task);
    });
}
