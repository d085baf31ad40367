// Exact sums of segments, and of the rows that suit no other kernel.
#include "cuda/exact.cuh"
#include "cuda/quick_sum.cuh"
#include "cuda/walk.cuh"

using namespace lks;

namespace
{

// Blocks are single warps, since F64 takes 26 KiB of shared memory for each.
template <class T>
constexpr int kWarpsPerMultiprocessor = sizeof(T) == 4 ? 16 : 8;

// The most that a lane adds of a short segment. Past that, the whole warp takes it.
constexpr int kLaneLength = 96;

// A segment that leaves the share in which it starts has that share's total.
template <class T, class W = Word<sizeof(T)>>
struct Adder {
    static constexpr bool kWaits = false;
    static constexpr int kPiece = kTileSize;
    const SegmentJob &job;
    const Totals &totals;
    const EvenShares &shares;
    LaneSums<T> &sums;
    Tile<W> *tiles;

    __device__ void load(int64_t first, int count)
    {
        job.request(tiles, first, count);
        job.receive<T>(tiles);
    }

    __device__ void unload(int64_t, int) {}

    __device__ void write(int64_t segment, Digits digits)
    {
        sums.write(digits, totals.type, totals.result_of(segment));
    }

    // Like add_short, unless some sum of the warp's loses a bit.
    __device__ bool add_quickly(int64_t segment, int begin, int length, int lanes)
    {
        const int own = lane_id() & (lanes - 1);
        QuickSum<T> sum;
#pragma unroll 4
        for (int i = begin + own; i < begin + length; i += lanes)
            sum.add(Element<T>::from_bits((*tiles)[i]));
        for (int distance = 1; distance < lanes; distance *= 2)
            sum.merge(distance);
        const bool writes = own == 0 && length >= 0;
        if (__any_sync(kAllLanes, writes && !sum.is_exact(length)))
            return false;
        if (writes)
            write_double(sum.rounded(), totals.type, totals.result_of(segment));
        return true;
    }

    // Each 2^lane_bits neighbours sum a segment, or sit out with a negative length.
    __device__ void add_short(int64_t segment, int begin, int length, int lane_bits)
    {
        const int lanes = 1 << lane_bits, own = lane_id() & (lanes - 1);
        if (kFastDoubles && totals.type != LKS_I64 && add_quickly(segment, begin, length, lanes))
            return;
        Digits digits;
        for (int i = begin + own; i < begin + length; i += lanes)
            sums.add((*tiles)[i], &digits);
        if (lanes > 1)
            digits = sums.merge(Peers(kAllLanes >> (kLanes - lanes) << (lane_id() - own)));
        if (own == 0 && length >= 0)
            write(segment, digits);
    }

    // The fewer the segments, the more lanes each gets.
    __device__ void short_ones(int64_t segment, int64_t, int begin, int length)
    {
        const int count = __popc(__ballot_sync(kAllLanes, begin <= kTileSize));
        int lane_bits = kLaneBits - (32 - __clz(count - 1)), owner = lane_id() >> lane_bits;
        const bool is_large = length > kLaneLength << lane_bits;
        int wanted = lane_id() < count && !is_large ? length : -1;
        for (unsigned left = __ballot_sync(kAllLanes, is_large);; left &= left - 1) {
            add_short(segment + owner, __shfl_sync(kAllLanes, begin, owner),
                      __shfl_sync(kAllLanes, wanted, owner), lane_bits);
            if (!left)
                return;
            owner = __ffs(left) - 1;
            wanted = length;
            lane_bits = kLaneBits;
        }
    }

    __device__ void pieces(const Pieces &run)
    {
        const auto size = [&](int64_t piece) {
            return int(lks_min(run.length - piece * kTileSize, kTileSize));
        };
        // A piece is requested as soon as the one before is in registers.
        W row[kLanes];
        for (int64_t piece = run.first; piece <= run.end; piece++) {
            if (piece > run.first) {
                job.receive<T>(tiles);
                const int own = size(piece - 1) - lane_id() * kLanes;
#pragma unroll
                for (int j = 0; j < kLanes; j++)
                    row[j] = j < own ? tiles->own_row()[j] : 0;
            }
            if (piece < run.end)
                job.request(tiles, run.begin + piece * kTileSize, size(piece));
            if (piece == run.first)
                continue;
            sums.template add_all<kLanes>([&](int j) { return row[j]; });
            if ((piece - run.first) % (LaneSums<T>::kAddsPerCarry / kLanes) == 0)
                sums.carry();
        }
        const Digits digits = sums.merge(Peers(kAllLanes));
        if (lane_id() > 0)
            return;
        if (run.first == 0 && run.end * kTileSize >= run.length)
            return write(run.segment, digits);
        int64_t *const total =
            totals[shares.index_of(job.cuts.work_before(run.segment, run.begin))];
        total[LKS_PARTIAL_WORDS - 1] = run.segment + 1;
        sums.add_to(digits, total);
    }
};

template <class T>
__global__ __launch_bounds__(kLanes, kWarpsPerMultiprocessor<T>) void add_shares(
    const __grid_constant__ SegmentJob job, const __grid_constant__ Totals totals)
{
    __shared__ LaneSums<T> sums;
    sums.clear();
    const EvenShares shares(job.cuts);
    Adder<T> adder = {job, totals, shares, sums, dynamic_shared<Tile<Word<sizeof(T)>>>()};
    walk<1>(job.cuts, shares.own(job.cuts), adder);
}

lks_type result_type(Plan plan, const Target &out)
{
    return plan.op == LKS_SUM_PARTIAL ? LKS_I64 : out.float_type();
}

} // namespace

lks_status lks::sum_segments_exactly(const Queue &queue, SegmentJob job)
{
    return with_float(job.plan.wide, [&](auto value) {
        using T = decltype(value);
        const int resident = kWarpsPerMultiprocessor<T> * 3 / (job.is_dot ? 4 : 3);
        const int64_t warps = EvenShares::count_blocks(queue, &job.cuts, 1, resident);
        Totals totals = {nullptr,      warps,         true, result_type(job.plan, job.out),
                         job.out.data, job.out.layout};
        if (job.cuts.may_be_long()) // with as much room for each batch of parents
            LKS_TRY(totals.prepare(queue, queue.gpu().multiprocessors * resident));
        LKS_TRY(queue.launch(add_shares<T>,
                             {warps, kLanes, job.tiles() * sizeof(Tile<Word<sizeof(T)>>)}, job,
                             totals));
        return totals.words ? write_totals(queue, totals) : LKS_OK;
    });
}
