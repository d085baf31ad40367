// OpenBLAS. Its version names the kernels that it picked: an old one may not know a new CPU.
#include "blas.h"

#include <cblas.h>

// In a prefix that has BLIS too, cblas.h may be that of BLIS, which lacks these.
extern "C" {
char *openblas_get_config();
int openblas_get_parallel();
int openblas_get_num_threads();
void openblas_set_num_threads(int);
}
constexpr int pool_of_its_own = 1; // an answer of openblas_get_parallel

static CBLAS_TRANSPOSE operation(const factor &f)
{
    return f.transposed ? CblasTrans : CblasNoTrans;
}

template <class T>
static void multiply_vector(const matrix_vector &v, const T *in, T *out)
{
    routine_for(out, cblas_sgemv, cblas_dgemv)(
        v.matrix.transposed ? CblasColMajor : CblasRowMajor, CblasNoTrans, v.outputs, v.depth, 1,
        in + v.matrix.first, v.matrix.leading, in + v.x_first, 1, 0, out, 1);
}

template <class T>
static void multiply(const product &p, const T *in, T *out)
{
    static const int threads = openblas_get_num_threads();
    // Its OpenMP build sees that it is called in parallel, and would pass a setting on to OpenMP.
    const bool hold_back = p.batch > 1 && openblas_get_parallel() == pool_of_its_own;
    if (hold_back)
        openblas_set_num_threads(1);
    for_each_matrix(p, in, out, [&](const T *a, const T *b, T *c) {
        routine_for(c, cblas_sgemm, cblas_dgemm)(CblasRowMajor, operation(p.a), operation(p.b), p.m,
                                                 p.n, p.k, 1, a, p.a.leading, b, p.b.leading, 0, c,
                                                 p.n);
    });
    if (hold_back)
        openblas_set_num_threads(threads);
}

static bool run(const problem *p)
{
    return multiply_by(
        p, [](auto... all) { multiply_vector(all...); }, [](auto... all) { multiply(all...); });
}

static const char *version()
{
    return openblas_get_config();
}

const peer peer_openblas = {"OpenBLAS", CPU, run, version};
