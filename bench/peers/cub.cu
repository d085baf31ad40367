// CUB's device algorithms, with 32-bit sizes and counts.
#include "peer.h"

#include <cub/device/device_histogram.cuh>
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>

#include <cstdio>
#include <cstdlib>

static bool done(cudaError_t error)
{
    if (error != cudaSuccess) {
        fprintf(stderr, "CUB: %s\n", cudaGetErrorString(error));
        exit(EXIT_FAILURE);
    }
    return true;
}

template <class T>
static bool fold(const problem *p, const T *in, T *out)
{
    const int n = p->row->n;
    size_t bytes = p->scratch_bytes;
    switch (p->row->kind) {
    case SUM: return done(cub::DeviceReduce::Sum(p->scratch, bytes, in, out, n));
    case MAX: return done(cub::DeviceReduce::Max(p->scratch, bytes, in, out, n));
    case SCAN: return done(cub::DeviceScan::InclusiveSum(p->scratch, bytes, in, out, n));
    default: return false;
    }
}

template <class T, class Level>
static bool histogram(const problem *p, Level lo, Level hi)
{
    size_t bytes = p->scratch_bytes;
    return done(cub::DeviceHistogram::HistogramEven(p->scratch, bytes, static_cast<T *>(p->in),
                                                    static_cast<unsigned *>(p->out),
                                                    p->row->detail + 1, lo, hi, int(p->row->n)));
}

static bool run(const problem *p)
{
    const row &r = *p->row;
    const auto *in = static_cast<const uint32_t *>(p->in);
    auto *out = static_cast<uint32_t *>(p->out);
    size_t bytes = p->scratch_bytes;
    switch (r.kind) {
    case HISTOGRAM: return histogram<float>(p, -1.0f, 1.0f);
    case BINCOUNT:
        return r.type == LKS_U8 ? histogram<uint8_t>(p, 0, r.detail)
                                : histogram<uint32_t>(p, 0u, unsigned(r.detail));
    case SPLIT:
        return done(
            cub::DeviceRadixSort::SortKeys(p->scratch, bytes, in, out, int(r.n), 0, r.detail));
    default:
        if (r.type == LKS_I32 || r.type == LKS_U32)
            return fold(p, in, out);
        return with_floats(p, [&](auto *x, auto *y) { return fold(p, x, y); });
    }
}

static const char *version()
{
    static char text[32];
    snprintf(text, sizeof text, "%d.%d.%d", CUB_MAJOR_VERSION, CUB_MINOR_VERSION,
             CUB_SUBMINOR_VERSION);
    return text;
}

const peer peer_cub = {"CUB", GPU, run, version};
