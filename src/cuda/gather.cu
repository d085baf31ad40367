// Gather: a thread for each word of the output. Contiguous entries move in the widest words that
// their size and alignment allow.
#include "cuda/fault.cuh"
#include "cuda/launch.cuh"
#include "cuda/layout.cuh"
#include "cuda/types.cuh"

using namespace lks;

namespace
{

constexpr int kThreads = 256, kInFlight = 4;

struct GatherJob {
    positions indices;
    int64_t count, entries;
    int64_t words;  // of an entry; with none, only the indices are checked
    int64_t stride; // between entries, in bytes
    const char *in;
    Layout entry;
    void *out;
    data_fault *report;

    __host__ __device__ int64_t steps() const { return count * lks_max(words, 1); }
};

template <class W>
__global__ __launch_bounds__(kThreads) void gather_words(const __grid_constant__ GatherJob job)
{
    const int64_t first = int64_t(blockIdx.x) * kThreads * kInFlight + threadIdx.x;
    int64_t at[kInFlight], index[kInFlight];
    W words[kInFlight];
    bool moves[kInFlight];
#pragma unroll
    for (int r = 0; r < kInFlight; r++) {
        const uint64_t step = first + r * kThreads;
        at[r] = job.words > 1 ? step / job.words : step;
        index[r] = at[r] < job.count ? lks_position_at(job.indices, at[r]) : 0;
    }
#pragma unroll
    for (int r = 0; r < kInFlight; r++) {
        const bool inside = uint64_t(index[r]) < uint64_t(job.entries);
        if (at[r] < job.count && !inside)
            report_fault(job.report, lks_index_fault(job.indices, at[r], index[r], job.entries));
        moves[r] = at[r] < job.count && inside && job.words > 0;
        if (moves[r])
            words[r] = __ldg(reinterpret_cast<const W *>(
                job.in + index[r] * job.stride +
                job.entry.offset_of(first + r * kThreads - at[r] * job.words)));
    }
#pragma unroll
    for (int r = 0; r < kInFlight; r++)
        if (moves[r])
            __stcs(static_cast<W *>(job.out) + first + r * kThreads, words[r]);
}

} // namespace

lks_status lks_cuda_gather(engine *engine, const gather_task *task)
{
    const Queue queue(engine);
    int width = lks_width(task->entry.type);
    GatherJob job = {task->indices,
                     task->count,
                     task->entries,
                     task->size,
                     task->stride * width,
                     static_cast<const char *>(task->entry.data),
                     Layout(task->entry),
                     task->out,
                     nullptr};
    if (job.entry.is_contiguous(width)) {
        const uint64_t bytes = job.words * width;
        width =
            1 << __builtin_ctzll(16 | bytes | job.stride | uintptr_t(job.in) | uintptr_t(job.out));
        job.words = bytes / width;
        lks_array words = lks_vector(job.in, LKS_U8, job.words);
        words.stride[0] = width;
        job.entry = Layout(words);
    }
    LKS_TRY(lks_cuda_report(engine, &job.report));
    const auto launch = [&](auto word) {
        return queue.launch(gather_words<decltype(word)>,
                            {lks_divide_up(job.steps(), kThreads * kInFlight), kThreads}, job);
    };
    return width == 16 ? launch(uint4()) : with_word(width, launch);
}
