// Sorts rows that fit in shared memory, as many to a block as suit it.
//
// An entry is a key's rank and its place in the block, so no two are equal and any method is
// stable. A thread sorts a run of them by a network, and the threads of a row then merge their runs
// in pairs. Rows that are shorter than a run share one, and the entries then start with the row's
// number. Keys and values follow their entries at the end, through shared memory.
#include "cuda/key_order.cuh"
#include "cuda/sort.cuh"
#include "cuda/tree.cuh"

#include <utility>

namespace lks
{
namespace
{

constexpr int kRun = 17; // odd, so that the runs start in different banks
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

// Batcher's odd-even merge sort, without the comparators that reach past the end.
struct Network {
    int count = 0, low[kRun * kRun] = {}, high[kRun * kRun] = {};

    constexpr Network()
    {
        for (int half = 1; half < kRun; half *= 2)
            for (int gap = half; gap > 0; gap /= 2)
                for (int i = gap % half; i + gap < kRun; i++)
                    if ((i - gap % half) / gap % 2 == 0 && i / (2 * half) == (i + gap) / (2 * half))
                        low[count] = i, high[count++] = i + gap;
    }
};
constexpr Network kNetwork;

template <int LOW, int HIGH, class E>
__device__ void put_in_order(E (&run)[kRun])
{
    const E a = run[LOW], b = run[HIGH];
    const bool swaps = b < a;
    run[LOW] = swaps ? b : a;
    run[HIGH] = swaps ? a : b;
}

template <class E, int... I>
__device__ void sort_run(E (&run)[kRun], std::integer_sequence<int, I...>)
{
    (put_in_order<kNetwork.low[I], kNetwork.high[I]>(run), ...);
}

// The entries from `skipped` on in the merge of [a, b) and [b, end), all in `entries`.
template <class E>
__device__ void merge(const E *entries, int a, int b, int end, int skipped, E (&run)[kRun])
{
    const int a_end = b, sum = a + b + skipped; // of the two cursors
    for (int high = min(a + skipped, a_end), low = a = max(a, sum - end); low < high; a = low) {
        const int middle = (low + high) / 2;
        if (entries[middle] < entries[sum - 1 - middle])
            low = middle + 1;
        else
            high = middle;
    }
    b = sum - a;

    E x = a < a_end ? entries[a] : E::last(), y = b < end ? entries[b] : E::last();
#pragma unroll
    for (int i = 0; i < kRun; i++) {
        const bool second = y < x;
        run[i] = second ? y : x;
        const int next = second ? ++b : ++a;
        const E entry = next < (second ? end : a_end) ? entries[next] : E::last();
        x = second ? x : entry;
        y = second ? entry : y;
    }
}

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

// Leaves in shared memory, for each slot, the place of the key that belongs there.
template <class Key, class SlotOf>
__device__ const unsigned *find_places(const Job &job, const Bits<Key> *in, int count,
                                       SlotOf slot_of)
{
    using E = Entry<Rank<Key>>;
    const int threads = job.group_threads.value, group = job.group_threads.divide(threadIdx.x);
    const int member = threadIdx.x - group * threads, origin = group * threads * kRun;
    const int group_first = group * job.group_size.value, first = group_first + member * kRun;
    const int size = min(count, group_first + int(job.group_size.value)) - first;
    const Bits<Key> *const keys = stage(in, count, slot_of) + threadIdx.x * kRun;
    E run[kRun];
#pragma unroll
    for (int i = 0; i < kRun; i++) {
        const E entry = E::of(job.length.divide(i), job.order.rank<Key>(keys[i]), first + i);
        run[i] = i < size ? entry : E::last();
    }
    sort_run(run, std::make_integer_sequence<int, kNetwork.count>());

    E *const entries = dynamic_shared<E>();
    for (int width = 1; width < threads; width *= 2) {
        __syncthreads();
#pragma unroll
        for (int i = 0; i < kRun; i++)
            entries[threadIdx.x * kRun + i] = run[i];
        __syncthreads();
        const int leader = member & -2 * width;
        const auto start_of = [&](int thread) { return origin + min(thread, threads) * kRun; };
        if (group_first < count)
            merge(entries, start_of(leader), start_of(leader + width), start_of(leader + 2 * width),
                  (member - leader) * kRun, run);
    }
    __syncthreads();
    unsigned *const places = dynamic_shared<unsigned>();
#pragma unroll
    for (int i = 0; i < kRun; i++)
        places[threadIdx.x * kRun + i] = run[i].place();
    __syncthreads();
    return places;
}

template <class Key>
__global__ __launch_bounds__(kMostThreads, sizeof(Key) == 8
                                               ? 1
                                               : 2) void merge_rows(const __grid_constant__ Job job)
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
    const unsigned *const found = find_places<Key>(job, keys, count, slot_of);

    unsigned places[kRun];
    const int own = first_item();
#pragma unroll
    for (int i = 0; i < kRun; i++) {
        const unsigned output = own + i * kLanes, dropped = job.length.value - job.k.value;
        places[i] = i * kLanes < outputs - own
                        ? found[slot_of(output + job.k.divide(output) * dropped)]
                        : 0;
    }
    const auto write = [&](auto *array, auto element_at) {
        auto *const out = afresh(array + first_row * job.k.value + own);
        const int left = afresh(outputs - own);
#pragma unroll
        for (int i = 0; i < kRun; i++)
            if (const auto element = element_at(afresh(places[i])); i * kLanes < left)
                out[i * kLanes] = element;
    };
    const auto follow = [&](const auto *in, auto *out) {
        const auto *const staged = stage(in, count, [](int element) { return element; });
        write(out, [&](unsigned place) { return staged[place]; });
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
                write(static_cast<Word *>(task.values_out), [&](unsigned place) {
                    return place - job.length.divide(place) * job.length.value;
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
