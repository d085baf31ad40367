// Types and operators as template arguments, and the switches that lead to them.
#pragma once

#include "core/types.h"

#include <type_traits>

namespace lks
{

template <int WIDTH>
using Word = std::conditional_t<
    WIDTH == 1, uint8_t,
    std::conditional_t<WIDTH == 2, uint16_t, std::conditional_t<WIDTH == 4, uint32_t, uint64_t>>>;

template <int WIDTH>
using Float = std::conditional_t<WIDTH == 4, float, double>;

template <class T>
struct Element {
    using elem = T;
    using elem_bits = Word<sizeof(T)>;
#include "core/operators_tmpl.h"
};

template <class T, lks_op OP>
struct Operator {
    using Value = T;
    static constexpr bool kArithmetic = OP == LKS_SUM || OP == LKS_PROD;
    static constexpr bool kWidened = kArithmetic && sizeof(T) == 8;
    static constexpr bool kOrderMatters = kArithmetic && std::is_floating_point_v<T>;
    LKS_INLINE T combine(T a, T b) { return Element<T>::combine(OP, a, b); }
    LKS_INLINE T identity() { return Element<T>::identity(OP); }
    LKS_INLINE T empty() { return Element<T>::empty_value(OP); }
};

// Each with_ function calls f with a value of the type that it picks.

template <class F>
lks_status with_type(lks_type type, F f)
{
#define CASE(TYPE, suffix, T)                                                                      \
    case LKS_##TYPE: return f(T());
    switch (type) {
        LKS_TYPES(CASE)
    }
#undef CASE
    __builtin_unreachable();
}

template <class F>
lks_status with_word(int width, F f)
{
    switch (width) {
    case 1: return f(Word<1>());
    case 2: return f(Word<2>());
    case 4: return f(Word<4>());
    default: return f(Word<8>());
    }
}

// On the GPU, for a width up to that of W.
template <class W, class F>
__device__ void with_narrower(int width, F f)
{
    if (width == 1)
        f(uint8_t());
    else if (width == 2)
        f(uint16_t());
    else if (width == 4 || sizeof(W) == 4)
        f(uint32_t());
    else
        f(W());
}

__device__ inline void store_bits(void *to, int width, uint64_t bits)
{
    with_narrower<uint64_t>(width, [&](auto raw) { *static_cast<decltype(raw) *>(to) = bits; });
}

template <class F>
lks_status with_flag(bool flag, F f)
{
    return flag ? f(std::true_type()) : f(std::false_type());
}

// Signed integers get kernels of their own only for ordering.
template <class F>
lks_status with_operator(lks_op op, lks_type type, F f)
{
    return with_type(lks_kernel_type(op, type), [&](auto value) -> lks_status {
        using T = decltype(value);
#define CASE(OP)                                                                                   \
    if (op == OP)                                                                                  \
        return f(Operator<T, OP>());
        LKS_ORDERING_OPS(CASE)
        if constexpr (std::is_unsigned_v<T> || std::is_floating_point_v<T>) {
            LKS_ARITHMETIC_OPS(CASE)
        }
        if constexpr (std::is_unsigned_v<T>) {
            LKS_BITWISE_OPS(CASE)
        }
#undef CASE
        __builtin_unreachable();
    });
}

// The type to read an operator's input as: a narrower one that widens to its own, or its own.
#pragma nv_exec_check_disable
template <class Op, class F>
__host__ __device__ auto with_input(lks_type type, F f)
{
    using T = typename Op::Value;
    if constexpr (Op::kWidened && std::is_floating_point_v<T>) {
        if (type == LKS_F32)
            return f(float());
    } else if constexpr (Op::kWidened) {
#define CASE(TYPE, suffix, In)                                                                     \
    if constexpr (sizeof(In) < sizeof(T))                                                          \
        if (type == LKS_##TYPE)                                                                    \
            return f(In());
        LKS_INTEGER_TYPES(CASE)
#undef CASE
    }
    return f(T());
}

} // namespace lks
