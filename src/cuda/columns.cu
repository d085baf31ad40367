// Reductions and scans of columns, in one pass.
//
// A block transposes its slab into shared memory. Within a slab and among slabs, nodes form a
// Fenwick tree: entry i is the largest node that ends with part i. The prefix in front of part i is
// then a fold of one entry for each binary digit of i, and entry i needs only those of its trailing
// ones.
#include "cuda/slabs.cuh"
#include "cuda/tile_tree.cuh"

using namespace lks;

namespace
{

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
__global__ __launch_bounds__(kMostSlabThreads<T>, sizeof(T) == 4 ? 3 : 2) void fold_slabs(
    const __grid_constant__ ColumnJob job, const __grid_constant__ Slabs<Op> slabs)
{
    using W = typename Op::Bits;
    const unsigned parts = slabs.parts, turn = threadIdx.x / slabs.group, part = turn % parts;
    const unsigned place = turn / parts * slabs.group + threadIdx.x % slabs.group;
    const unsigned ticket = take_ticket(slabs.scratch.counter), slab = ticket / slabs.across;
    const int64_t column = slabs.first_column + int64_t(ticket % slabs.across) * slabs.band + place;
    const int64_t top = int64_t(slab) * parts * kLanes, row = top + part * kLanes;
    const bool exists = column < job.count;

    // In memory, a column's threads take turns, so that neighbours read neighbouring elements.
    const auto window = [&](const Layout &across) -> Window {
        const int rows = lks_min(job.length - top, parts * kLanes);
        return {{top, rows, exists ? int(part) : rows, int(parts)},
                across.offset_of(exists ? column : 0),
                0};
    };
    T *const nodes = dynamic_shared<T>() + place;
    W *const words =
        reinterpret_cast<W *>(dynamic_shared<T>() + slabs.nodes()) + place * slabs.pitch;
    W *const own = words + part * kPitch;
    const auto inner = [&](unsigned i) -> T & { return nodes[i * slabs.band]; };
    const auto outer = [&](int digit) -> T & { return inner(parts + digit); };

    job.in.request(words, window(job.in_across));
    Source::wait();
    __syncthreads();
    job.in.encode(own);
    const auto values = values_of_row<Op>(own, row);
    T node = inner(part) = node_at<Op, kLanes>(values, 0);
    for (unsigned distance = 1; distance < parts; distance *= 2) {
        __syncthreads();
        if (((part + 1) & (2 * distance - 1)) == 0)
            inner(part) = node = Op::combine(inner(part - distance), node);
    }

    const auto fetch = [&](unsigned digits) {
        for (int digit = part; digit < slabs.digits; digit += parts)
            if (digits >> digit & 1 && exists)
                outer(digit) = slabs.entry(entry_for(slab, digit), column).await(slabs.scratch.tag);
        __syncthreads();
    };
    const unsigned trailing = slab & ~(slab + 1);
    const bool is_last = slab == slabs.down - 1;
    fetch(trailing);
    if (part == parts - 1) {
        for (int digit = 0; trailing >> digit; digit++)
            node = Op::combine(outer(digit), node);
        if (!is_last && exists)
            slabs.entry(slab, column).publish(node, slabs.scratch.tag);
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
    const T after =
        part == parts - 1 && slabs.down > 1 ? Op::combine(above, node) : prefix_of(part + 1);
    if constexpr (SCAN) {
        scan_row<Op>(own, before, after, job.exclusive);
        if (job.exclusive && row == 0)
            *own = Op::lower(Op::empty());
        Target::decode(own, job.in.coding);
        __syncthreads();
        job.out.store(words, window(job.out_across));
    } else if (const int64_t left = job.length - row; exists && left > 0 && left <= kLanes) {
        const T total = left == kLanes ? after : fold_blocks<Op>(before, values, 0, left);
        store_bits(job.out.data + job.out_across.offset_of(column), job.out.width,
                   Op::result(total, 0, job.in.coding));
    }
}

template <bool SCAN>
lks_status fold_columns(const Queue &queue, const ColumnJob &job)
{
    return with_fold<SCAN>(job.plan, [&](auto op) {
        using Op = decltype(op);
        Slabs<Op> slabs = Slabs<Op>::plan(job, queue.gpu());
        const Grid grid = {int64_t(slabs.across) * slabs.down, slabs.band * slabs.parts,
                           slabs.shared_bytes()};
        for (; slabs.first_column < job.count; slabs.first_column += slabs.columns()) {
            if (slabs.down > 1)
                LKS_TRY(queue.workspace(slabs.entry_bytes(slabs.columns()), 0, &slabs.scratch));
            LKS_TRY(queue.launch(fold_slabs<Op, SCAN>, grid, job, slabs));
        }
        return LKS_OK;
    });
}

} // namespace

lks_status lks::reduce_columns(const Queue &queue, const ColumnJob &job)
{
    return fold_columns<false>(queue, job);
}

lks_status lks::scan_columns(const Queue &queue, const ColumnJob &job)
{
    return fold_columns<true>(queue, job);
}
