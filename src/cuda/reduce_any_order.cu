// Reductions to which order is nothing. Each thread folds what comes its way, and the block that
// finishes last folds the blocks' results.
#include "cuda/any_order.cuh"
#include "cuda/grid_total.cuh"
#include "cuda/tile.cuh"

using namespace lks;

namespace
{

constexpr int kWarps = 16, kThreads = kWarps * kLanes;

// Positions need registers that would else hold loads in flight.
template <class Op>
constexpr int kResident = sizeof(typename Op::Value) > 8 ? 2 : 4;

template <class Op, class Raw = typename Op::Raw, class T = typename Op::Value>
__global__ __launch_bounds__(kThreads, kResident<Op>) void fold_elements(reduce_task task,
                                                                         Coding coding,
                                                                         GridTotal<Op, kWarps> grid)
{
    T total = Op::identity();
    for_each_element(static_cast<const Raw *>(task.in), task.n, [&](Raw raw, int64_t i) {
        total = Op::combine(total, Op::lift_raw(raw, i, coding));
    });
    grid.fold(total, [&](T all) {
        store_bits(task.out, lks_width(task.out_type), Op::result(all, 0, coding));
    });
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
        GridTotal<Op, kWarps> grid;
        LKS_TRY(grid.prepare(queue, blocks));
        return queue.launch(fold_elements<Op>, {blocks, kThreads}, task, coding, grid);
    });
}
