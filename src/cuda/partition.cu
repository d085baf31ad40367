// Orders a histogram's samples and weights by bucket, so that each bucket's bins can be added up in
// shared memory or in the L2 cache. The order within a bucket is left to chance, since no sum
// depends on it: a shared atomic ranks a sample in its tile, and a global one places the tile's
// run.
#include "cuda/partition.cuh"

#include "cuda/count.cuh"
#include "cuda/survey.cuh"

using namespace lks;

namespace
{

constexpr int kThreads = 512, kMostBuckets = kThreads;
using Half = Batch<kThreads, 2>; // of a tile
constexpr int kTile = 2 * Half::kOfBlock;
constexpr int kWordsPerBatch = 3 * kMostBuckets + 1; // totals, cursors and starts
constexpr int kLeastShift = 13; // a bucket of ordinary float records then fits in shared memory
constexpr int kFewestSamples = 1 << 22, kProbes = 64;

struct PartitionJob {
    Input input; // with the shift to be
    char *keys, *weights;
    int64_t *totals, *cursors, *starts;
    weight_survey *survey;
};

struct NoWeight {
};

template <class W>
struct TileMemory {
    W weights[std::is_empty_v<W> ? 1 : kTile];
    unsigned bins[kTile];
    int64_t shifts[kMostBuckets]; // from a place in the tile to one in the output
    unsigned counts[kMostBuckets + 1], offsets[kMostBuckets + 1];
    uint64_t warp_sums[kThreads / kLanes];
};

// A block looks at a stretch of samples. They are scattered if more than a third of them are the
// first in their sector of counts. Others are sorted, hot or local, and a cache serves them well.
__global__ __launch_bounds__(kThreads) void probe_stretches(const __grid_constant__ Input input,
                                                            int *votes)
{
    constexpr int kHashBits = 16, kWords = (1 << kHashBits) / 32;
    __shared__ unsigned seen[kWords];
    for (int i = threadIdx.x; i < kWords; i += kThreads)
        seen[i] = 0;
    __syncthreads();
    unsigned bins[Half::kSize];
    const int64_t first = input.n / gridDim.x * blockIdx.x & -kQuad;
    input.samples.find_bins(Half::at(first, input.n), bins);
    int fresh = 0;
#pragma unroll
    for (const unsigned bin : bins) {
        const unsigned hash = bin / 4 * 0x9e3779b9 >> (32 - kHashBits), bit = 1U << hash % 32;
        fresh += __syncthreads_count(bin < input.bins && !(atomicOr(&seen[hash / 32], bit) & bit));
    }
    if (threadIdx.x == 0)
        atomicAdd(votes, 3 * fresh - Half::kOfBlock);
}

// Samples without a bin are counted behind the last bucket.
__device__ unsigned bucket_of(const Input &input, unsigned bin)
{
    return bin < input.bins ? bin >> input.shift : kMostBuckets;
}

__global__ __launch_bounds__(kThreads,
                             3) void count_buckets(const __grid_constant__ PartitionJob job)
{
    __shared__ unsigned counts[kMostBuckets + 1];
    const Input &input = job.input;
    if (input.gate.is_shut())
        return;
    counts[threadIdx.x] = 0;
    __syncthreads();
    const int64_t stride = int64_t(gridDim.x) * Half::kOfBlock;
    for (int64_t at = int64_t(blockIdx.x) * Half::kOfBlock; at < input.n; at += stride) {
        unsigned bins[Half::kSize];
        input.samples.find_bins(Half::at(at, input.n), bins);
#pragma unroll
        for (const unsigned bin : bins)
            atomicAdd(&counts[bucket_of(input, bin)], 1);
    }
    __syncthreads();
    if (counts[threadIdx.x] > 0)
        add_count(job.totals, threadIdx.x, counts[threadIdx.x]);
}

// Run by a whole block, which must synchronise before it runs this again.
template <class T>
__device__ T sum_in_front(T value, T *warp_sums, T *total)
{
    using Sum = Operator<T, LKS_SUM>;
    const LaneTree<Sum> lanes(value);
    warp_sums[warp_id()] = lanes.total;
    __syncthreads();
    const LaneTree<Sum, kThreads / kLanes> warps(warp_sums[lane_id() % (kThreads / kLanes)]);
    *total = warps.total;
    return lanes.prefix(warps.prefix_at(0, warp_id()));
}

template <class W>
__device__ void survey_bits(const Input &input, W bits, weight_survey *survey)
{
    if (lks_is_float(input.weights.type))
        lks_survey_weight(survey, lks_bits_of(same_bits<Float<sizeof bits>>(bits)));
}

// Weights move as words of 4 or 8 bytes. Thread k looks after bucket k.
template <class W>
__global__ __launch_bounds__(kThreads,
                             2) void scatter_tiles(const __grid_constant__ PartitionJob job)
{
    TileMemory<W> &tile = *dynamic_shared<TileMemory<W>>();
    const Input &input = job.input;
    if (input.gate.is_shut())
        return;
    uint64_t all;
    const int64_t start = sum_in_front<uint64_t>(job.totals[threadIdx.x], tile.warp_sums, &all);
    if (blockIdx.x == 0) {
        job.starts[threadIdx.x] = start;
        job.starts[kMostBuckets] = all;
    }
    tile.counts[threadIdx.x] = 0;
    __syncthreads();

    weight_survey survey = {};
    const int64_t stride = int64_t(gridDim.x) * kTile;
    for (int64_t at = int64_t(blockIdx.x) * kTile; at < input.n; at += stride) {
        const auto half = [&](int h) { return Half::at(at + h * Half::kOfBlock, input.n); };
        unsigned bins[2][Half::kSize], places[2][Half::kSize];
#pragma unroll
        for (int h = 0; h < 2; h++) {
            input.samples.find_bins(half(h), bins[h]);
#pragma unroll
            for (int j = 0; j < Half::kSize; j++)
                places[h][j] = atomicAdd(&tile.counts[bucket_of(input, bins[h][j])], 1);
        }
        __syncthreads();

        const unsigned count = tile.counts[threadIdx.x];
        tile.counts[threadIdx.x] = 0;
        const int64_t cursor =
            count ? atomicAdd(reinterpret_cast<unsigned long long *>(job.cursors) + threadIdx.x,
                              count)
                  : 0;
        unsigned kept;
        const unsigned offset =
            sum_in_front(count, reinterpret_cast<unsigned *>(tile.warp_sums), &kept);
        tile.offsets[threadIdx.x] = offset;
        __syncthreads();

#pragma unroll
        for (int h = 0; h < 2; h++) {
#pragma unroll
            for (int j = 0; j < Half::kSize; j++)
                if (bins[h][j] < input.bins)
                    tile.bins[places[h][j] += tile.offsets[bins[h][j] >> input.shift]] = bins[h][j];
            if constexpr (!std::is_empty_v<W>) {
                const auto put = [&](int j, auto weight) {
                    if (bins[h][j] < input.bins)
                        tile.weights[places[h][j]] = weight;
                };
                if (sizeof(W) == 8 || lks_is_float(input.weights.type))
                    input.weights.read_as<W>(half(h), put);
                else
                    input.weights.read_integers(half(h), put);
            }
        }
        tile.shifts[threadIdx.x] = start + cursor - offset;
        __syncthreads();

        const auto write = [&](auto *keys) {
#pragma unroll 4
            for (unsigned i = threadIdx.x; i < kept; i += kThreads) {
                const unsigned bin = tile.bins[i];
                const int64_t place = tile.shifts[bin >> input.shift] + i;
                keys[place] = bin & ((1U << input.shift) - 1);
                if constexpr (!std::is_empty_v<W>) {
                    reinterpret_cast<W *>(job.weights)[place] = tile.weights[i];
                    survey_bits(input, tile.weights[i], &survey);
                }
            }
        };
        input.shift <= 16 ? write(reinterpret_cast<uint16_t *>(job.keys))
                          : write(reinterpret_cast<uint32_t *>(job.keys));
    }
    if (job.survey)
        report_survey(survey, job.survey);
}

// The type that weights have in a partition.
lks_type moved_type(lks_type type)
{
    return !type || lks_width(type) >= 4 ? type : lks_is_unsigned(type) ? LKS_U32 : LKS_I32;
}

lks_type key_type(int shift)
{
    return shift <= 16 ? LKS_U16 : LKS_U32;
}

} // namespace

