// The exact sum of a contiguous array, and the rounding of sums in global memory.
#include "cuda/exact.cuh"
#include "cuda/feed.cuh"
#include "cuda/flat.cuh"

using namespace lks;

namespace
{

constexpr int kWarps = 2, kThreads = kWarps * kLanes;

// The long integers of F64 leave room for few warps, so each must have more loads in flight.
template <class T>
constexpr int kBlocksPerMultiprocessor = sizeof(T) == 4 ? 16 : 6;
template <class F>
constexpr int kRows = (sizeof(typename F::Value) == 4 ? 4 : 8) / F::kArrays;
template <class F>
constexpr int kChunk = kRows<F> *kLanes *F::V;

// A warp adds one chunk while the next is on its way.
template <bool ALIGNED, class F, class T>
__device__ void add_chunks(const F &feed, int64_t chunks, LaneSums<T> &sums)
{
    constexpr int kAdds = kRows<F> * F::V;
    struct Chunk {
        typename F::Group rows[kRows<F>];
    };
    const auto load = [&](int64_t index, Chunk *chunk) {
        if (index < chunks)
#pragma unroll
            for (int r = 0; r < kRows<F>; r++)
                chunk->rows[r] = feed.template group_at<ALIGNED>(index * kChunk<F> +
                                                                 (r * kLanes + lane_id()) * F::V);
    };
    const int warps = gridDim.x * kWarps;
    int64_t index = blockIdx.x * kWarps + warp_id();
    Chunk next;
    load(index, &next);
    for (int added = 1; index < chunks; index += warps, added++) {
        const Chunk chunk = next;
        load(index + warps, &next);
        sums.template add_all<kAdds>(
            [&](int j) { return Element<T>::to_bits(chunk.rows[j / F::V][j % F::V]); });
        if (added % (LaneSums<T>::kAddsPerCarry / kAdds) == 0)
            sums.carry();
    }
}

template <class F, class T = typename F::Value>
__global__ __launch_bounds__(kThreads,
                             kBlocksPerMultiprocessor<T>) void add_elements(F feed, int64_t n,
                                                                            int64_t *total)
{
    __shared__ LaneSums<T> warp_sums[kWarps];
    LaneSums<T> &sums = warp_sums[warp_id()];
    sums.clear();
    if (feed.is_aligned())
        add_chunks<true>(feed, n / kChunk<F>, sums);
    else
        add_chunks<false>(feed, n / kChunk<F>, sums);

    Digits digits;
    if (blockIdx.x == gridDim.x - 1)
        for (int64_t i = n - n % kChunk<F> + threadIdx.x; i < n; i += kThreads)
            sums.add(Element<T>::to_bits(feed(i)), &digits);
    digits = sums.merge(Peers(kAllLanes));
    if (lane_id() == 0)
        sums.add_to(digits, total);
}

// A warp copies 32 sums to shared memory, and a lane takes each.
__global__ __launch_bounds__(kLanes) void finish_totals(const __grid_constant__ Totals totals)
{
    constexpr int kPadded = LKS_PARTIAL_WORDS + 1;
    __shared__ int64_t staged[kLanes * kPadded];
    const int64_t first = int64_t(blockIdx.x) * kLanes;
    const int count = lks_min(totals.count - first, kLanes);
    for (int i = lane_id(); i < count * LKS_PARTIAL_WORDS; i += kLanes)
        __pipeline_memcpy_async(&staged[i + i / LKS_PARTIAL_WORDS], totals[first] + i,
                                sizeof(int64_t));
    Source::wait();
    if (lane_id() >= count)
        return;

    const int64_t *const words = staged + lane_id() * kPadded;
    const int64_t position = totals.labelled ? words[LKS_PARTIAL_WORDS - 1] - 1 : first + lane_id();
    Digits digits;
#pragma unroll 17
    for (int i = 0; i < LKS_DIGITS; i++)
        if (words[i] != 0)
            digits.include(i, i);
    if (position >= 0)
        write_sum({words, words + LKS_DIGITS, 1, digits.first, digits.last, 0}, totals.type,
                  totals.result_of(position));
}

template <class F>
lks_status sum(const Queue &queue, F feed, int64_t n, lks_type out_type, void *out)
{
    Totals total = {nullptr, 1, false, out_type, static_cast<char *>(out), {}};
    LKS_TRY(total.prepare(queue, 1));
    const int64_t blocks = queue.resident_blocks(n, 2 * kWarps * kChunk<F>,
                                                 kBlocksPerMultiprocessor<typename F::Value>);
    LKS_TRY(queue.launch(add_elements<F>, {blocks, kThreads}, feed, n, total.words));
    return write_totals(queue, total);
}

} // namespace

lks_status lks::write_totals(const Queue &queue, const Totals &totals)
{
    return queue.launch(finish_totals, {lks_divide_up(totals.count, kLanes), kLanes}, totals);
}

// The sum of F32 elements is the same whichever type it is rounded to.
lks_status lks::sum_exactly(const Queue &queue, const reduce_task &task)
{
    return with_float(task.in_type == LKS_F64, [&](auto value) {
        using T = decltype(value);
        const Feed<T, T, false> feed = {{static_cast<const T *>(task.in)}};
        return sum(queue, feed, task.n, task.out_type, task.out);
    });
}

lks_status lks::dot_exactly(const Queue &queue, const dot_task &task)
{
    const lks_type out_type = task.op == LKS_SUM_PARTIAL ? LKS_I64 : task.type;
    return with_feed<true>(lks_type(task.x.type), task.type, task.x.data, task.y.data,
                           [&](auto feed) { return sum(queue, feed, task.n, out_type, task.out); });
}

lks_status lks_cuda_round_partial(engine *engine, const round_task *task)
{
    return write_totals(Queue(engine), {const_cast<int64_t *>(task->words), task->count, false,
                                        task->type, static_cast<char *>(task->out),
                                        Layout(lks_vector(task->out, task->type, task->count))});
}
