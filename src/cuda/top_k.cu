// Top-k selects the k first keys of each row, and sorts only those.
//
// For a small k, the row is read just once. It is cut into chunks, each of which is represented by
// its best rank. The k first keys lie in the k first chunks: any other key has the best of each of
// those before it. So it is enough to select among the chunks, and then among the keys of k chunks.
// Nothing is guessed, so the time does not depend on the values.
#include "cuda/radix_select.cuh"
#include "cuda/sort.cuh"

using namespace lks;

namespace
{

constexpr int kThreads = 256;
constexpr int kVectors = 4; // of a chunk, for each lane that shares it

// Rows of up to this many keys are quicker to sort, or to draw a few keys from, than to select
// from.
constexpr int64_t kLongestSorted = 320, kLongestDrawn = 8192;

struct Chunks {
    KeyOrder order;
    int64_t rows, length;
    int bits;      // a chunk has 2^bits keys
    int64_t count; // in a row
};

template <class Key>
__global__ __launch_bounds__(kThreads) void find_best_ranks(const Bits<Key> *in, Chunks chunks,
                                                            Bits<Key> *best)
{
    constexpr int V = Vector<Bits<Key>>::kSize;
    const int lanes = (1 << chunks.bits) / (kVectors * V), lane = threadIdx.x & (lanes - 1);
    const int64_t chunk = (int64_t(blockIdx.x) * kThreads + threadIdx.x) >> (__ffs(lanes) - 1);
    const int64_t row = chunks.rows > 1 ? chunk / chunks.count : chunk >= chunks.count;
    const int64_t first = (chunk - row * chunks.count) << chunks.bits;
    const int size = row < chunks.rows ? lks_min(chunks.length - first, 1 << chunks.bits) : 0;
    const Bits<Key> *const keys = in + row * chunks.length + first;

    Rank<Key> least = Bits<Key>(-1);
    const auto meet = [&](Bits<Key> key) { least = min(least, chunks.order.rank<Key>(key)); };
    if (size == 1 << chunks.bits && is_vector_aligned(keys)) {
        Vector<Bits<Key>> vectors[kVectors];
#pragma unroll
        for (int r = 0; r < kVectors; r++)
            vectors[r] = load_vector(keys + (r * lanes + lane) * V);
#pragma unroll
        for (int i = 0; i < kVectors * V; i++)
            meet(vectors[i / V].at[i % V]);
    } else if (size > 0) {
#pragma unroll
        for (int i = 0; i < kVectors * V; i++)
            meet(__ldg(keys + min(i * lanes + lane, size - 1)));
    }
    for (int distance = 1; distance < lanes; distance *= 2)
        least = min(least, __shfl_xor_sync(kAllLanes, least, distance));
    if (lane == 0 && size > 0)
        best[chunk] = least;
}

// Copies k chunks of each row. A ragged one is the last, so what fills it up loses every tie.
template <class Key>
__global__ __launch_bounds__(kThreads) void copy_chunks(const Bits<Key> *in, Chunks chunks,
                                                        const int64_t *chosen, int64_t k,
                                                        Bits<Key> *out)
{
    constexpr int V = Vector<Bits<Key>>::kSize;
    const int64_t place = (int64_t(blockIdx.x) * kThreads + threadIdx.x) * V;
    const int64_t chunk = place >> chunks.bits;
    if (chunk >= chunks.rows * k)
        return;
    const int64_t first = chosen[chunk] << chunks.bits | (place & ((1 << chunks.bits) - 1));
    const Bits<Key> *const row = in + (chunks.rows > 1 ? chunk / k * chunks.length : 0);
    Vector<Bits<Key>> vector;
#pragma unroll
    for (int j = 0; j < V; j++)
        vector.at[j] =
            first + j < chunks.length ? __ldg(row + first + j) : chunks.order.last<Key>();
    *reinterpret_cast<Vector<Bits<Key>> *>(out + place) = vector;
}

// Narrows a selection to the keys of k chunks, if they are few enough to repay it.
template <class Key>
lks_status narrow_to_chunks(const Queue &queue, Selection *selection)
{
    constexpr int64_t V = Vector<Bits<Key>>::kSize, kSmallest = kVectors * V;
    const int64_t rows = selection->rows, length = selection->length, k = selection->k;
    if (length < 4096 || length / k < 4 * kSmallest)
        return LKS_OK;
    // About as many chunks as keys in k of them.
    const int64_t even = int64_t(1) << (63 - lks_leading_zeros(length / k)) / 2;
    const int64_t size = lks_min(lks_max(even, kSmallest), kLanes * kSmallest);
    const Chunks chunks = {selection->order, rows, length, lks_trailing_zeros(size),
                           lks_divide_up(length, size)};
    const auto *const in = static_cast<const Bits<Key> *>(selection->in);
    Bits<Key> *best, *candidates;
    int64_t *chosen;
    LKS_TRY(queue.take(rows * chunks.count, &best));
    LKS_TRY(queue.take(rows * k, &chosen));
    LKS_TRY(queue.take(rows * k * size, &candidates));

    LKS_TRY(
        queue.launch(find_best_ranks<Key>,
                     {lks_divide_up(rows * chunks.count * (size / kSmallest), kThreads), kThreads},
                     in, chunks, best));
    LKS_TRY(select_first<Bits<Key>>(queue, {KeyOrder(), rows, chunks.count, k, best, nullptr,
                                            chosen, sizeof *chosen, nullptr, 0}));
    LKS_TRY(queue.launch(copy_chunks<Key>, {lks_divide_up(rows * k * size / V, kThreads), kThreads},
                         in, chunks, chosen, k, candidates));
    selection->in = candidates;
    selection->length = k * size;
    selection->chunks = chosen;
    selection->chunk_bits = chunks.bits;
    return LKS_OK;
}

} // namespace

lks_status lks_cuda_top_k(engine *engine, const top_k_task *task)
{
    const Queue queue(engine);
    sort_task sort = {task->type, task->descending, task->index_width, task->rows,   task->length,
                      task->in,   nullptr,          task->out,         task->indices};
    if (task->k <= kLanes && task->length >= 16 + 6 * task->k && task->length <= kLongestDrawn)
        return draw_best_keys(queue, *task);
    if (is_short_row(queue.gpu(), task->type, task->length) &&
        (task->length <= kLongestSorted || 2 * task->k > task->length))
        return sort_short_rows(queue, sort, task->k);
    if (task->k == task->length)
        return lks_cuda_sort(engine, &sort);

    char *keys, *positions = nullptr;
    LKS_TRY(queue.take(task->rows * task->k * lks_width(task->type), &keys));
    if (task->indices)
        LKS_TRY(queue.take(task->rows * task->k * task->index_width, &positions));
    Selection selection = {KeyOrder::of(task->type, task->descending),
                           task->rows,
                           task->length,
                           task->k,
                           task->in,
                           keys,
                           positions,
                           task->index_width,
                           nullptr,
                           0};
    LKS_TRY(with_key(task->type, [&](auto key) {
        LKS_TRY(narrow_to_chunks<decltype(key)>(queue, &selection));
        return select_first<decltype(key)>(queue, selection);
    }));
    sort.length = task->k;
    sort.keys = keys;
    sort.values = positions;
    if (!task->out && lks_width(task->type) == 8) // which saves passes
        sort.keys_out = keys;
    return lks_cuda_sort(engine, &sort);
}
