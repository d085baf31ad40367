// OpenBLAS. Its version names the kernels that it picked: an old one may not know a new CPU.
#include "peer.h"

#include <cblas.h>

static bool run(const problem *p)
{
    return p->row->kind == MATMUL && with_floats(p, [&](auto *a, auto *c) {
               const int n = p->row->n;
               const auto multiply = [&](auto gemm) {
                   gemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, n, n, n, 1, a, n,
                        a + int64_t(n) * n, n, 0, c, n);
               };
               if constexpr (sizeof *c == sizeof(float))
                   multiply(cblas_sgemm);
               else
                   multiply(cblas_dgemm);
               return true;
           });
}

static const char *version()
{
    return openblas_get_config();
}

const peer peer_openblas = {"OpenBLAS", CPU, run, version};
