// Split. A pass counts each tile's digits, scans the counts bucket by bucket, and scatters. A digit
// of more than 8 bits takes two passes, the low bits first.
#include "cuda/count.cuh"
#include "cuda/scatter.cuh"

using namespace lks;

namespace
{

constexpr int kThreads = kBuckets;

template <class Key, int TILE>
__global__ __launch_bounds__(kThreads) void split_count(const Key *keys, int64_t n, Digit digit,
                                                        uint16_t *counts)
{
    constexpr int V = Vector<Key>::kSize, kRows = TILE / kThreads / V;
    __shared__ unsigned shared[kBuckets];
    shared[threadIdx.x] = 0;
    __syncthreads();

    const int64_t first = int64_t(blockIdx.x) * TILE;
    const int count = lks_min(n - first, TILE);
    keys += first;
    if (count == TILE && is_vector_aligned(keys)) {
        Vector<Key> rows[kRows];
#pragma unroll
        for (int r = 0; r < kRows; r++)
            rows[r] = load_vector(keys + (r * kThreads + threadIdx.x) * V);
#pragma unroll
        for (int i = 0; i < kRows * V; i++)
            atomicAdd(&shared[digit(rows[i / V].at[i % V])], 1);
    } else {
#pragma unroll 8
        for (int i = threadIdx.x; i < count; i += kThreads)
            atomicAdd(&shared[digit(__ldg(keys + i))], 1);
    }
    __syncthreads();
    if (threadIdx.x < digit.buckets())
        counts[int64_t(threadIdx.x) * gridDim.x + blockIdx.x] = shared[threadIdx.x];
}

// Bucket b starts at data[b * stride], up to and with the bucket after the last.
struct Starts {
    const uint64_t *data;
    int64_t stride;
};

template <class Offset>
__global__ __launch_bounds__(kThreads) void split_offsets(Starts starts, int count, Offset *offsets)
{
    const int bucket = blockIdx.x * kThreads + threadIdx.x;
    if (bucket < count)
        offsets[bucket] = starts.data[bucket * starts.stride];
}

lks_status scan_counts(const Queue &queue, lks_type type, const void *counts, int64_t n,
                       const uint64_t **starts)
{
    uint64_t *out;
    LKS_TRY(queue.take(n + 1, &out));
    *starts = out;
    const scan_task task = {LKS_SUM, type, LKS_U64, true, n, n + 1, counts, out};
    return lks_cuda_scan(queue.engine(), &task);
}

template <class Key, class Value>
lks_status run_pass(const Queue &queue, Pass<Key, Value> pass, Starts *starts)
{
    const int64_t tiles = lks_max(lks_divide_up(pass.n, pass.kTile), 1);
    uint16_t *counts;
    LKS_TRY(queue.take(pass.digit.buckets() * tiles, &counts));
    LKS_TRY(queue.launch(split_count<Key, pass.kTile>, {tiles, kThreads}, pass.keys, pass.n,
                         pass.digit, counts));
    LKS_TRY(scan_counts(queue, LKS_U16, counts, pass.digit.buckets() * tiles, &pass.starts));
    *starts = {pass.starts, tiles};
    if (!pass.keys_out && !pass.values_out)
        return LKS_OK;
    return queue.launch(split_scatter<Key, Value>,
                        {tiles, kSplitThreads, sizeof(ScatterMemory<Key, Value>)}, pass);
}

template <class Key, class Value>
lks_status run_two_passes(const Queue &queue, Pass<Key, Value> high)
{
    Pass<Key, Value> low = high;
    low.digit.bits = high.digit.bits / 2;
    LKS_TRY(queue.take(low.n, &low.keys_out));
    if (low.values_out)
        LKS_TRY(queue.take(low.n, &low.values_out));
    high.digit = {low.digit.first_bit + low.digit.bits, high.digit.bits - low.digit.bits};
    high.keys = low.keys_out;
    high.values = low.values_out;
    Starts unused;
    LKS_TRY(run_pass(queue, low, &unused));
    return run_pass(queue, high, &unused);
}

// Neither of two passes sees the whole digit, so its buckets are counted apart.
template <class Key>
lks_status count_buckets(const Queue &queue, const Key *keys, int64_t n, Digit digit,
                         Starts *starts)
{
    int64_t *counts;
    LKS_TRY(queue.take(digit.buckets(), &counts));
    LKS_TRY(count(queue, keys, n, digit, digit.buckets(), counts));
    starts->stride = 1;
    return scan_counts(queue, LKS_U64, counts, digit.buckets(), &starts->data);
}

template <class Key, class Value>
lks_status split(const Queue &queue, const split_task &task)
{
    const Pass<Key, Value> pass = {{task.first_bit, task.bits},
                                   task.n,
                                   static_cast<const Key *>(task.keys),
                                   static_cast<const Value *>(task.values),
                                   static_cast<Key *>(task.keys_out),
                                   static_cast<Value *>(task.values_out),
                                   nullptr};
    Starts starts = {};
    if (task.bits <= kPassBits) {
        LKS_TRY(run_pass(queue, pass, &starts));
    } else if constexpr (sizeof(Key) > 1) {
        if (task.offsets)
            LKS_TRY(count_buckets(queue, pass.keys, pass.n, pass.digit, &starts));
        if (task.keys_out || task.values_out)
            LKS_TRY(run_two_passes(queue, pass));
    }
    if (!task.offsets)
        return LKS_OK;
    const int count = pass.digit.buckets() + 1;
    return with_flag(task.offset_width == 8, [&](auto wide) {
        using Offset = Word<wide ? 8 : 4>;
        return queue.launch(split_offsets<Offset>, {lks_divide_up(count, kThreads), kThreads},
                            starts, count, static_cast<Offset *>(task.offsets));
    });
}

} // namespace

lks_status lks_cuda_split(engine *engine, const split_task *task)
{
    const Queue queue(engine);
    return with_word(task->key_width, [&](auto key) {
        using Key = decltype(key);
        if (!task->values_out)
            return split<Key, NoValue>(queue, *task);
        return with_word(task->value_width,
                         [&](auto value) { return split<Key, decltype(value)>(queue, *task); });
    });
}
