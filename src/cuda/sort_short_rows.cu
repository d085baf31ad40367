// Sorts rows that fit in shared memory, as many to a block as suit it.
//
// An entry is a key's rank and its place in the block, so no two are equal and a merge sort is
// stable. Rows that are shorter than a thread's run share one, and the entries then start with the
// row's number. Keys and values follow their entries at the end, through shared memory.
//
// Keys alone need no places if their ranks give them back, as all do but those of -0 and NaNs.
#include "cuda/key_order.cuh"
#include "cuda/merge.cuh"
#include "cuda/sort.cuh"
#include "cuda/tree.cuh"

namespace lks
{
namespace
{

constexpr int kMostThreads = 512, kUsualThreads = 128;
constexpr int kPlaceBits = 16;

template <class Rank>
struct Entry;

template <>
struct Entry<uint32_t> {
    uint64_t bits;

    __device__ static Entry of(unsigned row, uint32_t rank, unsigned place)
    {
        return {(uint64_t(row) << 32 | rank) << kPlaceBits | place};
    }
    __device__ static Entry last() { return {UINT64_MAX}; }
    __device__ unsigned place() const { return bits % (1 << kPlaceBits); }
    __device__ bool operator<(Entry other) const { return bits < other.bits; }
};

template <>
struct Entry<uint64_t> {
    uint32_t low, middle, high;

    __device__ static Entry of(unsigned row, uint64_t rank, unsigned place)
    {
        return {uint32_t(rank << kPlaceBits | place), uint32_t(rank >> (32 - kPlaceBits)),
                uint32_t(rank >> (64 - kPlaceBits) | row << kPlaceBits)};
    }
    __device__ static Entry last() { return {UINT32_MAX, UINT32_MAX, UINT32_MAX}; }
    __device__ unsigned place() const { return low % (1 << kPlaceBits); }
    __device__ unsigned __int128 bits() const
    {
        return (unsigned __int128)high << 64 | uint64_t(middle) << 32 | low;
    }
    __device__ bool operator<(Entry other) const { return bits() < other.bits(); }
};

template <class Rank>
struct BareRank {
    Rank rank;

    __device__ static BareRank last() { return {~Rank(0)}; }
    __device__ bool operator<(BareRank other) const { return rank < other.rank; }
};

// Divides numbers below 2^16.
struct Divisor {
    unsigned value, reciprocal;

    static Divisor of(int64_t value) { return {unsigned(value), unsigned((1u << 31) / value + 1)}; }
    __device__ unsigned divide(unsigned x) const { return __umulhi(2 * x, reciprocal); }
};

// A group is one row, or the rows that share a run.
struct Job {
    sort_task task;
    KeyOrder order;
    unsigned block_rows;
    Divisor k, length, group_size, group_threads;
};

// A warp reads and writes whole rows of lanes: item i of a thread is this element plus i * kLanes.
__device__ int first_item()
{
    const unsigned thread = afresh(threadIdx.x);
    return thread / kLanes * kLanes * kRun + thread % kLanes;
}

// Copies `count` words to their slots in shared memory, once all threads are done with that.
template <class Word, class SlotOf>
__device__ const Word *stage(const Word *in, int count, SlotOf slot_of)
{
    Word *const staged = dynamic_shared<Word>(), words[kRun];
    const int first = first_item();
    const Word *const own = afresh(in + first);
#pragma unroll
    for (int i = 0; i < kRun; i++)
        words[i] = i * kLanes < count - first ? own[i * kLanes] : 0;
    __syncthreads();
#pragma unroll
    for (int i = 0; i < kRun; i++)
        staged[slot_of(first + i * kLanes)] = words[i];
    __syncthreads();
    return staged;
}

// A thread's part in its group.
struct Member {
    int number, first, size; // its run has `size` keys, from place `first` on
    bool busy;

    __device__ Member(const Job &job, int count)
    {
        const int group = job.group_threads.divide(threadIdx.x),
                  start = group * job.group_size.value;
        number = threadIdx.x - group * job.group_threads.value;
        first = start + number * kRun;
        size = min(count, start + int(job.group_size.value)) - first;
        busy = start < count;
    }

