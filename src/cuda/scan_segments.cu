// Scans of segments and of rows, in one pass.
//
// Shares are a piece long and are taken by ticket, so that the pieces of a long segment can learn
// their prefixes by look-back.
#include "cuda/jagged_scan.cuh"
#include "cuda/look_back.cuh"
#include "cuda/prefetcher.cuh"
#include "cuda/tile_tree.cuh"
#include "cuda/walk.cuh"

using namespace lks;

namespace
{

constexpr int kWarps = 4, kThreads = kWarps * kLanes;

template <class Op>
constexpr int kBlocksPerMultiprocessor = sizeof(typename Op::Bits) == 4 ? 5 : 3;

// A piece has 8 KiB, since too few bytes would else be on their way while warps look back.
template <class W>
constexpr int kTiles = 8 / sizeof(W);

// Where elements of one or two bytes widen to eight, such pieces would take over 1% of the input in
// scratch. They have this many tiles instead, which are read twice.
constexpr int kRereadTiles = 4;

struct Shares {
    int64_t count;
    int size;
    int64_t *firsts; // of offsets: each share's first segment, and then their number
};

__global__ __launch_bounds__(kThreads) void find_shares(Cuts cuts, Shares shares)
{
    const int64_t share = int64_t(blockIdx.x) * kThreads + threadIdx.x;
    if (share > shares.count)
        return;
    Search<2> search = {0, cuts.count};
    if (share == shares.count)
        search = {cuts.count, 0};
    const auto work = [&](int64_t segment) { return cuts.work_before(segment); };
    while (search.left > 0)
        search.follow(search.probe(0, work) < share * shares.size);
    shares.firsts[share] = search.first;
}

template <class Op, int TILES>
struct Scanner {
    using T = typename Op::Value;
    using W = typename Op::Bits;
    static constexpr bool kWaits = true;
    static constexpr int kPiece = TILES * kTileSize;
    const SegmentJob &job;
    const LookBack<T> &look_back;
    Tile<W> *tiles;
    unsigned *heads; // a bit for each word of a tile

    // The total of an exclusive scan has no element.
    __device__ void request(Tile<W> &tile, int64_t first, int count)
    {
        job.in.request(tile, first, lks_min(count, job.size - first));
    }

    __device__ void store(Tile<W> &tile, int64_t first, int count)
    {
        Target::decode(tile.own_row(), job.in.coding);
        job.out.store(tile, first, count);
    }

    __device__ void load(int64_t first, int count)
    {
        heads[lane_id()] = 0;
        request(*tiles, first, count);
    }

    __device__ void short_ones(int64_t, int64_t, int begin, int length)
    {
        if (length > 0)
            atomicOr(heads + unsigned(begin) / kLanes, 1U << unsigned(begin) % kLanes);
    }

    // Each unused word counts as a segment.
    __device__ void unload(int64_t first, int count)
    {
        job.in.receive(*tiles);
        if (count == 0)
            return;
        if (count > kTileSize / 2 && !__any_sync(kAllLanes, heads[lane_id()] > (lane_id() == 0))) {
            const LaneTree<Op> rows(node_at<Op, kLanes>(values_of_row<Op>(tiles->own_row(), 0), 0));
            return finish({{}, first, count}, 0, *tiles, rows, Op::identity(), rows.total);
        }
        const unsigned unused = __funnelshift_lc(0, kAllLanes, max(count - lane_id() * kLanes, 0));
        scan_jagged<Op>(*tiles, heads[lane_id()] | unused, job.exclusive);
        store(*tiles, first, count);
    }

    // A segment's part of the share.
    struct Piece {
        TilePlace place;
        int64_t first;
        int size;

        __device__ int64_t first_of(int t) const { return first + t * kTileSize; }
        __device__ int size_of(int t) const { return min(size - t * kTileSize, kTileSize); }
    };

    __device__ T receive_row_node(Tile<W> &tile)
    {
        job.in.receive(tile);
        return node_at<Op, kLanes>(values_of_row<Op>(tile.own_row(), 0), 0);
    }

    // Scans and stores tile t of a piece, given the prefixes at the tile's two ends.
    __device__ void finish(const Piece &piece, int t, Tile<W> &tile, const LaneTree<Op> &rows,
                           T before, T behind)
    {
        const T own = rows.prefix(before), next = __shfl_down_sync(kAllLanes, own, 1);
        scan_row<Op>(tile.own_row(), own, lane_id() == kLanes - 1 ? behind : next, job.exclusive);
        if (job.exclusive && piece.place.index + t + lane_id() == 0)
            tile[0] = Op::lower(Op::empty());
        store(tile, piece.first_of(t), piece.size_of(t));
    }

    __device__ void scan_held(const Piece &piece)
    {
#pragma unroll 1
        for (int t = 0; piece.size_of(t) > 0; t++)
            request(tiles[t], piece.first_of(t), piece.size_of(t));
        T row_nodes[TILES], nodes[TILES];
#pragma unroll
        for (int t = 0; t < TILES; t++) {
            row_nodes[t] = receive_row_node(tiles[t]);
            nodes[t] = LaneTree<Op>(row_nodes[t]).total;
        }

        T before, after;
        look_back.template exchange<Op, true>(piece.place, node_of<Op, TILES>(nodes), &before,
                                              &after);
#pragma unroll 1
        for (int t = 0; piece.size_of(t) > 0; t++) {
            const bool is_last = t == TILES - 1;
            const T behind = is_last ? after : Op::combine(before, nodes[0]);
            finish(piece, t, tiles[t], LaneTree<Op>(is_last ? row_nodes[TILES - 1] : row_nodes[0]),
                   before, behind);
            before = behind;
        }
    }

