// Select and nonzero, in one pass. A lane turns 32 entries of the mask into bits. While look-back
// finds how many earlier blocks have kept, each warp closes the gaps in its tile.
#include "cuda/look_back.cuh"
#include "cuda/prefetcher.cuh"

using namespace lks;

namespace
{

template <class W>
constexpr int kWarps = sizeof(W) == 4 ? 8 : 4;

struct SelectJob {
    int64_t n, capacity;
    bool positions;
    int origin;
    Source mask, in;
    Prefetcher mask_ahead, in_ahead;
    int distance; // of their fetches
    void *out;
    int width; // of an output
    int64_t *found;
};

// Bit j tells whether byte j is nonzero.
__device__ unsigned nonzero_bytes(const Vector<uint32_t> &vector)
{
    unsigned bits = 0;
#pragma unroll
    for (int k = 0; k < 4; k++) {
        const uint32_t word = vector.at[k];
        const uint32_t tops = (((word & 0x7f7f7f7f) + 0x7f7f7f7f) | word) & 0x80808080;
        bits |= tops * 0x00204081 >> 28 << 4 * k;
    }
    return bits;
}

// The bits of this lane's row of the mask.
template <class W>
__device__ unsigned read_mask(const Source &mask, Tile<W> &tile, int64_t first, int count)
{
    if (count == kTileSize && mask.is_array_of<uint8_t>() && is_vector_aligned(mask.data)) {
        const auto *const own =
            reinterpret_cast<const uint32_t *>(mask.data + first) + 8 * lane_id();
        const Vector<uint32_t> low = load_vector(own), high = load_vector(own + 4);
        return nonzero_bytes(low) | nonzero_bytes(high) << 16;
    }
    mask.request<true>(tile, first, count);
    Source::wait();
    const W significant = mask.coding.significant;
    unsigned bits = 0;
#pragma unroll
    for (int j = 0; j < kLanes; j++)
        bits |= unsigned((tile.own_row()[j] & significant) != 0) << j;
    const int own = count - lane_id() * kLanes;
    return own >= kLanes ? bits : own > 0 ? bits & ((1U << own) - 1) : 0;
}

// Moves what is kept to the front of the tile's words: elements, or their places in the tile.
template <class W>
__device__ void close_gaps(const SelectJob &job, Tile<W> &tile, unsigned bits, int kept_before)
{
    W *next = tile.words + kept_before;
    const auto keep = [&](auto row) {
        __syncwarp();
#pragma unroll
        for (int j = 0; j < kLanes; j++)
            if (bits >> j & 1)
                *next++ = row(j);
        __syncwarp();
    };
    if (job.positions)
        return keep([](int j) { return lane_id() * kLanes + j; });
    W row[kLanes];
    Source::wait();
#pragma unroll
    for (int j = 0; j < kLanes; j++)
        row[j] = tile.own_row()[j];
    keep([&](int j) { return row[j]; });
}

template <class W, class Count>
__global__ __launch_bounds__(kWarps<W> *kLanes,
                             5) void select_tiles(const __grid_constant__ SelectJob job,
                                                  LookBack<Count> look_back)
{
    using Sum = Operator<Count, LKS_SUM>;
    using SmallSum = Operator<uint32_t, LKS_SUM>;
    __shared__ Tile<W> tiles[kWarps<W>];
    __shared__ Count warp_counts[kWarps<W>]; // and later their prefixes
    Tile<W> &tile = tiles[warp_id()];
    const unsigned ticket = look_back.take_ticket();
    const int64_t first = (int64_t(ticket) * kWarps<W> + warp_id()) * kTileSize;
    const int size = lks_max(0, lks_min(job.n - first, kTileSize));
    job.mask_ahead.fetch(first + job.distance, kTileSize);
    job.in_ahead.fetch(first + job.distance, kTileSize);
    const unsigned bits = read_mask(job.mask, tile, first, size);

    const LaneTree<SmallSum> lanes(__popc(bits));
    if (lane_id() == 0)
        warp_counts[warp_id()] = lanes.total;
    if (!job.positions)
        job.in.request<true>(tile, first, size);
    __syncthreads();
    if (warp_id() == 0) {
        const LaneTree<Sum, kWarps<W>> warps(warp_counts[lane_id() % kWarps<W>]);
        const bool is_last = ticket == gridDim.x - 1;
        Count before, after;
        look_back.template exchange<Sum>({ticket, 0, is_last}, warps.total, &before, &after);
        __syncwarp();
        if (lane_id() < kWarps<W>)
            warp_counts[lane_id()] = warps.prefix(before);
        if (is_last && job.found && lane_id() == 0)
            *job.found = after;
    }
    close_gaps(job, tile, bits, lanes.prefix(0));
    __syncthreads();

    // Rows of stores start at multiples of 32 outputs.
    const int64_t start = warp_counts[warp_id()];
    const int count = lks_max(0, lks_min(job.capacity - start, lanes.total));
    const uint64_t origin = job.positions ? job.origin + first : 0;
    with_narrower<uint64_t>(job.width, [&](auto raw) {
        using Raw = decltype(raw);
        Raw *const out = static_cast<Raw *>(job.out) + start;
#pragma unroll 4
        for (int i = lane_id() - int(start % kLanes); i < count; i += kLanes)
            if (i >= 0)
                __stcs(out + i, Raw(origin + tile.words[i]));
    });
}

} // namespace

lks_status lks_cuda_select(engine *engine, const select_task *task)
{
    const Queue queue(engine);
    const bool wide = lks_width(task->mask.type) == 8 || (!task->positions && task->width == 8);
    const Plan plan = {LKS_SUM, false, wide};
    SelectJob job = {};
    job.n = task->n;
    job.capacity = task->capacity;
    job.positions = task->positions;
    job.origin = task->origin;
    job.found = task->found;
    job.mask = Source::of(task->mask, LKS_COUNT_NONZERO, plan);
    job.mask_ahead = Prefetcher(job.mask, task->n);
    if (!task->positions) {
        job.in = Source::of(task->in, LKS_SUM, plan);
        job.in_ahead = Prefetcher(job.in, task->n);
    }
    job.distance = kPrefetchBytes / 2 / (job.mask.coding.width + task->width) & -kTileSize;
    job.out = task->out;
    job.width = task->width;

    return with_flag(wide, [&](auto wide_words) {
        return with_flag(task->n > UINT32_MAX, [&](auto many) {
            using W = Word<decltype(wide_words)::value ? 8 : 4>;
            using Count = Word<many ? 8 : 4>;
            const int64_t blocks = lks_divide_up(lks_max(task->n, 1), kWarps<W> * kTileSize);
            LookBack<Count> look_back;
            if (blocks > 1)
                LKS_TRY(look_back.prepare(queue, blocks));
            return queue.launch(select_tiles<W, Count>, {blocks, kWarps<W> * kLanes}, job,
                                look_back);
        });
    });
}