    // Sorts the entries entry_of(i), and leaves result_of(entry) of each in its slot.
    template <class EntryOf, class ResultOf>
    __device__ auto sort(const Job &job, EntryOf entry_of, ResultOf result_of) const
    {
        using E = decltype(entry_of(0));
        E run[kRun];
#pragma unroll
        for (int i = 0; i < kRun; i++) {
            const E entry = entry_of(i);
            run[i] = i < size ? entry : E::last();
        }
        sort_groups(run, number, job.group_threads.value, busy);
        auto *const results = dynamic_shared<decltype(result_of(run[0]))>();
#pragma unroll
        for (int i = 0; i < kRun; i++)
            results[threadIdx.x * kRun + i] = result_of(run[i]);
        __syncthreads();
        return results;
    }
};

// Run by a whole block: whether all its keys follow from their ranks.
template <class Key>
__device__ bool ranks_suffice(KeyOrder order, const Bits<Key> *run, int size)
{
    if constexpr (!std::is_floating_point_v<Key>)
        return true;
    bool all = true;
#pragma unroll
    for (int i = 0; i < kRun; i++)
        all &= i >= size || order.key_of<Key>(order.rank<Key>(run[i])) == run[i];
    return __syncthreads_and(all);
}

// Of the largest blocks on a multiprocessor, which sets a thread's registers.
template <class Key>
constexpr int kBlocks = sizeof(Key) == 8 ? 1 : 2;

template <class Key>
__global__ __launch_bounds__(kMostThreads,
                             kBlocks<Key>) void merge_rows(const __grid_constant__ Job job)
{
    const sort_task &task = job.task;
    const int64_t first_row = int64_t(blockIdx.x) * job.block_rows, first = first_row * task.length;
    const int rows = lks_min(task.rows - first_row, job.block_rows);
    const int count = rows * job.length.value, outputs = rows * job.k.value;

    // Each group starts at a thread's run. What lies past the end goes to a spare slot.
    const unsigned padding = job.group_threads.value * kRun - job.group_size.value;
    const auto slot_of = [&](unsigned element) {
        return min(element + job.group_size.divide(element) * padding, blockDim.x * kRun);
    };
    const Bits<Key> *const keys = static_cast<const Bits<Key> *>(task.keys) + first;
    const Bits<Key> *const run = stage(keys, count, slot_of) + threadIdx.x * kRun;
    const Member member(job, count);

    // What a sort has left for this thread's output i, and how the outputs are written.
    const int own = first_item();
    const auto result = [&](const auto *results, int i) {
        const unsigned output = own + i * kLanes, dropped = job.length.value - job.k.value;
        return i * kLanes < outputs - own
                   ? results[slot_of(output + job.k.divide(output) * dropped)]
                   : 0;
    };
    const auto write = [&](auto *array, auto output) {
        auto *const out = afresh(array + first_row * job.k.value + own);
        const int left = afresh(outputs - own);
#pragma unroll
        for (int i = 0; i < kRun; i++)
            if (const auto element = output(i); i * kLanes < left)
                out[i * kLanes] = element;
    };

    if (!task.values_out && job.group_size.value == job.length.value &&
        ranks_suffice<Key>(job.order, run, member.size)) {
        const auto *const sorted = member.sort(
            job, [&](int i) { return BareRank<Rank<Key>>{job.order.rank<Key>(run[i])}; },
            [&](auto entry) { return job.order.key_of<Key>(entry.rank); });
        return write(static_cast<Bits<Key> *>(task.keys_out),
                     [&](int i) { return result(sorted, i); });
    }

    const unsigned *const found = member.sort(
        job,
        [&](int i) {
            return Entry<Rank<Key>>::of(job.length.divide(i), job.order.rank<Key>(run[i]),
                                        member.first + i);
        },
        [](auto entry) { return entry.place(); });
    unsigned places[kRun];
#pragma unroll
    for (int i = 0; i < kRun; i++)
        places[i] = result(found, i);
    const auto follow = [&](const auto *in, auto *out) {
        const auto *const staged = stage(in, count, [](int element) { return element; });
        write(out, [&](int i) { return staged[afresh(places[i])]; });
    };
    if (task.keys_out)
        follow(keys, static_cast<Bits<Key> *>(task.keys_out));
    if (task.values_out)
        with_narrower<uint64_t>(task.value_width, [&](auto word) {
            using Word = decltype(word);
            if (task.values)
                follow(static_cast<const Word *>(task.values) + first,
                       static_cast<Word *>(task.values_out));
            else if constexpr (sizeof word >= 4)
                write(static_cast<Word *>(task.values_out), [&](int i) {
                    return places[i] - job.length.divide(places[i]) * job.length.value;
                });
        });
}

int64_t thread_bytes(lks_type key_type)
{
    return kRun * (lks_width(key_type) == 8 ? sizeof(Entry<uint64_t>) : sizeof(Entry<uint32_t>));
}

int64_t most_threads(const gpu &gpu, lks_type key_type)
{
    return lks_min(gpu.shared_bytes / thread_bytes(key_type) / kLanes * kLanes, kMostThreads);
}

} // namespace

bool is_short_row(const gpu &gpu, lks_type key_type, int64_t length)
{
    return length <= most_threads(gpu, key_type) * kRun;
}

lks_status sort_short_rows(const Queue &queue, const sort_task &task, int64_t k)
{
    const int64_t group_rows = lks_max(kRun / task.length, 1);
    const int64_t group_threads = lks_divide_up(task.length, kRun);
    const int64_t groups =
        lks_min(lks_max(kUsualThreads / group_threads, 1), lks_divide_up(task.rows, group_rows));
    const int threads = lks_divide_up(groups * group_threads, kLanes) * kLanes;
    const Job job = {task,
                     KeyOrder::of(task.key_type, task.descending),
                     unsigned(groups * group_rows),
                     Divisor::of(k),
                     Divisor::of(task.length),
                     Divisor::of(group_rows * task.length),
                     Divisor::of(group_threads)};
    const Grid grid = {lks_divide_up(task.rows, job.block_rows), threads,
                       size_t(threads * thread_bytes(task.key_type))};
    return with_key(task.key_type,
                    [&](auto key) { return queue.launch(merge_rows<decltype(key)>, grid, job); });
}

} // namespace lks
