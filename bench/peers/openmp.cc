// The loops that an OpenMP programmer would write.
#include "peer.h"

#include <algorithm>

template <class T>
static T sum(const T *x, int64_t n)
{
    T total = 0;
#pragma omp parallel for simd reduction(+ : total)
    for (int64_t i = 0; i < n; i++)
        total += x[i];
    return total;
}

template <class T>
static void scan(const T *x, T *y, int64_t n)
{
    T total = 0;
#pragma omp parallel for simd reduction(inscan, + : total)
    for (int64_t i = 0; i < n; i++) {
        total += x[i];
#pragma omp scan inclusive(total)
        y[i] = total;
    }
}

template <class T, class Bin>
static bool count(const problem *p, Bin bin_of)
{
    const auto *x = static_cast<const T *>(p->in);
    auto *counts = static_cast<uint32_t *>(p->out);
    const int64_t n = p->row->n;
    const int bins = p->row->detail;
    std::fill_n(counts, bins, 0);
#pragma omp parallel for reduction(+ : counts[:bins])
    for (int64_t i = 0; i < n; i++)
        if (const int bin = bin_of(x[i]); bin >= 0)
            counts[bin]++;
    return true;
}

static bool run(const problem *p)
{
    const row &r = *p->row;
    switch (r.kind) {
    case SUM: return with_floats(p, [&](auto *x, auto *y) { return *y = sum(x, r.n), true; });
    case SCAN: return with_floats(p, [&](auto *x, auto *y) { return scan(x, y, r.n), true; });
    case BINCOUNT: return r.type == LKS_U8 && count<uint8_t>(p, [](uint8_t x) { return x; });
    case HISTOGRAM:
        return count<float>(p, [bins = r.detail, scale = r.detail / 2.0f](float x) {
            return x >= -1 && x <= 1 ? std::min(int((x + 1) * scale), bins - 1) : -1;
        });
    default: return false;
    }
}

static const char *version()
{
    return "compiler " __VERSION__;
}

const peer peer_openmp = {"OpenMP", CPU, run, version};
