// Sums of a few floats in doubles, which know whether they are exact. On ordinary data they nearly
// always are, and spare a short segment the long integer.
#pragma once

#include "cuda/tree.cuh"

namespace lks
{

// Whether the GPU adds doubles about as fast as integers.
#if __CUDA_ARCH__ == 800 || __CUDA_ARCH__ == 900
constexpr bool kFastDoubles = true;
#else
constexpr bool kFastDoubles = false;
#endif

// Of `type`, which is F32 only if the sum is exact in a double: so it is rounded once.
__device__ inline void write_double(double sum, lks_type type, char *out)
{
    if (type == LKS_F32)
        *reinterpret_cast<float *>(out) = float(sum);
    else
        *reinterpret_cast<double *>(out) = sum;
}

template <class T>
class QuickSum;

// A double has room for the sum if the exponents lie close together.
template <>
class QuickSum<float>
{
public:
    __device__ void add(float x)
    {
        const unsigned size = Element<float>::to_bits(fabsf(x));
        sum += x;
        least = min(least, size - 1); // a zero wraps around
        most = max(most, size);
    }

    // Takes in the sum of the lane at that distance.
    __device__ void merge(int distance)
    {
        sum += __shfl_xor_sync(kAllLanes, sum, distance);
        least = min(least, __shfl_xor_sync(kAllLanes, least, distance));
        most = max(most, __shfl_xor_sync(kAllLanes, most, distance));
    }

    __device__ bool is_exact(int count) const
    {
        const int top = most >> 23, bottom = least >> 23, carries = 32 - __clz(count);
        return top < 0xff && top - bottom + carries <= 53 - 24;
    }

    __device__ double rounded() const { return sum; }

private:
    double sum = 0;
    unsigned least = UINT32_MAX, most = 0;
};

// A second double gathers the rounding errors of the first.
template <>
class QuickSum<double>
{
public:
    __device__ void add(double x) { lost |= add_to(&low, add_to(&high, x)) != 0; }

    __device__ void merge(int distance)
    {
        const double other_low = __shfl_xor_sync(kAllLanes, low, distance);
        lost |= __shfl_xor_sync(kAllLanes, lost, distance);
        add(__shfl_xor_sync(kAllLanes, high, distance));
        add(other_low);
    }

    __device__ bool is_exact(int) const { return !lost; }
    __device__ double rounded() const { return high + low; }

private:
    // Returns the rounding error, by Knuth's two-sum; NaN if anything is not finite.
    __device__ static double add_to(double *sum, double x)
    {
        const double before = *sum;
        *sum += x;
        const double taken = *sum - before;
        return (before - (*sum - taken)) + (x - taken);
    }

    double high = 0, low = 0;
    bool lost = false;
};

} // namespace lks
