// Copies between any two layouts: each thread finds both addresses from a logical position.
#include "core/layout.h"
#include "cuda/launch.cuh"
#include "cuda/types.cuh"

using namespace lks;

namespace
{

constexpr int kThreads = 256;

template <class T>
__global__ __launch_bounds__(kThreads) void copy_strided(const __grid_constant__ lks_array in,
                                                         const __grid_constant__ lks_array out,
                                                         int64_t n)
{
    const int64_t stride = int64_t(gridDim.x) * kThreads;
    for (int64_t i = int64_t(blockIdx.x) * kThreads + threadIdx.x; i < n; i += stride)
        static_cast<T *>(out.data)[lks_offset_of(&out, i)] =
            static_cast<const T *>(in.data)[lks_offset_of(&in, i)];
}

} // namespace

lks_status lks_cuda_copy(engine *engine, const lks_array *in, const lks_array *out)
{
    const int64_t n = lks_size(in);
    const int width = lks_width(in->type);
    const Queue queue(engine);
    if (lks_is_contiguous(in) && lks_is_contiguous(out))
        return queue.copy(in->data, out->data, n * width);
    return with_word(width, [&](auto word) {
        return queue.launch(copy_strided<decltype(word)>,
                            {queue.resident_blocks(n, kThreads, 8), kThreads}, lks_merge_axes(in),
                            lks_merge_axes(out), n);
    });
}
