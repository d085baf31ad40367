// The reductions of one contiguous array, and what they share.
#pragma once

#include "cuda/launch.cuh"

namespace lks
{

// Of floats. The dots take two contiguous factors of one type.
lks_status reduce_by_tree(const Queue &queue, const reduce_task &task);
lks_status dot_by_tree(const Queue &queue, const dot_task &task);
lks_status nodes_by_tree(const Queue &queue, const nodes_task &task);
lks_status sum_exactly(const Queue &queue, const reduce_task &task);
lks_status dot_exactly(const Queue &queue, const dot_task &task);

lks_status reduce_in_any_order(const Queue &queue, const reduce_task &task);

// Run by a whole block, once its thread 0 has written the block's result. Tells whether all other
// blocks have been here, whose results are then visible. The last puts the counter back to 0.
__device__ inline bool is_last_block(unsigned *counter)
{
    unsigned earlier = UINT32_MAX;
    if (threadIdx.x == 0)
        asm volatile("atom.acq_rel.gpu.global.inc.u32 %0, [%1], %2;"
                     : "=r"(earlier)
                     : "l"(counter), "r"(gridDim.x - 1)
                     : "memory");
    return __syncthreads_or(earlier == gridDim.x - 1);
}

} // namespace lks
