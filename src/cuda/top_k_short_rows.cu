// A top-k for a small k and short rows: a tournament in a warp.
//
// Each lane stands for a stretch of the row, and holds the best rank that is left there. In each of
// k rounds, the warp goes through the stretch of the first best lane again, to find the winner's
// position and what is best after it. The winners come in their final order.
#include "cuda/key_order.cuh"
#include "cuda/sort.cuh"
#include "cuda/tree.cuh"

namespace lks
{
namespace
{

constexpr int kWarps = 4, kInFlight = 8;

__device__ uint32_t least_in_warp(uint32_t rank)
{
#if __CUDA_ARCH__ >= 800
    return __reduce_min_sync(kAllLanes, rank);
#else
    return LaneTree<Operator<uint32_t, LKS_MIN>>(rank).total;
#endif
}

__device__ uint64_t least_in_warp(uint64_t rank)
{
    const uint32_t high = least_in_warp(uint32_t(rank >> 32));
    return uint64_t(high) << 32 | least_in_warp(rank >> 32 == high ? uint32_t(rank) : UINT32_MAX);
}

// A stretch has 2^stretch_bits keys, and 32 at least.
template <class Key>
__global__ __launch_bounds__(kWarps *kLanes) void draw(top_k_task task, KeyOrder order,
                                                       int stretch_bits)
{
    constexpr Rank<Key> kLast = ~Rank<Key>(0);
    const int64_t row = int64_t(blockIdx.x) * kWarps + warp_id();
    if (__any_sync(kAllLanes, row >= task.rows))
        return;
    const int length = task.length, k = task.k, lane = lane_id();
    const Bits<Key> *const keys = static_cast<const Bits<Key> *>(task.in) + row * length;

    Rank<Key> best = kLast;
    for (int first = 0; first < length; first += kInFlight * kLanes) {
        const Bits<Key> *const own = afresh(keys + first + lane);
        Rank<Key> seen[kInFlight];
#pragma unroll
        for (int i = 0; i < kInFlight; i++)
            seen[i] =
                i * kLanes < length - first - lane ? __ldg(own + i * kLanes) : order.last<Key>();
#pragma unroll
        for (int i = 0; i < kInFlight; i++) {
            const Rank<Key> least = least_in_warp(order.rank<Key>(seen[i]));
            if ((first + i * kLanes) >> stretch_bits == lane)
                best = min(best, least);
        }
    }

    int left = min(length - (lane << stretch_bits), 1 << stretch_bits); // keys in this stretch
    int position = -1, own_position = 0;
    Rank<Key> drawn = 0;
    for (int round = 0; round < k; round++) {
        const Rank<Key> rank = least_in_warp(best);
        const int winner = __ffs(__ballot_sync(kAllLanes, best == rank && left > 0)) - 1;
        const int passed =
            rank == drawn ? position : -1; // the keys of this rank up to there are gone
        const int end = min((winner + 1) << stretch_bits, length);
        Rank<Key> next = kLast;
        drawn = rank;
        position = INT32_MAX;
        for (int first = winner << stretch_bits; first < end; first += kLanes) {
            const int i = first + lane;
            const Rank<Key> own = i < end ? order.rank<Key>(__ldg(keys + i)) : kLast;
            if (const unsigned ties = __ballot_sync(kAllLanes, own == rank && i > passed))
                position = min(position, first + __ffs(ties) - 1);
            if (own > rank || (own == rank && i > position))
                next = min(next, own);
        }
        next = least_in_warp(next);
        if (lane == winner)
            best = next, left--;
        if (lane == round)
            own_position = position;
    }
    if (lane >= k)
        return;
    const int64_t place = row * k + lane;
    if (task.out)
        static_cast<Bits<Key> *>(task.out)[place] = keys[own_position];
    if (task.indices)
        store_bits(static_cast<char *>(task.indices) + place * task.index_width, task.index_width,
                   own_position);
}

} // namespace

lks_status draw_best_keys(const Queue &queue, const top_k_task &task)
{
    int stretch_bits = kLaneBits;
    while (kLanes << stretch_bits < task.length)
        stretch_bits++;
    return with_key(task.type, [&](auto key) {
        return queue.launch(draw<decltype(key)>,
                            {lks_divide_up(task.rows, kWarps), kWarps * kLanes}, task,
                            KeyOrder::of(task.type, task.descending), stretch_bits);
    });
}

} // namespace lks
