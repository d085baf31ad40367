// Chooses a histogram's method, and runs those for counts and integer weights.
#include "cuda/histogram.cuh"

#include "cuda/partition.cuh"
#include "cuda/tally.cuh"

using namespace lks;

namespace
{

template <class Kind>
__global__ void __launch_bounds__(kTallyThreads, 1)
    add_integers(const __grid_constant__ Input input, int64_t *sums, int shared_bytes)
{
    if (input.gate.is_shut())
        return;
    const Tally<Kind> tally(input, Kind(), shared_bytes);
    tally.add({sums, 0, input.bins}, 0, input.n, blockIdx.x, gridDim.x);
}

// Counts are partitioned in batches, so that their scratch follows the bins and not the samples.
template <class Kind>
lks_status tally(const Queue &queue, Input input, int64_t *sums)
{
    constexpr int64_t kLargestBatch = 1 << 30; // whose sums a table holds
    const auto add = [&](const Input &part) {
        Grid grid = tally_grid(queue, part.n);
        // Blocks start in order, which keeps the chunks in flight close together.
        if (part.starts && !slices_for(Kind(), part, 1U << part.shift, grid.shared_bytes / 4))
            grid.blocks = lks_divide_up(part.n, kSortedChunk);
        return queue.launch(add_integers<Kind>, grid, part, sums, queue.gpu().shared_bytes);
    };
    const bool partitions = Partition::may_pay(queue.gpu(), input);
    const int64_t batch = input.weights.type
                              ? kLargestBatch
                              : lks_min(kLargestBatch, lks_max(8 * int64_t(input.bins), 1 << 24));
    Partition partition;
    if (partitions)
        LKS_TRY(partition.prepare(queue, &input, batch));

    LKS_TRY(queue.zero(sums, input.bins));
    for (int64_t first = 0; first < input.n; first += kLargestBatch)
        LKS_TRY(add(input.part(first, kLargestBatch)));
    for (int64_t first = 0; partitions && first < input.n; first += batch) {
        Input part = input.part(first, batch);
        LKS_TRY(partition.run(queue, &part, nullptr));
        LKS_TRY(add(part));
    }
    return LKS_OK;
}

lks_status count_samples(const Queue &queue, const Input &input, int64_t *counts)
{
    const Samples &samples = input.samples;
    const int64_t slices = count_slices(queue.gpu(), lks_width(samples.column.type), input.bins,
                                        samples.edges.shared_bytes);
    if (slices > kMostSlices || (slices > 1 && Partition::may_pay(queue.gpu(), input)))
        return tally<Counts>(queue, input, counts);
    return with_type(samples.column.type, [&](auto sample) {
        using T = decltype(sample);
        const auto count_by = [&](auto rule) {
            return count(queue, static_cast<const T *>(samples.column.data), input.n, rule,
                         input.bins, counts);
        };
        if constexpr (std::is_integral_v<T>)
            if (samples.rule == Samples::kByValue)
                return count_by(ByValue{samples.origin});
        return samples.rule == Samples::kByEdges ? count_by(samples.edges) : count_by(samples.even);
    });
}

// A narrow sum is the low part of a wide one.
lks_status add_narrow(const Queue &queue, const Input &input, lks_type type, void *out)
{
    int64_t *sums;
    LKS_TRY(queue.take(input.bins, &sums));
    LKS_TRY(tally<Integers>(queue, input, sums));
    lks_array low_parts = lks_vector(sums, type, input.bins);
    low_parts.stride[0] = sizeof *sums / lks_width(type);
    const lks_array results = lks_vector(out, type, input.bins);
    return lks_cuda_copy(queue.engine(), &low_parts, &results);
}

} // namespace

lks_status lks_cuda_histogram(engine *engine, const histogram_task *task)
{
    const Queue queue(engine);
    Input input = {{{task->in, task->type}, Samples::kByValue, unsigned(task->origin), {}, {}},
                   {task->weights, task->weight_type},
                   task->n,
                   unsigned(task->bins)};
    if (task->even && task->even->margin < 0.5) {
        input.samples.rule = Samples::kByEvenBins;
        input.samples.even = {*task->even};
    } else if (task->even || task->edges.type) {
        input.samples.rule = Samples::kByEdges;
        LKS_TRY(make_edge_table(queue, *task, &input.samples.edges));
    }

    int64_t *const words = static_cast<int64_t *>(task->out);
    if (!task->weight_type)
        return count_samples(queue, input, words);
    if (lks_is_float(task->weight_type))
        return add_floats(queue, input, task->out_type, task->out);
    return lks_width(task->out_type) == sizeof *words
               ? tally<Integers>(queue, input, words)
               : add_narrow(queue, input, task->out_type, task->out);
}
