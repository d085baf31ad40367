// CUB's sorts and its top-k, with 32-bit sizes. A sort is given the positions that it has to move.
#include "cub.cuh"

#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_segmented_radix_sort.cuh>
#include <cub/device/device_segmented_sort.cuh>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/transform_iterator.h>
#if CUB_VERSION >= 300200
#include <cub/device/device_topk.cuh>
#endif

// A split is a sort by the lowest bits.
static int end_bit(const row &r)
{
    return r.kind == SPLIT ? r.detail : 8 * int(lks_type_size(r.type));
}

template <class Key>
static bool sort_keys(const problem *p)
{
    size_t bytes = p->scratch_bytes;
    return done(cub::DeviceRadixSort::SortKeys(p->scratch, bytes, data<const Key>(p, IN),
                                               data<Key>(p, OUT), int(p->row->n), 0,
                                               end_bit(*p->row)));
}

// CUB always writes the keys. If the row has no output for them, they go to the end of the scratch.
template <class Key, class Value>
static bool sort_pairs(const problem *p)
{
    const bool keeps_keys = p->row->payload != POSITIONS_ALONE;
    size_t bytes = p->scratch_bytes - (keeps_keys ? 0 : p->row->n * sizeof(Key));
    Key *const out =
        keeps_keys ? data<Key>(p, OUT) : static_cast<Key *>(p->scratch) + bytes / sizeof(Key);
    return done(cub::DeviceRadixSort::SortPairs(
        p->scratch, bytes, data<const Key>(p, IN), out, data<const Value>(p, VALUES),
        data<Value>(p, PAYLOAD), int(p->row->n), 0, end_bit(*p->row)));
}

static bool sort(const problem *p)
{
    const row &r = *p->row;
    if (r.payload_type == LKS_U64)
        return r.type == LKS_U64 ? sort_pairs<uint64_t, uint64_t>(p)
                                 : sort_pairs<uint32_t, uint64_t>(p);
    if (r.payload != KEYS_ALONE)
        return r.type == LKS_F64   ? sort_pairs<double, uint32_t>(p)
               : r.type == LKS_F32 ? sort_pairs<float, uint32_t>(p)
                                   : sort_pairs<uint32_t, uint32_t>(p);
    switch (r.type) {
    case LKS_U8: return sort_keys<uint8_t>(p);
    case LKS_U16: return sort_keys<uint16_t>(p);
    case LKS_U32: return sort_keys<uint32_t>(p);
    case LKS_U64: return sort_keys<uint64_t>(p);
    case LKS_F32: return sort_keys<float>(p);
    default: return sort_keys<double>(p);
    }
}

// CUB offers it only unsorted, and with any of the keys that tie at the cut.
static bool top_k([[maybe_unused]] const problem *p)
{
#if CUB_VERSION >= 300200
    namespace execution = cuda::execution;
    const auto demand = execution::require(execution::determinism::not_guaranteed,
                                           execution::output_ordering::unsorted);
    size_t bytes = p->scratch_bytes;
    return done(cub::DeviceTopK::MaxPairs(p->scratch, bytes, data<const float>(p, IN),
                                          data<float>(p, OUT), thrust::counting_iterator<int>(0),
                                          data<int>(p, PAYLOAD), int(p->row->n), p->row->detail,
                                          demand));
#else
    return false;
#endif
}

bool order_keys(const problem *p)
{
    const row &r = *p->row;
    return r.form != ROWS && (r.kind == TOP_K ? top_k(p) : sort(p));
}

struct StartOfLine {
    int length;
    __host__ __device__ int operator()(int line) const { return line * length; }
};

// Calls one of two segmented sorts with the arguments that all of them share.
template <class SortKeys, class SortPairs>
static bool sort_lines(const problem *p, SortKeys keys_alone, SortPairs pairs)
{
    const row &r = *p->row;
    const auto starts = thrust::make_transform_iterator(thrust::counting_iterator<int>(0),
                                                        StartOfLine{int(line_length(&r))});
    const float *in = data<const float>(p, IN);
    float *out = data<float>(p, OUT);
    const int n = r.n, lines = line_count(&r);
    size_t bytes = p->scratch_bytes;
    if (r.payload == KEYS_ALONE)
        return done(keys_alone(p->scratch, bytes, in, out, n, lines, starts, starts + 1));
    return done(pairs(p->scratch, bytes, in, out, data<const uint32_t>(p, VALUES),
                      data<uint32_t>(p, PAYLOAD), n, lines, starts, starts + 1));
}

static bool run_segmented_sort(const problem *p)
{
    using Sort = cub::DeviceSegmentedSort;
    return is(p, SORT, ROWS) && sort_lines(
                                    p, [](auto &&...all) { return Sort::StableSortKeys(all...); },
                                    [](auto &&...all) { return Sort::StableSortPairs(all...); });
}

// It gives each line a block, which short lines leave idle.
static bool run_segmented_radix(const problem *p)
{
    using Sort = cub::DeviceSegmentedRadixSort;
    return is(p, SORT, ROWS) && line_length(p->row) >= 1000 &&
           sort_lines(
               p, [](auto &&...all) { return Sort::SortKeys(all...); },
               [](auto &&...all) { return Sort::SortPairs(all...); });
}

const peer peer_cub_segmented_sort = {"CUB segmented", GPU, run_segmented_sort, version};
const peer peer_cub_segmented_radix = {"CUB seg. radix", GPU, run_segmented_radix, version};
