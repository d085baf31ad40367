// Scratch and kernel launches on the call's stream.
#pragma once

#include "cuda/engine.h"

namespace lks
{

// In device code, the `architecture` of struct gpu.
#ifdef __CUDA_ARCH__
constexpr int kCompiledFor = __CUDA_ARCH__ / 10;
#else
constexpr int kCompiledFor = 0;
#endif

struct Grid {
    int64_t blocks;
    int threads;
    size_t shared_bytes = 0;
};

// The scratch that a reduction or a scan may plan with, which leaves room for the resident one.
inline int64_t spare_scratch(int64_t input_bytes)
{
    return (2 << 20) + input_bytes / 100;
}

class Queue
{
public:
    explicit Queue(struct engine *engine) : cuda(lks_cuda_of(engine)) {}

    struct engine *engine() const { return &cuda->base; }
    const struct gpu &gpu() const { return *cuda->gpu; }

    template <class T>
    lks_status take(int64_t count, T **scratch) const
    {
        void *data = nullptr;
        const lks_status status = engine()->backend->take(engine(), count * sizeof(T), &data);
        *scratch = static_cast<T *>(data);
        return status;
    }

    lks_status workspace(size_t tagged_bytes, size_t plain_bytes, struct workspace *scratch) const
    {
        return lks_cuda_workspace(engine(), (tagged_bytes + 15) / 16 * 16, plain_bytes, scratch);
    }

    template <class T>
    lks_status zero(T *data, int64_t count) const
    {
        return lks_cuda_check(cudaMemsetAsync(data, 0, count * sizeof(T), cuda->stream),
                              "clear memory");
    }

    lks_status copy(const void *from, void *to, int64_t bytes) const
    {
        return engine()->backend->transfer(engine(), from, to, bytes);
    }

    // The blocks for a grid-stride loop: one for each `share` of n, but no more than run at once.
    int64_t resident_blocks(int64_t n, int64_t share, int per_multiprocessor) const
    {
        return lks_min(lks_divide_up(lks_max(n, 1), share),
                       gpu().multiprocessors * per_multiprocessor);
    }

    template <class... Parameters, class... Arguments>
    lks_status launch(void (*kernel)(Parameters...), Grid grid, Arguments... arguments) const
    {
        if (grid.blocks > INT32_MAX)
            return LKS_REFUSE("the operands need %lld blocks, more than a GPU launch has",
                              (long long)grid.blocks);
        if (grid.shared_bytes + STATIC_SHARED_BYTES > DEFAULT_SHARED_BYTES)
            LKS_TRY(lks_cuda_allow_shared(&gpu(), reinterpret_cast<const void *>(kernel)));
        cudaLaunchConfig_t config = {};
        config.gridDim = dim3(grid.blocks);
        config.blockDim = dim3(grid.threads);
        config.dynamicSmemBytes = grid.shared_bytes;
        config.stream = cuda->stream;
        return lks_cuda_check(cudaLaunchKernelEx(&config, kernel, arguments...), "launch a kernel");
    }

private:
    cuda_engine *cuda;
};

} // namespace lks
