// Reduce. A full tile is a node of the tree, so one kernel turns tiles into their nodes, and if
// those are many, tiles of nodes into theirs. One block then folds what each level left over, from
// the top level down.
#include "cuda/launch.cuh"
#include "cuda/memory.cuh"
#include "cuda/tree.cuh"

namespace
{

constexpr int kTile = 16384, kTileThreads = 512;
constexpr int kFoldLimit = kLanes * kLanes * kLanes, kFoldThreads = kLanes * kLanes;
constexpr int kNodeLevels = 2; // enough for 2^43 elements

template <class Op, class In, class T = typename Op::Value>
__global__ __launch_bounds__(kTileThreads) void reduce_tiles(const In *x, T *nodes)
{
    constexpr int V = Vector<In>::kSize, kRows = kTile / kTileThreads / V;
    constexpr int kWarps = kTileThreads / kLanes;
    __shared__ T warp_nodes[kWarps];

    x += int64_t(blockIdx.x) * kTile + (warp_id() * kRows * kLanes + lane_id()) * V;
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
    if (threadIdx.x == 0)
        nodes[blockIdx.x] = node_of<Op, kWarps>(warp_nodes);
}

// Continues a prefix over x[0..n), n < kFoldLimit. The three base-32 digits of n pick a warp, a row
// of that warp, and a lane of that row. What lies past n enters no node that is used.
template <class Op, class In, class T = typename Op::Value>
__device__ T fold(T prefix, const In *x, int n)
{
    __shared__ T warp_nodes[kLanes], result;
    if (n == 0)
        return prefix;
    const auto row = [&](int r) {
        const int i = (warp_id() * kLanes + r) * kLanes + lane_id();
        return i < n ? T(x[i]) : T();
    };
    const int last_warp = n / kFoldThreads, last_row = n / kLanes % kLanes;
    const LaneTree<Op> rows(warp_id() <= last_warp ? node_of_row<Op, kLanes>(row) : T());
    if (lane_id() == 0)
        warp_nodes[warp_id()] = rows.total;
    __syncthreads();
    if (warp_id() == last_warp) {
        prefix = LaneTree<Op>(warp_nodes[lane_id()]).prefix_at(prefix, last_warp);
        prefix = LaneTree<Op>(row(last_row)).prefix(rows.prefix_at(prefix, last_row));
        if (lane_id() == n % kLanes)
            result = prefix;
    }
    __syncthreads();
    return result;
}

template <class T>
struct Rest {
    const T *data;
    int n;
};

template <class T>
struct NodeRests {
    Rest<T> level[kNodeLevels];
};

template <class Op, class In, class T = typename Op::Value>
__global__
__launch_bounds__(kFoldThreads) void reduce_rests(const __grid_constant__ NodeRests<T> nodes,
                                                  Rest<In> elements, T start, T *out)
{
#pragma unroll 1
    for (int level = kNodeLevels - 1; level >= 0; level--)
        start = fold<Op>(start, nodes.level[level].data, nodes.level[level].n);
    start = fold<Op>(start, elements.data, elements.n);
    if (threadIdx.x == 0)
        *out = Element<T>::canonical(start);
}

// Reduces the full tiles of x[0..*n), unless one block can fold it all. *nodes and *n become the
// next level.
template <class Op, class In, class T>
lks_status climb(const Queue &queue, const In *x, int64_t *n, T **nodes, Rest<In> *rest)
{
    const int64_t tiles = *n < kFoldLimit ? 0 : *n / kTile;
    *rest = {x + tiles * kTile, int(*n - tiles * kTile)};
    *n = tiles;
    if (tiles == 0)
        return LKS_OK;
    LKS_TRY(queue.take(tiles, nodes));
    return queue.launch(reduce_tiles<Op, In>, {tiles, kTileThreads}, x, *nodes);
}

template <class Op, class In, class T = typename Op::Value>
lks_status reduce(const Queue &queue, const In *x, int64_t n, T *out)
{
    const T start = n > 0 ? Op::identity() : Op::empty();
    T *nodes = nullptr;
    Rest<In> elements;
    NodeRests<T> rests;
    LKS_TRY(climb<Op>(queue, x, &n, &nodes, &elements));
    for (Rest<T> &rest : rests.level)
        LKS_TRY(climb<Op>(queue, nodes, &n, &nodes, &rest));
    return queue.launch(reduce_rests<Op, In>, {1, kFoldThreads}, rests, elements, start, out);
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
