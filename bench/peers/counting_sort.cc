// A split as the textbook's counting sort, with a table of counts for each thread.
#include "peer.h"

#include <omp.h>

#include <utility>
#include <vector>

static bool run(const problem *p)
{
    if (!is(p, SPLIT))
        return false;
    const uint32_t *in = data<const uint32_t>(p, IN), buckets = 1U << p->row->detail;
    uint32_t *out = data<uint32_t>(p, OUT);
    const int64_t n = p->row->n;
    std::vector<uint32_t *> tables(omp_get_max_threads());
#pragma omp parallel firstprivate(buckets)
    {
        std::vector<uint32_t> table(buckets +
                                    32); // the spare keeps tables off each other's cache lines
        uint32_t *next = tables[omp_get_thread_num()] = table.data();
#pragma omp for schedule(static)
        for (int64_t i = 0; i < n; i++)
            next[in[i] & (buckets - 1)]++;
#pragma omp single
        for (uint32_t bucket = 0, total = 0; bucket < buckets; bucket++)
            for (int thread = 0; thread < omp_get_num_threads(); thread++)
                total += std::exchange(tables[thread][bucket], total);
#pragma omp for schedule(static)
        for (int64_t i = 0; i < n; i++)
            out[next[in[i] & (buckets - 1)]++] = in[i];
    }
    return true;
}

const peer peer_counting_sort = {"OpenMP counting", CPU, run, compiler_version};
