// A tile of a radix pass in shared memory, and how a block puts it in order.
//
// Each warp counts its digits, and a scan turns the counts into places in the tile. A warp then
// goes through its keys row by row: ballots find the lanes that share a digit, and each key goes to
// its place. A bucket's keys then form a run, which leaves as a whole.
#pragma once

#include "cuda/radix.cuh"
#include "cuda/tree.cuh"

namespace lks
{

// DRAM takes a bucket's run the faster the longer it is, so tiles fill a multiprocessor: two of
// keys alone, which then overlap their phases, or one with values.
constexpr int kMultiprocessorThreads = 512, kItemRegisters = 96, kBucketWarps = kBuckets / kLanes;

__host__ __device__ constexpr int sweep_threads(int architecture, bool has_values)
{
    return has_values && architecture >= 80 ? kMultiprocessorThreads : kBuckets;
}

// A tile consists of groups of this many keys.
constexpr int kGroupSize = 2048;

// Of a thread. A value_width of 0 means that there are none.
__host__ __device__ constexpr int most_items(int key_width, int value_width)
{
    return kItemRegisters / ((key_width + 3) / 4 + (value_width + 3) / 4);
}

// Calls f(i) for those of a thread's N items that are in the first `groups` groups.
template <int N, int THREADS, class F>
__device__ void for_each_item(int groups, F f)
{
    constexpr int kEach = kGroupSize / THREADS;
#pragma unroll
    for (int group = 0; group < N / kEach; group++) {
        if (group == groups)
            break;
        unrolled<kEach>([&](int i) { f(group * kEach + i); });
    }
}

// The lanes whose digit has this bit as this lane's has. Ballots and logic share a unit that would
// set the pace, so a multiplication by -1, which the compiler must not know, does the inversion.
__device__ inline unsigned agree_on(unsigned digit, int bit, int minus_one)
{
    unsigned lanes;
    asm volatile("{ .reg .pred set; .reg .b32 votes; setp.ne.u32 set, %1, 0;"
                 "vote.sync.ballot.b32 votes, set, 0xffffffff;"
                 "@!set mad.lo.s32 votes, votes, %2, %2; mov.b32 %0, votes; }"
                 : "=r"(lanes)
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
    __device__ DigitReader(KeyOrder given, Digit wanted)
        : order{0, __shfl_sync(kAllLanes, given.direction, 0)},
          digit{__shfl_sync(kAllLanes, wanted.first_bit, 0), wanted.mask},
          flip(std::is_floating_point_v<Key> ? 0 : digit(given.flip))
    {
    }

    __device__ unsigned operator()(Rank<Key> key) const
    {
        return digit(order.rank<Key>(key)) ^ flip;
    }

private:
    KeyOrder order;
    Digit digit;
    unsigned flip;
};

// A bucket's keys in a tile, and where they go in the output.
struct alignas(16) Run {
    int64_t start;
    int place, count;

    __device__ int skew() const { return unsigned(start) % kLanes; }
};

// Once a warp has placed its keys, the runs of its threads' buckets replace its counters.
union WarpTable {
    unsigned counters[kBuckets];
    Run runs[kLanes];
};

// A block's shared memory has a SweepTile, then its keys, then its values.
__host__ __device__ constexpr size_t tile_bytes(int threads, int groups, int item_bytes)
{
    return threads / kLanes * sizeof(WarpTable) + 2 * kBucketWarps * sizeof(unsigned) +
           (groups * kGroupSize + kBuckets) * item_bytes;
}

template <int THREADS>
struct SweepTile {
    static constexpr int kWarps = THREADS / kLanes;

    WarpTable warps[kWarps];
    unsigned warp_sums[kBucketWarps];
    unsigned long_runs[kBucketWarps]; // a bit for each run that has more than its first rows

    // Thread b looks after bucket b.
    __device__ static bool has_bucket() { return THREADS == kBuckets || threadIdx.x < kBuckets; }

    // Of this thread's bucket.
    __device__ unsigned total() const
    {
        unsigned count = 0;
#pragma unroll
        for (int warp = 0; warp < kWarps; warp++)
            count += warps[warp].counters[threadIdx.x];
        return count;
    }

    // Turns the warps' counts into their first places, and returns that of this thread's bucket.
    // All threads run it, since racecheck does not follow a barrier among some of them.
    __device__ unsigned place_buckets(unsigned count)
    {
        using Sum = Operator<unsigned, LKS_SUM>;
        // Keys that count upwards fill all buckets alike. Odd sizes keep them in different banks.
        const LaneTree<Sum> lanes(count | 1);
        if (has_bucket() && lane_id() == 0)
            warp_sums[warp_id()] = lanes.total;
        __syncthreads();
        if (!has_bucket())
            return 0;
        const unsigned first =
            lanes.prefix(LaneTree<Sum, kBucketWarps>(warp_sums[lane_id() % kBucketWarps])
                             .prefix_at(0, warp_id()));
        unsigned place = first;
#pragma unroll
        for (int warp = 0; warp < kWarps; warp++) {
            const unsigned own = warps[warp].counters[threadIdx.x];
            warps[warp].counters[threadIdx.x] = place;
            place += own;
        }
        return first;
    }

    // Run by a warp on one row of its keys: gives each its place. BITS is even.
    template <int BITS>
    __device__ unsigned take_place(unsigned digit)
    {
        const int minus_one = blockDim.y - 2;
        const unsigned below = (1u << lane_id()) - 1, above = ~1u << lane_id();
        const auto agree = [&](int bit) { return agree_on(digit, bit, minus_one); };
        unsigned peers = agree(0);
#pragma unroll
        for (int bit = 1; bit + 1 < BITS; bit += 2)
            peers = and_of(peers, agree(bit), agree(bit + 1));
        const unsigned last = agree(BITS - 1);

        unsigned &next = warps[warp_id()].counters[digit];
        const unsigned place = next + __popc(and_of(peers, last, below));
        __syncwarp();
        if (!(peers & last & above))
            next = place + 1;
        __syncwarp();
        return place;
    }

    template <int ROWS>
    __device__ void set_run(Run run)
    {
        warps[warp_id()].runs[lane_id()] = run;
        const unsigned bits = __ballot_sync(kAllLanes, run.skew() + run.count > ROWS * kLanes);
        if (lane_id() == 0)
            long_runs[warp_id()] = bits;
    }

    // Calls f(run, i) for every ROWS rows of each run, where i is this lane's index in the first of
    // them, and may lie outside the run. Rows are aligned in the output, since the L2 cache takes a
    // request for each line that a row touches. One warp takes a run's first rows, and all share
    // the rest.
    template <int ROWS, class F>
    __device__ void for_each_rows(F f) const
    {
        constexpr int kStep = ROWS * kLanes, kEach = kLanes / kWarps;
#pragma unroll 4
        for (int i = 0; i < kBuckets / kWarps; i++) {
            const Run run = warps[i / kEach].runs[i % kEach * kWarps + warp_id()];
            f(run, lane_id() - run.skew());
        }
        unsigned turn = warp_id(); // moves on, so that not always the same warps get the work
#pragma unroll 1
        for (int word = 0; word < kBucketWarps; word++)
            for (unsigned bits = long_runs[word]; bits; bits &= bits - 1, turn++) {
                const Run run = warps[word].runs[__ffs(bits) - 1];
#pragma unroll 1
                for (int i = (turn % kWarps + 1) * kStep + lane_id() - run.skew(); i < run.count;
                     i += kWarps * kStep)
                    f(run, i);
            }
    }
};

} // namespace lks
