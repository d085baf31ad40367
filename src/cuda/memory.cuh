// Moving data in 16-byte vectors.
#pragma once

#include "core/common.h"

#include <type_traits>

namespace lks
{

template <class T>
struct alignas(16) Vector {
    static constexpr int kSize = 16 / sizeof(T);
    T at[kSize];
};

__host__ __device__ inline bool is_vector_aligned(const void *data)
{
    return reinterpret_cast<uintptr_t>(data) % 16 == 0;
}

template <class To, class From>
__device__ To same_bits(const From &from)
{
    static_assert(sizeof(To) == sizeof(From));
    To to;
    memcpy(&to, &from, sizeof to);
    return to;
}

// The same word or global address, but the compiler cannot tell. So it computes afresh what follows
// from it, where keeping earlier results would take more registers than there are.
template <class Word>
__device__ Word afresh(Word word)
{
    if constexpr (sizeof word == 4)
        asm volatile("" : "+r"(word));
    else
        asm volatile("" : "+l"(word));
    if constexpr (std::is_pointer_v<Word>)
        __builtin_assume(__isGlobal(word));
    return word;
}

// Calls f(i) for each i < N, so that arrays that it indexes can stay in registers.
template <int N, class F>
__device__ void unrolled(F f)
{
#pragma unroll
    for (int i = 0; i < N; i++)
        f(i);
}

// For data that the kernel does not write.
template <class T>
__device__ Vector<T> load_vector(const T *aligned)
{
    return same_bits<Vector<T>>(__ldg(reinterpret_cast<const uint4 *>(aligned)));
}

// For what another block of the kernel has written: it does not look in this one's cache.
template <class T>
__device__ T load_shared_by_blocks(const T *data)
{
    if constexpr (sizeof(T) % 16 == 0) {
        uint4 vectors[sizeof(T) / 16];
        unrolled<sizeof(T) / 16>(
            [&](int i) { vectors[i] = __ldcg(reinterpret_cast<const uint4 *>(data) + i); });
        return same_bits<T>(vectors);
    } else {
        return __ldcg(data);
    }
}

// For data that is not needed again soon: the cache evicts it first.
template <class T>
__device__ void stream_vector(T *aligned, const Vector<T> &vector)
{
    __stcs(reinterpret_cast<uint4 *>(aligned), same_bits<uint4>(vector));
}

// Starts to fetch into the L2 cache the lines that begin in [from, to), on GPUs that can do so with
// one instruction.
__device__ inline void prefetch([[maybe_unused]] const void *from, [[maybe_unused]] const void *to)
{
#if __CUDA_ARCH__ >= 900
    constexpr uintptr_t kLine = 128;
    const uintptr_t first = (reinterpret_cast<uintptr_t>(from) + kLine - 1) & -kLine;
    const unsigned bytes = (reinterpret_cast<uintptr_t>(to) + kLine - 1 - first) & -kLine;
    if (bytes > 0)
        asm volatile("cp.async.bulk.prefetch.L2.global [%0], %1;" ::"l"(first), "r"(bytes));
#endif
}

// While a tile waits for earlier ones, a later tile is prefetched, which keeps DRAM busy. On an
// H100, 12 MiB ahead costs a fifth more time than 4.
constexpr int kPrefetchBytes = 4 << 20;

template <class T>
__device__ T *dynamic_shared()
{
    extern __shared__ uint4 shared_vectors[];
    return reinterpret_cast<T *>(shared_vectors);
}

// Calls f(x[i], i) once for each i < n, somewhere in `blocks` blocks, in any order.
template <class T, class F>
__device__ void for_each_element(const T *x, int64_t n, F f, unsigned block = blockIdx.x,
                                 unsigned blocks = gridDim.x)
{
    constexpr int V = Vector<T>::kSize, kInFlight = 4;
    const int64_t thread = int64_t(block) * blockDim.x + threadIdx.x;
    const int64_t stride = int64_t(blocks) * blockDim.x * V;
    const int64_t head = lks_min(-reinterpret_cast<uintptr_t>(x) % 16 / sizeof(T), n);
    const int64_t tail = n - (n - head) % V;

    const auto visit = [&](const Vector<T> &vector, int64_t first) {
#pragma unroll
        for (int j = 0; j < V; j++)
            f(vector.at[j], first + j);
    };
    int64_t i = head + thread * V;
    for (; i + (kInFlight - 1) * stride < tail; i += kInFlight * stride) {
        Vector<T> vectors[kInFlight];
#pragma unroll
        for (int r = 0; r < kInFlight; r++)
            vectors[r] = load_vector(x + i + r * stride);
#pragma unroll
        for (int r = 0; r < kInFlight; r++)
            visit(vectors[r], i + r * stride);
    }
#pragma unroll 1
    for (; i < tail; i += stride)
        visit(load_vector(x + i), i);

    const int64_t loose = thread < head ? thread : tail + thread - head;
    if (loose < n)
        f(x[loose], loose);
}

} // namespace lks
