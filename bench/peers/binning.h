// What the plain histogram loops and kernels share: each sample's bin, and what it adds there.
#ifndef LKS_BENCH_BINNING_H
#define LKS_BENCH_BINNING_H

#include "peer.h"

#include <type_traits>

#ifdef __CUDACC__
#define ANYWHERE __host__ __device__
#else
#define ANYWHERE
#endif

// Sample i's bin by its value, or among even bins from -1 to 1. It is -1 for one outside.
template <class T>
struct Even {
    const T *samples;
    int bins;
    ANYWHERE int operator()(int64_t i) const
    {
        const T x = samples[i];
        if constexpr (std::is_same_v<T, uint8_t>) {
            return x;
        } else if constexpr (std::is_integral_v<T>) {
            return x < unsigned(bins) ? int(x) : -1;
        } else {
            if (!(x >= -1 && x <= 1))
                return -1;
            const int bin = int((x + 1) * (T(bins) / 2));
            return bin < bins ? bin : bins - 1;
        }
    }
};

struct Ones {
    ANYWHERE uint32_t operator[](int64_t) const { return 1; }
};

// Calls f(bin_of, weights, sums) in the row's types, if it has even bins and uniform samples.
// Integer sums are unsigned, which is what atomicAdd takes.
template <class F>
bool with_even_bins(const problem *p, F f)
{
    const row &r = *p->row;
    if (!has_bins(&r) || has_edges(&r) || has_skewed_samples(&r))
        return false;
    const auto with_samples = [&](auto sample) {
        using T = decltype(sample);
        const Even<T> bin_of{data<const T>(p, IN), r.detail};
        switch (r.weight_type) {
        case LKS_F32: return f(bin_of, data<const float>(p, EXTRA), data<float>(p, OUT));
        case LKS_F64: return f(bin_of, data<const double>(p, EXTRA), data<double>(p, OUT));
        case LKS_I32:
            return f(bin_of, data<const int32_t>(p, EXTRA), data<unsigned long long>(p, OUT));
        default: return f(bin_of, Ones{}, data<uint32_t>(p, OUT));
        }
    };
    switch (r.type) {
    case LKS_U8: return with_samples(uint8_t{});
    case LKS_U16: return with_samples(uint16_t{});
    case LKS_U32: return with_samples(uint32_t{});
    case LKS_F32: return with_samples(float{});
    default: return with_samples(double{});
    }
}

#endif
