// Reductions to which order is nothing. Each thread folds what comes its way, and the block that
// finishes last folds the blocks' results.
#include "cuda/any_order.cuh"
#include "cuda/flat.cuh"
#include "cuda/memory.cuh"
#include "cuda/tile.cuh"

using namespace lks;

namespace
{

constexpr int kWarps = 16, kThreads = kWarps * kLanes;

// Positions need registers that would else hold loads in flight.
template <class Op>
constexpr int kResident = sizeof(typename Op::Value) > 8 ? 2 : 4;

// In warp 0.
template <class Op, class T>
__device__ T total_of_block(T value)
{
    __shared__ T warp_totals[kWarps];
    const LaneTree<Op> lanes(value);
    if (lane_id() == 0)
        warp_totals[warp_id()] = lanes.total;
    __syncthreads();
    return LaneTree<Op, kWarps>(warp_totals[lane_id() % kWarps]).total;
}

template <class Op, class Raw = typename Op::Raw, class T = typename Op::Value>
__global__ __launch_bounds__(kThreads, kResident<Op>) void fold_elements(reduce_task task,
                                                                         Coding coding,
                                                                         workspace scratch)
{
    T total = Op::identity();
    for_each_element(static_cast<const Raw *>(task.in), task.n, [&](Raw raw, int64_t i) {
        total = Op::combine(total, Op::lift_raw(raw, i, coding));
    });
    total = total_of_block<Op>(total);

    if (gridDim.x > 1) {
        T *const totals = static_cast<T *>(scratch.plain);
        if (threadIdx.x == 0)
            totals[blockIdx.x] = total;
        if (!is_last_block(scratch.counter))
            return;
        total = Op::identity();
        for (unsigned i = threadIdx.x; i < gridDim.x; i += kThreads)
            total = Op::combine(total, load_shared_by_blocks(totals + i));
        total = total_of_block<Op>(total);
    }
    if (threadIdx.x == 0)
        store_bits(task.out, lks_width(task.out_type), Op::result(total, 0, coding));
}

} // namespace

lks_status lks::reduce_in_any_order(const Queue &queue, const reduce_task &task)
{
    const Plan plan = plan_of(task.op, task.in_type, task.out_type, task.n);
    const Coding coding = coding_of(task.op, task.in_type, plan);
    return with_coded_fold(plan, coding, [&](auto op) {
        using Op = decltype(op);
        const int64_t blocks = queue.resident_blocks(
            task.n, 4 * kThreads * Vector<typename Op::Raw>::kSize, kResident<Op>);
        workspace scratch = {};
        if (blocks > 1)
            LKS_TRY(queue.workspace(0, blocks * sizeof(typename Op::Value), &scratch));
        return queue.launch(fold_elements<Op>, {blocks, kThreads}, task, coding, scratch);
    });
}
