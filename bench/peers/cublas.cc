// cuBLAS in its default mode, which does not use TF32.
#include "peer.h"

#include <cublas_v2.h>

#include <type_traits>

static bool run(const problem *p)
{
    static cublasHandle_t handle;
    if (p->row->kind != MATMUL || (!handle && cublasCreate(&handle) != CUBLAS_STATUS_SUCCESS))
        return false;
    return with_floats(p, [&](auto *a, auto *c) {
        const int n = p->row->n;
        const std::remove_reference_t<decltype(*c)> one = 1, zero = 0;
        const auto multiply = [&](auto gemm) { // column-major, so B comes first
            return gemm(handle, CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, &one, a + int64_t(n) * n, n, a,
                        n, &zero, c, n) == CUBLAS_STATUS_SUCCESS;
        };
        if constexpr (sizeof one == sizeof(float))
            return multiply(cublasSgemm);
        else
            return multiply(cublasDgemm);
    });
}

static const char *version()
{
    return STRING_OF(CUBLAS_VER_MAJOR) "." STRING_OF(CUBLAS_VER_MINOR);
}

const peer peer_cublas = {"cuBLAS", GPU, run, version};