// A few slices of the bins in shared memory are faster. Each reads every sample, and the more that
// costs, the fewer are.
bool Partition::may_pay(const gpu &gpu, const Input &input)
{
    const lks_type type = input.weights.type;
    if (lks_width(input.samples.column.type) == 1) // they reach only 256 bins
        return false;
    const int bytes_per_bin = !type ? 4 : lks_is_float(type) ? 16 : 8;
    const int slices = input.samples.rule == Samples::kByEdges ? 2
                       : !type                                 ? kMostSlices
                       : lks_is_float(type)                    ? 3
                                                               : 4;
    return gpu.shared_bytes >= int(sizeof(TileMemory<uint64_t>)) && input.n >= kFewestSamples &&
           input.n >= input.bins / 2 && int(input.bins) > slices * gpu.shared_bytes / bytes_per_bin;
}

lks_status Partition::prepare(const Queue &queue, Input *input, int64_t batch)
{
    for (shift = kLeastShift; (input->bins - 1) >> shift >= kMostBuckets;)
        shift++;
    const int64_t capacity = lks_min(batch, input->n);
    const int64_t words = 1 + lks_divide_up(input->n, batch) * kWordsPerBatch;
    weights = nullptr;
    if (input->weights.type)
        LKS_TRY(queue.take(capacity * lks_width(moved_type(input->weights.type)), &weights));
    LKS_TRY(queue.take(capacity * lks_width(key_type(shift)), &keys));
    LKS_TRY(queue.take(words, &totals));
    LKS_TRY(queue.zero(totals, words));
    int *const votes = reinterpret_cast<int *>(totals++);
    input->gate = {votes, false};
    return queue.launch(probe_stretches, {kProbes, kThreads}, *input, votes);
}

lks_status Partition::run(const Queue &queue, Input *input, weight_survey *survey)
{
    input->shift = shift;
    input->gate.partitions = true;
    const PartitionJob job = {
        *input, keys, weights, totals, totals + kMostBuckets, totals + 2 * kMostBuckets, survey};
    totals += kWordsPerBatch;
    const auto scatter = [&](auto weight) {
        using W = decltype(weight);
        return queue.launch(
            scatter_tiles<W>,
            {queue.resident_blocks(input->n, kTile, 2), kThreads, sizeof(TileMemory<W>)}, job);
    };
    const lks_type type = moved_type(input->weights.type);
    LKS_TRY(
        queue.launch(count_buckets, {queue.resident_blocks(input->n, kTile, 3), kThreads}, job));
    LKS_TRY(!type                  ? scatter(NoWeight())
            : lks_width(type) == 4 ? scatter(uint32_t())
                                   : scatter(uint64_t()));
    input->samples = {{keys, key_type(shift)}, Samples::kByValue, 0, {}, {}};
    input->weights = {weights, type};
    input->starts = job.starts;
    return LKS_OK;
}
