// Finds the k keys of each row that a sort would put first, and writes them in their input order.
//
// Digit by digit from the top, the keys that match the digits found so far are counted, until the
// rank of the k-th is known. All keys before that rank are then kept, and the earliest that have
// it. A block that has a row to itself takes all steps in one launch. Else each step is a launch,
// and the last block of a row to finish draws the conclusion.
#pragma once

#include "cuda/count.cuh"
#include "cuda/key_order.cuh"

namespace lks
{

constexpr int kSelectThreads = 512, kMostSelectBits = 11;

// What is known of a row's k-th key. All zeros is nothing.
struct Cut {
    uint64_t rank;  // its leading bits
    int64_t before; // keys whose leading bits are less
    bool found;     // the keys up to `rank` are enough
    unsigned arrivals;
};

// A part's keys before the cut's rank, and those at it.
struct Kept {
    int64_t before, ties;
};

struct Selection {
    KeyOrder order;
    int64_t rows, length, k;
    const void *in;
    void *keys_out, *positions; // either may be null
    int position_width;

    // If the row consists of chunks of another, these are their numbers there, k to a row.
    const int64_t *chunks;
    int chunk_bits;
};

struct SelectJob : Selection {
    int digit_bits, digits;
    unsigned parts; // of a row
    int64_t share;  // of a part

    // For several parts:
    Cut *cuts;
    int64_t *counts; // [row][bucket]
    Kept *kept;      // [row][part]
};

// Run by a whole block: the sum over the threads before this one, and that over all.
template <class T>
__device__ T sum_before(T value, T *total)
{
    using Sum = Operator<T, LKS_SUM>;
    __shared__ T warp_sums[kSelectThreads / kLanes];
    const LaneTree<Sum> lanes(value);
    __syncthreads();
    if (lane_id() == 0)
        warp_sums[warp_id()] = lanes.total;
    __syncthreads();
    T before = *total = 0;
    for (int warp = 0; warp < blockDim.x / kLanes; warp++) {
        before += warp < warp_id() ? warp_sums[warp] : 0;
        *total += warp_sums[warp];
    }
    return lanes.prefix(before);
}

// A block's part of a row.
template <class Key>
class Selector
{
public:
    __device__ Selector(const SelectJob &job, Cut &cut)
        : job(job), cut(cut), row(blockIdx.x / job.parts), part(blockIdx.x % job.parts),
          first(part * job.share), count(lks_max(lks_min(job.length - first, job.share), 0)),
          keys(static_cast<const Bits<Key> *>(job.in) + row * job.length + first)
    {
        if (threadIdx.x == 0)
            cut = job.parts > 1 ? job.cuts[row] : Cut();
        __syncthreads();
    }

    __device__ void find_digit(int digit) const
    {
        const int top = 8 * sizeof(Key) - digit * job.digit_bits;
        const int shift = max(top - job.digit_bits, 0), buckets = 1 << (top - shift);
        unsigned *const shared = dynamic_shared<unsigned>();
        for (int i = threadIdx.x; i < buckets; i += blockDim.x)
            shared[i] = 0;
        const Rank<Key> known = cut.rank;
        __syncthreads();
        for_each_rank([&](Rank<Key> rank) {
            if (const Rank<Key> bucket = (rank ^ known) >> shift; bucket < buckets)
                atomicAdd(&shared[bucket], 1);
        });
        __syncthreads();
        if (job.parts == 1)
            return narrow(shift, buckets, [&](int i) { return shared[i]; });

        int64_t *const counts = job.counts + (row << job.digit_bits);
        for (int i = threadIdx.x; i < buckets; i += blockDim.x)
            if (shared[i] > 0)
                add_count(counts, i, shared[i]);
        __threadfence();
        __syncthreads();
        if (!__syncthreads_or(threadIdx.x == 0 &&
                              atomicInc(&job.cuts[row].arrivals, job.parts - 1) == job.parts - 1))
            return;
        __threadfence();
        narrow(shift, buckets, [&](int i) { return uint64_t(load_shared_by_blocks(counts + i)); });
        for (int i = threadIdx.x; i < buckets; i += blockDim.x)
            counts[i] = 0;
        if (threadIdx.x == 0)
            job.cuts[row] = {cut.rank, cut.before, cut.found, 0};
    }

