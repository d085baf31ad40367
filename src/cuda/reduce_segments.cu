// Reductions of segments and of rows, in one launch.
//
// A lane reduces a short segment, after the warp has turned its full blocks of 32 into nodes. The
// nodes of a long segment's pieces climb a tree of radix 32 in scratch: the warp that completes a
// group reduces it, and the one that brings the last node finishes the segment. No warp waits.
#include "cuda/tile_tree.cuh"
#include "cuda/walk.cuh"

using namespace lks;

namespace
{

constexpr int kWarps = 2;

template <class Op>
constexpr int kBlocksPerMultiprocessor = sizeof(typename Op::Bits) == 4 ? 10 : 6;

// Full nodes of one level never overlap, so a node's position gives it a slot of its own.
__host__ __device__ int64_t slot_of(int64_t position, int level)
{
    return position / kTileSize >> kLaneBits * level;
}

// How many slots the levels from `lowest` up to `level` take.
__host__ __device__ int64_t slots_below(int level, int64_t n, int lowest = 0)
{
    int64_t slots = 0;
    for (int below = lowest; below < level; below++)
        slots += slot_of(n, below) + 1;
    return slots;
}

constexpr int kLevels = 11; // of 2^60 elements

template <class Op>
struct Reducer {
    using T = typename Op::Value;
    using W = typename Op::Bits;
    static constexpr bool kWaits = false;
    static constexpr int kPiece = kTileSize;
    const SegmentJob &job;
    const workspace &scratch;
    const EvenShares &shares;
    Tile<W> *tiles;
    T *block_nodes;

    __device__ void load(int64_t first, int count)
    {
        if constexpr (Op::kOp == LKS_SUM) {
            job.request(tiles, first, count);
            job.receive<T>(tiles);
        } else {
            job.in.request(*tiles, first, count);
            job.in.receive(*tiles);
        }
    }

    __device__ void unload(int64_t, int) {}

    __device__ void write(int64_t segment, int64_t begin, T value)
    {
        store_bits(job.out.address_of(segment), job.out.width,
                   Op::result(value, begin, job.in.coding));
    }

    // Ends a segment with the first `count` words of the tile, which starts at position `first`.
    // `prefix` is the one in front of this lane's row.
    __device__ void finish(int64_t segment, int64_t begin, int64_t first, int count, T prefix)
    {
        const auto row = values_of_row<Op>(tiles->own_row(), first + lane_id() * kLanes);
        if (lane_id() == count / kLanes)
            write(segment, begin, fold_blocks<Op>(prefix, row, 0, count));
    }

    __device__ T node_of_tile_row(int64_t first)
    {
        return node_at<Op, kLanes>(values_of_row<Op>(tiles->own_row(), first + lane_id() * kLanes),
                                   0);
    }

    __device__ void short_ones(int64_t segment, int64_t origin, int begin, int length)
    {
        // A segment that has the tile to itself is simpler.
        if (__all_sync(kAllLanes, lane_id() == 0 ? begin == 0 && length > 0 : begin > kTileSize))
            return finish(segment, origin, origin, __shfl_sync(kAllLanes, length, 0),
                          LaneTree<Op>(node_of_tile_row(origin)).prefix(Op::identity()));
        const auto values = values_of<Op>(*tiles, origin);
        T total = length > 0 ? Op::identity() : Op::empty();
        if (__any_sync(kAllLanes, length >= kLanes)) {
            const RowBlock block(begin, length);
            __syncwarp();
            if (block.first >= 0)
                block_nodes[lane_id()] = node_at<Op, kLanes>(values, block.first);
            __syncwarp();
            total = fold_blocks<Op>(
                total, [&](int i) { return block_nodes[i]; }, begin / kLanes, length / kLanes);
        }
        total = fold_blocks<Op>(total, values, begin + (length & -kLanes), length);
        if (begin <= kTileSize)
            write(segment + lane_id(), origin + begin, total);
    }

    __device__ T *nodes_of(const Pieces &run, int level)
    {
        return static_cast<T *>(scratch.plain) + slots_below(level, job.cuts.n) +
               slot_of(run.begin, level);
    }

