// Tries whether the FP64 tensor cores compute a chain of fma in rising k, as matmul needs.
#include "core/digest.h"
#include "cuda/engine.h"
#include "cuda/memory.cuh"
#include "cuda/tensor_cores.cuh"

using namespace lks;

namespace
{

enum Kind {
    ORDINARY,
    SPREAD,
    SUBNORMAL_PRODUCTS,
    SUBNORMAL_FACTORS,
    HUGE_SUMS,
    SPECIAL,
    ZEROS,
    KINDS
};
enum Operand { A, B, C };
constexpr int kTrials = 16 * KINDS;

// An entry of this block's trial.
__device__ __noinline__ double entry(Operand operand, int row, int column)
{
    const uint64_t bits = lks_mix(((blockIdx.x * 3 + operand) * 16 + row) * 16 + column + 1);
    const double fraction = int64_t(bits) * 0x1p-63, sign = copysign(1.0, fraction);
    const int choice = bits % 64, power = operand == C ? 2 : 1;
    switch (blockIdx.x % KINDS) {
    case SPREAD: return ldexp(fraction, 2 * choice - 64);
    case SUBNORMAL_PRODUCTS: return ldexp(fraction, power * (-515 - choice / 2));
    case SUBNORMAL_FACTORS:
        return ldexp(fraction, operand == blockIdx.x / KINDS % 2 ? -1030 : 1000 * (operand != C));
    case HUGE_SUMS: return ldexp(fraction, power * 512);
    case SPECIAL:
        return sign * (choice == 0   ? INFINITY
                       : choice < 8  ? 0x1p1023
                       : choice < 24 ? 0x1p-1074
                                     : choice < 40);
    case ZEROS: return operand == B ? 0.0 : choice < 4 ? 0.0 : -0.0;
    default: return fraction;
    }
}

__device__ bool differ(double x, double y)
{
    return same_bits<uint64_t>(Element<double>::canonical(x)) !=
           same_bits<uint64_t>(Element<double>::canonical(y));
}

template <int K>
__device__ void try_shape(tensor_trial *trial)
{
    const int group = lane_id() / 4, member = lane_id() % 4;
    double a[K / 2], b[K / 4], sums[4];
    for (int i = 0; i < K / 2; i++)
        a[i] = entry(A, group + i % 2 * 8, member + i / 2 * 4);
    for (int i = 0; i < K / 4; i++)
        b[i] = entry(B, member + 4 * i, group);
    for (int i = 0; i < 4; i++)
        sums[i] = entry(C, group + i / 2 * 8, 2 * member + i % 2);
    __syncwarp();
    multiply_fragments<K>(a, b, sums);

    unsigned from_rising = 0, from_falling = 0;
    for (int i = 0; i < 4; i++) {
        const int row = group + i / 2 * 8, column = 2 * member + i % 2;
        double rising = entry(C, row, column), falling = rising;
#pragma unroll 1
        for (int k = 0; k < K; k++) {
            rising = fma(entry(A, row, k), entry(B, k, column), rising);
            falling = fma(entry(A, row, K - 1 - k), entry(B, K - 1 - k, column), falling);
        }
        from_rising += differ(sums[i], rising);
        from_falling += differ(sums[i], falling);
    }
    atomicAdd(&trial->from_rising, from_rising);
    atomicAdd(&trial->from_falling, from_falling);
}

__global__ void try_tensor_cores(tensor_trial *trial)
{
    if (blockIdx.y == 0)
        try_shape<4>(trial);
    else
        try_shape<8>(trial);
}

} // namespace

lks_status lks_cuda_try_tensor_cores(const resident *resident, tensor_trial *trial)
{
    const auto check = [](cudaError_t error) {
        return lks_cuda_check(error, "try the tensor cores");
    };
    tensor_trial *const counts = static_cast<tensor_trial *>(resident->arena.latest.plain);
    const cudaLaunchConfig_t config = {dim3(kTrials, 2),     dim3(kLanes), 0,
                                       resident->own_stream, nullptr,      0};
    LKS_TRY(check(cudaMemsetAsync(counts, 0, sizeof *counts, config.stream)));
    LKS_TRY(check(cudaLaunchKernelEx(&config, try_tensor_cores, counts)));
    LKS_TRY(check(
        cudaMemcpyAsync(trial, counts, sizeof *trial, cudaMemcpyDeviceToHost, config.stream)));
    return check(cudaStreamSynchronize(config.stream));
}
