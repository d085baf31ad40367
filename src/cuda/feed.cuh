// What a flat sum reads: the elements of a contiguous array, or the products of two, as a T.
#pragma once

#include "cuda/memory.cuh"

namespace lks
{

template <class In, class T, bool PRODUCTS>
struct Feed {
    using Value = T;
    static constexpr int V = Vector<In>::kSize, kArrays = 1 + PRODUCTS;
    const In *arrays[kArrays];

    // V neighbouring values, as they come from memory.
    struct Group {
        Vector<In> vectors[kArrays];

        __device__ T operator[](int j) const
        {
            return PRODUCTS ? T(vectors[0].at[j]) * T(vectors[kArrays - 1].at[j])
                            : T(vectors[0].at[j]);
        }
    };

    __device__ T operator()(int64_t i) const
    {
        return PRODUCTS ? T(__ldg(arrays[0] + i)) * T(__ldg(arrays[kArrays - 1] + i))
                        : T(__ldg(arrays[0] + i));
    }

    __device__ Feed from(int64_t i) const
    {
        Feed rest;
        unrolled<kArrays>([&](int k) { rest.arrays[k] = arrays[k] + i; });
        return rest;
    }

    __device__ bool is_aligned() const
    {
        return is_vector_aligned(arrays[0]) && is_vector_aligned(arrays[kArrays - 1]);
    }

    // i is a multiple of V.
    template <bool ALIGNED>
    __device__ Group group_at(int64_t i) const
    {
        Group group;
#pragma unroll
        for (int k = 0; k < kArrays; k++)
            if constexpr (ALIGNED) {
                group.vectors[k] = load_vector(arrays[k] + i);
            } else {
#pragma unroll
                for (int j = 0; j < V; j++)
                    group.vectors[k].at[j] = __ldg(arrays[k] + i + j);
            }
        return group;
    }
};

// Calls f with the feed of floats of `in_type` that gives `type`. Without factors, `y` is null.
template <bool PRODUCTS, class F>
lks_status with_feed(lks_type in_type, lks_type type, const void *x, const void *y, F f)
{
    const auto feed = [&](auto in, auto value) {
        using In = decltype(in);
        Feed<In, decltype(value), PRODUCTS> made;
        made.arrays[PRODUCTS] = static_cast<const In *>(y);
        made.arrays[0] = static_cast<const In *>(x);
        return f(made);
    };
    return in_type == LKS_F64 ? feed(double(), double())
           : type == LKS_F64  ? feed(float(), double())
                              : feed(float(), float());
}

} // namespace lks
