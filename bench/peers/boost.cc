// Boost.Histogram, with a histogram for each thread and its bulk fill.
#include "peer.h"

#include <boost/histogram.hpp>
#include <boost/version.hpp>
#include <omp.h>

#include <algorithm>
#include <vector>

template <class T>
struct Share {
    const T *first;
    size_t count;
    const T *data() const { return first; }
    size_t size() const { return count; }
    const T *begin() const { return first; }
    const T *end() const { return first + count; }
};

template <class T, class Axis>
static bool count(const problem *p, const Axis &axis)
{
    auto *counts = data<uint32_t>(p, OUT);
    std::fill_n(counts, axis.size(), 0);
#pragma omp parallel
    {
        const int64_t first = p->row->n * omp_get_thread_num() / omp_get_num_threads();
        const int64_t last = p->row->n * (omp_get_thread_num() + 1) / omp_get_num_threads();
        auto histogram = boost::histogram::make_histogram_with(std::vector<uint32_t>(), axis);
        histogram.fill(Share<T>{data<const T>(p, IN) + first, size_t(last - first)});
#pragma omp critical
        for (int bin = 0; bin < axis.size(); bin++)
            counts[bin] += histogram.at(bin);
    }
    return true;
}

static bool run(const problem *p)
{
    namespace axis = boost::histogram::axis;
    const row &r = *p->row;
    if (has_edges(&r)) {
        const float *edges = data<const float>(p, EXTRA);
        return count<float>(p, axis::variable<float>(edges, edges + r.detail + 1));
    }
    return is(p, HISTOGRAM) && !r.weight_type &&
           count<float>(p, axis::regular<float>(r.detail, -1, 1));
}

static const char *version()
{
    return BOOST_LIB_VERSION;
}

const peer peer_boost = {"Boost.Histogram", CPU, run, version};
