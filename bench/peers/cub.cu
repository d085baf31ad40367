// CUB's reductions, scans, selections and histograms, with 32-bit sizes and counts.
#include "cub.cuh"

#include <cub/device/device_histogram.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/device/device_segmented_reduce.cuh>
#include <cub/device/device_select.cuh>
#include <thrust/iterator/counting_iterator.h>

#include <type_traits>

// An exact sum of spread exponents is held against the plain sum.
template <class T>
static bool add(const problem *p)
{
    const T *in = data<const T>(p, IN);
    T *out = data<T>(p, OUT);
    const int n = p->row->n;
    size_t bytes = p->scratch_bytes;
    if (is(p, SUM) || is(p, EXACT, SPREAD))
        return done(cub::DeviceReduce::Sum(p->scratch, bytes, in, out, n));
    return is(p, SCAN) && done(cub::DeviceScan::InclusiveSum(p->scratch, bytes, in, out, n));
}

template <class T>
static bool find_largest(const problem *p)
{
    const T *in = data<const T>(p, IN);
    const int n = p->row->n;
    size_t bytes = p->scratch_bytes;
    if (is(p, MAX))
        return done(cub::DeviceReduce::Max(p->scratch, bytes, in, data<T>(p, OUT), n));
#if CUB_VERSION >= 200800
    bytes -= sizeof(T); // the largest value, which is not asked for, goes behind the scratch
    T *largest = reinterpret_cast<T *>(static_cast<char *>(p->scratch) + bytes);
    return is(p, ARGMAX) && done(cub::DeviceReduce::ArgMax(p->scratch, bytes, in, largest,
                                                           data<int64_t>(p, OUT), n));
#else
    return false;
#endif
}

static bool sum_segments(const problem *p)
{
    const int *offsets = data<const int>(p, EXTRA), count = p->operands[OUT].shape[0];
    size_t bytes = p->scratch_bytes;
    return done(cub::DeviceSegmentedReduce::Sum(p->scratch, bytes, data<const float>(p, IN),
                                                data<float>(p, OUT), count, offsets, offsets + 1));
}

template <class T, class In>
static bool keep(const problem *p, In in, operand mask)
{
    size_t bytes = p->scratch_bytes;
    return done(cub::DeviceSelect::Flagged(p->scratch, bytes, in, data<const uint8_t>(p, mask),
                                           data<T>(p, OUT), data<int64_t>(p, COUNT),
                                           int(p->row->n)));
}

template <class T, class Level>
static bool count_evenly(const problem *p, Level lo, Level hi)
{
    size_t bytes = p->scratch_bytes;
    return done(cub::DeviceHistogram::HistogramEven(p->scratch, bytes, data<T>(p, IN),
                                                    data<unsigned>(p, OUT), p->row->detail + 1, lo,
                                                    hi, int(p->row->n)));
}

// Each block has a histogram of its own in the scratch, which more than 2^20 bins would outgrow.
static bool count(const problem *p)
{
    const row &r = *p->row;
    size_t bytes = p->scratch_bytes;
    if (r.weight_type || has_skewed_samples(&r) || r.detail > 1 << 20)
        return false;
    if (has_edges(&r))
        return done(cub::DeviceHistogram::HistogramRange(p->scratch, bytes, data<float>(p, IN),
                                                         data<unsigned>(p, OUT), r.detail + 1,
                                                         data<float>(p, EXTRA), int(r.n)));
    switch (r.type) {
    case LKS_U8: return count_evenly<uint8_t>(p, 0, r.detail);
    case LKS_U16: return count_evenly<uint16_t>(p, 0, r.detail);
    case LKS_U32: return count_evenly<uint32_t>(p, 0u, unsigned(r.detail));
    default: return count_evenly<float>(p, -1.0f, 1.0f);
    }
}

static bool run(const problem *p)
{
    const row &r = *p->row;
    switch (r.kind) {
    case MAX:
    case ARGMAX:
        return r.type == LKS_F32   ? find_largest<float>(p)
               : r.type == LKS_F64 ? find_largest<double>(p)
                                   : find_largest<int>(p);
    case SELECT: return keep<float>(p, data<const float>(p, IN), EXTRA);
    case NONZERO: return keep<int>(p, thrust::counting_iterator<int>(0), IN);
    case BINCOUNT:
    case HISTOGRAM: return count(p);
    case SPLIT:
    case SORT:
    case TOP_K: return order_keys(p);
    default:
        if (is(p, SUM, SEGMENTS))
            return sum_segments(p);
        return r.type == LKS_F32   ? add<float>(p)
               : r.type == LKS_F64 ? add<double>(p)
                                   : add<uint32_t>(p);
    }
}

#if CUB_VERSION >= 300200
// The call that takes a demand for determinism takes its scratch from a memory resource.
struct Scratch {
    void *memory;
    void *allocate_sync(size_t, size_t) { return memory; }
    void *allocate(cuda::stream_ref, size_t, size_t = 0) { return memory; }
    void deallocate_sync(void *, size_t, size_t) {}
    void deallocate(cuda::stream_ref, void *, size_t, size_t = 0) {}
    bool operator==(const Scratch &other) const { return memory == other.memory; }
    bool operator!=(const Scratch &other) const { return memory != other.memory; }
};

// A sum that has the same bits on every GPU, but is not exact.
static bool run_reproducible(const problem *p)
{
    using Resource = cuda::std::execution::prop<cuda::mr::get_memory_resource_t, Scratch>;
    const Resource resource{{}, Scratch{p->scratch}};
    auto demand = cuda::execution::require(cuda::execution::determinism::gpu_to_gpu);
    const cuda::std::execution::env<decltype(demand), Resource> environment{demand, resource};
    static_assert(std::is_invocable_v<cuda::mr::get_memory_resource_t, decltype(environment)>);
    return is(p, EXACT) && with_floats(p, [&](auto *x, auto *y) {
               return done(cub::DeviceReduce::Sum(x, y, int(p->row->n), environment));
           });
}
#else
static bool run_reproducible(const problem *)
{
    return false;
}
#endif

const peer peer_cub = {"CUB", GPU, run, version};
const peer peer_cub_reproducible = {"CUB gpu_to_gpu", GPU, run_reproducible, version};
