// cuBLAS in its default mode, which does not use TF32.
#include "blas.h"

#include <cublas_v2.h>

static cublasHandle_t handle;

static bool start()
{
    return handle || cublasCreate(&handle) == CUBLAS_STATUS_SUCCESS;
}

static cublasOperation_t operation(bool transposed)
{
    return transposed ? CUBLAS_OP_T : CUBLAS_OP_N;
}

template <class T>
static cublasStatus_t multiply_vector(const matrix_vector &v, const T *in, T *out)
{
    const T one = 1, zero = 0;
    const bool by_rows = !v.matrix.transposed;
    return routine_for(out, cublasSgemv, cublasDgemv)(
        handle, operation(by_rows), by_rows ? v.depth : v.outputs, by_rows ? v.outputs : v.depth,
        &one, in + v.matrix.first, v.matrix.leading, in + v.x_first, 1, &zero, out, 1);
}

// cuBLAS stores by columns, so B comes first.
template <class T>
static cublasStatus_t multiply_matrices(const product &p, const T *in, T *out)
{
    const T one = 1, zero = 0, *a = in + p.a.first, *b = in + p.b.first;
    const cublasOperation_t on_a = operation(p.a.transposed), on_b = operation(p.b.transposed);
    if (p.batch == 1)
        return routine_for(out, cublasSgemm, cublasDgemm)(handle, on_b, on_a, p.n, p.m, p.k, &one,
                                                          b, p.b.leading, a, p.a.leading, &zero,
                                                          out, p.n);
    return routine_for(out, cublasSgemmStridedBatched, cublasDgemmStridedBatched)(
        handle, on_b, on_a, p.n, p.m, p.k, &one, b, p.b.leading, p.b.batch_stride, a, p.a.leading,
        p.a.batch_stride, &zero, out, p.n, p.m * p.n, p.batch);
}

static bool multiply(const problem *p, const product &shape)
{
    return start() && with_floats(p, [&](auto *in, auto *out) {
               cublasSetPointerMode(handle, CUBLAS_POINTER_MODE_HOST);
               return (has_vector(shape)
                           ? multiply_vector(matrix_vector_of(shape), in, out)
                           : multiply_matrices(shape, in, out)) == CUBLAS_STATUS_SUCCESS;
           });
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
    if (p->row->kind == MATMUL)
        return multiply(p, product_of(p->row));
    if (!is(p, DOT) || !start())
        return false;
    return (p->row->type == LKS_F32 ? dot<float>(p, cublasSdot) : dot<double>(p, cublasDdot)) ==
           CUBLAS_STATUS_SUCCESS;
}

// A dense batch that shares B is also one tall product.
static bool run_stacked(const problem *p)
{
    if (!is(p, MATMUL, SHARED))
        return false;
    product shape = product_of(p->row);
    shape.m *= shape.batch;
    shape.batch = 1;
    return multiply(p, shape);
}

static const char *version()
{
    return STRING_OF(CUBLAS_VER_MAJOR) "." STRING_OF(CUBLAS_VER_MINOR);
}

const peer peer_cublas = {"cuBLAS", GPU, run, version};
const peer peer_cublas_stacked = {"cuBLAS stacked", GPU, run_stacked, version};
