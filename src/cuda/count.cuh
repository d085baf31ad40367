// Counting samples into bins, for any rule that gives a sample its bin. A rule is a functor whose
// result, if it is not below the number of bins, leaves the sample out.
//
// Bins that fit in shared memory are private to a block, which adds them to the result at its end.
// More bins than that take global atomics.
#pragma once

#include "cuda/launch.cuh"
#include "cuda/memory.cuh"
#include "cuda/tree.cuh"

namespace lks
{

constexpr int kCountThreads = 1024;

__device__ inline void add_count(int64_t *counts, uint64_t bin, uint64_t count)
{
    atomicAdd(reinterpret_cast<unsigned long long *>(counts) + bin, count);
}

// Each slot has 2^spread copies in neighbouring banks, which lanes pick by their number. Bytes get
// a slot for each value, so the rule runs once a slot and not once a sample.
template <class T, class Rule>
__global__ __launch_bounds__(kCountThreads, 1) void count_privately(const T *x, int64_t n,
                                                                    Rule rule, uint64_t bins,
                                                                    int64_t *counts, unsigned slots,
                                                                    int spread)
{
    unsigned *const shared = dynamic_shared<unsigned>();
    const unsigned copies = 1 << spread;
    for (unsigned i = threadIdx.x; i < slots * copies; i += kCountThreads)
        shared[i] = 0;
    __syncthreads();

    unsigned *const own = shared + threadIdx.x % copies;
    for_each_element(x, n, [&](T sample, int64_t) {
        if constexpr (sizeof(T) == 1)
            atomicAdd(own + uint8_t(sample) * kLanes, 1);
        else if (const uint64_t bin = rule(sample); bin < slots)
            atomicAdd(own + (unsigned(bin) << spread), 1);
    });
    __syncthreads();

    for (unsigned slot = threadIdx.x; slot < slots; slot += kCountThreads) {
        unsigned count = 0;
        for (unsigned copy = 0; copy < copies; copy++)
            count += shared[slot * copies + ((slot + copy) & (copies - 1))];
        const uint64_t bin = sizeof(T) == 1 ? rule(T(slot)) : slot;
        if (count > 0 && bin < bins)
            add_count(counts, bin, count);
    }
}

// A thread adds a run of equal bins at once, or one hot bin would serialise the whole GPU.
template <class T, class Rule>
__global__ __launch_bounds__(kCountThreads) void count_globally(const T *x, int64_t n, Rule rule,
                                                                uint64_t bins, int64_t *counts)
{
    uint64_t run_bin = bins, run = 0;
    for_each_element(x, n, [&](T sample, int64_t) {
        const uint64_t bin = rule(sample);
        if (bin != run_bin && run_bin < bins)
            add_count(counts, run_bin, run);
        run = bin == run_bin ? run + 1 : 1;
        run_bin = bin;
    });
    if (run_bin < bins)
        add_count(counts, run_bin, run);
}

template <class T, class Rule>
lks_status count(const Queue &queue, const T *x, int64_t n, Rule rule, int64_t bins,
                 int64_t *counts)
{
    LKS_TRY(queue.zero(counts, bins));
    const int64_t share = 4 * kCountThreads * Vector<T>::kSize;
    const int64_t slots = sizeof(T) == 1 ? 256 : bins;
    const int64_t capacity = queue.gpu().shared_bytes / sizeof(unsigned);
    if constexpr (sizeof(T) > 1)
        if (slots > capacity)
            return queue.launch(count_globally<T, Rule>,
                                {queue.resident_blocks(n, share, 2), kCountThreads}, x, n, rule,
                                bins, counts);

    // Copies may fill the shared memory that still lets two blocks share a multiprocessor.
    const int64_t roomy = lks_max(capacity / 2, 256 * kLanes);
    int spread = 5;
    while (spread > 0 && slots << spread > roomy)
        spread--;
    // No block sees 2^32 samples, so its private counts cannot wrap.
    const int64_t blocks =
        lks_max(queue.resident_blocks(n, share, slots > roomy ? 1 : 2), (n >> 31) + 1);
    return queue.launch(count_privately<T, Rule>,
                        {blocks, kCountThreads, sizeof(unsigned) * (slots << spread)}, x, n, rule,
                        bins, counts, slots, spread);
}

} // namespace lks
