// Joins the surveys that threads have made of float weights.
#pragma once

#include "core/fixed_point.h"

namespace lks
{

// Adds a block's surveys to one in global memory.
__device__ inline void report_survey(weight_survey own, weight_survey *survey)
{
    __shared__ weight_survey joint;
    const auto include = [](weight_survey *to, weight_survey from) {
        atomicMax(&to->depth, from.depth);
        atomicMax(&to->height, from.height);
        atomicMax(&to->special, from.special);
    };
    if (threadIdx.x == 0)
        joint = {};
    __syncthreads();
    include(&joint, own);
    __syncthreads();
    if (threadIdx.x == 0)
        include(survey, joint);
}

} // namespace lks
