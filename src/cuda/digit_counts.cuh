// What comes before the passes of a radix sort: one read counts all digits of each row, and the
// counts then tell where its buckets start, and which passes it needs.
#pragma once

#include "cuda/count.cuh"
#include "cuda/radix.cuh"

namespace lks
{

struct DigitCounts {
    KeyOrder order;
    Digit digits[kMostPasses];
    int digit_count;
    int64_t length;
    uint64_t *data; // of a row's digit, kBuckets counts
    int64_t pass_stride, row_stride;

    __device__ uint64_t *of(int64_t row, int pass) const
    {
        return data + pass * pass_stride + row * row_stride;
    }
};

// `parts` blocks share a row. Each count has 2^spread copies in neighbouring banks.
template <class Key>
__global__ __launch_bounds__(kCountThreads,
                             1) void count_digits(const Bits<Key> *keys,
                                                  const __grid_constant__ DigitCounts job,
                                                  unsigned parts, int spread)
{
    unsigned *const shared = dynamic_shared<unsigned>();
    const unsigned copies = 1 << spread, slots = job.digit_count * kBuckets;
    for (unsigned i = threadIdx.x; i < slots * copies; i += blockDim.x)
        shared[i] = 0;
    __syncthreads();

    const int64_t row = blockIdx.x / parts;
    char *const own = reinterpret_cast<char *>(shared + threadIdx.x % copies);
    const unsigned pitch = sizeof(unsigned) << spread;
    const auto count_all = [&](auto digit_count, auto digit_of) {
        const auto count = [&](Bits<Key> key, int64_t) {
            const Rank<Key> rank = job.order.rank<Key>(key);
#pragma unroll
            for (int pass = 0; pass < int(sizeof(Key)); pass++)
                if (pass < digit_count)
                    atomicAdd(reinterpret_cast<unsigned *>(own + pass * kBuckets * pitch +
                                                           digit_of(rank, pass) * pitch),
                              1);
        };
        for_each_element(keys + row * job.length, job.length, count, blockIdx.x % parts, parts);
    };
    if (job.digit_count > 2) // then they are all the bytes of the key
        count_all(int(sizeof(Key)), [](Rank<Key> rank, int pass) {
            return __byte_perm(unsigned(rank >> pass / 4 * 32), 0, 0x4440 + pass % 4);
        });
    else if constexpr (!std::is_floating_point_v<Key>)
        count_all(min(job.digit_count, 2),
                  [&](Rank<Key> rank, int pass) { return job.digits[pass](rank); });
    __syncthreads();

    for (unsigned slot = threadIdx.x; slot < slots; slot += blockDim.x) {
        unsigned total = 0;
        for (unsigned copy = 0; copy < copies; copy++)
            total += shared[slot * copies + ((slot + copy) & (copies - 1))];
        if (total > 0)
            add_count(reinterpret_cast<int64_t *>(job.of(row, slot / kBuckets)), slot % kBuckets,
                      total);
    }
}

template <class Key>
lks_status count_digits(const Queue &queue, const void *keys, int64_t rows, const DigitCounts &job)
{
    constexpr int64_t kShare = 4 * kCountThreads * Vector<Bits<Key>>::kSize;
    const int64_t slots = job.digit_count * kBuckets, multiprocessors = queue.gpu().multiprocessors;
    // Whole waves of blocks, none of which sees 2^32 keys.
    const int64_t wanted = rows == 1 ? multiprocessors : lks_divide_up(8 * multiprocessors, rows);
    const int64_t parts = lks_max(lks_min(wanted, job.length / kShare), (job.length >> 31) + 1);
    const int64_t share = job.length / parts;
    int spread = kLaneBits;
    while (spread > 0 && slots << spread > lks_min(queue.gpu().shared_bytes / 4, share / 4))
        spread--;
    const int threads = rows > 1 && share < 8 * kShare ? kCountThreads / 4 : kCountThreads;
    const Grid grid = {rows * parts, threads, sizeof(unsigned) * slots << spread};
    return queue.launch(count_digits<Key>, grid, static_cast<const Bits<Key> *>(keys), job, parts,
                        spread);
}

// How the outputs lie. An array that is sorted in place needs an even number of passes, and one
// that is not needs a pass at least.
struct Placement {
    bool any_in_place, all_in_place;
};

// A block for each row turns counts into starts, plus 1. A pass whose digit is the same in all keys
// is left out, unless it is needed as a copy.
static __global__
__launch_bounds__(kBuckets) void plan_passes(const __grid_constant__ DigitCounts job, int passes,
                                             Placement placement, unsigned *plans)
{
    using Sum = Operator<uint64_t, LKS_SUM>;
    constexpr int kWarps = kBuckets / kLanes;
    __shared__ uint64_t warp_sums[kMostPasses][kWarps];
    uint64_t counts[kMostPasses];
#pragma unroll
    for (int pass = 0; pass < kMostPasses; pass++)
        counts[pass] = pass < job.digit_count ? job.of(blockIdx.x, pass)[threadIdx.x] : 0;

    unsigned plan = 0;
#pragma unroll
    for (int pass = 0; pass < kMostPasses; pass++) {
        if (pass >= passes)
            break;
        const LaneTree<Sum> lanes(counts[pass]);
        if (lane_id() == 0)
            warp_sums[pass][warp_id()] = lanes.total;
        if (__syncthreads_count(counts[pass] > 0) > 1)
            plan |= 1 << pass;
        job.of(blockIdx.x, pass)[threadIdx.x] = lanes.prefix(
            LaneTree<Sum, kWarps>(warp_sums[pass][lane_id() % kWarps]).prefix_at(1, warp_id()));
    }
    if (plan == 0 && !placement.all_in_place)
        plan = 1;
    if (placement.any_in_place && __popc(plan) % 2)
        plan |= plan + 1;
    if (threadIdx.x == 0)
        plans[blockIdx.x] = plan;
}

} // namespace lks