    // Integers may be folded in any order, and nobody needs the node of a last piece.
    __device__ void scan_reread(const Piece &piece)
    {
        T node = Op::identity(), before, unused;
#pragma unroll 1
        for (int t = 0; t < TILES && !piece.place.is_last; t++) {
            request(*tiles, piece.first_of(t), kTileSize);
            node = Op::combine(node, receive_row_node(*tiles));
        }
        look_back.template exchange<Op, true>(piece.place, LaneTree<Op>(node).total, &before,
                                              &unused);
#pragma unroll 1
        for (int t = 0; piece.size_of(t) > 0; t++) {
            request(*tiles, piece.first_of(t), piece.size_of(t));
            const LaneTree<Op> rows(receive_row_node(*tiles));
            const T behind = Op::combine(before, rows.total);
            finish(piece, t, *tiles, rows, before, behind);
            before = behind;
        }
    }

    // There is just one.
    __device__ void pieces(const Pieces &run)
    {
        const int64_t first = run.begin + run.first * kPiece, left = run.begin + run.length - first;
        const Piece piece = {{unsigned(run.first), run.begin / kPiece, left <= kPiece},
                             first,
                             int(lks_min(left, kPiece))};
        if constexpr (TILES == kTiles<W>)
            scan_held(piece);
        else
            scan_reread(piece);
    }
};

template <class Op, int TILES, class T = typename Op::Value>
__global__ __launch_bounds__(kThreads, kBlocksPerMultiprocessor<Op>) void scan_shares(
    const __grid_constant__ SegmentJob job, Shares shares, Prefetcher ahead,
    const __grid_constant__ LookBack<T> look_back)
{
    using W = typename Op::Bits;
    __shared__ Tile<W> tiles[kWarps][kTiles<W>];
    __shared__ unsigned heads[kWarps][kLanes];
    const int64_t index = int64_t(look_back.take_ticket()) * kWarps + warp_id();
    if (index >= shares.count)
        return;

    Share share = {index * shares.size, (index + 1) * shares.size, 0, 0};
    share.first = shares.firsts ? shares.firsts[index] : job.cuts.first_row_from(share.low);
    share.end = shares.firsts ? shares.firsts[index + 1] : job.cuts.first_row_from(share.high);
    // The shares' elements, a little further on, cover the input. Short segments are slower to scan
    // than a flat array, so their prefetch must not run as far ahead.
    ahead.fetch(share.low - share.first * job.cuts.weight + kPrefetchBytes / 4 / sizeof(W),
                lks_max(0, shares.size - (share.end - share.first) * job.cuts.weight));
    if (shares.firsts && lane_id() == 0)
        prefetch(job.cuts.address_of(share.first),
                 job.cuts.address_of(lks_min(share.end, share.first + shares.size)));
    Scanner<Op, TILES> scanner = {job, look_back, tiles[warp_id()], heads[warp_id()]};
    __shared__ Share own[kWarps]; // to spare registers
    own[warp_id()] = share;
    __syncwarp();
    if (!walk<kWarps>(job.cuts, own[warp_id()], scanner))
        look_back.abandon();
}

template <class Op, int TILES>
lks_status launch(const Queue &queue, SegmentJob job)
{
    constexpr int kPiece = Scanner<Op, TILES>::kPiece;

    // A share of rows is either one piece, or as many whole rows as fill its tiles.
    Cuts &cuts = job.cuts;
    const bool rows = !cuts.offsets.data, has_long = cuts.may_be_long();
    cuts.weight = !rows ? 1 : has_long ? -cuts.length & (kPiece - 1) : 0;
    Shares shares = {0, kPiece, nullptr};
    if (rows && !has_long)
        shares.size -= kTileSize % cuts.length * (kPiece / kTileSize);
    shares.count = lks_divide_up(lks_max(cuts.most_work(), 1), shares.size);

    LookBack<typename Op::Value> look_back;
    if (has_long || !rows)
        LKS_TRY(look_back.prepare(queue, lks_divide_up(cuts.n, kPiece),
                                  rows ? 0 : (shares.count + 1) * sizeof *shares.firsts));
    if (!rows) {
        shares.firsts = static_cast<int64_t *>(look_back.spare());
        LKS_TRY(queue.launch(find_shares, {shares.count / kThreads + 1, kThreads}, cuts, shares));
    }
    return queue.launch(scan_shares<Op, TILES>, {lks_divide_up(shares.count, kWarps), kThreads},
                        job, shares, Prefetcher(job.in, job.size), look_back);
}

} // namespace

lks_status lks::scan_segments(const Queue &queue, SegmentJob job)
{
    return with_fold<true>(job.plan, [&](auto op) {
        using Op = decltype(op);
        if constexpr (std::is_same_v<typename Op::Value, uint64_t> &&
                      (Op::kOp == LKS_SUM || Op::kOp == LKS_PROD))
            if (job.in.coding.width <= 2)
                return launch<Op, kRereadTiles>(queue, job);
        return launch<Op, kTiles<typename Op::Bits>>(queue, job);
    });
}
