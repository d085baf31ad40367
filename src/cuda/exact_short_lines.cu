// Exact sums of short lines. A lane sums a line in doubles, and takes a long integer only for those
// that lose a bit there.
#include "cuda/exact.cuh"
#include "cuda/packed_lines.cuh"
#include "cuda/quick_sum.cuh"

using namespace lks;

namespace
{

// The long integers of F64 are so large that the warps of a block take turns with one set.
template <class T>
constexpr int kWarps = sizeof(T) == 4 ? 4 : 3;
template <class T>
constexpr int kSets = sizeof(T) == 4 ? kWarps<T> : 1;

// A set of long integers, which is cleared only if it is needed.
template <class T>
struct SharedSums {
    enum State { kUnused, kTaken, kFree };
    LaneSums<T> sums;
    int state;

    // These two are run by a warp.

    __device__ void take()
    {
        int before = kTaken;
        while (before == kTaken) {
            if (lane_id() == 0)
                before = atomicExch(&state, kTaken);
            before = __shfl_sync(kAllLanes, before, 0);
            if (before == kTaken)
                __nanosleep(100);
        }
        __threadfence_block();
        if (before == kUnused)
            sums.clear();
    }

    __device__ void give_back()
    {
        __threadfence_block();
        __syncwarp();
        if (lane_id() == 0)
            atomicExch(&state, kFree);
    }
};

template <class T, class W = Word<sizeof(T)>>
__global__ __launch_bounds__(kWarps<T> *kLanes, sizeof(T) == 4 ? 7 : 5) void add_lines(
    const __grid_constant__ ShortLinesJob job, const __grid_constant__ Packing packing)
{
    __shared__ Tile<W> tiles[kWarps<T>];
    __shared__ SharedSums<T> sets[kSets<T>];
    if (threadIdx.x < kSets<T>)
        sets[threadIdx.x].state = SharedSums<T>::kUnused;
    __syncthreads();
    const PackedLines<W> lines(job, packing, tiles);
    if (lines.count <= 0)
        return;
    lines.load();

    const lks_type type = job.out.float_type();
    unsigned inexact = 0; // a bit for each of this lane's lines
#pragma unroll 1
    for (int line = lane_id(); line < lines.count; line += kLanes) {
        QuickSum<T> sum;
#pragma unroll 4
        for (int i = 0; i < job.length; i++)
            sum.add(Element<T>::from_bits(lines[line][i * packing.step]));
        if (sum.is_exact(job.length))
            write_double(sum.rounded(), type, lines.result_of(line));
        else
            inexact |= 1U << line / kLanes;
    }
    if (!__any_sync(kAllLanes, inexact))
        return;

    SharedSums<T> &set = sets[warp_id() % kSets<T>];
    set.take();
    for (; inexact; inexact &= inexact - 1) {
        const int line = (__ffs(inexact) - 1) * kLanes + lane_id();
        Digits digits;
        for (int i = 0; i < job.length; i++)
            set.sums.add(lines[line][i * packing.step], &digits);
        set.sums.write(digits, type, lines.result_of(line));
    }
    set.give_back();
}

} // namespace

lks_status lks::sum_short_lines_exactly(const Queue &queue, const ShortLinesJob &job)
{
    return with_float(job.plan.wide, [&](auto value) {
        using T = decltype(value);
        const Packing packing(job);
        return queue.launch(add_lines<T>, packing.grid(job, kWarps<T>), job, packing);
    });
}
