// One stable pass over a digit, which reads and writes each key once. A block takes a tile.
//
// Each warp first counts its digits. The tile publishes the sums at once, for later tiles to look
// back at, and a scan turns the counts into places in the tile. A warp then goes through its keys
// row by row: ballots find the lanes that share a digit, and each key goes to its place in shared
// memory. By now the earlier tiles have published, so the look-back is short. Keys leave in runs.
#pragma once

#include "cuda/look_back.cuh"
#include "cuda/radix.cuh"

namespace lks
{

#ifndef SW_THREADS
#define SW_THREADS 512
#endif
#ifndef SW_WORDS
#define SW_WORDS 32
#endif
#ifndef SW_BLOCKS
#define SW_BLOCKS 2
#endif
#ifndef SW_WINDOW
#define SW_WINDOW 4
#endif
#ifndef SW_AHEAD
#define SW_AHEAD kPrefetchBytes
#endif

constexpr int sweep_threads(int architecture)
{
    return architecture >= 90 ? SW_THREADS : 256;
}

// Keys and values take 32 registers of a thread. A value_width of 0 means that there are none.
constexpr int sweep_items(int key_width, int value_width)
{
    return SW_WORDS / ((key_width + 3) / 4 + (value_width + 3) / 4);
}

#ifdef __CUDA_ARCH__
constexpr int kSweepThreads = sweep_threads(__CUDA_ARCH__ / 10);
#else
constexpr int kSweepThreads = sweep_threads(0);
#endif
constexpr int kSweepWarps = kSweepThreads / kLanes;

// A tile's counts add up along a leg of this many tiles, which keeps them below 2^30.
constexpr int kLegTiles = 1 << 14;

// The Value of a pass that moves keys alone. Other values are held in 4 or 8 bytes.
struct NoValue {
};

// Where an array lies before the first pass, between passes, and after the last. The passes
// alternate between `even` and `odd`, by how many are still to come.
struct Route {
    const void *in;
    void *even, *odd, *out;
};

struct Pass {
    KeyOrder order;
    Digit digit;
    int pass;
    int64_t length, size; // of a row, and of all
    unsigned tiles; // of a row
    int value_width;
    Route keys, values; // keys.out may be null; without values.in, positions are moved

    unsigned *ticket;
    const unsigned *plans; // for each row, a bit for each pass that it takes
    uint64_t *starts;      // [row][leg][bucket]: where the leg's keys go, plus 1; 0 until known
    unsigned *statuses;    // [row][tile][bucket]
};

// A tile's count of one bucket, or the sum of those up to and with it, beside a state that tells
// which. The states move on by two with each pass, so the words are cleared only once.
class Status
{
public:
    __device__ Status(unsigned *word, int step) : word(word), counted((2 * step + 1) << kShift) {}

    __device__ void publish(unsigned count, bool is_sum) const
    {
        asm volatile("st.relaxed.gpu.global.b32 [%0], %1;" ::"l"(word),
                     "r"(counted + (is_sum << kShift) + count));
    }

    // The sum over the `tiles` >= 1 tiles before this one, the first of which publishes a sum.
    __device__ unsigned look_back(int tiles) const
    {
        constexpr int kWindow = SW_WINDOW;
        unsigned sum = 0;
        for (const unsigned *next = word - kBuckets;; next -= kWindow * kBuckets, tiles -= kWindow) {
            unsigned seen[kWindow];
#pragma unroll
            for (int i = 0; i < kWindow; i++)
                seen[i] = i < tiles ? read(next - i * kBuckets) : 0;
#pragma unroll
            for (int i = 0; i < kWindow; i++) {
                while ((seen[i] - counted) >> kShift > 1)
                    seen[i] = read(next - i * kBuckets);
                sum += seen[i];
                if ((seen[i] - counted) >> kShift)
                    return sum % (1 << kShift);
            }
        }
    }

private:
    static constexpr int kShift = 30;

