// The steps of a histogram that have files of their own.
#pragma once

#include "core/fixed_point.h"
#include "cuda/samples.cuh"

namespace lks
{

// Room to order up to `capacity` samples of an input by their buckets of neighbouring bins.
class Partition
{
public:
    // Whether an input's samples would be added faster in that order.
    static bool pays(const gpu &gpu, const Input &input);

    lks_status prepare(const Queue &queue, const Input &input, int64_t capacity);

    // The result lasts until the next call. Float weights are also added to `survey`.
    lks_status run(const Queue &queue, Input *input, weight_survey *survey) const;

private:
    int shift;
    char *keys, *weights;
    int64_t *totals;
};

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

lks_status add_floats(const Queue &queue, Input input, lks_type out_type, void *out);

} // namespace lks
