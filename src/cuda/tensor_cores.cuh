// The FP64 tensor cores' instructions. On an H100 each is a chain of fma in rising k. Nothing
// promises that, so tensor_trial.cu tries them on each device.
#pragma once

#include "cuda/tree.cuh"

namespace lks
{

// Adds the product of 16 x K and K x 8 fragments to 16 x 8 sums. With g = lane / 4 and t = lane %
// 4, a lane holds
//   a[i] = A[g + i % 2 * 8][t + i / 2 * 4], b[i] = B[t + 4 i][g], sums[i] = C[g + i / 2 * 8][2 t +
//   i % 2].
template <int K>
__device__ void multiply_fragments([[maybe_unused]] const double *a,
                                   [[maybe_unused]] const double *b, [[maybe_unused]] double *sums)
{
    static_assert(K == 4 || K == 8);
#if __CUDA_ARCH__ >= 900
    if constexpr (K == 4)
        asm volatile("mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64 "
                     "{%0,%1,%2,%3}, {%4,%5}, {%6}, {%0,%1,%2,%3};"
                     : "+d"(sums[0]), "+d"(sums[1]), "+d"(sums[2]), "+d"(sums[3])
                     : "d"(a[0]), "d"(a[1]), "d"(b[0]));
    else
        asm volatile("mma.sync.aligned.m16n8k8.row.col.f64.f64.f64.f64 "
                     "{%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
                     : "+d"(sums[0]), "+d"(sums[1]), "+d"(sums[2]), "+d"(sums[3])
                     : "d"(a[0]), "d"(a[1]), "d"(a[2]), "d"(a[3]), "d"(b[0]), "d"(b[1]));
#elif __CUDA_ARCH__ >= 800
#pragma unroll
    for (int i = 0; i < K / 2; i++)
        asm volatile("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0,%1}, {%2}, {%3}, {%0,%1};"
                     : "+d"(sums[i % 2 * 2]), "+d"(sums[i % 2 * 2 + 1])
                     : "d"(a[i]), "d"(b[i / 2]));
#endif
}

} // namespace lks