    // Adds to a counter, and tells whether that makes it `expected`. What others wrote before they
    // arrived is then visible.
    __device__ bool arrive(int64_t counter, unsigned count, unsigned expected)
    {
        auto *const word = reinterpret_cast<unsigned long long *>(scratch.tagged) + counter;
        unsigned before = 0;
        __threadfence();
        __syncwarp();
        if (lane_id() == 0) {
            atomicMax(word, uint64_t(scratch.tag) << 32);
            before = atomicAdd(word, count);
        }
        if (__shfl_sync(kAllLanes, before, 0) + count != expected)
            return false;
        __threadfence();
        return true;
    }

    // The counter of the nodes that are in no full group. A segment that has no such group needs
    // one only if it leaves the share in which it starts, and just one segment can.
    __device__ int64_t segment_counter(const Pieces &run)
    {
        if (slot_of(run.length, 1) == 0)
            return shares.index_of(job.cuts.work_before(run.segment, run.begin));
        return shares.count + slot_of(run.begin, 1);
    }

    __device__ int64_t group_counter(const Pieces &run, int level, int64_t group)
    {
        return shares.count + slot_of(job.cuts.n, 1) + 1 + slots_below(level + 1, job.cuts.n, 1) +
               slot_of(run.begin, level + 1) + group;
    }

    // Brings `count` nodes of one group, from number `index` on, each in the lane of its place in
    // the group. Returns whether the segment has all of its nodes.
    __device__ bool climb(const Pieces &run, int64_t index, int count, T node)
    {
        for (int level = 0;; level++, index /= kLanes, count = 1) {
            const int64_t group = index / kLanes;
            T *const own = nodes_of(run, level) + group * kLanes + lane_id();
            if (count < kLanes) {
                if (unsigned(lane_id() - index % kLanes) < unsigned(count))
                    *own = node;
                const bool full = group < slot_of(run.length, level + 1);
                unsigned loose = 0;
                for (int64_t rest = slot_of(run.length, 0); rest > 0; rest /= kLanes)
                    loose += rest % kLanes;
                if (!arrive(full ? group_counter(run, level, group) : segment_counter(run), count,
                            full ? kLanes : loose))
                    return false;
                if (!full)
                    return true;
                node = load_shared_by_blocks(own);
            }
            node = LaneTree<Op>(node).total;
        }
    }

    // The prefix behind the full pieces. Those in no full group are the digits of their number.
    __device__ T fold_loose_nodes(const Pieces &run)
    {
        T prefix = Op::identity();
        const int top = (63 - lks_leading_zeros(slot_of(run.length, 0))) / kLaneBits;
        for (int level = top; level >= 0; level--) {
            const int64_t count = slot_of(run.length, level);
            T node = Op::identity();
            if (lane_id() < count % kLanes)
                node = load_shared_by_blocks(nodes_of(run, level) + (count & -kLanes) + lane_id());
            prefix = LaneTree<Op>(node).prefix_at(prefix, count % kLanes);
        }
        return prefix;
    }

    // The node over this lane's row of a piece. Plain words come straight from memory if they can.
    __device__ T node_of_own_row(int64_t first, int count)
    {
        if constexpr (Op::kOp == LKS_SUM)
            if (count == kTileSize && job.in.is_array_of<W>() && !job.is_dot &&
                job.in.coding.code == Code::kBits) {
                const W *const own = reinterpret_cast<const W *>(job.in.data) + first + lane_id();
                W words[kLanes];
#pragma unroll
                for (int r = 0; r < kLanes; r++)
                    words[r] = __ldg(own + r * kLanes);
                return node_of_row<Op, kLanes>([&](int r) { return Op::lift(words[r], 0); });
            }
        load(first, count);
        return node_of_tile_row(first);
    }

