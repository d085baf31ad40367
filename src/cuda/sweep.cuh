// One stable pass over a digit, which reads and writes each key once. A block takes a tile.
//
// The tile publishes its counts before it puts its keys in order, and looks back only afterwards.
// By then the earlier tiles have published, so it seldom waits.
#pragma once

#include "cuda/bucket_status.cuh"
#include "cuda/look_back.cuh"
#include "cuda/sweep_tile.cuh"

namespace lks
{

#ifdef __CUDA_ARCH__
constexpr int kArchitecture = __CUDA_ARCH__ / 10;
#else
constexpr int kArchitecture = 0;
#endif

// The Value of a pass that moves keys alone. Other values are held in 4 or 8 bytes.
struct NoValue {
};

// Where an array lies before the first pass, between passes, and after the last. The passes
// alternate between `even` and `odd`, by how many are still to come.
struct Route {
    const void *in;
    void *even, *odd, *out;

    __device__ const void *source(int done, int left) const
    {
        return done == 0 ? in : left % 2 ? even : odd;
    }
    __device__ void *target(int left) const { return left == 0 ? out : left % 2 ? odd : even; }
};

struct Pass {
    KeyOrder order;
    Digit digit;
    int pass;
    int64_t length, size; // of a row, and of all
    unsigned tiles;       // of a row
    int groups;           // of a tile
    int value_width;
    Route keys, values; // keys.out may be null; without values.in, positions are moved

    unsigned *ticket;
    const unsigned *plans; // for each row, a bit for each pass that it takes
    uint64_t *starts;      // [row][leg][bucket]: where the leg's keys go, plus 1; 0 until known
    unsigned *statuses;    // [row][tile][bucket]
};

// Calls f with a word of the values' own width.
template <class Value, class F>
__device__ void with_value_word(int width, F f)
{
    if constexpr (sizeof(Value) == 8)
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

// With values, keys_out may be null.
template <int ROWS, class Tile, class Word, class Value, class Stored>
__device__ void write_runs(const Tile &tile, const Word *keys, Word *keys_out, const Value *values,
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
            if (exists(i) && (!kHasValues || keys_out))
                (keys_out + to)[i * kLanes] = some_keys[i];
            if constexpr (kHasValues)
                if (exists(i))
                    (values_out + to)[i * kLanes] = some_values[i];
        }
    });
}

template <class Value>
constexpr int kSweepThreads = sweep_threads(kArchitecture, !std::is_same_v<Value, NoValue>);

template <class Key, class Value>
__global__ __launch_bounds__(kSweepThreads<Value>,
                             kMultiprocessorThreads /
                                 kSweepThreads<Value>) void sweep(const __grid_constant__ Pass job)
{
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
    const auto reader = [&] { return DigitReader<Key>(job.order, job.digit); };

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
    if (!(plan >> job.pass & 1))
        return;
    const int done = __popc(plan & ((1 << job.pass) - 1)), left = __popc(plan >> job.pass) - 1;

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
    load(keys, static_cast<const Bits<Key> *>(job.keys.source(done, left)), job.order.last<Key>());
    if constexpr (kHasValues) {
        if (const void *array = job.values.source(done, left))
            with_value_word<Value>(job.value_width, [&](auto word) {
                load(values, static_cast<const decltype(word) *>(array), 0);
            });
        else
            for_each_item<N, kThreads>(N, [&](int i) { values[i] = position + own + i * kLanes; });
    }
    for_each_item<N, kThreads>(groups, [&, digit_of = reader()](int i) {
        atomicAdd(&tile.warps[warp_id()].counters[digit_of(keys[i])], 1);
    });
    __syncthreads();

    const BucketStatus status(job.statuses + int64_t(ticket) * kBuckets + threadIdx.x, done);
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

    auto *const keys_out = static_cast<Bits<Key> *>(job.keys.target(left));
    if constexpr (kHasValues)
        with_value_word<Value>(job.value_width, [&](auto word) {
            write_runs<kRows>(tile, tile_keys, keys_out, tile_values,
                              static_cast<decltype(word) *>(job.values.target(left)));
        });
    else
        write_runs<kRows>(tile, tile_keys, keys_out, tile_values, tile_values);
}

} // namespace lks
