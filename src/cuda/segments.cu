// Segments by offsets and by parents. Parents become offsets, for as many segments at a time as the
// limit on scratch allows.
#include "cuda/fault.cuh"
#include "cuda/shares.cuh"

using namespace lks;

namespace
{

constexpr int kThreads = 256, kBlocksPerMultiprocessor = 5, kRows = 8;

// The offsets of the segments [first, end).
template <class Offset>
struct Batch {
    int64_t first, end;
    Offset *offsets;
};

// The first element whose parent is `segment` or a later one, for each of two segments. On bad
// parents too, the batches' elements follow each other and leave none out.
__device__ void find_elements(const segments_task &task, int64_t *low, int64_t *high)
{
    Search<kLanes> from = {0, *low > 0 ? task.n : 0}, to = {task.n, 0};
    if (*high < task.count)
        to = {0, task.n};
    search_twice(&from, *low, &to, *high,
                 [&](int64_t i) { return lks_position_at(task.cuts, lks_min(i, task.n - 1)); });
    *low = from.first;
    *high = to.first;
}

// Each element is the start of the segments after the parent in front of it, up to its own. So is
// the end of the batch, `high`, of those that are left. A warp takes 32 elements from `first` on,
// and returns whether their parents are sound.
template <class Offset>
__device__ bool write_row(const segments_task &task, const Batch<Offset> &batch, int64_t first,
                          int64_t high, data_fault *report)
{
    const int64_t i = first + lane_id();
    const int64_t previous = i > 0 && i <= high ? lks_position_at(task.cuts, i - 1) : -1;
    const int64_t parent = i < high ? lks_position_at(task.cuts, i) : i == high ? batch.end : -1;
    const data_fault fault = lks_parent_fault(task.cuts, i, previous, parent, task.count);
    const bool is_bad = i < high && fault.kind != NO_FAULT;
    if (__any_sync(kAllLanes, is_bad)) {
        if (is_bad)
            report_fault(report, fault);
        return false;
    }

    const auto entry_behind = [&](int64_t segment) {
        return int(lks_max(lks_min(segment, batch.end) + 1, batch.first) - batch.first);
    };
    const int from = entry_behind(previous), to = entry_behind(parent);
    if (to - from <= kLanes)
#pragma unroll 1
        for (int k = from; k < to; k++)
            batch.offsets[k] = i;
    for (unsigned gaps = __ballot_sync(kAllLanes, to - from > kLanes); gaps; gaps &= gaps - 1) {
        const int owner = __ffs(gaps) - 1, end = __shfl_sync(kAllLanes, to, owner);
#pragma unroll 1
        for (int k = __shfl_sync(kAllLanes, from, owner) + lane_id(); k < end; k += kLanes)
            batch.offsets[k] = first + owner;
    }
    return true;
}

// Bit r tells whether row r from `first` on has a parent other than the one in front of it.
template <class Parent>
__device__ unsigned changing_rows(const void *parents, int64_t first)
{
    const Parent *const own = static_cast<const Parent *>(parents) + first + lane_id();
    Parent previous[kRows], parent[kRows];
#pragma unroll
    for (int r = 0; r < kRows; r++) {
        previous[r] = __ldg(own + r * kLanes - 1);
        parent[r] = __ldg(own + r * kLanes);
    }
    unsigned rows = 0;
#pragma unroll
    for (int r = 0; r < kRows; r++)
        rows |= __any_sync(kAllLanes, previous[r] != parent[r]) << r;
    return rows;
}

template <class Offset>
__global__ __launch_bounds__(kThreads,
                             kBlocksPerMultiprocessor) void write_offsets(segments_task task,
                                                                          Batch<Offset> batch,
                                                                          data_fault *report)
{
    __shared__ int64_t bounds[2];
    if (warp_id() == 0) {
        int64_t low = batch.first, high = batch.end;
        find_elements(task, &low, &high);
        if (lane_id() < 2)
            bounds[lane_id()] = lane_id() == 0 ? low : high;
    }
    __syncthreads();
    const int64_t low = bounds[0], high = bounds[1];

    const int64_t stride = int64_t(gridDim.x) * kThreads * kRows;
    for (int64_t first = low + (int64_t(blockIdx.x) * kThreads + warp_id() * kLanes) * kRows;
         first <= high; first += stride) {
        unsigned rows = (1U << kRows) - 1;
        if (first > low && first + kRows * kLanes <= high)
            rows = lks_width(task.cuts.type) == 4 ? changing_rows<uint32_t>(task.cuts.data, first)
                                                  : changing_rows<uint64_t>(task.cuts.data, first);
        for (; rows; rows &= rows - 1)
            if (!write_row(task, batch, first + (__ffs(rows) - 1) * kLanes, high, report))
                return;
    }
}

template <class Offset>
lks_status reduce_by_parents(const Queue &queue, const segments_task &task, SegmentJob job,
                             int64_t result_bytes)
{
    const int64_t spare_bytes =
        (1 << 20) + task.n / 150 * (lks_width(task.in_type) + lks_width(task.cuts.type));
    const int64_t size = lks_min(task.count, lks_min(spare_bytes / sizeof(Offset), 1 << 30));
    Batch<Offset> batch = {0, 0, nullptr};
    LKS_TRY(queue.take(size + 1, &batch.offsets));
    job.cuts = Cuts::of_offsets({sizeof(Offset) == 4 ? LKS_U32 : LKS_I64, batch.offsets, 0}, size,
                                task.n, job.cuts.report);
    const int64_t blocks =
        queue.resident_blocks(task.n + 1, kThreads * kRows, kBlocksPerMultiprocessor);
    do {
        batch.first = batch.end;
        batch.end = lks_min(batch.first + size, task.count);
        job.cuts.count = batch.end - batch.first;
        LKS_TRY(
            queue.launch(write_offsets<Offset>, {blocks, kThreads}, task, batch, job.cuts.report));
        if (job.cuts.count > 0)
            LKS_TRY(reduce_segments(queue, job));
        job.out.data += job.cuts.count * result_bytes;
    } while (batch.end < task.count);
    return LKS_OK;
}

lks_status describe(const Queue &queue, const segments_task &task, const lks_array &out,
                    SegmentJob *job)
{
    *job = {};
    job->plan = plan_of(task.op, task.in_type, task.out_type, task.n);
    job->exclusive = task.exclusive;
    job->size = task.n;
    job->cuts = Cuts::of_offsets(task.cuts, task.count, task.n, nullptr);
    job->in = Source::of(lks_vector(task.in, task.in_type, task.n), task.op, job->plan);
    job->out = Target::of(out);
    return lks_cuda_report(queue.engine(), &job->cuts.report);
}

} // namespace

lks_status lks_cuda_reduce_segments(engine *engine, const segments_task *task)
{
    const Queue queue(engine);
    lks_array out = lks_vector(task->out, task->out_type, task->count);
    out.stride[0] = task->op == LKS_SUM_PARTIAL ? LKS_PARTIAL_WORDS : 1;
    SegmentJob job;
    LKS_TRY(describe(queue, *task, out, &job));
    if (!task->by_parents)
        return reduce_segments(queue, job);
    const int64_t result_bytes = out.stride[0] * job.out.width;
    return task->n <= UINT32_MAX ? reduce_by_parents<uint32_t>(queue, *task, job, result_bytes)
                                 : reduce_by_parents<int64_t>(queue, *task, job, result_bytes);
}

lks_status lks_cuda_scan_segments(engine *engine, const segments_task *task)
{
    const Queue queue(engine);
    SegmentJob job;
    LKS_TRY(describe(queue, *task, lks_vector(task->out, task->out_type, task->n), &job));
    return scan_segments(queue, job);
}
