// Scan, in one pass. A block copies its tile to shared memory, where it waits without holding
// registers. Each thread owns a run of vectors in it. Nodes go up from threads to warps to the
// tile; look-back brings the tile's prefix; prefixes come down the same way.
#include "cuda/look_back.cuh"
#include "cuda/memory.cuh"

#include <cuda_pipeline.h>

using namespace lks;

namespace
{

constexpr int kWarps = 4, kThreads = kWarps * kLanes;

// A warp's part of the tile.
template <class T>
struct Strip {
    static constexpr int V = Vector<T>::kSize;
    static constexpr int kRun = sizeof(T) < 4 ? 4 * sizeof(T) : 16; // vectors of a thread
    static constexpr int kSize = kLanes * kRun * V;
    Vector<T> vectors[kLanes * kRun];

    // The swizzle spreads both neighbouring vectors and neighbouring runs over all banks.
    __device__ Vector<T> &vector(unsigned i)
    {
        return vectors[i ^ (i / (kRun < 8 ? 8 : kRun) % 8)];
    }
    __device__ Vector<T> &own(int r) { return vector(lane_id() * kRun + r); }
    __device__ T &element(unsigned i) { return vector(i / V).at[i % V]; }

    // `left` elements follow x. Nothing past them enters a prefix that is stored.
    template <class In>
    __device__ void load(const In *x, int64_t left)
    {
        constexpr int kAhead = kPrefetchBytes / sizeof(T);
        const bool whole = std::is_same_v<In, T> && left >= kSize && is_vector_aligned(x);
        if (whole) {
#pragma unroll
            for (int i = lane_id(), r = 0; r < kRun; i += kLanes, r++)
                __pipeline_memcpy_async(&vector(i), x + i * V, sizeof(Vector<T>));
            __pipeline_commit();
        }
        if (lane_id() == 0 && left >= kAhead + kSize)
            prefetch(x + kAhead, x + kAhead + kSize);
        if (whole) {
            __pipeline_wait_prior(0);
        } else {
            const int count = lks_max(0, lks_min(left, kSize));
#pragma unroll 16
            for (int i = lane_id(), r = 0; r < kRun * V; i += kLanes, r++)
                element(i) = i < count ? T(x[i]) : T();
        }
        __syncwarp();
    }

    __device__ void store(T *y, int64_t left)
    {
        __syncwarp();
        if (left >= kSize && is_vector_aligned(y)) {
#pragma unroll
            for (int i = lane_id(), r = 0; r < kRun; i += kLanes, r++)
                stream_vector(y + i * V, vector(i));
        } else {
            const int count = lks_max(0, lks_min(left, kSize));
#pragma unroll 4
            for (int i = lane_id(); i < count; i += kLanes)
                y[i] = element(i);
        }
    }
};

// The scan_pieces of a task, N at most, and their tiles. A scan that continues none is one piece.
template <class T, int N>
struct Pieces {
    static constexpr int kTile = kWarps * Strip<T>::kSize;
    int count;
    int64_t begin[N + 1], first_tile[N + 1]; // both count outputs
    T start[N];

    Pieces(const scan_task &task, T identity)
        : count(task.pieces ? task.pieces->count : 1), begin(), first_tile(), start{identity}
    {
        for (int i = 0; i < count; i++) {
            begin[i + 1] = i + 1 < count ? task.pieces->begin[i + 1] : task.outputs;
            first_tile[i + 1] = first_tile[i] + lks_divide_up(begin[i + 1] - begin[i], kTile);
            if (task.pieces)
                memcpy(&start[i], &task.pieces->start[i], sizeof(T));
        }
    }

