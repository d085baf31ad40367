// Reductions and scans of columns, in one pass.
//
// The tiles of a block are stacked into a slab. Within a slab and among slabs, nodes form a Fenwick
// tree: entry i is the largest node that ends with part i. The prefix in front of part i is then a
// fold of one entry for each binary digit of i, and entry i needs only those of its trailing ones.
#include "cuda/columns.cuh"
#include "cuda/look_back.cuh"
#include "cuda/tile_tree.cuh"

using namespace lks;

namespace
{

constexpr int kMostWarps = 8;

// One launch's batch of bands.
template <class T>
struct Slabs {
    int stack;       // tiles in a slab; a block has the slabs of as many bands as it has room for
    int digits;      // of the last slab's number
    unsigned across; // blocks side by side
    unsigned down;   // slabs in a column
    int64_t first_band, columns;
    workspace scratch;

    __device__ Slot<T> &entry(const ColumnJob &job, unsigned slab, int64_t column) const
    {
        return reinterpret_cast<Slot<T> *>(
            scratch.tagged)[slab * columns + column - first_band * job.band];
    }
};

// The entry for a binary digit of i.
__device__ unsigned entry_for(unsigned i, int digit)
{
    return (i >> digit << digit) - 1;
}

// Continues a prefix over entry(digit), for each digit that is set in `digits`, from the top.
template <class Op, class T, class Entry>
__device__ T fold_digits(T prefix, unsigned digits, Entry entry)
{
    while (digits) {
        const int digit = 31 - __clz(digits);
        prefix = Op::combine(prefix, entry(digit));
        digits ^= 1U << digit;
    }
    return prefix;
}

template <class Op, bool SCAN, class T = typename Op::Value>
__global__ __launch_bounds__(kMostWarps *kLanes, sizeof(T) == 4 ? 5 : 2) void fold_slabs(
    const __grid_constant__ ColumnJob job, const __grid_constant__ Slabs<T> slabs)
{
    using W = typename Op::Bits;
    const int warps = blockDim.x / kLanes, level = warp_id() & (slabs.stack - 1);
    Tile<W> &tile = dynamic_shared<Tile<W>>()[warp_id()];
    const unsigned ticket = take_ticket(slabs.scratch.counter), slab = ticket / slabs.across;
    const int64_t band =
        slabs.first_band + (int64_t(ticket % slabs.across) * warps + warp_id()) / slabs.stack;
    const int64_t tile_row = (int64_t(slab) * slabs.stack + level) * job.tile_rows();
    job.in.request(tile, job.window(job.in_across, band, tile_row));

    // A part is a lane's 32 elements. Those of the same rows lie side by side.
    const int64_t column = job.column_at(band, job.own_place()), row = tile_row + job.own_row();
    const unsigned parts = slabs.stack * job.column_lanes();
    const unsigned part = level * job.column_lanes() + job.own_row() / kLanes;
    T *const shared = reinterpret_cast<T *>(dynamic_shared<Tile<W>>() + warps) + job.own_place();
    const auto inner = [&](unsigned i) -> T & {
        return shared[(warp_id() - level) * kLanes + (i << job.band_bits)];
    };
    const auto outer = [&](int digit) -> T & {
        return shared[blockDim.x + (warp_id() / slabs.stack * slabs.digits + digit) * kLanes];
    };

    job.in.receive(tile);
    const auto values = values_of_row<Op>(tile, row);
    T node = inner(part) = node_at<Op, kLanes>(values, 0);
    for (unsigned distance = 1; distance < parts; distance *= 2) {
        __syncthreads();
        if (((part + 1) & (2 * distance - 1)) == 0)
            inner(part) = node = Op::combine(inner(part - distance), node);
    }

    const auto fetch = [&](unsigned digits) {
        for (int digit = part; digit < slabs.digits; digit += parts)
            if (digits >> digit & 1 && column >= 0)
                outer(digit) =
                    slabs.entry(job, entry_for(slab, digit), column).await(slabs.scratch.tag);
        __syncthreads();
    };
    const unsigned trailing = slab & ~(slab + 1);
    const bool is_last = slab == slabs.down - 1;
    fetch(trailing);
    if (part == parts - 1) {
        for (int digit = 0; trailing >> digit; digit++)
            node = Op::combine(outer(digit), node);
        if (!is_last && column >= 0)
            slabs.entry(job, slab, column).publish(node, slabs.scratch.tag);
    }
    if (!SCAN && !is_last)
        return;
    fetch(slab ^ trailing);

    const T above = fold_digits<Op>(Op::identity(), slab ^ trailing, outer);
    const T start = fold_digits<Op>(above, trailing, outer);
    const auto prefix_of = [&](unsigned i) {
        return fold_digits<Op>(start, i, [&](int digit) { return inner(entry_for(i, digit)); });
    };
    const T before = prefix_of(part);
    const T after = part == parts - 1 ? Op::combine(above, node) : prefix_of(part + 1);
    if constexpr (SCAN) {
        scan_own_row<Op>(tile, before, after, job.exclusive);
        if (job.exclusive && row == 0)
            *tile.own_row() = Op::lower(Op::empty());
        Target::decode(tile, job.in.coding);
        job.out.store(tile, job.window(job.out_across, band, tile_row));
    } else if (const int64_t left = job.length - row; column >= 0 && left > 0 && left <= kLanes) {
        const T total = left == kLanes ? after : fold_blocks<Op>(before, values, 0, left);
        store_bits(job.result_of(column), job.out.width, Op::result(total, 0, job.in.coding));
    }
}

// Blocks that write parts of one sector slow each other down, so they are then wide rather than
// tall.
int tallest_stack(const ColumnJob &job, int warps)
{
    return !job.splits_sectors || job.bands() < 16 ? warps : job.bands() < 256 ? warps / 2 : 2;
}

// Cuts the job so that a batch's entries fit the spare scratch: into batches of some width if it is
// wide enough, and else into narrower bands, whose slabs are taller.
template <class T>
Slabs<T> plan_slabs(ColumnJob &job, int warps)
{
    const int tallest = tallest_stack(job, warps);
    for (;; job.set_band(1 << (job.band_bits - 1))) {
        const int64_t tiles = lks_divide_up(job.length, job.tile_rows());
        Slabs<T> slabs = {};
        slabs.stack = 1;
        while (slabs.stack < lks_min(tiles, tallest))
            slabs.stack *= 2;
        slabs.down = lks_divide_up(tiles, slabs.stack);
        slabs.digits = slabs.down > 1 ? 64 - lks_leading_zeros(slabs.down - 1) : 0;

        const int width = warps / slabs.stack;
        const int64_t across = lks_divide_up(job.bands(), width);
        const int64_t block_bytes = int64_t(slabs.down - 1) * width * job.band * sizeof(Slot<T>);
        const int64_t fitting = job.spare_bytes() / lks_max(block_bytes, 1);
        if (fitting < lks_min(across, 4) && job.band > 1)
            continue;
        slabs.across = block_bytes
                           ? lks_divide_up(across, lks_divide_up(across, lks_max(fitting, 1)))
                           : across;
        slabs.columns = int64_t(slabs.across) * width * job.band;
        return slabs;
    }
}

template <bool SCAN>
lks_status fold_columns(const Queue &queue, ColumnJob job)
{
    return with_fold<SCAN>(job.plan, [&](auto op) {
        using Op = decltype(op);
        using T = typename Op::Value;
        const auto shared_bytes = [](int warps, int outer) {
            return warps * sizeof(Tile<typename Op::Bits>) + (warps + outer) * kLanes * sizeof(T);
        };
        const int warps = shared_bytes(kMostWarps, 32) <= size_t(queue.gpu().shared_bytes)
                              ? kMostWarps
                              : kMostWarps / 2;
        Slabs<T> slabs = plan_slabs<T>(job, warps);
        const int width = warps / slabs.stack;
        for (; slabs.first_band < job.bands(); slabs.first_band += int64_t(slabs.across) * width) {
            if (slabs.down > 1)
                LKS_TRY(queue.workspace((slabs.down - 1) * slabs.columns * sizeof(Slot<T>), 0,
                                        &slabs.scratch));
            LKS_TRY(queue.launch(fold_slabs<Op, SCAN>,
                                 {int64_t(slabs.across) * slabs.down, warps * kLanes,
                                  shared_bytes(warps, width * slabs.digits)},
                                 job, slabs));
        }
        return LKS_OK;
    });
}

} // namespace

lks_status lks::reduce_columns(const Queue &queue, const ColumnJob &job)
{
    return lks_is_exact(job.plan.op) ? sum_columns_exactly(queue, job)
                                     : fold_columns<false>(queue, job);
}

lks_status lks::scan_columns(const Queue &queue, const ColumnJob &job)
{
    return fold_columns<true>(queue, job);
}
