// A merge sort in a block. A thread sorts a run of entries in its registers by a network, and the
// threads of a group then merge their runs in pairs, through shared memory. An entry has
// operator<, and last(), which no other entry follows. The sort is not stable.
#pragma once

#include "cuda/memory.cuh"

#include <utility>

namespace lks
{

constexpr int kRun = 17; // odd, so that the runs start in different banks

// Batcher's odd-even merge sort, without the comparators that reach past the end.
struct Network {
    int count = 0, low[kRun * kRun] = {}, high[kRun * kRun] = {};

    constexpr Network()
    {
        for (int half = 1; half < kRun; half *= 2)
            for (int gap = half; gap > 0; gap /= 2)
                for (int i = gap % half; i + gap < kRun; i++)
                    if ((i - gap % half) / gap % 2 == 0 && i / (2 * half) == (i + gap) / (2 * half))
                        low[count] = i, high[count++] = i + gap;
    }
};
constexpr Network kNetwork;

template <int LOW, int HIGH, class E>
__device__ void put_in_order(E (&run)[kRun])
{
    const E a = run[LOW], b = run[HIGH];
    const bool swaps = b < a;
    run[LOW] = swaps ? b : a;
    run[HIGH] = swaps ? a : b;
}

template <class E, int... I>
__device__ void sort_run(E (&run)[kRun], std::integer_sequence<int, I...>)
{
    (put_in_order<kNetwork.low[I], kNetwork.high[I]>(run), ...);
}

// The entries from `skipped` on in the merge of [a, b) and [b, end), all in `entries`.
template <class E>
__device__ void merge(const E *entries, int a, int b, int end, int skipped, E (&run)[kRun])
{
    const int a_end = b, sum = a + b + skipped; // of the two cursors
    for (int high = min(a + skipped, a_end), low = a = max(a, sum - end); low < high; a = low) {
        const int middle = (low + high) / 2;
        if (entries[middle] < entries[sum - 1 - middle])
            low = middle + 1;
        else
            high = middle;
    }
    b = sum - a;

    E x = a < a_end ? entries[a] : E::last(), y = b < end ? entries[b] : E::last();
#pragma unroll
    for (int i = 0; i < kRun; i++) {
        const bool second = y < x;
        run[i] = second ? y : x;
        const int next = second ? ++b : ++a;
        const E entry = next < (second ? end : a_end) ? entries[next] : E::last();
        x = second ? x : entry;
        y = second ? entry : y;
    }
}

// Run by a whole block, in which this thread is number `member` of a group of `threads`. A thread
// that is not `busy` is in no group. Afterwards, shared memory is free.
template <class E>
__device__ void sort_groups(E (&run)[kRun], int member, int threads, bool busy)
{
    sort_run(run, std::make_integer_sequence<int, kNetwork.count>());
    E *const entries = dynamic_shared<E>();
    const int origin = (threadIdx.x - member) * kRun;
    for (int width = 1; width < threads; width *= 2) {
        __syncthreads();
#pragma unroll
        for (int i = 0; i < kRun; i++)
            entries[threadIdx.x * kRun + i] = run[i];
        __syncthreads();
        const int leader = member & -2 * width;
        const auto start_of = [&](int thread) { return origin + min(thread, threads) * kRun; };
        if (busy)
            merge(entries, start_of(leader), start_of(leader + width), start_of(leader + 2 * width),
                  (member - leader) * kRun, run);
    }
    __syncthreads();
}

} // namespace lks
