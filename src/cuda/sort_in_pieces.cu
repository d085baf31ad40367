// Sorts a row in up to three pieces, and merges their values. The sorted keys of the pieces lie end
// to end, and each piece's spare keys lie where the later ones will. So a piece takes half of the
// room that is left, and pieces of 4, 2 and 1 sevenths need only a seventh more than the keys.
#include "cuda/radix.cuh"
#include "cuda/sort.cuh"

namespace lks
{
namespace
{

constexpr int kPieces = 3;
constexpr int kThreads = 256, kEach = 9, kTile = kThreads * kEach; // odd, to spread over the banks

// A place in each piece.
template <class Index>
struct Cut {
    Index at[kPieces];
};

// The piece whose rank is least, and the earliest of those that tie. Some piece is not empty.
template <class Word, class Index>
__device__ int least_of(const Word (&ranks)[kPieces], const Cut<Index> &from, const Cut<Index> &to)
{
    int least = -1;
    Word lowest = 0;
#pragma unroll
    for (int p = 0; p < kPieces; p++)
        if (from.at[p] < to.at[p] && (least < 0 || ranks[p] < lowest)) {
            least = p;
            lowest = ranks[p];
        }
    return least;
}

// Where the merge of [from, to) stands after `count` keys. Of the next third of those in each
// piece, the ones whose last comes first are sure to be among them. Long steps are powers of two,
// so that neighbouring cuts read the same keys.
template <class Index, class RankAt>
__device__ Cut<Index> cut_after(Index count, Cut<Index> from, const Cut<Index> &to, RankAt rank_at)
{
    while (count > 0) {
        Index third = (count + kPieces - 1) / kPieces, steps[kPieces];
        if (sizeof(Index) == 8 && third > kTile)
            third = lks_top_bit(third);
        decltype(rank_at(0)) ranks[kPieces];
#pragma unroll
        for (int p = 0; p < kPieces; p++) {
            steps[p] = min(third, to.at[p] - from.at[p]);
            ranks[p] = steps[p] > 0 ? rank_at(from.at[p] + steps[p] - 1) : 0;
        }
        const int least = least_of(ranks, from, to);
#pragma unroll
        for (int p = 0; p < kPieces; p++)
            if (p == least) {
                from.at[p] += steps[p];
                count -= steps[p];
            }
    }
    return from;
}

struct Merge {
    KeyOrder order;
    int64_t n, tiles;
    Cut<uint64_t> begins, ends;
    Cut<uint64_t> *cuts; // before each tile, and after the last
    char *keys, *values;
    void *out;
    int value_width;
};

template <class Key>
__device__ Rank<Key> rank_at(const Merge &job, uint64_t i)
{
    return job.order.rank<Key>(__ldg(reinterpret_cast<const Bits<Key> *>(job.keys) + i));
}

template <class Key>
__global__ __launch_bounds__(kThreads) void find_cuts(const __grid_constant__ Merge job)
{
    const int64_t tile = int64_t(blockIdx.x) * kThreads + threadIdx.x;
    if (tile <= job.tiles)
        job.cuts[tile] = cut_after<uint64_t>(lks_min(tile * kTile, job.n), job.begins, job.ends,
                                             [&](uint64_t i) { return rank_at<Key>(job, i); });
}

template <class Key>
__global__ __launch_bounds__(kThreads) void merge_values(const __grid_constant__ Merge job)
{
    __shared__ Rank<Key> ranks[kTile + 1]; // a piece that has ended still reads its next
    __shared__ uint16_t sources[kTile];

    const Cut<uint64_t> first = job.cuts[blockIdx.x], last = job.cuts[blockIdx.x + 1];
    Cut<unsigned> from, to;
    unsigned count = 0;
#pragma unroll
    for (int p = 0; p < kPieces; p++) {
        from.at[p] = count;
        to.at[p] = count += last.at[p] - first.at[p];
    }
    const auto origin = [&](unsigned slot) {
        uint64_t shift = first.at[0];
#pragma unroll
        for (int p = 1; p < kPieces; p++)
            shift = slot >= from.at[p] ? first.at[p] - from.at[p] : shift;
        return shift + slot;
    };
    const auto slot_of = [&](int i) { return min(i * kThreads + threadIdx.x, count - 1); };
#pragma unroll
    for (int i = 0; i < kEach; i++)
        ranks[i * kThreads + threadIdx.x] = rank_at<Key>(job, origin(slot_of(i)));
    __syncthreads();

    const unsigned own = min(threadIdx.x * kEach, count);
    Cut<unsigned> next = cut_after(own, from, to, [&](unsigned slot) { return ranks[slot]; });
    Rank<Key> heads[kPieces];
#pragma unroll
    for (int p = 0; p < kPieces; p++)
        heads[p] = ranks[next.at[p]];
#pragma unroll
    for (int i = 0; i < kEach; i++) {
        const int least = least_of(heads, next, to);
        unsigned slot = 0;
#pragma unroll
        for (int p = 0; p < kPieces; p++)
            slot = p == least ? next.at[p]++ : slot;
        sources[threadIdx.x * kEach + i] = slot;
        const Rank<Key> head = ranks[slot + 1];
#pragma unroll
        for (int p = 0; p < kPieces; p++)
            heads[p] = p == least ? head : heads[p];
    }
    __syncthreads();

    const auto move_values = [&](auto word) {
        using Value = decltype(word);
        Value values[kEach];
#pragma unroll
        for (int i = 0; i < kEach; i++)
            values[i] = __ldg(reinterpret_cast<Value *>(job.values) + origin(sources[slot_of(i)]));
        Value *const out = static_cast<Value *>(job.out) + int64_t(blockIdx.x) * kTile;
#pragma unroll
        for (int i = 0; i < kEach; i++)
            if (i * kThreads + threadIdx.x < count)
                out[i * kThreads + threadIdx.x] = values[i];
    };
    if (job.value_width == 1)
        move_values(uint8_t());
    else
        move_values(uint16_t());
}

template <class Key>
lks_status merge(const Queue &queue, const Merge &job)
{
    LKS_TRY(queue.launch(find_cuts<Key>, {job.tiles / kThreads + 1, kThreads}, job));
    return queue.launch(merge_values<Key>, {job.tiles, kThreads}, job);
}

} // namespace

lks_status sort_in_pieces(const Queue &queue, const sort_task &task)
{
    const int64_t n = task.length, width = lks_width(task.key_type);
    Merge job = {};
    job.order = KeyOrder::of(task.key_type, task.descending);
    job.n = n;
    job.tiles = lks_divide_up(n, kTile);
    job.out = task.values_out;
    job.value_width = task.value_width;

    const auto piece = [&](int p) {
        const int64_t first = job.begins.at[p];
        sort_task part = task;
        part.length = job.ends.at[p] - first;
        part.keys = advanced(task.keys, first * width);
        part.values = advanced(task.values, first * task.value_width);
        part.keys_out = advanced(job.keys, first * width);
        part.values_out = advanced(job.out, first * task.value_width);
        return RadixSort(queue.gpu(), part);
    };

    // A short row has room for fewer pieces, which saves launches.
    const int64_t others = n * task.value_width + RadixSort(queue.gpu(), task).table_bytes();
    const int64_t room = lks_max((allowed_scratch(task) - others) / width, 8 * lks_divide_up(n, 7));
    LKS_TRY(queue.take(room * width, &job.keys));
    LKS_TRY(queue.take(n * task.value_width, &job.values));
    int64_t table_bytes = (job.tiles + 1) * sizeof *job.cuts;
    for (int64_t p = 0, end = 0; p < kPieces; p++) {
        job.begins.at[p] = end;
        job.ends.at[p] = end = lks_min(end + (room - end) / 2, n);
        table_bytes = lks_max(table_bytes, piece(p).table_bytes());
    }
    RadixScratch scratch;
    LKS_TRY(queue.take(table_bytes, &scratch.tables));
    job.cuts = reinterpret_cast<Cut<uint64_t> *>(scratch.tables);

    scratch.spare_values = job.values;
    for (int p = 0; p < kPieces && job.begins.at[p] < job.ends.at[p]; p++) {
        scratch.spare_keys = job.keys + job.ends.at[p] * width;
        LKS_TRY(piece(p).run(queue, scratch));
    }
    LKS_TRY(queue.copy(job.out, job.values, n * task.value_width));
    if (lks_is_float(task.key_type))
        return width == 4 ? merge<float>(queue, job) : merge<double>(queue, job);
    return width == 4 ? merge<uint32_t>(queue, job) : merge<uint64_t>(queue, job);
}

} // namespace lks
