// The rules of bincount and of even bins.
#include "cuda/count.cuh"

using namespace lks;

namespace
{

struct ByValue {
    template <class T>
    __device__ uint64_t operator()(T sample) const
    {
        return sample; // a negative one wraps past every bin
    }
};

// Out of line: it is rare, and would be copied for each sample of an unrolled loop.
__device__ __noinline__ uint64_t search_edges(even_bins bins, double sample)
{
    return lks_find_bin(&bins, sample);
}

struct ByEvenBins {
    even_bins bins;

    // Adding 1.5 * 2^52 rounds to an integer and leaves it in the low bits, without a conversion.
    // A place far outside the range gives bits far outside it too.
    __device__ uint64_t operator()(double sample) const
    {
        constexpr double kRounder = 0x1.8p52;
        const double centred = fma(sample - bins.lo, bins.scale, -0.5);
        const double rounded = centred + kRounder;
        if (fabs(centred - (rounded - kRounder)) < 0.5 - bins.margin)
            return same_bits<uint64_t>(rounded) - same_bits<uint64_t>(double(kRounder));
        return search_edges(bins, sample);
    }
};

} // namespace

lks_status lks_cuda_histogram(engine *engine, const histogram_task *task)
{
    return with_type(task->type, [&](auto sample) {
        using T = decltype(sample);
        const auto count_by = [&](auto rule) {
            return count(Queue(engine), static_cast<const T *>(task->in), task->n, rule, task->bins,
                         static_cast<int64_t *>(task->out));
        };
        if constexpr (std::is_integral_v<T>)
            if (!task->even)
                return count_by(ByValue());
        return count_by(ByEvenBins{*task->even});
    });
}
