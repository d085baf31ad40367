// What the matmul peers share.
#ifndef LKS_BENCH_BLAS_H
#define LKS_BENCH_BLAS_H

#include "peer.h"
#include "product.h"

// y = M x for a product with a vector, where M has `outputs` rows and `depth` columns.
struct matrix_vector {
    int64_t outputs, depth, x_first;
    factor matrix;
};

inline matrix_vector matrix_vector_of(const product &p)
{
    if (p.n == 1)
        return {p.m, p.k, p.b.first, p.a};
    factor turned = p.b;
    turned.transposed = !turned.transposed;
    return {p.n, p.k, p.a.first, turned};
}

// Picks a routine by the type that `out` points to.
template <class T, class Single, class Double>
auto routine_for(T *, Single single, Double twice)
{
    if constexpr (sizeof(T) == sizeof(float))
        return single;
    else
        return twice;
}

// Calls multiply(a, b, c) for each matrix. Threads share a batch, whose matrices are too small to
// be cut.
template <class T, class Multiply>
void for_each_matrix(const product &p, const T *in, T *out, Multiply multiply)
{
    if (p.batch == 1)
        return multiply(in + p.a.first, in + p.b.first, out);
#pragma omp parallel for
    for (int64_t i = 0; i < p.batch; i++)
        multiply(in + p.a.first + i * p.a.batch_stride, in + p.b.first + i * p.b.batch_stride,
                 out + i * p.m * p.n);
}

// Does a matmul row's job by on_vector(matrix_vector, in, out) or on_matrices(product, in, out).
template <class OnVector, class OnMatrices>
bool multiply_by(const problem *p, OnVector on_vector, OnMatrices on_matrices)
{
    return p->row->kind == MATMUL && with_floats(p, [&](auto *in, auto *out) {
               const product shape = product_of(p->row);
               if (has_vector(shape))
                   on_vector(matrix_vector_of(shape), in, out);
               else
                   on_matrices(shape, in, out);
               return true;
           });
}

#endif
