// Lines go to the kernels of columns if neighbouring lines are nearer in memory than a line's own
// elements. Others are rows, which are segments of one length. Short lines have kernels to
// themselves, and so have long ones if their order does not matter.
#include "core/layout.h"
#include "cuda/columns.cuh"
#include "cuda/exact.cuh"
#include "cuda/segments.cuh"
#include "cuda/short_lines.cuh"
#include "cuda/strands.cuh"

using namespace lks;

namespace
{

bool lie_side_by_side(const axes_task &task)
{
    return lks_lie_side_by_side(&task.in.across, &task.in.along);
}

bool are_short(const axes_task &task, int short_column, int short_row)
{
    return task.count > 1 && task.length > 0 &&
           task.length < (lie_side_by_side(task) ? short_column : short_row);
}

bool are_columns(const axes_task &task)
{
    return lie_side_by_side(task) && task.length > 0;
}

ColumnJob columns_of(const axes_task &task, bool scans)
{
    ColumnJob job = {};
    job.plan = plan_of(task, task.length);
    job.exclusive = task.exclusive;
    job.count = task.count;
    job.length = task.length;
    job.in = Source::of(task.in.along, task.op, job.plan);
    job.out = Target::of(task.out.along);
    job.in_across = Layout(task.in.across);
    job.out_across = Layout(task.out.across);
    job.splits_sectors =
        scans &&
        (uintptr_t(job.out.data) | lks_last_step(&task.out.along) * job.out.width) % 32 != 0;
    job.touching = task.in.across.shape[task.in.across.rank - 1];
    return job;
}

Layout rows_in_order(const lines &lines)
{
    Layout layout(lines.along);
    layout.put_outside(lines.across);
    return layout;
}

// Parts the axes of some lines into those of a sweep and those of the sweeps' starts.
void lay_out(const lines &lines, Order order, Layout *sweep, Layout *starts)
{
    if (order == Order::kRows) {
        *sweep = rows_in_order(lines);
    } else {
        *sweep = Layout(order == Order::kLayers ? lines.across : lines.along);
        *starts = Layout(order == Order::kLayers ? lines.along : lines.across);
    }
}

ShortLinesJob short_lines_of(const axes_task &task, bool scans)
{
    ShortLinesJob job = {};
    job.plan = plan_of(task, task.length);
    job.order = !lie_side_by_side(task)               ? Order::kRows
                : task.length * task.length <= kLanes ? Order::kLayers
                                                      : Order::kBands;
    job.exclusive = task.exclusive;
    job.count = task.count;
    job.length = task.length;
    job.in = Source::of(task.in.across, task.op, job.plan);
    job.out = Target::of(task.out.across);
    lay_out(task.in, job.order, &job.in.layout, &job.in_starts);
    if (scans)
        lay_out(task.out, job.order, &job.out.layout, &job.out_starts);
    return job;
}

lks_status sum_lines_exactly(const Queue &queue, const axes_task &task)
{
    if (task.op == LKS_SUM_EXACT && are_short(task, kShortExactColumn, kShortExactRow))
        return sum_short_lines_exactly(queue, short_lines_of(task, false));
    return are_columns(task) || Strands::are_long(task.in)
               ? sum_strands_exactly(queue, task)
               : sum_segments_exactly(queue, rows_of(task, task.length));
}

} // namespace

SegmentJob lks::rows_of(const axes_task &task, int64_t length)
{
    SegmentJob job = {};
    job.plan = plan_of(task, task.count * length);
    job.exclusive = task.exclusive;
    job.size = task.count * task.length;
    job.cuts = Cuts::of_rows(task.count, length);
    job.in = Source::of(task.in.along, task.op, job.plan);
    job.in.layout = rows_in_order(task.in);
    job.out = Target::of(task.out.along);
    job.out.layout = rows_in_order(task.out);
    return job;
}

lks_status lks_cuda_reduce_axes(engine *engine, const axes_task *task)
{
    const Queue queue(engine);
    if (lks_is_exact(task->op))
        return sum_lines_exactly(queue, *task);
    if (const std::optional<lks_status> status = try_reduce_strands(queue, *task))
        return *status;
    if (are_short(*task, kShortColumn, kShortRow<false>))
        return reduce_short_lines(queue, short_lines_of(*task, false));
    return are_columns(*task) ? reduce_columns(queue, columns_of(*task, false))
                              : reduce_segments(queue, rows_of(*task, task->length));
}

lks_status lks_cuda_scan_axis(engine *engine, const axes_task *task)
{
    const Queue queue(engine);
    if (are_short(*task, kShortColumn, kShortRow<true>))
        return scan_short_lines(queue, short_lines_of(*task, true));
    return are_columns(*task) ? scan_columns(queue, columns_of(*task, true))
                              : scan_segments(queue, rows_of(*task, task->outputs));
}