    __device__ void count_kept() const
    {
        const Rank<Key> limit = cut.rank;
        unsigned before = 0, ties = 0;
        for_each_rank([&](Rank<Key> rank) { before += rank < limit, ties += rank == limit; });
        uint64_t both;
        sum_before(uint64_t(before) << 32 | ties, &both);
        if (threadIdx.x == 0)
            job.kept[blockIdx.x] = {int64_t(both >> 32), uint32_t(both)};
    }

    __device__ void write_kept() const
    {
        constexpr int kRows = 8;
        const Rank<Key> limit = cut.rank;
        const int64_t most_ties = cut.found ? job.k : job.k - cut.before;
        Kept passed = kept_by_earlier_parts();
        if (job.parts > 1 && job.kept[blockIdx.x].before == 0 &&
            (job.kept[blockIdx.x].ties == 0 || passed.ties >= most_ties))
            return;

        // Both counts go in one word. A thread has kRows keys in a row of its own.
        for (int64_t start = 0; start < count; start += kRows * blockDim.x) {
            const int64_t own = start + threadIdx.x * kRows;
            const int size = lks_max(lks_min(count - own, kRows), 0);
            unsigned before = 0, ties = 0, total;
            for_each_of<kRows>(keys + own, size, [&](int i, Bits<Key> key) {
                const Rank<Key> rank = job.order.rank<Key>(key);
                before |= (rank < limit) << i;
                ties |= (rank == limit) << i;
            });
            const unsigned earlier =
                sum_before<unsigned>(__popc(before) << 16 | __popc(ties), &total);
            const int64_t earlier_ties = passed.ties + earlier % (1 << 16);
            int64_t place =
                row * job.k + passed.before + (earlier >> 16) + lks_min(earlier_ties, most_ties);
            int room = lks_max(lks_min(most_ties - earlier_ties, kRows), 0);
            for (unsigned rest = before | (room ? ties : 0); rest; rest &= rest - 1) {
                const int i = __ffs(rest) - 1;
                if (before >> i & 1 || room-- > 0)
                    write(place++, own + i);
            }
            passed.before += total >> 16;
            passed.ties += total % (1 << 16);
        }
    }

private:
    template <class F>
    __device__ void for_each_rank(F f) const
    {
        for_each_element(
            keys, count, [&](Bits<Key> key, int64_t) { f(job.order.rank<Key>(key)); }, 0, 1);
    }

    // Calls f(i, x[i]) for i < size <= N.
    template <int N, class F>
    __device__ static void for_each_of(const Bits<Key> *x, int size, F f)
    {
        constexpr int V = Vector<Bits<Key>>::kSize;
        if (N >= V && size == N && is_vector_aligned(x)) {
#pragma unroll
            for (int i = 0; i + V <= N; i += V) {
                const auto vector = load_vector(x + i);
#pragma unroll
                for (int j = 0; j < V; j++)
                    f(i + j, vector.at[j]);
            }
        } else {
#pragma unroll
            for (int i = 0; i < N; i++)
                if (i < size)
                    f(i, __ldg(x + i));
        }
    }

    // Moves the cut into the bucket of the k-th key. Each thread looks through a few buckets.
    template <class CountOf>
    __device__ void narrow(int shift, int buckets, CountOf count_of) const
    {
        using Count = decltype(count_of(0));
        const int each = max(buckets / int(blockDim.x), 1), begin = threadIdx.x * each;
        const Count wanted = job.k - cut.before;
        Count own = 0, total;
        for (int i = begin; i < min(begin + each, buckets); i++)
            own += count_of(i);
        Count before = sum_before(own, &total);
        if (before < wanted && wanted <= before + own) {
            int bucket = begin;
            for (; own = count_of(bucket), before + own < wanted; bucket++)
                before += own;
            cut.found = before + own == wanted;
            cut.rank |= (uint64_t(bucket + cut.found) << shift) - cut.found;
            cut.before += before;
        }
        __syncthreads();
    }

