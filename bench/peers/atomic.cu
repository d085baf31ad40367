// The histogram kernels that a CUDA programmer would write. Their float sums change from run to
// run.
#include "binning.h"

#include <algorithm>

constexpr int THREADS = 256, BLOCKS_A_MULTIPROCESSOR = 8;
constexpr size_t SHARED_BYTES = 48 << 10;

template <class Bin, class Weights, class Sum>
__device__ void add_share(Bin bin_of, Weights weights, int n, Sum *sums)
{
    for (int i = blockIdx.x * THREADS + threadIdx.x; i < n; i += gridDim.x * THREADS)
        if (const int bin = bin_of(i); bin >= 0)
            atomicAdd(&sums[bin], Sum(weights[i]));
}

template <class Bin, class Weights, class Sum>
__global__ void add_in_global(Bin bin_of, Weights weights, int n, Sum *sums)
{
    add_share(bin_of, weights, n, sums);
}

template <class Bin, class Weights, class Sum>
__global__ void add_in_shared(Bin bin_of, Weights weights, int n, Sum *sums)
{
    extern __shared__ uint64_t words[];
    Sum *mine = reinterpret_cast<Sum *>(words);
    for (int bin = threadIdx.x; bin < bin_of.bins; bin += THREADS)
        mine[bin] = 0;
    __syncthreads();
    add_share(bin_of, weights, n, mine);
    __syncthreads();
    for (int bin = threadIdx.x; bin < bin_of.bins; bin += THREADS)
        if (mine[bin] != 0)
            atomicAdd(&sums[bin], mine[bin]);
}

static int resident_blocks()
{
    static int multiprocessors;
    if (!multiprocessors)
        cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, 0);
    return multiprocessors * BLOCKS_A_MULTIPROCESSOR;
}

// Counts in few bins are left to CUB, since global atomics take far longer over them.
static bool run_global(const problem *p)
{
    return (p->row->weight_type || p->row->detail >= 1 << 16) &&
           with_even_bins(p, [&](auto bin_of, auto weights, auto *sums) {
               const int n = p->row->n;
               cudaMemsetAsync(sums, 0, bin_of.bins * sizeof *sums);
               add_in_global<<<(n + THREADS - 1) / THREADS, THREADS>>>(bin_of, weights, n, sums);
               return true;
           });
}

static bool run_shared(const problem *p)
{
    return p->row->weight_type && with_even_bins(p, [&](auto bin_of, auto weights, auto *sums) {
               const size_t bytes = bin_of.bins * sizeof *sums;
               if (bytes > SHARED_BYTES)
                   return false;
               const int n = p->row->n, blocks = std::min(resident_blocks(), n / bin_of.bins + 1);
               cudaMemsetAsync(sums, 0, bytes);
               add_in_shared<<<blocks, THREADS, bytes>>>(bin_of, weights, n, sums);
               return true;
           });
}

static const char *version()
{
    return "nvcc " STRING_OF(__CUDACC_VER_MAJOR__) "." STRING_OF(__CUDACC_VER_MINOR__);
}

const peer peer_atomic_global = {"atomicAdd", GPU, run_global, version};
const peer peer_atomic_shared = {"shared atomicAdd", GPU, run_shared, version};
