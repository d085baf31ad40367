// Which kernel a flat reduction or a dot goes to.
#include "core/layout.h"
#include "cuda/flat.cuh"
#include "cuda/segments.cuh"

using namespace lks;

lks_status lks_cuda_reduce(engine *engine, const reduce_task *task)
{
    const Queue queue(engine);
    if (lks_is_exact(task->op))
        return sum_exactly(queue, *task);
    if (lks_order_matters(task->op, task->in_type))
        return reduce_by_tree(queue, *task);
    return reduce_in_any_order(queue, *task);
}

// Any other dot than that of two like vectors of floats is one long row.
lks_status lks_cuda_dot(engine *engine, const dot_task *task)
{
    const Queue queue(engine);
    if (lks_is_float(task->type) && task->x.type == task->y.type && lks_is_contiguous(&task->x) &&
        lks_is_contiguous(&task->y))
        return (task->op == LKS_SUM ? dot_by_tree : dot_exactly)(queue, *task);

    SegmentJob job = {};
    job.plan = plan_of(task->op, task->type, task->type, task->n);
    job.is_dot = true;
    job.cuts = Cuts::of_rows(1, task->n);
    job.in = Source::of(task->x, LKS_SUM, job.plan);
    job.factors = Source::of(task->y, LKS_SUM, job.plan);
    job.out = Target::of(lks_scalar(task->out, task->type));
    return reduce_segments(queue, job);
}
