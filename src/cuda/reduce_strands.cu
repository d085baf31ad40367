// Reductions of long lines to which order is nothing. Lines that span warps meet in global memory,
// by atomics on words that start at 0.
#include "cuda/any_order.cuh"
#include "cuda/strands.cuh"
#include "cuda/tile.cuh"

using namespace lks;

namespace
{

constexpr int kThreads = 128;

constexpr int blocks_per_multiprocessor(size_t element_bytes)
{
    return element_bytes == 4 ? 8 : 4;
}

template <class Op>
constexpr int kBlocksPerMultiprocessor = blocks_per_multiprocessor(sizeof(typename Op::Raw));

struct Results {
    Coding coding;
    Target out;
    unsigned long long *totals; // if the lines span warps

    template <class Op>
    __device__ void write(int64_t line, typename Op::Value total) const
    {
        store_bits(out.address_of(line), out.width, Op::result(total, 0, coding));
    }

    template <class Op>
    __device__ void add(int64_t line, uint64_t value) const
    {
        switch (Op::kOp) {
        case LKS_SUM: atomicAdd(totals + line, value); break;
        case LKS_BIT_OR: atomicOr(totals + line, value); break;
        case LKS_BIT_XOR: atomicXor(totals + line, value); break;
        default: atomicMax(totals + line, value);
        }
    }
};

template <class Op, class T = typename Op::Value>
__global__ __launch_bounds__(kThreads, kBlocksPerMultiprocessor<Op>) void fold_strands(
    const __grid_constant__ Strands strands, const __grid_constant__ Results results)
{
    int64_t number;
    const int64_t line = strands.seating.own_line(&number);
    T total = Op::identity();
    strands.for_each_batch<typename Op::Raw>(line, number, [&](const auto &batch) {
#pragma unroll
        for (int j = 0; j < Strands::kBatch; j++) {
            const T value = Op::lift_raw(batch.words[j], batch.position_of(j), results.coding);
            total = j < batch.count ? Op::combine(total, value) : total;
        }
    });

    const Peers peers = strands.seating.peers_of(line);
    total = peers.fold<Op>(total);
    if (line >= strands.count || !peers.is_first)
        return;
    if constexpr (sizeof(T) <= 8)
        if (results.totals)
            return results.add<Op>(line, total);
    results.write<Op>(line, total);
}

template <class Op>
__global__ __launch_bounds__(kThreads) void write_totals(const __grid_constant__ Results results,
                                                         int64_t count)
{
    if (const int64_t line = blockIdx.x * kThreads + threadIdx.x; line < count)
        results.write<Op>(line, results.totals[line]);
}

template <class Op>
lks_status launch(const Queue &queue, const Strands &strands, Results results)
{
    if (strands.seating.spans_blocks) {
        workspace scratch;
        LKS_TRY(queue.workspace(0, strands.count * sizeof *results.totals, &scratch));
        results.totals = static_cast<unsigned long long *>(scratch.plain);
        LKS_TRY(queue.zero(results.totals, strands.count));
    }
    const int64_t blocks = lks_divide_up(strands.seating.threads(strands.count), kThreads);
    LKS_TRY(queue.launch(fold_strands<Op>, {blocks, kThreads}, strands, results));
    if constexpr (sizeof(typename Op::Value) <= 8)
        if (results.totals)
            return queue.launch(write_totals<typename Op::Uncoded>,
                                {lks_divide_up(strands.count, kThreads), kThreads}, results,
                                strands.count);
    return LKS_OK;
}

} // namespace

// Narrow elements would leave too few bytes in flight. To span warps takes two more launches, and
// an atomic that products and wide positions lack.
std::optional<lks_status> lks::try_reduce_strands(const Queue &queue, const axes_task &task)
{
    const Plan plan = plan_of(task, task.length);
    const int width = lks_width(task.in.across.type);
    if (plan.on_floats || plan.op == LKS_PROD || width < 4 || !Strands::are_long(task.in) ||
        Layout(task.in.along).is_transposed())
        return std::nullopt;
    const int64_t blocks = queue.gpu().multiprocessors * blocks_per_multiprocessor(width);
    const Strands strands(task.in, {1, blocks * kThreads, true});
    if (strands.seating.spans_blocks &&
        (task.count * task.length < 1 << 20 || (plan.op == LKS_ARGMAX && plan.wide)))
        return std::nullopt;

    const Results results = {coding_of(task.op, lks_type(task.in.across.type), plan),
                             Target::of(task.out.across), nullptr};
    return with_coded_fold(plan, results.coding, [&](auto op) -> lks_status {
        using Op = decltype(op);
        if constexpr (sizeof(typename Op::Raw) >= 4 && Op::kOp != LKS_PROD)
            return launch<Op>(queue, strands, results);
        __builtin_unreachable();
    });
}
