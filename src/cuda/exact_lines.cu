// Exact sums of segments, rows and columns.
#include "cuda/columns.cuh"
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

// Adds this lane's row of each tile from `first` to `end`, as far as `count(index)` says. A tile is
// requested as soon as the one before is in registers.
template <class T, class W, class Request, class Receive, class Count>
__device__ void add_tiles(LaneSums<T> &sums, Tile<W> &tile, int64_t first, int64_t end,
                          Request request, Receive receive, Count count)
{
    W row[kLanes];
    for (int64_t index = first; index <= end; index++) {
        if (index > first) {
            receive();
            const int own = count(index - 1);
#pragma unroll
            for (int j = 0; j < kLanes; j++)
                row[j] = j < own ? tile.own_row()[j] : 0;
        }
        if (index < end)
            request(index);
        if (index == first)
            continue;
        sums.template add_all<kLanes>([&](int j) { return row[j]; });
        if ((index - first) % (LaneSums<T>::kAddsPerCarry / kLanes) == 0)
            sums.carry();
    }
}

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
        sums.write(digits, totals.type, job.out.address_of(segment));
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
        if (writes && totals.type == LKS_F32)
            *reinterpret_cast<float *>(job.out.address_of(segment)) = float(sum.rounded());
        else if (writes)
            *reinterpret_cast<double *>(job.out.address_of(segment)) = sum.rounded();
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
            digits = sums.merge(lanes);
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
        add_tiles(
            sums, *tiles, run.first, run.end,
            [&](int64_t piece) { job.request(tiles, run.begin + piece * kTileSize, size(piece)); },
            [&] { job.receive<T>(tiles); },
            [&](int64_t piece) { return size(piece) - lane_id() * kLanes; });
        const Digits digits = sums.merge(kLanes);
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
    walk(job.cuts, shares.own(job.cuts), adder);
}

// A warp takes `depth` tiles of a band. Only if a band has more than that are there totals.
template <class T>
__global__ __launch_bounds__(kLanes, kWarpsPerMultiprocessor<T>) void add_bands(
    const __grid_constant__ ColumnJob job, const __grid_constant__ Totals totals, int64_t depth)
{
    __shared__ LaneSums<T> sums;
    __shared__ Tile<Word<sizeof(T)>> tile;
    sums.clear();
    const int64_t band = blockIdx.x % job.bands(), first = blockIdx.x / job.bands() * depth;
    const int64_t column = job.column_at(band, job.own_place()), rows = job.tile_rows();
    add_tiles(
        sums, tile, first, lks_min(first + depth, lks_divide_up(job.length, rows)),
        [&](int64_t index) { job.in.request(tile, job.window(job.in_across, band, index * rows)); },
        [&] { job.in.receive(tile); },
        [&](int64_t index) {
            return column < 0 ? 0 : int(lks_min(job.length - index * rows, rows)) - job.own_row();
        });
    const Digits digits = sums.merge(job.column_lanes());
    if (column < 0 || job.own_row() > 0)
        return;
    if (totals.words)
        sums.add_to(digits, totals[column]);
    else
        sums.write(digits, totals.type, job.result_of(column));
}

template <class F>
lks_status with_float(Plan plan, F f)
{
    return plan.wide ? f(double()) : f(float());
}

lks_type result_type(Plan plan, const Target &out)
{
    return plan.op == LKS_SUM_PARTIAL ? LKS_I64 : out.width == 4 ? LKS_F32 : LKS_F64;
}

} // namespace

lks_status lks::sum_segments_exactly(const Queue &queue, SegmentJob job)
{
    return with_float(job.plan, [&](auto value) {
        using T = decltype(value);
        const int resident = kWarpsPerMultiprocessor<T> * 3 / (job.is_dot ? 4 : 3);
        const int64_t warps = EvenShares::count_blocks(queue, &job.cuts, 1, resident);
        Totals totals = {nullptr,      warps,         true, result_type(job.plan, job.out),
                         job.out.data, job.out.layout};
        if (job.cuts.may_be_long()) {
            const int64_t most_warps = queue.gpu().multiprocessors * resident;
            workspace scratch; // as large for each batch of parents, so that they share it
            LKS_TRY(queue.workspace(0, most_warps * LKS_PARTIAL_WORDS * sizeof(int64_t), &scratch));
            totals.words = static_cast<int64_t *>(scratch.plain);
            LKS_TRY(totals.clear(queue));
        }
        LKS_TRY(queue.launch(add_shares<T>,
                             {warps, kLanes, job.tiles() * sizeof(Tile<Word<sizeof(T)>>)}, job,
                             totals));
        return totals.words ? write_totals(queue, totals) : LKS_OK;
    });
}

lks_status lks::sum_columns_exactly(const Queue &queue, ColumnJob job)
{
    return with_float(job.plan, [&](auto value) {
        using T = decltype(value);
        const int64_t warps = queue.gpu().multiprocessors * kWarpsPerMultiprocessor<T>;
        // Where totals would take too much scratch, narrower bands make more warps.
        const bool may_cut = job.count <= job.spare_bytes() / int64_t(LKS_PARTIAL_WORDS * 8);
        while (!may_cut && job.bands() < warps && job.band * sizeof(T) > 32 &&
               job.length > job.tile_rows())
            job.set_band(job.band / 2);

        const int64_t tiles = lks_divide_up(job.length, job.tile_rows());
        const int64_t depth = lks_divide_up(tiles, may_cut ? lks_max(warps / job.bands(), 1) : 1);
        Totals totals = {nullptr,      job.count,     false, result_type(job.plan, job.out),
                         job.out.data, job.out_across};
        if (depth < tiles)
            LKS_TRY(totals.take(queue));
        LKS_TRY(queue.launch(add_bands<T>, {job.bands() * lks_divide_up(tiles, depth), kLanes}, job,
                             totals, depth));
        return totals.words ? write_totals(queue, totals) : LKS_OK;
    });
}
