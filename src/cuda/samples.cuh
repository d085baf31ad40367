// Samples and weights whose types and rule are known only at run time. A thread reads them in quads
// of neighbours, and one branch serves several.
#pragma once

#include "cuda/binning.cuh"
#include "cuda/types.cuh"

namespace lks
{

constexpr int kQuad = 4;

// A thread's QUADS quads, which start at multiples of 4, a block of THREADS apart. Only the
// elements in [begin, end) count, and the block's first quad has some.
template <int THREADS, int QUADS>
struct Batch {
    static constexpr int kSize = kQuad * QUADS, kOfBlock = kSize * THREADS;
    int64_t origin; // of the block's first quad
    int begin, end; // from there

    __device__ Batch(int64_t first, int64_t from, int64_t to)
        : origin(first), begin(lks_max(from - first, 0)), end(lks_min(to - first, kOfBlock))
    {
    }

    __device__ bool is_whole() const { return begin == 0 && end == kOfBlock; }
    __device__ static int place(int j)
    {
        return (j / kQuad * THREADS + threadIdx.x) * kQuad + j % kQuad;
    }
};

struct Column {
    const void *data;
    lks_type type;

    // Calls f(j, element) for each of the batch. One that does not count is a copy of the last.
    template <class T, class B, class F>
    __device__ void read_as(const B &batch, F f) const
    {
        using Part = std::conditional_t<sizeof(T) >= 4, uint4, Word<kQuad * sizeof(T)>>;
        constexpr int kPerPart = sizeof(Part) / sizeof(T);
        const T *const elements = static_cast<const T *>(data) + batch.origin;
        T values[B::kSize];
        if (batch.is_whole() && reinterpret_cast<uintptr_t>(data) % sizeof(Part) == 0) {
#pragma unroll
            for (int j = 0; j < B::kSize; j += kPerPart) {
                const Part part = __ldcs(reinterpret_cast<const Part *>(elements + B::place(j)));
                memcpy(values + j, &part, sizeof part);
            }
        } else {
#pragma unroll
            for (int j = 0; j < B::kSize; j++)
                values[j] = __ldg(elements + min(B::place(j), batch.end - 1));
        }
#pragma unroll
        for (int j = 0; j < B::kSize; j++)
            f(j, values[j]);
    }

    template <class B, class F>
    __device__ void read_integers(const B &batch, F f) const
    {
#define CASE(TYPE, suffix, T)                                                                      \
    case LKS_##TYPE: return read_as<T>(batch, f);
        switch (type) {
            LKS_INTEGER_TYPES(CASE)
        default: __builtin_unreachable();
        }
#undef CASE
    }

    template <class B, class F>
    __device__ void read_floats(const B &batch, F f) const
    {
        type == LKS_F32 ? read_as<float>(batch, f) : read_as<double>(batch, f);
    }

    // Run by one thread.
    __device__ void prefetch(int64_t begin, int64_t end) const
    {
        const char *const bytes = static_cast<const char *>(data);
        if (begin < end)
            lks::prefetch(bytes + begin * lks_width(type), bytes + end * lks_width(type));
    }
};

struct Samples {
    enum Rule { kByValue, kByEvenBins, kByEdges };
    Column column;
    Rule rule;
    ByEvenBins even;
    EdgeTable edges;

    // `table` is the block's copy of `edges`.
    template <class B>
    __device__ void find_bins(const EdgeTable &table, const B &batch,
                              unsigned (&bins)[B::kSize]) const
    {
        if (rule == kByValue) {
            column.read_integers(batch, [&](int j, auto sample) { bins[j] = ByValue()(sample); });
        } else {
            double values[B::kSize];
            const auto convert = [&](int j, auto sample) { values[j] = sample; };
            lks_is_float(column.type) ? column.read_floats(batch, convert)
                                      : column.read_integers(batch, convert);
            const auto apply = [&](const auto &bin_of) {
#pragma unroll
                for (int j = 0; j < B::kSize; j++)
                    bins[j] = bin_of(values[j]);
            };
            rule == kByEvenBins ? apply(even) : apply(table.rule());
        }
        if (!batch.is_whole()) {
#pragma unroll
            for (int j = 0; j < B::kSize; j++)
                if (B::place(j) < batch.begin || B::place(j) >= batch.end)
                    bins[j] = kNoBin;
        }
    }
};

// What a histogram adds up. If it is partitioned, bucket k has the samples from starts[k] up to
// starts[k + 1], and they count bins from k << shift.
struct Input {
    Samples samples;
    Column weights;
    int64_t n;
    unsigned bins;
    int shift = 31;
    const int64_t *starts = nullptr;

    __host__ __device__ unsigned buckets() const { return ((bins - 1) >> shift) + 1; }
    __device__ int64_t start_of(unsigned bucket) const
    {
        return starts ? starts[bucket] : bucket * n;
    }

    __device__ void prefetch(int64_t begin, int64_t end) const
    {
        if (threadIdx.x == 0) {
            samples.column.prefetch(begin, end);
            if (weights.type)
                weights.prefetch(begin, end);
        }
    }
};

} // namespace lks
