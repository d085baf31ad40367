// The total of a value from each thread of a launch, by an operator to which order is nothing.
#pragma once

#include "cuda/flat.cuh"
#include "cuda/memory.cuh"
#include "cuda/tree.cuh"

namespace lks
{

// For a one-dimensional grid of blocks of WARPS warps.
template <class Op, int WARPS>
class GridTotal
{
public:
    using T = typename Op::Value;

    lks_status prepare(const Queue &queue, int64_t blocks)
    {
        return blocks > 1 ? queue.workspace(0, blocks * sizeof(T), &scratch) : LKS_OK;
    }

    // Run by all threads. One of the block that finishes last calls deliver(total).
    template <class F>
    __device__ void fold(T value, F deliver) const
    {
        value = total_of_block(value);
        if (gridDim.x > 1) {
            T *const totals = static_cast<T *>(scratch.plain);
            if (threadIdx.x == 0)
                totals[blockIdx.x] = value;
            if (!is_last_block(scratch.counter))
                return;
            value = Op::identity();
            for (unsigned i = threadIdx.x; i < gridDim.x; i += WARPS * kLanes)
                value = Op::combine(value, load_shared_by_blocks(totals + i));
            value = total_of_block(value);
        }
        if (threadIdx.x == 0)
            deliver(value);
    }

private:
    __device__ static T total_of_block(T value)
    {
        __shared__ T warp_totals[WARPS];
        const LaneTree<Op> lanes(value);
        if (lane_id() == 0)
            warp_totals[warp_id()] = lanes.total;
        __syncthreads();
        return LaneTree<Op, WARPS>(warp_totals[lane_id() % WARPS]).total;
    }

    workspace scratch = {};
};

} // namespace lks
