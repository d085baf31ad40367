// The nodes of a part of a longer sequence. Contiguous floats have a kernel for that. Plain columns
// take a launch for each node, and in anything else the nodes of all lines are segments.
#include "core/layout.h"
#include "core/nodes.h"
#include "cuda/flat.cuh"
#include "cuda/segments.cuh"

using namespace lks;

namespace
{

// A thread takes a line, and the one behind the last gives their end.
__global__ void write_offsets(int64_t position, int64_t length, int64_t lines, int nodes,
                              int64_t *offsets)
{
    const int64_t line = int64_t(blockIdx.x) * blockDim.x + threadIdx.x;
    int64_t first = 0;
    for (int64_t i = line * nodes; i <= lines * nodes && first < length; i++) {
        offsets[i] = line * length + first;
        first += lks_node_size(position + first, position + length);
    }
}

lks_status reduce_as_segments(const Queue &queue, const nodes_task &task)
{
    constexpr int kThreads = 128;
    const axes_task &lines = task.lines;
    const int nodes = lks_count_nodes(task.position, task.position + lines.length);
    SegmentJob job = rows_of(lines, lines.length);
    if (task.factor.type) {
        const lks_type type = lks_type(lines.out.across.type);
        job.is_dot = true;
        job.plan = plan_of(LKS_SUM, type, type, lines.length);
        job.in = Source::of(lines.in.along, LKS_SUM, job.plan);
        job.factors = Source::of(task.factor, LKS_SUM, job.plan);
    }
    lks_array along = lks_vector(lines.out.across.data, lines.out.across.type, nodes);
    along.stride[0] = lines.count;
    job.out = Target::of(along);
    job.out.layout.put_outside(lines.out.across);

    int64_t *offsets;
    LKS_TRY(queue.take(lines.count * nodes + 1, &offsets));
    job.cuts = Cuts::of_offsets({LKS_I64, offsets, 0}, lines.count * nodes, job.size, nullptr);
    LKS_TRY(lks_cuda_report(queue.engine(), &job.cuts.report));
    LKS_TRY(queue.launch(write_offsets, {lines.count / kThreads + 1, kThreads}, task.position,
                         lines.length, lines.count, nodes, offsets));
    return reduce_segments(queue, job);
}

lks_status reduce_in_turn(engine *engine, const nodes_task &task)
{
    const auto advance = [](lines *moved, int64_t elements) {
        moved->along.data = moved->across.data =
            static_cast<char *>(moved->across.data) + elements * lks_width(moved->across.type);
    };
    const int64_t end = task.position + task.lines.length;
    axes_task node = task.lines;
    for (int64_t begin = task.position; begin < end; begin += node.length) {
        node.in.along.shape[0] = node.length = lks_node_size(begin, end);
        LKS_TRY(lks_cuda_reduce_axes(engine, &node));
        advance(&node.in, node.length * node.in.along.stride[0]);
        advance(&node.out, node.count);
    }
    return LKS_OK;
}

} // namespace

lks_status lks_cuda_reduce_nodes(engine *engine, const nodes_task *task)
{
    const Queue queue(engine);
    const lines &in = task->lines.in;
    const lks_array &factor = task->factor;
    if (lks_is_flat(&in) &&
        (!factor.type || (factor.type == in.along.type && lks_is_contiguous(&factor))))
        return nodes_by_tree(queue, *task);
    return in.along.rank == 1 && lks_lie_side_by_side(&in.across, &in.along)
               ? reduce_in_turn(engine, *task)
               : reduce_as_segments(queue, *task);
}
