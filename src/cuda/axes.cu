// Lines go to the kernels of columns if neighbouring lines are nearer in memory than a line's own
// elements. Others are rows, which are segments of one length. Short lines have a kernel to
// themselves.
#include "cuda/columns.cuh"
#include "cuda/segments.cuh"
#include "cuda/short_lines.cuh"

#include <stdlib.h>

using namespace lks;

namespace
{

// Exact sums have no kernel for short lines, and a band of shorter columns would be nearly empty.
constexpr int kShortestExactColumn = 9;

int64_t innermost_step(const lks_array &view)
{
    return llabs(view.stride[view.rank - 1]);
}

bool lie_side_by_side(const axes_task &task)
{
    const int64_t across = innermost_step(task.in.across);
    return task.count > 1 && across > 0 && across < innermost_step(task.in.along);
}

bool are_short(const axes_task &task, int short_row)
{
    return task.count > 1 && task.length > 0 && !lks_is_exact(task.op) &&
           task.length < (lie_side_by_side(task) ? kShortColumn : short_row);
}

bool are_columns(const axes_task &task)
{
    return lie_side_by_side(task) && task.length >= kShortestExactColumn;
}

Plan plan_for(const axes_task &task, int64_t positions)
{
    return plan_of(task.op, lks_type(task.in.across.type), lks_type(task.out.across.type),
                   positions);
}

ColumnJob columns_of(const axes_task &task, bool scans)
{
    ColumnJob job = {};
    job.plan = plan_for(task, task.length);
    job.exclusive = task.exclusive;
    job.count = task.count;
    job.length = task.length;
    job.in = Source::of(task.in.along, task.op, job.plan);
    job.out = Target::of(task.out.along);
    job.in_across = Layout(task.in.across);
    job.out_across = Layout(task.out.across);
    job.splits_sectors =
        scans &&
        (uintptr_t(job.out.data) | innermost_step(task.out.along) * job.out.width) % 32 != 0;

    // A band keeps to the columns that touch, if those fill half its tile.
    const int64_t touching = task.in.across.shape[task.in.across.rank - 1];
    job.set_band(lks_min(touching, kLanes));
    if (2 * task.length <= job.tile_rows())
        job.set_band(lks_min(task.count, kLanes));
    return job;
}

SegmentJob rows_of(const axes_task &task, int64_t length)
{
    SegmentJob job = {};
    job.plan = plan_for(task, task.count * length);
    job.exclusive = task.exclusive;
    job.size = task.count * task.length;
    job.cuts = Cuts::of_rows(task.count, length);
    job.in = Source::of(task.in.along, task.op, job.plan);
    job.in.layout.put_outside(task.in.across);
    job.out = Target::of(task.out.along);
    job.out.layout.put_outside(task.out.across);
    return job;
}

// Parts the axes of some lines into those of a sweep and those of the sweeps' starts.
void lay_out(const lines &lines, Order order, Layout *sweep, Layout *starts)
{
    *sweep = Layout(order == Order::kLayers ? lines.across : lines.along);
    if (order == Order::kRows)
        sweep->put_outside(lines.across);
    else
        *starts = Layout(order == Order::kLayers ? lines.along : lines.across);
}

ShortLinesJob short_lines_of(const axes_task &task, bool scans)
{
    ShortLinesJob job = {};
    job.plan = plan_for(task, task.length);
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

} // namespace

lks_status lks_cuda_reduce_axes(engine *engine, const axes_task *task)
{
    const Queue queue(engine);
    if (are_short(*task, kShortRow<false>))
        return reduce_short_lines(queue, short_lines_of(*task, false));
    return are_columns(*task) ? reduce_columns(queue, columns_of(*task, false))
                              : reduce_segments(queue, rows_of(*task, task->length));
}

lks_status lks_cuda_scan_axis(engine *engine, const axes_task *task)
{
    const Queue queue(engine);
    if (are_short(*task, kShortRow<true>))
        return scan_short_lines(queue, short_lines_of(*task, true));
    return are_columns(*task) ? scan_columns(queue, columns_of(*task, true))
                              : scan_segments(queue, rows_of(*task, task->outputs));
}
