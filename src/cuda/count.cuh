// Counting samples of a known type into bins that shared memory can hold, for any rule that gives a
// sample its bin. A rule is a functor whose result, if it is not below the number of bins, leaves
// the sample out.
//
// A block's bins are private, and it adds them to the result at its end. If they do not all fit,
// several blocks read the same samples side by side, and each keeps a slice of the bins.
#pragma once

#include "cuda/binning.cuh"
#include "cuda/tree.cuh"

namespace lks
{

constexpr int kCountThreads = 1024;
constexpr int kMostSlices = 5; // more would be slower than the other methods

// In a kernel with a fence, atomicAdd would wait for the old value even though nothing uses it.
__device__ inline void add_count(int64_t *counts, uint64_t bin, uint64_t count)
{
    asm volatile("red.global.add.u64 [%0], %1;" ::"l"(__cvta_generic_to_global(counts + bin)),
                 "l"(count));
}

// Each slot has 2^spread copies in neighbouring banks, which lanes pick by their number.
struct Slots {
    unsigned slices, width;
    int spread;
};

// Of the shared memory, what a rule keeps for itself.
template <class Rule>
__host__ __device__ int shared_bytes_of(const Rule &rule)
{
    if constexpr (std::is_same_v<Rule, EdgeTable>)
        return rule.shared_bytes;
    else
        return 0;
}

// Run by a whole block, which it synchronises.
template <class Rule>
__device__ auto settle(const Rule &rule)
{
    if constexpr (std::is_same_v<Rule, EdgeTable>) {
        const EdgeTable copy = rule.copied_to(dynamic_shared<char>());
        __syncthreads();
        return copy.rule();
    } else {
        __syncthreads();
        return rule;
    }
}

// Bytes get a slot for each value, so the rule runs once a slot and not once a sample.
template <class T, class Rule>
__global__ __launch_bounds__(kCountThreads, 1) void count_privately(const T *x, int64_t n,
                                                                    Rule given, unsigned bins,
                                                                    int64_t *counts, Slots layout)
{
    unsigned *const shared = dynamic_shared<unsigned>() + shared_bytes_of(given) / 4;
    const unsigned copies = 1 << layout.spread, first = blockIdx.x % layout.slices * layout.width;
    const unsigned slots = sizeof(T) == 1 ? layout.width : min(layout.width, bins - first);
    for (unsigned i = threadIdx.x; i < slots * copies; i += kCountThreads)
        shared[i] = 0;
    const auto rule = settle(given);

    unsigned *const own = shared + threadIdx.x % copies;
    const auto count = [&](T sample, int64_t) {
        if constexpr (sizeof(T) == 1)
            atomicAdd(own + uint8_t(sample) * kLanes, 1);
        else if (const unsigned slot = rule(sample) - first; slot < slots)
            atomicAdd(own + (slot << layout.spread), 1);
    };
    for_each_element(x, n, count, blockIdx.x / layout.slices, gridDim.x / layout.slices);
    __syncthreads();

    for (unsigned slot = threadIdx.x; slot < slots; slot += kCountThreads) {
        unsigned total = 0;
        for (unsigned copy = 0; copy < copies; copy++)
            total += shared[slot * copies + ((slot + copy) & (copies - 1))];
        const unsigned bin = sizeof(T) == 1 ? rule(T(slot)) : first + slot;
        if (total > 0 && bin < bins)
            add_count(counts, bin, total);
    }
}

// The slices that these samples' bins need, beside a rule's own bytes.
inline int64_t count_slices(const gpu &gpu, int width, int64_t bins, int rule_bytes)
{
    return width == 1 ? 1 : lks_divide_up(bins, (gpu.shared_bytes - rule_bytes) / sizeof(unsigned));
}

template <class T, class Rule>
lks_status count(const Queue &queue, const T *x, int64_t n, Rule rule, int64_t bins,
                 int64_t *counts)
{
    if constexpr (sizeof(T) == 1 && std::is_same_v<Rule, EdgeTable>)
        rule.shared_bytes = 0;
    const int rule_bytes = shared_bytes_of(rule);
    const int64_t slices = count_slices(queue.gpu(), sizeof(T), bins, rule_bytes);
    const int64_t width = sizeof(T) == 1 ? 256 : lks_divide_up(bins, slices);

    // Copies may fill the shared memory that still lets two blocks share a multiprocessor.
    const int64_t roomy =
        sizeof(T) == 1 ? width * kLanes : (queue.gpu().shared_bytes / 2 - rule_bytes) / 4;
    int spread = kLaneBits;
    while (spread > 0 && width << spread > roomy)
        spread--;
    // No block sees 2^32 samples, so its private counts cannot wrap.
    const int64_t share = 4 * kCountThreads * Vector<T>::kSize;
    const int64_t resident = queue.resident_blocks(n * slices, share, width > roomy ? 1 : 2);
    const int64_t shares = lks_max(resident / slices, (n >> 31) + 1);
    LKS_TRY(queue.zero(counts, bins));
    return queue.launch(
        count_privately<T, Rule>,
        {shares * slices, kCountThreads, rule_bytes + sizeof(unsigned) * (width << spread)}, x, n,
        rule, bins, counts, Slots{unsigned(slices), unsigned(width), spread});
}

} // namespace lks
