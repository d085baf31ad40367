// cuBLAS in its default mode, which does not use TF32.
#include "peer.h"

#include <cublas_v2.h>

static cublasHandle_t handle;

template <class T, class Gemm>
static cublasStatus_t multiply(const problem *p, Gemm gemm)
{
    const int n = p->row->n;
    const T one = 1, zero = 0, *a = data<const T>(p, IN), *b = a + int64_t(n) * n;
    cublasSetPointerMode(handle, CUBLAS_POINTER_MODE_HOST);
    return gemm(handle, CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, &one, b, n, a, n, &zero, data<T>(p, OUT),
                n); // column-major, so B comes first
}

template <class T, class Dot>
static cublasStatus_t dot(const problem *p, Dot function)
{
    cublasSetPointerMode(handle, CUBLAS_POINTER_MODE_DEVICE);
    return function(handle, int(p->row->n), data<const T>(p, IN), 1, data<const T>(p, EXTRA), 1,
                    data<T>(p, OUT));
}

static bool run(const problem *p)
{
    if (!(is(p, MATMUL) || is(p, DOT)) ||
        (!handle && cublasCreate(&handle) != CUBLAS_STATUS_SUCCESS))
        return false;
    const bool single = p->row->type == LKS_F32;
    const cublasStatus_t status =
        is(p, DOT) ? (single ? dot<float>(p, cublasSdot) : dot<double>(p, cublasDdot))
                   : (single ? multiply<float>(p, cublasSgemm) : multiply<double>(p, cublasDgemm));
    return status == CUBLAS_STATUS_SUCCESS;
}

static const char *version()
{
    return STRING_OF(CUBLAS_VER_MAJOR) "." STRING_OF(CUBLAS_VER_MINOR);
}

const peer peer_cublas = {"cuBLAS", GPU, run, version};