    __device__ static unsigned read(const unsigned *word)
    {
        unsigned seen;
        asm volatile("ld.relaxed.gpu.global.b32 %0, [%1];" : "=r"(seen) : "l"(word));
        return seen;
    }

    unsigned *word;
    unsigned counted;
};

// The lanes whose digit has this bit as this lane's has. Ballots and logic share a unit that would
// set the pace, so a multiplication by -1, which the compiler must not know, does the inversion.
__device__ inline unsigned agree_on(unsigned digit, int bit, int minus_one)
{
    unsigned lanes;
    asm volatile("{ .reg .pred set; setp.ne.u32 set, %1, 0;"
                 "vote.sync.ballot.b32 %0, set, 0xffffffff; @!set mad.lo.s32 %0, %0, %2, %2; }"
                 : "=&r"(lanes)
                 : "r"(digit & 1 << bit), "r"(minus_one));
    return lanes;
}

__device__ inline unsigned and_of(unsigned a, unsigned b, unsigned c)
{
    unsigned all;
    asm("lop3.b32 %0, %1, %2, %3, 0x80;" : "=r"(all) : "r"(a), "r"(b), "r"(c));
    return all;
}

// Gives a key's digit. Its constants come through shuffles, so the compiler cannot tell that two
// readers agree: it would keep the digits from one phase to the next, and spill them.
template <class Key>
class DigitReader
{
public:
    __device__ explicit DigitReader(const Pass &pass)
        : order{0, __shfl_sync(kAllLanes, pass.order.direction, 0)},
          digit{__shfl_sync(kAllLanes, pass.digit.first_bit, 0), pass.digit.mask},
          flip(std::is_floating_point_v<Key> ? 0 : digit(pass.order.flip))
    {
    }

    __device__ unsigned operator()(Rank<Key> key) const { return digit(order.rank<Key>(key)) ^ flip; }

private:
    KeyOrder order;
    Digit digit;
    unsigned flip;
};

// A block's shared memory, and what its threads do there.
template <class Key, class Value>
struct SweepTile {
    static constexpr bool kHasValues = !std::is_same_v<Value, NoValue>;
    static constexpr int kValueWidth = kHasValues ? sizeof(Value) : 0;
    static constexpr int N = sweep_items(sizeof(Key), kValueWidth), kSize = kSweepThreads * N;

    __host__ __device__ static constexpr size_t bytes(int threads)
    {
        return threads * N * (sizeof(Key) + kValueWidth) + threads / kLanes * sizeof counters[0] +
               sizeof shifts + sizeof warp_sums + 16;
    }

    unsigned counters[kSweepWarps][kBuckets];
    int64_t shifts[kBuckets]; // from a place in the tile to one in the output
    unsigned warp_sums[kBuckets / kLanes];
    Bits<Key> keys[kSize];
    Value values[kHasValues ? kSize : 1];

    // Thread b < kBuckets calls this for bucket b.
    __device__ unsigned total() const
    {
        unsigned count = 0;
#pragma unroll
        for (int warp = 0; warp < kSweepWarps; warp++)
            count += counters[warp][threadIdx.x];
        return count;
    }

    // Turns the warps' counts into their first places, and returns that of this thread's bucket.
    __device__ unsigned place_buckets(unsigned count)
    {
        using Sum = Operator<unsigned, LKS_SUM>;
        constexpr int kBucketWarps = kBuckets / kLanes;
        const LaneTree<Sum> lanes(count);
        if (lane_id() == 0)
            warp_sums[warp_id()] = lanes.total;
        asm volatile("bar.sync 1, %0;" ::"n"(kBuckets) : "memory");
        const unsigned first = lanes.prefix(
            LaneTree<Sum, kBucketWarps>(warp_sums[lane_id() % kBucketWarps]).prefix_at(0, warp_id()));
        unsigned place = first;
#pragma unroll
        for (int warp = 0; warp < kSweepWarps; warp++) {
            const unsigned own = counters[warp][threadIdx.x];
            counters[warp][threadIdx.x] = place;
            place += own;
        }
        return first;
    }

