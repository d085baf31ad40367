// The standard library's parallel algorithms, on TBB.
#include "peer.h"

#include <omp.h>
#include <tbb/global_control.h>
#include <tbb/version.h>

#include <algorithm>
#include <execution>
#include <numeric>

static bool run(const problem *p)
{
    static const tbb::global_control threads(tbb::global_control::max_allowed_parallelism,
                                             omp_get_max_threads());
    return with_floats(p, [&](auto *x, auto *y) {
        const auto *end = x + p->row->n;
        const auto kept = [x, mask = data<const uint8_t>(p, EXTRA)](const auto &element) {
            return mask[&element - x] != 0;
        };
        if (is(p, SUM))
            *y = std::reduce(std::execution::par_unseq, x, end);
        else if (is(p, SELECT))
            *data<int64_t>(p, COUNT) = std::copy_if(std::execution::par_unseq, x, end, y, kept) - y;
        else
            return false;
        return true;
    });
}

static const char *version()
{
    return "TBB " STRING_OF(TBB_VERSION_MAJOR) "." STRING_OF(TBB_VERSION_MINOR);
}

const peer peer_tbb = {"std::execution", CPU, run, version};