    // Whoever finishes a segment takes its ragged piece too, as piece number `full`.
    __device__ void pieces(const Pieces &run)
    {
        const int64_t full = run.length / kTileSize, end = lks_min(run.end, full);
        const int tail = run.length % kTileSize;
        T node = Op::identity(), prefix = node;
        int count = 0;
        for (int64_t piece = run.first; piece < end || count < 0;) {
            const int64_t first = run.begin + piece * kTileSize;
            const LaneTree<Op> rows(node_of_own_row(first, count < 0 ? tail : kTileSize));
            if (count < 0)
                return finish(run.segment, run.begin, first, tail, rows.prefix(prefix));
            if (lane_id() == piece % kLanes)
                node = rows.total;
            count++;
            if (++piece % kLanes != 0 && piece < end)
                continue;

            const bool alone = count == full && count < kLanes;
            if (alone || climb(run, piece - count, count, node)) {
                prefix = alone ? LaneTree<Op>(node).prefix_at(Op::identity(), count)
                               : fold_loose_nodes(run);
                piece = full;
                count = -1;
            } else {
                count = 0;
            }
        }
    }
};

template <class Op>
__global__ __launch_bounds__(kWarps *kLanes, kBlocksPerMultiprocessor<Op>) void reduce_shares(
    const __grid_constant__ SegmentJob job, const __grid_constant__ workspace scratch)
{
    __shared__ typename Op::Value block_nodes[kWarps][kLanes];
    auto *const tiles = dynamic_shared<Tile<typename Op::Bits>>() + warp_id() * (1 + job.is_dot);
    const EvenShares shares(job.cuts);
    Reducer<Op> reducer = {job, scratch, shares, tiles, block_nodes[warp_id()]};
    __shared__ Share own[kWarps]; // to spare registers
    own[warp_id()] = shares.own(job.cuts);
    __syncwarp();
    walk<kWarps>(job.cuts, own[warp_id()], reducer);
}

// Small shares keep the running warps close together in memory, which DRAM rewards. They are used
// where that outweighs their edges.
int64_t count_blocks(const Queue &queue, SegmentJob *job, int resident)
{
    Cuts &cuts = job->cuts;
    const int64_t blocks = EvenShares::count_blocks(queue, &cuts, kWarps, resident);
    // A ragged piece waits for memory as long as a full one, and lacks half a tile on average.
    if (cuts.offsets.data && cuts.n / (2 * kTileSize) >= cuts.count)
        cuts.weight = kTileSize / 2;
    const int small_share = 8 * kTileSize / lks_min(job->in.coding.width, 4);
    // The cache then holds what a warp has read of its neighbours' elements until they come for
    // them.
    if (job->in.layout.is_transposed() || job->factors.layout.is_transposed())
        return lks_max(blocks, lks_min(cuts.n / (kWarps * small_share), 1 << 29));
    // A share that is one row has no edges.
    if (cuts.length < small_share + kTileSize / 2 || cuts.length > 16 * kTileSize ||
        cuts.count < 4 * kWarps * blocks || cuts.count > 1 << 30)
        return blocks;
    cuts.least_share = cuts.length;
    return lks_divide_up(cuts.count, kWarps);
}

} // namespace

lks_status lks::reduce_segments(const Queue &queue, SegmentJob job)
{
    if (lks_is_exact(job.plan.op))
        return sum_segments_exactly(queue, job);
    return with_fold(job.plan, [&](auto op) {
        using Op = decltype(op);
        const int resident = kBlocksPerMultiprocessor<Op> / (job.is_dot ? 2 : 1);
        const int64_t blocks = count_blocks(queue, &job, resident);
        const int64_t n = job.cuts.n, groups = slots_below(kLevels, n, 1);
        // The counters leave room for any number of blocks, so that batches share a workspace.
        const int64_t most_warps = lks_max(blocks, queue.gpu().multiprocessors * resident) * kWarps;
        workspace scratch = {};
        if (job.cuts.may_be_long())
            LKS_TRY(queue.workspace((most_warps + 2 * groups) * sizeof(uint64_t),
                                    slots_below(kLevels, n) * sizeof(typename Op::Value),
                                    &scratch));
        const size_t shared_bytes = kWarps * job.tiles() * sizeof(Tile<typename Op::Bits>);
        return queue.launch(reduce_shares<Op>, {blocks, kWarps * kLanes, shared_bytes}, job,
                            scratch);
    });
}