    // Most tiles lie in the last few.
    __device__ int holding(unsigned tile) const
    {
        int i = N == 1 ? 0 : count - 1;
        while (N > 1 && tile < first_tile[i])
            i--;
        return i;
    }
};

template <class Op, int N, class T = typename Op::Value>
__global__ __launch_bounds__(kThreads) void scan_tiles(scan_task task, LookBack<T> look_back,
                                                       const __grid_constant__ Pieces<T, N> pieces)
{
    constexpr int V = Strip<T>::V, kRun = Strip<T>::kRun;
    __shared__ T warp_values[kWarps + 1]; // the warps' nodes, and later their prefixes
    const int lane = lane_id(), warp = warp_id();
    Strip<T> &strip = dynamic_shared<Strip<T>>()[warp];

    const unsigned ticket = look_back.take_ticket();
    const int piece = pieces.holding(ticket);
    const unsigned origin = N == 1 ? 0 : pieces.first_tile[piece], tile = ticket - origin;
    const int64_t first =
        (N == 1 ? 0 : pieces.begin[piece]) + (int64_t(tile) * kWarps + warp) * Strip<T>::kSize;
    const int64_t end = pieces.begin[piece + 1], unread = lks_min(end, task.n) - first;
    with_input<Op>(task.in_type, [&](auto in) {
        strip.load(static_cast<const decltype(in) *>(task.in) + first, unread);
    });

    T run[kRun + 1]; // the vectors' nodes, and later their prefixes
#pragma unroll
    for (int r = 0; r < kRun; r++)
        run[r] = node_of<Op, V>(Vector<T>(strip.own(r)).at);
    const LaneTree<Op> lanes(node_of<Op, kRun>(run));
    if (lane == 0)
        warp_values[warp] = lanes.total;
    __syncthreads();

    if (warp == 0) {
        const LaneTree<Op, kWarps> warps(warp_values[lane % kWarps]);
        T before, after;
        const TilePlace place = {tile, origin, ticket + 1 == pieces.first_tile[piece + 1]};
        look_back.template exchange<Op>(place, warps.total, &before, &after, pieces.start[piece]);
        __syncwarp();
        if (lane <= kWarps)
            warp_values[lane] = lane < kWarps ? warps.prefix(before) : after;
    }
    __syncthreads();

    // An inclusive entry is the prefix in front of the next element, so the last one of a vector,
    // run, strip or tile comes from the level above.
    const T prefix = lanes.prefix(warp_values[warp]);
    const T next = __shfl_down_sync(kAllLanes, prefix, 1);
    run[kRun] = lane == kLanes - 1 ? warp_values[warp + 1] : next;
    sweep_down<Op, kRun>(run, prefix);
#pragma unroll
    for (int r = 0; r < kRun; r++) {
        Vector<T> vector = strip.own(r);
        sweep_down<Op, V>(vector.at, run[r]);
#pragma unroll
        for (int j = 0; j < V; j++) {
            const T inclusive = j + 1 < V ? vector.at[(j + 1) % V] : run[r + 1];
            vector.at[j] = Element<T>::canonical(task.exclusive ? vector.at[j] : inclusive);
        }
        strip.own(r) = vector;
    }
    if (task.exclusive && !task.pieces && first + lane == 0)
        strip.element(0) = Op::empty();
    if (N > 1 && !task.exclusive && piece + 1 < pieces.count) {
        __syncwarp();
        if (lane == 0 && unread > 0 && unread <= Strip<T>::kSize)
            strip.element(unread - 1) = pieces.start[piece + 1];
    }
    strip.store(static_cast<T *>(task.out) + first, end - first);
}

template <class Op, int N, class T = typename Op::Value>
lks_status scan(const Queue &queue, const scan_task &task)
{
    const Pieces<T, N> pieces(task, Op::identity());
    const int64_t tiles = pieces.first_tile[pieces.count];
    LookBack<T> look_back;
    if (tiles > 1)
        LKS_TRY(look_back.prepare(queue, tiles));
    return queue.launch(scan_tiles<Op, N>, {tiles, kThreads, kWarps * sizeof(Strip<T>)}, task,
                        look_back, pieces);
}

} // namespace

lks_status lks_cuda_scan(engine *engine, const scan_task *task)
{
    return with_operator(task->op, task->out_type, [&](auto op) {
        using Op = decltype(op);
        if constexpr (Op::kOrderMatters)
            if (task->pieces && task->pieces->count > 1)
                return scan<Op, LKS_MOST_PIECES>(Queue(engine), *task);
        return scan<Op, 1>(Queue(engine), *task);
    });
}
