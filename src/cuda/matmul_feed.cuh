// Brings one operand of a matmul to shared memory, a step of k at a time, by asynchronous copies.
// `outer` is the operand's other axis: the rows of A, or the columns of B.
#pragma once

#include "core/backend.h"
#include "cuda/matmul_slab.cuh"
#include "cuda/memory.cuh"
#include "cuda/tree.cuh"

#include <algorithm>
#include <cuda_pipeline.h>

namespace lks
{

// A run of k within a panel, in steps of DEPTH. The first is the short one, so no later one tests
// k.
template <int DEPTH>
struct Steps {
    int count, first_depth;

    __device__ explicit Steps(int length)
        : count((length + DEPTH - 1) / DEPTH), first_depth(length - (count - 1) * DEPTH)
    {
    }
};

// A's rows or B's columns.
struct Factor {
    const void *data;
    int64_t batch_stride, outer_stride, k_stride, outer;

    static __host__ __device__ Factor a_of(const matmul_task &task)
    {
        return {task.a.data, task.a.batch_stride, task.a.row_stride, task.a.column_stride, task.m};
    }

    static __host__ __device__ Factor b_of(const matmul_task &task)
    {
        return {task.b.data, task.b.batch_stride, task.b.column_stride, task.b.row_stride, task.n};
    }

    // Both strides are 1 if an extent is, and then the longer axis is the one to copy along.
    bool is_k_inner(int64_t k) const { return k_stride == 1 && (outer_stride != 1 || k > outer); }

    // Whether its lines consist of whole, aligned vectors of `size` elements.
    bool is_in_vectors(int64_t k, int size) const
    {
        const int64_t lines = is_k_inner(k) ? outer_stride | k : k_stride | outer;
        return is_vector_aligned(data) && (lines | batch_stride) % size == 0;
    }
};

// The same number, but even the assembler cannot tell. So it keeps it in a register, where it would
// else compute it from the thread's index again and again.
__device__ inline int pinned(int number)
{
    return __shfl_xor_sync(kAllLanes, number, 0);
}

// A predicated instruction, since the compiler would branch around the address arithmetic too.
template <int BYTES>
__device__ void copy_async_if(bool condition, void *to, const void *from)
{
#if __CUDA_ARCH__ >= 800
    const unsigned address = __cvta_generic_to_shared(to);
    if constexpr (BYTES == 16)
        asm volatile("{.reg .pred p; setp.ne.b32 p, %2, 0;"
                     "@p cp.async.cg.shared.global [%0], [%1], 16;}" ::"r"(address),
                     "l"(from), "r"(int(condition)));
    else
        asm volatile("{.reg .pred p; setp.ne.b32 p, %2, 0;"
                     "@p cp.async.ca.shared.global [%0], [%1], %3;}" ::"r"(address),
                     "l"(from), "r"(int(condition)), "n"(BYTES));
#else
    if (condition)
        __pipeline_memcpy_async(to, from, BYTES);
#endif
}

// K_INNER says whether k is the contiguous axis in global memory. If the slab differs, elements are
// copied one by one, which transposes them. What lies past the outer extent is not copied, since it
// only reaches results that are not stored.
template <class Slab, int THREADS, bool K_INNER, bool IN_VECTORS>
class Feed
{
    using T = typename Slab::Value;
    static constexpr bool kTransposes = K_INNER != Slab::kKInner;
    static constexpr int kLines = K_INNER ? Slab::kOuter : Slab::kDepth;
    static constexpr int kLength = K_INNER ? Slab::kDepth : Slab::kOuter;

    // Each thread copies pieces of V elements, with kAcross threads along a line. Those take a row
    // of banks, or to transpose without conflicts one 32-byte sector.
    static constexpr int V = IN_VECTORS && !kTransposes ? Vector<T>::kSize : 1;
    static constexpr int kRun = (kTransposes ? 32 : kBankRowBytes) / (V * sizeof(T));
    static constexpr int kAcross = std::min(kLength / V, std::max(kRun, THREADS / kLines));
    static constexpr int kDown = THREADS / kAcross, kPerLine = kLength / V / kAcross;
    static constexpr int kPieces = kLines / kDown * kPerLine;
    static_assert(kPieces * THREADS * V == kLines * kLength);

    const T *next; // this thread's first piece of the next step
    int64_t line_stride;
    int origin;     // of that piece in a slab
    int outer_left; // from that piece on

    static __device__ int own_line() { return threadIdx.x / kAcross; }
    static __device__ int own_along() { return threadIdx.x % kAcross * V; }

    template <int PARTS>
    __device__ void copy(Slab &slab, int part, int outer_limit, int k_limit)
    {
#pragma unroll
        for (int piece = 0; piece < kPieces; piece++) {
            const int line = (K_INNER ? piece / kPerLine : piece % (kLines / kDown)) * kDown;
            const int along = (K_INNER ? piece % kPerLine : piece / (kLines / kDown)) * kAcross * V;
            if (piece * PARTS / kPieces == part)
                copy_async_if<V * sizeof(T)>(
                    (K_INNER ? line : along) < outer_limit && (K_INNER ? along : line) < k_limit,
                    &slab.at(K_INNER ? line : along, K_INNER ? along : line, origin),
                    next + line * line_stride + along);
        }
    }

public:
    __device__ Feed(const Factor &factor, int64_t batch, int64_t outer, int64_t k)
        : line_stride(K_INNER ? factor.outer_stride : factor.k_stride),
          origin(pinned(K_INNER ? Slab::offset(own_line(), own_along())
                                : Slab::offset(own_along(), own_line()))),
          outer_left(pinned(int(lks_min(factor.outer - outer, Slab::kOuter)) -
                            (K_INNER ? own_line() : own_along())))
    {
        next = afresh(static_cast<const T *>(factor.data) + batch * factor.batch_stride +
                      ((K_INNER ? outer : k) + own_line()) * line_stride + (K_INNER ? k : outer) +
                      own_along());
    }

    // Starts a step of `depth` values of k, and advances.
    __device__ void load_first(Slab &slab, int depth, T padding)
    {
        copy<1>(slab, 0, outer_left, depth - (K_INNER ? own_along() : own_line()));
#pragma unroll 1
        for (int i = depth * Slab::kOuter + threadIdx.x; i < Slab::kDepth * Slab::kOuter;
             i += THREADS)
            slab.at(i % Slab::kOuter, i / Slab::kOuter) = padding;
        advance(depth);
    }

    // One of PARTS shares of a full step, so that copies can be spread among arithmetic.
    template <int PARTS = 1>
    __device__ void load_if(bool wanted, Slab &slab, int part = 0)
    {
        copy<PARTS>(slab, part, wanted ? outer_left : 0, Slab::kDepth);
    }

    __device__ void advance(int depth = Slab::kDepth)
    {
        next += K_INNER ? depth : depth * line_stride;
    }
};

} // namespace lks
