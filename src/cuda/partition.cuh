// Orders a histogram's samples and weights by their buckets of neighbouring bins.
#pragma once

#include "core/fixed_point.h"
#include "cuda/samples.cuh"

namespace lks
{

class Partition
{
public:
    // Whether an input's samples would be added faster in that order, if they are scattered.
    static bool may_pay(const gpu &gpu, const Input &input);

    // Takes room for a batch of samples, and probes the input. Its gate then shuts if the partition
    // pays, and that of the batches if not.
    lks_status prepare(const Queue &queue, Input *input, int64_t batch);

    // Orders the next batch, which lasts until the next call. Float weights are also added to
    // `survey`.
    lks_status run(const Queue &queue, Input *batch, weight_survey *survey);

private:
    int shift;
    char *keys, *weights;
    int64_t *totals; // of the next batch
};

} // namespace lks
