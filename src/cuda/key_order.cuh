// The order of a sort, for kernels that hold keys as their bits. A kernel's Key is float, double or
// an unsigned word, which serves the signed type too.
#pragma once

#include "cuda/memory.cuh"
#include "cuda/types.cuh"

namespace lks
{

template <class Key>
using Bits = Word<sizeof(Key)>;

// Ranks are compared as unsigned integers. Those of narrow keys fill a register.
template <class Key>
using Rank = Word<sizeof(Key) == 8 ? 8 : 4>;

// By default, that of rising unsigned integers.
struct KeyOrder {
    uint64_t flip = 0; // what tells an integer's bits from its rank
    float direction = 1;

    static KeyOrder of(lks_type type, bool descending)
    {
        KeyOrder order;
        order.direction = descending ? -1 : 1;
        with_type(type, [&](auto zero) {
            order.flip = Element<decltype(zero)>::sort_rank(zero, descending);
            return LKS_OK;
        });
        return order;
    }

    template <class Key>
    __device__ Rank<Key> rank(Rank<Key> bits) const
    {
        // An fma sets the direction, and turns -0 into +0 and any float NaN into 0x7fffffff.
        if constexpr (std::is_same_v<Key, float>) {
            const int plain = __float_as_int(__fmaf_rn(__uint_as_float(bits), direction, 0.0f));
            return plain ^ (plain >> 31 | 0x80000000);
        } else if constexpr (std::is_same_v<Key, double>) {
            const double x = __fma_rn(same_bits<double>(bits), direction, 0.0);
            const int64_t plain = __double_as_longlong(x);
            return x == x ? plain ^ (plain >> 63 | INT64_MIN) : -1;
        } else {
            return bits ^ Rank<Key>(flip);
        }
    }

    // A key of that rank. Only the zeros and the NaNs share theirs with others.
    template <class Key>
    __device__ Rank<Key> key_of(Rank<Key> rank) const
    {
        if constexpr (std::is_floating_point_v<Key>) {
            constexpr Rank<Key> kSign = Rank<Key>(1) << (8 * sizeof(Key) - 1);
            const Key x = same_bits<Key>(rank & kSign ? rank ^ kSign : ~rank);
            return same_bits<Rank<Key>>(fma(x, Key(direction), Key(0)));
        } else {
            return rank ^ Rank<Key>(flip);
        }
    }

    // A key whose rank has every bit set.
    template <class Key>
    __device__ Bits<Key> last() const
    {
        return ~Bits<Key>(std::is_floating_point_v<Key> ? 0 : flip);
    }
};

template <class F>
lks_status with_key(lks_type type, F f)
{
    if (lks_is_float(type))
        return type == LKS_F32 ? f(float()) : f(double());
    return with_word(lks_width(type), f);
}

} // namespace lks
