// One stable pass over a digit, which reads and writes each key once. A block takes a tile.
//
// The tile publishes its counts before it puts its keys in order, and looks back only afterwards.
// By then the earlier tiles have published, so it seldom waits.
#pragma once

#include "cuda/bucket_status.cuh"
#include "cuda/look_back.cuh"
#include "cuda/sweep_keys.cuh"
#include "cuda/sweep_tile.cuh"

namespace lks
{

// The Value of a pass that moves keys alone. Other values are held in 4 or 8 bytes.
struct NoValue {
};

// Calls f with a word of the values' own width, which may be known to be the WHOLE of Value.
template <class Value, bool WHOLE, class F>
__device__ void with_value_word(int width, F f)
{
    if constexpr (WHOLE || sizeof(Value) == 8)
        f(Value());
    else
        with_narrower<Value>(width, f);
}

// Run by the thread of a bucket: where in its row the tile's keys of that bucket go.
__device__ inline int64_t find_start(const Pass &job, int64_t row, unsigned index,
                                     const BucketStatus &status, unsigned count)
{
    const unsigned legs = (job.tiles - 1) / kLegTiles + 1, in_leg = index % kLegTiles;
    volatile uint64_t *const leg_start =
        job.starts + (row * legs + index / kLegTiles) * kBuckets + threadIdx.x;
    uint64_t start = *leg_start;
    unsigned before = 0;
    if (in_leg > 0) {
        before = status.look_back(in_leg);
        status.publish(before + count, true);
    }
    while (start == 0)
        start = *leg_start;
    if (in_leg == kLegTiles - 1 && index + 1 < job.tiles)
        leg_start[kBuckets] = start + before + count;
    return start - 1 + before;
}

// put_key(exists, key, start, i) writes at start + i. It tests `exists` together with its own
// conditions, since nested tests would become branches.
template <int ROWS, class Tile, class Word, class Put, class Value, class Stored>
__device__ void write_runs(const Tile &tile, const Word *keys, Put put_key, const Value *values,
                           Stored *values_out)
{
    constexpr bool kHasValues = !std::is_same_v<Value, NoValue>;
    tile.template for_each_rows<ROWS>([&](Run run, int own) {
        const int from = run.place + own;
        const int64_t to = run.start + own;
        const auto exists = [&](int i) { return unsigned(own + i * kLanes) < unsigned(run.count); };
        Rank<Word> some_keys[ROWS];
        [[maybe_unused]] Value some_values[ROWS];
#pragma unroll
        for (int i = 0; i < ROWS; i++) {
            some_keys[i] = exists(i) ? keys[from + i * kLanes] : 0;
            if constexpr (kHasValues)
                some_values[i] = exists(i) ? values[from + i * kLanes] : 0;
        }
#pragma unroll
        for (int i = 0; i < ROWS; i++) {
            put_key(exists(i), some_keys[i], to, i * kLanes);
            if constexpr (kHasValues)
                if (exists(i))
                    (values_out + to)[i * kLanes] = some_values[i];
        }
    });
}

template <class Value>
constexpr int kSweepThreads = sweep_threads(kCompiledFor, !std::is_same_v<Value, NoValue>);

template <class Keys, class Value>
__global__ __launch_bounds__(kSweepThreads<Value>,
                             kMultiprocessorThreads /
                                 kSweepThreads<Value>) void sweep(const __grid_constant__ Pass job)
{
    using Key = typename Keys::Key;
    constexpr bool kHasValues = !std::is_same_v<Value, NoValue>;
    constexpr int kValueWidth = kHasValues ? sizeof(Value) : 0, kThreads = kSweepThreads<Value>;
    constexpr int N = most_items(sizeof(Key), kValueWidth);
    constexpr int kRows = N * kThreads / kBuckets / 24 + 1; // hold nearly every run of random keys
    char *const shared = dynamic_shared<char>();
    auto &tile = *dynamic_shared<SweepTile<kThreads>>();
    static_assert(sizeof tile == tile_bytes(kThreads, 0, 0));
    auto *const tile_keys = reinterpret_cast<Bits<Key> *>(shared + sizeof tile);
    auto *const tile_values =
        reinterpret_cast<Value *>(shared + tile_bytes(kThreads, job.groups, sizeof(Key)));
    const auto reader = [&] {
        return DigitReader<Key>(Keys::kSheds ? KeyOrder() : job.order, job.digit);
    };

    unsigned plan = job.plans[0];
#pragma unroll
    for (int i = 0; i < kBuckets / kLanes; i++)
        tile.warps[warp_id()].counters[i * kLanes + lane_id()] = 0;
    // The shuffle tells the compiler that a warp's lanes agree on all that follows from the ticket.
    const unsigned ticket = __shfl_sync(kAllLanes, take_ticket(job.ticket), 0);
    unsigned row = 0, index = ticket;
    if (job.tiles < gridDim.x) {
        row = ticket / job.tiles;
        index = ticket % job.tiles;
        plan = job.plans[row];
    }
    plan = Keys::passes_of(job, plan);
    if (!(plan >> job.pass & 1))
        return;
    const Progress progress(plan, job.pass);
    const Keys carrier(job, plan);

    // Keys past the end get the last digit, and so the last places, which are not written out.
    const int size = job.groups * kGroupSize;
    const int64_t position = int64_t(index) * size, first = row * job.length + position;
    const int count = lks_min(job.length - position, size), groups = (count - 1) / kGroupSize + 1;
    const int own = warp_id() * groups * (kGroupSize / tile.kWarps) + lane_id(); // then 32 apart
    const auto load = [&](auto &items, const auto *array, auto padding) {
        const auto *const from = afresh(array + first + own);
        for_each_item<N, kThreads>(N, [&](int i) { items[i] = padding; });
        for_each_item<N, kThreads>(groups, [&](int i) {
            if (i * kLanes < count - own)
                items[i] = __ldg(from + i * kLanes);
        });
        const int64_t ahead = first + kPrefetchBytes / (sizeof(Key) + kValueWidth);
        if (threadIdx.x == 0 && ahead + count <= job.size)
            prefetch(array + ahead, array + ahead + count);
    };
    Rank<Key> keys[N];
    Value values[N];
    carrier.load(load, keys, values);
    if constexpr (kHasValues) {
        if (const void *array = job.values.source(progress))
            with_value_word<Value, Keys::kSheds>(job.value_width, [&](auto word) {
                load(values, static_cast<const decltype(word) *>(array), 0);
            });
        else if (!Keys::kSheds || !job.moves_uppers)
            for_each_item<N, kThreads>(N, [&](int i) { values[i] = position + own + i * kLanes; });
    }
    carrier.finish_load(keys);
    for_each_item<N, kThreads>(groups, [&, digit_of = reader()](int i) {
        atomicAdd(&tile.warps[warp_id()].counters[digit_of(keys[i])], 1);
    });
    __syncthreads();

    const BucketStatus status(job.statuses + int64_t(ticket) * kBuckets + threadIdx.x,
                              carrier.passes_before());
    Run run = {};
    if (tile.has_bucket()) {
        run.count = tile.total();
        status.publish(run.count, index % kLegTiles == 0);
    }
    run.place = tile.place_buckets(run.count);
    __syncthreads();

    const auto arrange = [&](auto bits) {
        for_each_item<N, kThreads>(groups, [&, digit_of = reader()](int i) {
            const unsigned slot =
                tile.template take_place<decltype(bits)::value>(digit_of(keys[i]));
            tile_keys[slot] = keys[i];
            if constexpr (kHasValues)
                tile_values[slot] = values[i];
        });
    };
    if (job.digit.mask < 4)
        arrange(std::integral_constant<int, 2>());
    else
        arrange(std::integral_constant<int, kDigitBits>());
    if (threadIdx.x <= job.digit.mask)
        run.start = row * job.length + find_start(job, row, index, status, run.count);
    if (threadIdx.x == job.digit.mask)
        run.count -= groups * kGroupSize - count;
    if (tile.has_bucket())
        tile.template set_run<kRows>(run);
    __syncthreads();

    const auto put_key = carrier.template writer<kHasValues>();
    if constexpr (kHasValues)
        with_value_word<Value, Keys::kSheds>(job.value_width, [&](auto word) {
            write_runs<kRows>(tile, tile_keys, put_key, tile_values,
                              static_cast<decltype(word) *>(job.values.target(progress)));
        });
    else
        write_runs<kRows>(tile, tile_keys, put_key, tile_values, tile_values);
}

} // namespace lks
