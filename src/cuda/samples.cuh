// Samples and weights whose types and rule are known only at run time. A thread reads them in quads
// of neighbours, and one branch serves several.
#pragma once

#include "cuda/binning.cuh"
#include "cuda/types.cuh"

namespace lks
{

constexpr int kQuad = 4;

// A thread's QUADS quads, which start at multiples of 4, a block of THREADS apart. Only the
// elements in [begin, end) count, and the one in front of `end` must exist.
template <int THREADS, int QUADS>
struct Batch {
    static constexpr int kSize = kQuad * QUADS, kOfBlock = kSize * THREADS;
    int64_t origin; // of the block's first quad
    int begin, end; // from there

    __device__ static Batch at(int64_t first, int64_t n)
    {
        return {first, 0, int(lks_min(n - first, kOfBlock))};
    }
    __device__ Batch next() const { return {origin + kOfBlock, 0, end - kOfBlock}; }

    __device__ bool is_whole() const { return begin == 0 && end >= kOfBlock; }
    __device__ static int offset(int j) { return j / kQuad * THREADS * kQuad + j % kQuad; }
    __device__ static int place(int j) { return offset(j) + threadIdx.x * kQuad; }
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
            const T *const own = elements + B::place(0);
#pragma unroll
            for (int j = 0; j < B::kSize; j += kPerPart) {
                const Part part = __ldcs(reinterpret_cast<const Part *>(own + B::offset(j)));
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
};

struct Samples {
    enum Rule { kByValue, kByEvenBins, kByEdges };
    Column column;
    Rule rule;
    unsigned origin; // 0 unless the rule is by value
    ByEvenBins even;
    EdgeTable edges;

    // Each bin plus the origin. To take that away here would wait for the samples, before the
    // caller has asked for their weights. `table` is the block's copy of `edges`.
    template <class B>
    __device__ void find_raised_bins(const EdgeTable &table, const B &batch,
                                     unsigned (&bins)[B::kSize]) const
    {
        if (rule == kByValue) {
            column.read_integers(batch, [&](int j, auto sample) { bins[j] = ByValue{0}(sample); });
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

    template <class B>
    __device__ void find_bins(const B &batch, unsigned (&bins)[B::kSize]) const
    {
        find_raised_bins(edges, batch, bins);
#pragma unroll
        for (unsigned &bin : bins)
            bin -= origin;
    }
};

// Only the GPU learns whether an input is worth partitioning. So the kernels of both methods are
// launched, and those behind a shut gate end at once.
struct Gate {
    const int *votes = nullptr; // their sum is positive for a partition
    bool partitions = false;

    __device__ bool is_shut() const { return votes && (*votes > 0) != partitions; }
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
    Gate gate = {};

    __host__ __device__ unsigned buckets() const { return ((bins - 1) >> shift) + 1; }
    __device__ int64_t start_of(unsigned bucket) const
    {
        return starts ? starts[bucket] : bucket * n;
    }

    // Of an input that is not partitioned.
    Input part(int64_t first, int64_t most) const
    {
        Input part = *this;
        for (Column *column : {&part.samples.column, &part.weights})
            column->data = static_cast<const char *>(column->data) +
                           (column->type ? first * lks_width(column->type) : 0);
        part.n = lks_min(n - first, most);
        return part;
    }
};

} // namespace lks