    template <int BITS>
    __device__ void arrange(const Rank<Key> (&own_keys)[N], const Value (&own_values)[N],
                            DigitReader<Key> digit_of)
    {
        unsigned *const next = counters[warp_id()];
        const int minus_one = blockDim.y - 2;
        const unsigned below = (1u << lane_id()) - 1, above = ~1u << lane_id();
#pragma unroll
        for (int i = 0; i < N; i++) {
            const Rank<Key> key = own_keys[i];
            const unsigned digit = digit_of(key);
            const auto agree = [&](int bit) { return agree_on(digit, bit, minus_one); };
            unsigned peers = agree(0);
#pragma unroll
            for (int bit = 1; bit + 1 < BITS; bit += 2)
                peers = and_of(peers, agree(bit), agree(bit + 1));
            const unsigned last = agree(BITS - 1);
            const unsigned place = next[digit] + __popc(and_of(peers, last, below));
            __syncwarp();
#ifdef SW_ATOMIC
            atomicAdd(&next[digit], 1);
#else
            if (!(peers & last & above))
                next[digit] = place + 1;
#endif
            __syncwarp();
            keys[place] = key;
            if constexpr (kHasValues)
                values[place] = own_values[i];
        }
    }
};

// Calls f(i) for each of N items that lie `stride` apart from `first` on, and below `count`.
template <int N, class F>
__device__ void for_each_item(int first, int stride, int count, bool all, F f)
{
    if (all) {
#pragma unroll
        for (int i = 0; i < N; i++)
            f(i);
    } else {
#pragma unroll
        for (int i = 0; i < N; i++)
            if (i * stride < count - first)
                f(i);
    }
}

// Calls f with a word of the values' own width.
template <class Value, class F>
__device__ void with_value_word(int width, F f)
{
    if constexpr (sizeof(Value) == 8)
        f(Value());
    else
        with_narrower<Value>(width, f);
}

template <class Key, class Value>
__global__ __launch_bounds__(kSweepThreads, SW_BLOCKS) void sweep(const __grid_constant__ Pass job)
{
    using Tile = SweepTile<Key, Value>;
    constexpr int N = Tile::N;
    static_assert(sizeof(Tile) <= Tile::bytes(kSweepThreads));
    Tile &tile = *dynamic_shared<Tile>();

    const bool one_row = job.tiles == gridDim.x;
    unsigned plan = job.plans[0];
#pragma unroll
    for (int i = lane_id(); i < kBuckets; i += kLanes)
        tile.counters[warp_id()][i] = 0;
    const unsigned ticket = take_ticket(job.ticket);
    unsigned row = 0, index = ticket;
    if (!one_row) {
        row = ticket / job.tiles;
        index = ticket % job.tiles;
        plan = job.plans[row];
    }
    if (!(plan >> job.pass & 1))
        return;
    const int step = __popc(plan & ((1 << job.pass) - 1)), left = __popc(plan >> job.pass) - 1;
    const auto source = [&](const Route &route) {
        return step == 0 ? route.in : left % 2 ? route.even : route.odd;
    };
    const auto target = [&](const Route &route) {
        return left == 0 ? route.out : left % 2 ? route.odd : route.even;
    };

    // Keys past the end get the last digit, and so the last places, which are not written out.
    const int64_t position = int64_t(index) * Tile::kSize, first = row * job.length + position;
    const int count = lks_min(job.length - position, Tile::kSize);
    const bool whole = count == Tile::kSize;
    const int own = warp_id() * N * kLanes + lane_id(); // item i is at own + i * kLanes
    const bool busy = __any_sync(kAllLanes, own < count);
    const auto load = [&](auto &items, const auto *array, auto padding) {
        constexpr int kAhead = SW_AHEAD / (sizeof(Key) + Tile::kValueWidth);
        if (!whole)
            for_each_item<N>(0, 0, 0, true, [&](int i) { items[i] = padding; });
        const auto *const own_items = afresh(array + first + own);
        for_each_item<N>(own, kLanes, count, whole,
                         [&](int i) { items[i] = __ldcs(own_items + i * kLanes); });
        if (kAhead && threadIdx.x == 0 && first + kAhead + Tile::kSize <= job.size)
            prefetch(array + first + kAhead, array + first + kAhead + Tile::kSize);
    };
    Rank<Key> keys[N];
    Value values[N];
    load(keys, static_cast<const Bits<Key> *>(source(job.keys)), job.order.last<Key>());
    if constexpr (Tile::kHasValues) {
        if (const void *array = source(job.values))
            with_value_word<Value>(job.value_width, [&](auto word) {
                load(values, static_cast<const decltype(word) *>(array), 0);
            });
        else
            for_each_item<N>(0, 0, 0, true, [&](int i) { values[i] = position + own + i * kLanes; });
    }

    if (busy) {
        const DigitReader<Key> digit_of(job);
#pragma unroll
        for (int i = 0; i < N; i++)
            atomicAdd(&tile.counters[warp_id()][digit_of(keys[i])], 1);
    }
    __syncthreads();

    const unsigned bucket = threadIdx.x, in_leg = index % kLegTiles;
    const Status status(job.statuses + int64_t(ticket) * kBuckets + bucket, step);
    unsigned total = 0, place = 0;
    if (bucket < kBuckets) {
        total = tile.total();
        status.publish(total, in_leg == 0);
        place = tile.place_buckets(total);
    }
    __syncthreads();

    if (busy && job.digit.mask < 4)
        tile.template arrange<2>(keys, values, DigitReader<Key>(job));
    else if (busy)
        tile.template arrange<kDigitBits>(keys, values, DigitReader<Key>(job));

    if (bucket <= job.digit.mask) {
        const unsigned legs = (job.tiles - 1) / kLegTiles + 1;
        volatile uint64_t *const leg_start =
            job.starts + (int64_t(row) * legs + index / kLegTiles) * kBuckets + bucket;
        uint64_t start = *leg_start;
        unsigned before = 0;
#ifndef SW_BLIND
        if (in_leg > 0) {
            before = status.look_back(in_leg);
            status.publish(before + total, true);
        }
#else
        before = in_leg * (Tile::kSize / kBuckets * 31 + 7) / 32;
#endif
        while (start == 0)
            start = *leg_start;
        if (in_leg == kLegTiles - 1 && index + 1 < job.tiles)
            leg_start[kBuckets] = start + before + total;
        tile.shifts[bucket] = row * job.length + (start - 1) + before - place;
    }
    __syncthreads();

    const DigitReader<Key> digit_of(job);
    const auto store = [&](auto has_keys, auto word) {
        auto *const keys_out = afresh(static_cast<Bits<Key> *>(target(job.keys)) + threadIdx.x);
        auto *const values_out = afresh(static_cast<decltype(word) *>(target(job.values)) + threadIdx.x);
        for_each_item<N>(threadIdx.x, kSweepThreads, count, whole, [&](int i) {
            const Bits<Key> key = tile.keys[i * kSweepThreads + threadIdx.x];
            const int64_t shift = tile.shifts[digit_of(key)];
            if (has_keys)
                (keys_out + shift)[i * kSweepThreads] = key;
            if constexpr (Tile::kHasValues)
                (values_out + shift)[i * kSweepThreads] = tile.values[i * kSweepThreads + threadIdx.x];
        });
    };
    if constexpr (Tile::kHasValues)
        with_value_word<Value>(job.value_width,
                               [&](auto word) { store(target(job.keys) != nullptr, word); });
    else
        store(true, char());
}

} // namespace lks
