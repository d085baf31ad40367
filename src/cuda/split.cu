// Split: a radix sort by one digit, in two passes if that has more than 8 bits.
#include "cuda/count.cuh"
#include "cuda/radix.cuh"

using namespace lks;

namespace
{

constexpr int kThreads = 256;

// Bucket b starts at starts[b] - excess.
__global__ __launch_bounds__(kThreads) void write_offsets(split_task task, const uint64_t *starts,
                                                          int excess)
{
    const int bucket = blockIdx.x * kThreads + threadIdx.x, buckets = 1 << task.bits;
    if (bucket <= buckets)
        store_bits(static_cast<char *>(task.offsets) + bucket * task.offset_width,
                   task.offset_width, bucket < buckets ? starts[bucket] - excess : task.n);
}

// Neither of two passes sees the whole digit, so its buckets are counted apart.
lks_status find_starts(const Queue &queue, const split_task &task, const uint64_t **starts)
{
    const int64_t buckets = 1 << task.bits;
    int64_t *counts;
    LKS_TRY(queue.take(buckets, &counts));
    LKS_TRY(with_word(task.key_width, [&](auto key) {
        return count(queue, static_cast<const decltype(key) *>(task.keys), task.n,
                     Digit::of(task.first_bit, task.bits), buckets, counts);
    }));
    *starts = reinterpret_cast<const uint64_t *>(counts);
    const scan_task scan = {LKS_SUM, LKS_U64, LKS_U64, true,   buckets,
                            buckets, counts,  counts,  nullptr};
    return lks_cuda_scan(queue.engine(), &scan);
}

} // namespace

lks_status lks_cuda_split(engine *engine, const split_task *task)
{
    const Queue queue(engine);
    const lks_type word = lks_type(LKS_U8 + 2 * lks_trailing_zeros(task->key_width));
    const RadixSort sort(queue.gpu(),
                         {word, false, task->value_width, 1, task->n, task->keys, task->values,
                          task->keys_out, task->values_out},
                         KeyOrder(), task->first_bit, task->bits);
    const bool one_digit = task->bits <= kDigitBits;
    const uint64_t *starts = nullptr;
    RadixScratch scratch;
    if (task->offsets && !one_digit)
        LKS_TRY(find_starts(queue, *task, &starts));
    if (one_digit || task->keys_out || task->values_out) {
        LKS_TRY(sort.take_scratch(queue, &scratch));
        LKS_TRY(sort.run(queue, scratch));
    }
    if (!task->offsets)
        return LKS_OK;
    return queue.launch(write_offsets, {(1 << task->bits) / kThreads + 1, kThreads}, *task,
                        one_digit ? scratch.starts() : starts, one_digit);
}
