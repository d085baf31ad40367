// A yardstick for exact sums: a plain read of the array.
#include "peer.h"

static bool run(const problem *p)
{
    if (!is(p, EXACT) && !is(p, EXACT, SPREAD))
        return false;
    const auto *words = data<const uint32_t>(p, IN);
    const int64_t n = p->row->n * int64_t(lks_type_size(p->row->type) / sizeof *words);
    uint32_t all = 0;
#pragma omp parallel for simd reduction(^ : all)
    for (int64_t i = 0; i < n; i++)
        all ^= words[i];
    *data<uint32_t>(p, OUT) = all;
    return true;
}

const peer peer_read = {"a plain read", CPU, run, nullptr};
