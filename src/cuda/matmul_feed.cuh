// Brings one operand of a matmul to shared memory, a step of k at a time, by asynchronous copies.
// `outer` is the operand's other axis: the rows of A, or the columns of B.
#pragma once

#include "cuda/memory.cuh"

#include <cuda_pipeline.h>

namespace lks
{

// One step of an operand in shared memory. K_INNER says whether k is the contiguous axis. The
// padding keeps the lines of a fragment on different banks.
template <class T, int OUTER, int DEPTH, bool K_INNER>
struct Slab {
    using Value = T;
    static constexpr int kOuter = OUTER, kDepth = DEPTH;
    static constexpr bool kKInner = K_INNER;
    alignas(16) T lines[K_INNER ? OUTER : DEPTH][(K_INNER ? DEPTH : OUTER) + 4];

    __device__ T &at(int outer, int k) { return K_INNER ? lines[outer][k] : lines[k][outer]; }
};

// K_INNER says whether k is the contiguous axis in global memory. If the slab differs, elements are
// copied one by one, which transposes them.
template <class Slab, int THREADS, bool K_INNER>
class Feed
{
    using T = typename Slab::Value;
    static constexpr bool kTransposes = K_INNER != Slab::kKInner;
    static constexpr int kLines = K_INNER ? Slab::kOuter : Slab::kDepth;
    static constexpr int kLength = K_INNER ? Slab::kDepth : Slab::kOuter;

    // Each thread copies pieces of V elements, with kAcross threads along a line. To transpose
    // without bank conflicts, those take one 32-byte sector.
    template <int V>
    struct Pattern {
        static constexpr int kFit = kLength / V < THREADS ? kLength / V : THREADS;
        static constexpr int kAcross = kTransposes ? 32 / sizeof(T) : kFit;
        static constexpr int kPerLine = kLength / V / kAcross;
        static constexpr int kPieces = kLines * kLength / V / THREADS;
        static __device__ int line(int piece)
        {
            return threadIdx.x / kAcross + piece / kPerLine * (THREADS / kAcross);
        }
        static __device__ int along(int piece)
        {
            return (threadIdx.x % kAcross + piece % kPerLine * kAcross) * V;
        }
    };
    static constexpr int kWide = kTransposes ? 1 : Vector<T>::kSize;
    using Whole = Pattern<kWide>;

    static __device__ T *target(Slab &slab, int line, int along)
    {
        return K_INNER ? &slab.at(line, along) : &slab.at(along, line);
    }

    const T *next; // this thread's first piece of the next step
    int64_t line_stride;
    int outer_count;
    bool aligned;

public:
    // The tile's part starts at `first` of `extent` along the outer axis.
    __device__ Feed(const T *data, int64_t outer_stride, int64_t k_stride, int64_t first,
                    int64_t extent)
        : line_stride(K_INNER ? outer_stride : k_stride),
          outer_count(lks_min(extent - first, Slab::kOuter))
    {
        data += first * outer_stride;
        aligned = kWide == 1 || (is_vector_aligned(data) && line_stride % kWide == 0);
        next = data + Whole::line(0) * line_stride + Whole::along(0);
    }

    // Whether load_whole serves full steps.
    __device__ bool is_whole() const { return aligned && outer_count == Slab::kOuter; }

    // One of PARTS shares of a step, so that copies can be spread among arithmetic.
    template <int PARTS>
    __device__ void load_whole(Slab &slab, int part) const
    {
#pragma unroll
        for (int piece = 0; piece < Whole::kPieces; piece++)
            if (piece * PARTS / Whole::kPieces == part)
                __pipeline_memcpy_async(target(slab, Whole::line(piece), Whole::along(piece)),
                                        next + (Whole::line(piece) - Whole::line(0)) * line_stride +
                                            (Whole::along(piece) - Whole::along(0)),
                                        kWide * sizeof(T));
    }

    // A step of any alignment, with `depth` values of k. What lies past the outer extent is left as
    // it is, since it only reaches results that are not stored.
    __device__ void load_ragged(Slab &slab, int depth) const
    {
        using Each = Pattern<1>;
        const int lines = (K_INNER ? outer_count : depth) - Each::line(0);
        const int length = (K_INNER ? depth : outer_count) - Each::along(0);
        const T *source = next + (Each::line(0) - Whole::line(0)) * line_stride +
                          (Each::along(0) - Whole::along(0));
#pragma unroll
        for (int piece = 0; piece < Each::kPieces; piece++) {
            const int line = Each::line(piece), along = Each::along(piece);
            if (line - Each::line(0) < lines && along - Each::along(0) < length)
                __pipeline_memcpy_async(target(slab, line, along),
                                        source + (along - Each::along(0)), sizeof(T));
            source += (Each::line(piece + 1) - line) * line_stride;
        }
    }

    static __device__ void pad(Slab &slab, int depth, T padding)
    {
#pragma unroll 1
        for (int i = depth * Slab::kOuter + threadIdx.x; i < Slab::kDepth * Slab::kOuter;
             i += THREADS)
            slab.at(i % Slab::kOuter, i / Slab::kOuter) = padding;
    }

    __device__ void advance()
    {
        next += K_INNER ? Slab::kDepth : Slab::kDepth * line_stride;
    }
};

} // namespace lks
