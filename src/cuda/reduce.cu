// Reduce, in one launch. A full tile is a node of the tree, so each block turns one into its node.
// The block that finishes last then folds the nodes, and the elements behind the last full tile.
#include "cuda/launch.cuh"
#include "cuda/memory.cuh"
#include "cuda/tree.cuh"

using namespace lks;

namespace
{

constexpr int kWarps = 16, kThreads = kWarps * kLanes, kTile = kThreads * kLanes;

// The node over a full tile, in thread 0.
template <class Op, class In, class T = typename Op::Value>
__device__ T node_of_tile(const In *x)
{
    constexpr int V = Vector<In>::kSize, kRows = kTile / kThreads / V;
    __shared__ T warp_nodes[kWarps];

    x += (warp_id() * kRows * kLanes + lane_id()) * V;
    T rows[kRows];
    if (is_vector_aligned(x)) {
#pragma unroll
        for (int r = 0; r < kRows; r++)
            rows[r] = node_of<Op, V>(load_vector(x + r * kLanes * V).at);
    } else {
#pragma unroll
        for (int r = 0; r < kRows; r++)
            rows[r] = node_of<Op, V>(x + r * kLanes * V);
    }
    const LaneTree<Op, kRows> warp(node_of_row<Op, kRows>([&](int r) { return rows[r]; }));
    if (lane_id() == 0)
        warp_nodes[warp_id()] = warp.total;
    __syncthreads();
    return threadIdx.x == 0 ? node_of<Op, kWarps>(warp_nodes) : T();
}

// Continues a prefix over x[0..n), n <= kTile, which other blocks may have written. Thread r takes
// the node over row r of 32 values, so the base-32 digits of n pick a warp, a lane of that warp,
// and a value in the ragged row. What lies past n enters no node that is used. It is out of line
// because four copies are slow to compile.
template <class Op, class In, class T = typename Op::Value>
__device__ __noinline__ T fold(T prefix, const In *x, int n)
{
    constexpr int kInFlight = 16; // rows
    __shared__ T row_nodes[kThreads], warp_nodes[kWarps], result;
    if (n == 0)
        return prefix;
    const auto value = [&](int row) {
        const int i = row * kLanes + lane_id();
        return i < n ? T(__ldcg(x + i)) : T();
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

// Adds 1 and returns the old count. What earlier callers wrote before their call is then visible.
__device__ unsigned count_in(unsigned *counter)
{
    unsigned old;
    asm volatile("atom.acq_rel.gpu.global.add.u32 %0, [%1], 1;"
                 : "=r"(old)
                 : "l"(counter)
                 : "memory");
    return old;
}

// S(count) of the nodes. Their own full tiles come first, and the nodes over those replace them.
template <class Op, class T>
__device__ T fold_nodes(T *nodes, int count)
{
    const int tiles = count / kTile;
    T prefix = Op::identity();
#pragma unroll 1
    for (int i = 0; i < tiles; i++) {
        const T node = fold<Op>(prefix, nodes + i * kTile, kTile);
        if (threadIdx.x == 0)
            nodes[i] = node;
        __syncthreads();
    }
    prefix = fold<Op>(prefix, nodes, tiles);
    return fold<Op>(prefix, nodes + tiles * kTile, count % kTile);
}

template <class Op, class In, class T = typename Op::Value>
__global__ __launch_bounds__(kThreads, 2) void reduce_tiles(const In *x, int64_t n, T *nodes,
                                                            unsigned *finished, T *out)
{
    T prefix = n > 0 ? Op::identity() : Op::empty();
    if (nodes) {
        const T node = node_of_tile<Op>(x + int64_t(blockIdx.x) * kTile);
        bool is_last = false;
        if (threadIdx.x == 0) {
            nodes[blockIdx.x] = node;
            is_last = count_in(finished) == gridDim.x - 1;
        }
        if (!__syncthreads_or(is_last))
            return;
        prefix = fold_nodes<Op>(nodes, gridDim.x);
        x += n - n % kTile;
        n %= kTile;
    }
    prefix = fold<Op>(prefix, x, n);
    if (threadIdx.x == 0)
        *out = Element<T>::canonical(prefix);
}

template <class Op, class In, class T = typename Op::Value>
lks_status reduce(const Queue &queue, const In *x, int64_t n, T *out)
{
    const int64_t tiles = lks_max(n / kTile, 1);
    if (tiles >= int64_t(kTile) * kTile)
        return LKS_REFUSE("in has %lld elements, too many for a GPU", (long long)n);
    unsigned *finished = nullptr;
    T *nodes = nullptr;
    if (n > kTile) { // one block of scratch, with the counter on a cache line of its own
        LKS_TRY(queue.take(kLanes + lks_divide_up(tiles * sizeof(T), sizeof *finished), &finished));
        LKS_TRY(queue.zero(finished, 1));
        nodes = reinterpret_cast<T *>(finished + kLanes);
    }
    return queue.launch(reduce_tiles<Op, In>, {tiles, kThreads}, x, n, nodes, finished, out);
}

} // namespace

lks_status lks_cuda_reduce(engine *engine, const reduce_task *task)
{
    return with_operator(task->op, task->out_type, [&](auto op) {
        using Op = decltype(op);
        return with_input<Op>(task->in_type, [&](auto in) {
            return reduce<Op>(Queue(engine), static_cast<const decltype(in) *>(task->in), task->n,
                              static_cast<typename Op::Value *>(task->out));
        });
    });
}