    __device__ Kept kept_by_earlier_parts() const
    {
        uint64_t before = 0, ties = 0;
        if (job.parts > 1) {
            for (unsigned i = threadIdx.x; i < part; i += blockDim.x) {
                before += job.kept[row * job.parts + i].before;
                ties += job.kept[row * job.parts + i].ties;
            }
            sum_before(before, &before);
            sum_before(ties, &ties);
        }
        return {int64_t(before), int64_t(ties)};
    }

    __device__ void write(int64_t place, int64_t i) const
    {
        if (job.keys_out)
            static_cast<Bits<Key> *>(job.keys_out)[place] = keys[i];
        int64_t position = first + i;
        if (job.chunks)
            position = job.chunks[row * job.k + (position >> job.chunk_bits)] << job.chunk_bits |
                       (position & ((1 << job.chunk_bits) - 1));
        if (job.position_width == 4)
            static_cast<uint32_t *>(job.positions)[place] = position;
        else if (job.position_width == 8)
            static_cast<int64_t *>(job.positions)[place] = position;
    }

    const SelectJob &job;
    Cut &cut; // in shared memory
    const int64_t row;
    const unsigned part;
    const int64_t first, count;
    const Bits<Key> *const keys;
};

// A step for each digit, then one that counts and one that writes.
template <class Key>
__global__ __launch_bounds__(kSelectThreads,
                             2) void select_ranks(const __grid_constant__ SelectJob job,
                                                  int first_step, int last_step)
{
    __shared__ Cut cut;
    const Selector<Key> selector(job, cut);
    for (int digit = first_step; digit <= min(last_step, job.digits - 1) && !cut.found; digit++)
        selector.find_digit(digit);
    if (last_step == job.digits)
        selector.count_kept();
    else if (last_step > job.digits)
        selector.write_kept();
}

template <class Key>
lks_status select_first(const Queue &queue, const Selection &selection)
{
    constexpr int64_t kLeastShare = 8 << 10, kLongestForOne = 32 << 10;
    SelectJob job = {};
    static_cast<Selection &>(job) = selection;
    // No part has 2^32 keys, so its counts cannot wrap.
    const int64_t wanted =
        job.length <= kLongestForOne ? 1 : 4 * queue.gpu().multiprocessors / job.rows;
    job.parts = lks_max(lks_min(wanted, job.length / kLeastShare), (job.length >> 31) + 1);
    job.share = lks_divide_up(lks_divide_up(job.length, job.parts), kLanes) * kLanes;

    // Many rows keep the GPU busy with fewer threads each, which then spend less on their buckets.
    const int64_t keys_each = job.rows < queue.gpu().multiprocessors ? 4 : 32;
    const int threads =
        lks_max(lks_min(lks_top_bit(job.share / keys_each + 1), kSelectThreads), kLanes);
    job.digit_bits = threads >= 256 ? kMostSelectBits : 8;
    job.digits = lks_divide_up(8 * sizeof(Key), job.digit_bits);
    const Grid grid = {job.rows * job.parts, threads, sizeof(unsigned) << job.digit_bits};
    if (job.parts == 1)
        return queue.launch(select_ranks<Key>, grid, job, 0, job.digits + 1);

    const int64_t cleared = job.rows * (sizeof(Cut) + (sizeof(int64_t) << job.digit_bits));
    char *scratch;
    LKS_TRY(queue.take(cleared + grid.blocks * sizeof(Kept), &scratch));
    LKS_TRY(queue.zero(scratch, cleared));
    job.cuts = reinterpret_cast<Cut *>(scratch);
    job.counts = reinterpret_cast<int64_t *>(job.cuts + job.rows);
    job.kept = reinterpret_cast<Kept *>(scratch + cleared);
    for (int step = 0; step <= job.digits + 1; step++)
        LKS_TRY(queue.launch(select_ranks<Key>, grid, job, step, step));
    return LKS_OK;
}

} // namespace lks
