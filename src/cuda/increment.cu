// Makes positions count from 1.
#include "cuda/launch.cuh"

using namespace lks;

namespace
{

constexpr int kThreads = 256, kInFlight = 8;

template <class W>
__global__ __launch_bounds__(kThreads) void increment(W *data, int64_t n)
{
    const int64_t first = int64_t(blockIdx.x) * kThreads * kInFlight + threadIdx.x;
    W words[kInFlight];
#pragma unroll
    for (int r = 0; r < kInFlight; r++)
        if (first + r * kThreads < n)
            words[r] = data[first + r * kThreads];
#pragma unroll
    for (int r = 0; r < kInFlight; r++)
        if (first + r * kThreads < n)
            data[first + r * kThreads] = words[r] + 1;
}

} // namespace

lks_status lks_cuda_increment(engine *engine, const increment_task *task)
{
    const auto launch = [&](auto word) {
        using W = decltype(word);
        return Queue(engine).launch(increment<W>,
                                    {lks_divide_up(task->n, kThreads * kInFlight), kThreads},
                                    static_cast<W *>(task->data), task->n);
    };
    return task->width == sizeof(uint32_t) ? launch(uint32_t()) : launch(uint64_t());
}
