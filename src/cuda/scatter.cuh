// One stable pass over a digit of up to 8 bits, a tile to a block.
//
// A warp ranks its keys row by row: ballots find the lanes that share a digit, and the warp's own
// counters say how many it has had before. A scan of the counters turns ranks into places in the
// tile. Keys, then values, are put in that order in shared memory, and leave it in runs.
#pragma once

#include "cuda/memory.cuh"
#include "cuda/tree.cuh"

namespace lks
{

constexpr int kPassBits = 8, kBuckets = 1 << kPassBits;
constexpr int kSplitThreads = 256, kSplitWarps = kSplitThreads / kLanes;

struct Digit {
    int first_bit, bits;

    __host__ __device__ unsigned buckets() const { return 1u << bits; }

    template <class Key>
    __device__ unsigned operator()(Key key) const
    {
        return unsigned(key >> first_bit) & (buckets() - 1);
    }
};

// The Value of a pass that moves keys alone.
struct NoValue {
};

template <class Key, class Value>
struct Pass {
    static constexpr int kWidth = sizeof(Key) > sizeof(Value) ? sizeof(Key) : sizeof(Value);
    static constexpr int kItems = kWidth == 8 ? 16 : 32; // of a thread
    static constexpr int kTile = kSplitThreads * kItems;

    Digit digit;
    int64_t n;
    const Key *keys;
    const Value *values; // if null, positions are moved
    Key *keys_out;       // may be null
    Value *values_out;
    const uint64_t *starts; // [bucket][tile]: where that tile's keys of that bucket go
};

template <class Key, class Value>
struct ScatterMemory {
    union {
        Key keys[Pass<Key, Value>::kTile];
        Value values[Pass<Key, Value>::kTile];
    };
    int64_t shift[kBuckets]; // from a place in the tile to one in the output
    uint16_t counters[kSplitWarps][kBuckets];
    unsigned warp_sums[kLanes];
};

// The lanes whose digit is this lane's.
template <int BITS>
__device__ unsigned find_peers(unsigned digit)
{
    unsigned peers = kAllLanes;
#pragma unroll
    for (int bit = 0; bit < BITS; bit++) {
        unsigned alike; // from C++, the compiler makes twice the instructions of this
        asm volatile("{ .reg .pred set; setp.ne.u32 set, %1, 0;"
                     "vote.sync.ballot.b32 %0, set, 0xffffffff; @!set not.b32 %0, %0; }"
                     : "=r"(alike)
                     : "r"(digit & 1 << bit));
        peers &= alike;
    }
    return peers;
}

// How many earlier keys of this warp have each key's digit.
template <int BITS, int N, class Key>
__device__ void rank_in_warp(const Key (&keys)[N], Digit digit, uint16_t *counters,
                             unsigned (&ranks)[N])
{
    const unsigned lower_lanes = (1u << lane_id()) - 1;
#pragma unroll
    for (int i = 0; i < N; i++) {
        const unsigned bucket = digit(keys[i]), peers = find_peers<BITS>(bucket);
        ranks[i] = counters[bucket] + __popc(peers & lower_lanes);
        __syncwarp();
        if (peers >> lane_id() == 1)
            counters[bucket] = ranks[i] + 1;
        __syncwarp();
    }
}

// Turns the warps' counts into their first places in the tile. Thread b looks after bucket b, whose
// keys go to the output from `start` on.
template <class Memory>
__device__ void place_buckets(Memory &memory, int64_t start)
{
    using Sum = Operator<unsigned, LKS_SUM>;
    constexpr int kBucketWarps = kBuckets / kLanes;
    const int bucket = threadIdx.x;
    unsigned place = 0;
    if (bucket < kBuckets) {
        unsigned count = 0;
#pragma unroll
        for (int warp = 0; warp < kSplitWarps; warp++)
            count += memory.counters[warp][bucket];
        const LaneTree<Sum> lanes(count);
        place = lanes.prefix(0);
        if (lane_id() == 0)
            memory.warp_sums[warp_id()] = lanes.total;
    }
    __syncthreads();
    if (bucket < kBuckets) {
        place += LaneTree<Sum, kBucketWarps>(memory.warp_sums[lane_id() % kBucketWarps])
                     .prefix_at(0, warp_id());
        memory.shift[bucket] = start - place;
#pragma unroll
        for (int warp = 0; warp < kSplitWarps; warp++) {
            const unsigned count = memory.counters[warp][bucket];
            memory.counters[warp][bucket] = place;
            place += count;
        }
    }
    __syncthreads();
}

template <class Key, class Value>
__global__ __launch_bounds__(kSplitThreads, 2) void split_scatter(Pass<Key, Value> pass)
{
    constexpr int N = pass.kItems, kTile = pass.kTile;
    constexpr int kAhead = (4 << 20) / sizeof(Key);
    auto &memory = *dynamic_shared<ScatterMemory<Key, Value>>();
    const Digit digit = pass.digit;
    const int64_t tile_first = int64_t(blockIdx.x) * kTile;
    const int count = lks_min(pass.n - tile_first, kTile);
    const int own = warp_id() * N * kLanes + lane_id(); // item i is at own + i * kLanes

    // Keys past the end get the last digit, and so the last places, which are not written out.
    Key keys[N];
#pragma unroll
    for (int i = 0; i < N; i++)
        keys[i] = own + i * kLanes < count ? pass.keys[tile_first + own + i * kLanes] : Key(-1);
    if (threadIdx.x == 0 && tile_first + kAhead + kTile <= pass.n)
        prefetch(pass.keys + tile_first + kAhead, pass.keys + tile_first + kAhead + kTile);
    const int64_t start = threadIdx.x < digit.buckets()
                              ? pass.starts[int64_t(threadIdx.x) * gridDim.x + blockIdx.x]
                              : 0;

    uint16_t *const counters = memory.counters[warp_id()];
#pragma unroll
    for (int i = 0; i < kBuckets / kLanes; i++)
        counters[i * kLanes + lane_id()] = 0;
    __syncwarp();
    unsigned places[N];
    if (digit.bits <= 2)
        rank_in_warp<2>(keys, digit, counters, places);
    else
        rank_in_warp<kPassBits>(keys, digit, counters, places);
    __syncthreads();
    place_buckets(memory, start);

#pragma unroll
    for (int i = 0; i < N; i++) {
        places[i] += counters[digit(keys[i])];
        memory.keys[places[i]] = keys[i];
    }
    __syncthreads();
    Vector<uint8_t> buckets[(N + 15) / 16]; // of the places that this thread writes out
#pragma unroll
    for (int i = 0; i < N; i++) {
        const int place = i * kSplitThreads + threadIdx.x;
        const Key key = memory.keys[place];
        buckets[i / 16].at[i % 16] = digit(key);
        if (pass.keys_out && place < count)
            pass.keys_out[memory.shift[digit(key)] + place] = key;
    }

    if constexpr (!std::is_same_v<Value, NoValue>) {
        Value values[N];
#pragma unroll
        for (int i = 0; i < N; i++) {
            const int64_t position = tile_first + own + i * kLanes;
            values[i] = pass.values && own + i * kLanes < count ? pass.values[position] : position;
        }
        __syncthreads();
#pragma unroll
        for (int i = 0; i < N; i++)
            memory.values[places[i]] = values[i];
        __syncthreads();
#pragma unroll
        for (int i = 0; i < N; i++) {
            const int place = i * kSplitThreads + threadIdx.x;
            if (place < count)
                pass.values_out[memory.shift[buckets[i / 16].at[i % 16]] + place] =
                    memory.values[place];
        }
    }
}

} // namespace lks
