// Segments by offsets and by parents. Parents become offsets, for as many segments at a time as the
// limit on scratch allows.
#include "cuda/segments.cuh"

using namespace lks;

namespace
{

constexpr int kThreads = 256, kInFlight = 4;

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
    const auto probe = [&](const Search &search) {
        return search.probe([&](int64_t i) { return lks_position_at(task.cuts, i); });
    };
    Search from = {0, *low > 0 ? task.n : 0}, to = {task.n, 0};
    if (*high < task.count)
        to = {0, task.n};
    while (from.left > 0 || to.left > 0) {
        const int64_t near_low = probe(from), near_high = probe(to);
        from.narrow(near_low >= *low);
        to.narrow(near_high >= *high);
    }
    *low = from.first;
    *high = to.first;
}

// Each element is the start of the segments after the parent in front of it, up to its own. So is
// the end of the batch, of those that are left.
template <class Offset>
__global__ __launch_bounds__(kThreads) void write_offsets(segments_task task, Batch<Offset> batch,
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

    const int64_t stride = int64_t(gridDim.x) * kThreads * kInFlight;
    for (int64_t first = low + (int64_t(blockIdx.x) * kThreads + warp_id() * kLanes) * kInFlight;
         first <= high; first += stride) {
        int64_t previous[kInFlight], parent[kInFlight];
#pragma unroll
        for (int r = 0; r < kInFlight; r++) {
            const int64_t i = first + r * kLanes + lane_id();
            previous[r] = i > 0 && i <= high ? lks_position_at(task.cuts, i - 1) : -1;
            parent[r] = i < high ? lks_position_at(task.cuts, i) : i == high ? batch.end : -1;
        }
#pragma unroll
        for (int r = 0; r < kInFlight; r++) {
            const int64_t i = first + r * kLanes + lane_id();
            const data_fault fault =
                lks_parent_fault(task.cuts.type, i, previous[r], parent[r], task.count);
            const bool is_bad = i < high && fault.kind != NO_FAULT;
            if (is_bad)
                report_fault(report, fault);
            if (__any_sync(kAllLanes, is_bad))
                return;

            const int64_t from = lks_max(lks_min(previous[r], batch.end) + 1, batch.first);
            const int count = lks_max(0, lks_min(parent[r], batch.end) + 1 - from);
            Offset *const own = batch.offsets + (from - batch.first);
            if (count <= kLanes)
                for (int k = 0; k < count; k++)
                    own[k] = i;
            for (unsigned gaps = __ballot_sync(kAllLanes, count > kLanes); gaps; gaps &= gaps - 1) {
                const int owner = __ffs(gaps) - 1;
                const int start = __shfl_sync(kAllLanes, int(from - batch.first), owner);
                const int end = start + __shfl_sync(kAllLanes, count, owner);
                for (int k = start + lane_id(); k < end; k += kLanes)
                    batch.offsets[k] = i - lane_id() + owner;
            }
        }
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
    job.cuts.offsets = {sizeof(Offset) == 4 ? LKS_U32 : LKS_I64, batch.offsets};
    const int64_t blocks = queue.resident_blocks(task.n + 1, kThreads * kInFlight, 4);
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
    job->cuts = {task.cuts, task.count, 0, task.n, 0, nullptr};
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
