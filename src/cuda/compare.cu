// A thread reads a vector of each array, and measures their elements only if the bits differ.
#include "core/difference.h"
#include "cuda/feed.cuh"
#include "cuda/grid_total.cuh"

using namespace lks;

namespace
{

constexpr int kWarps = 16, kThreads = kWarps * kLanes, kResident = 2, kInFlight = 2;

struct Merge {
    using Value = lks_difference;
    LKS_INLINE Value combine(Value a, Value b) { return lks_merge_differences(a, b); }
    LKS_INLINE Value identity() { return lks_no_difference(); }
};

// What a thread has found. It meets positions in rising order.
template <class T>
struct Findings {
    using elem = T;
    using elem_bits = Word<sizeof(T)>;
#include "core/operators_tmpl.h"

#include "core/difference_tmpl.h"

    int64_t count = 0, first = -1, widest_gap = 0;
    elem_bits most_steps = 0;

    template <int N>
    __device__ void measure(const T *a, const T *b, int64_t position)
    {
        unsigned differing = 0;
#pragma unroll
        for (int j = 0; j < N; j++) {
            const elem_bits steps = steps_between(a[j], b[j]);
            differing |= unsigned(steps != 0) << j;
            most_steps = steps > most_steps ? steps : most_steps;
            widest_gap = lks_max(widest_gap, gap_between(a[j], b[j]));
        }
        if (count == 0 && differing)
            first = position + __ffs(differing) - 1;
        count += __popc(differing);
    }

    __device__ lks_difference total() const
    {
        return difference_of(count, first, most_steps, widest_gap);
    }
};

template <class T>
__global__ __launch_bounds__(kThreads,
                             kResident) void compare_elements(Feed<T, T, true> pairs, int64_t n,
                                                              GridTotal<Merge, kWarps> grid,
                                                              lks_difference *out)
{
    constexpr int V = Vector<T>::kSize;
    const int64_t thread = int64_t(blockIdx.x) * kThreads + threadIdx.x;
    const int64_t stride = int64_t(gridDim.x) * kThreads * V, whole = n - n % V;
    Findings<T> findings;
    const auto sweep = [&](auto aligned) {
        for (int64_t i = thread * V; i < whole; i += kInFlight * stride) {
            typename Feed<T, T, true>::Group groups[kInFlight] = {};
#pragma unroll
            for (int r = 0; r < kInFlight; r++)
                if (i + r * stride < whole)
                    groups[r] = pairs.template group_at<aligned>(i + r * stride);
#pragma unroll
            for (int r = 0; r < kInFlight; r++) {
                const Vector<T> *both = groups[r].vectors;
                const uint4 x = same_bits<uint4>(both[0]), y = same_bits<uint4>(both[1]);
                if ((x.x ^ y.x) | (x.y ^ y.y) | (x.z ^ y.z) | (x.w ^ y.w))
                    findings.template measure<V>(both[0].at, both[1].at, i + r * stride);
            }
        }
    };
    pairs.is_aligned() ? sweep(std::true_type()) : sweep(std::false_type());
    if (const int64_t i = whole + thread; i < n)
        findings.template measure<1>(pairs.arrays[0] + i, pairs.arrays[1] + i, i);
    grid.fold(findings.total(), [&](lks_difference total) { *out = total; });
}

} // namespace

lks_status lks_cuda_compare(engine *engine, const compare_task *task)
{
    const Queue queue(engine);
    return with_type(task->type, [&](auto x) {
        using T = decltype(x);
        const Feed<T, T, true> pairs = {
            {static_cast<const T *>(task->a), static_cast<const T *>(task->b)}};
        const int64_t blocks =
            queue.resident_blocks(task->n, kInFlight * kThreads * Vector<T>::kSize, kResident);
        GridTotal<Merge, kWarps> grid;
        LKS_TRY(grid.prepare(queue, blocks));
        return queue.launch(compare_elements<T>, {blocks, kThreads}, pairs, task->n, grid,
                            task->out);
    });
}
