// The standard library's parallel algorithms, on TBB.
#include "peer.h"

#include <omp.h>
#include <tbb/global_control.h>
#include <tbb/version.h>

#include <execution>
#include <numeric>

static bool run(const problem *p)
{
    static const tbb::global_control threads(tbb::global_control::max_allowed_parallelism,
                                             omp_get_max_threads());
    return p->row->kind == SUM && with_floats(p, [&](auto *x, auto *y) {
               *y = std::reduce(std::execution::par_unseq, x, x + p->row->n);
               return true;
           });
}

static const char *version()
{
    return "TBB " STRING_OF(TBB_VERSION_MAJOR) "." STRING_OF(TBB_VERSION_MINOR);
}

const peer peer_tbb = {"std::reduce", CPU, run, version};
