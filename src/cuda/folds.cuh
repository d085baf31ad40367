// Every operator but the exact sums, on every type, as one of a few folds over 32- or 64-bit words.
//
// A coding turns an element into a word, and the folded word into the result. MIN and MAX take the
// largest of keys, AND is an OR of complements, and a count is a sum of ones.
#pragma once

#include "core/backend.h"
#include "cuda/tree.cuh"

namespace lks
{

enum class Code {
    kBits,     // the element is the word
    kInteger,  // (element ^ flip) - bias, which can extend a sign
    kWidened,  // an F32 as an F64
    kFloatKey, // an unsigned integer in the order of element * scale + zero, with NaN on top
    kNonzero,  // (whether element & significant is not 0) ^ flip
};

struct Coding {
    Code code;
    int width; // of an element
    uint64_t flip, bias, significant;
    uint64_t unflip; // of a result
    float scale, zero;

    // `raw` is an element's bits. Only kFloatKey needs Raw to have just the element's width.
    template <Code CODE, class W, class Raw>
    __device__ W encode(Raw raw) const
    {
        if constexpr (CODE == Code::kInteger) {
            return (raw ^ W(flip)) - W(bias);
        } else if constexpr (CODE == Code::kWidened) {
            return Element<double>::to_bits(Element<float>::from_bits(raw));
        } else if constexpr (CODE == Code::kFloatKey) {
            using T = Float<sizeof raw>;
            const T x = fma(Element<T>::from_bits(raw), T(scale), T(zero));
            const Raw bits = Element<T>::to_bits(x);
            return Element<T>::is_nan(x) ? ~Raw() : bits ^ key_mask(bits);
        } else if constexpr (CODE == Code::kNonzero) {
            return ((raw & Raw(significant)) != 0) ^ W(flip);
        } else {
            return raw;
        }
    }

    template <class W>
    __device__ W decode(W word) const
    {
        return code == Code::kFloatKey ? decode_key(word) : word ^ W(unflip);
    }

    template <class W>
    __device__ W decode_key(W word) const
    {
        using T = Float<sizeof word>;
        const W lowest = ~Element<T>::to_bits(Element<T>::empty_value(LKS_MAX));
        const W key = word > lowest ? word : lowest; // 0 stands for no elements
        const T x = Element<T>::from_bits(key ^ key_mask(~key)) * T(scale);
        return Element<T>::to_bits(Element<T>::canonical(x));
    }

    __device__ bool changes_results() const { return code == Code::kFloatKey || unflip; }

private:
    // All bits of a negative float, and the sign of another.
    template <class W>
    __device__ static W key_mask(W bits)
    {
        constexpr int kSign = 8 * sizeof bits - 1;
        return W(std::make_signed_t<W>(bits) >> kSign) | W(1) << kSign;
    }
};

// A fold is an operator that also lifts the word at a position to one of its values, and gives the
// result for the elements from position `begin` on.
template <class T, lks_op OP>
struct Fold : Operator<T, OP> {
    using Bits = Word<sizeof(T)>;
    static constexpr lks_op kOp = OP;
    __device__ static T lift(Bits word, int64_t) { return Element<T>::from_bits(word); }
    __device__ static Bits lower(T x) { return Element<T>::to_bits(Element<T>::canonical(x)); }
    __device__ static uint64_t result(T x, int64_t, const Coding &coding)
    {
        return coding.decode(lower(x));
    }
};

// The first position of the largest key. Its complement lies under the key, in one word.
template <class Key>
struct Locate : Operator<uint64_t, LKS_MAX> {
    using Bits = uint32_t;
    static constexpr lks_op kOp = LKS_ARGMAX;
    static constexpr int kShift = 64 - 8 * sizeof(Key);
    static constexpr int64_t kLimit = (int64_t(1) << kShift) - 1; // positions lie below it
    __device__ static Value lift(Bits key, int64_t at)
    {
        return Value(key) << kShift | (~at & kLimit);
    }
    __device__ static uint64_t result(Value x, int64_t begin, const Coding &)
    {
        return x ? int64_t(~x & kLimit) - begin : -1;
    }
};

template <>
struct Locate<uint64_t> {
    using Bits = uint64_t;
    static constexpr lks_op kOp = LKS_ARGMAX;
    struct alignas(16) Value {
        uint64_t key, at;
    };
    __device__ static Value combine(Value a, Value b)
    {
        return b.key > a.key || (b.key == a.key && b.at < a.at) ? b : a;
    }
    __device__ static Value identity() { return {0, UINT64_MAX}; }
    __device__ static Value empty() { return identity(); }
    __device__ static Value lift(Bits key, int64_t at) { return {key, uint64_t(at)}; }
    __device__ static uint64_t result(Value x, int64_t begin, const Coding &)
    {
        return x.at == UINT64_MAX ? x.at : x.at - begin;
    }
};

// Which fold serves a task.
struct Plan {
    lks_op op;               // LKS_SUM, _PROD, _MAX, _BIT_OR, _BIT_XOR, _ARGMAX, or an exact sum
    bool on_floats;          // the words are floats
    bool wide;               // they have 64 bits
    bool short_keys = false; // they are keys of 16 bits, which leave room for far positions
};

// `out_type` is that of the products in a dot, and n bounds the positions.
inline Plan plan_of(lks_op op, lks_type in_type, lks_type out_type, int64_t n)
{
    const bool wide = lks_width(in_type) == 8, many = n >= UINT32_MAX;
    if (lks_is_arithmetic(op))
        return {op, lks_is_float(in_type), lks_width(out_type) == 8};
    if (lks_is_locating(op)) {
        const bool short_keys = many && lks_width(in_type) <= 2 && n < Locate<uint16_t>::kLimit;
        return {LKS_ARGMAX, false, wide || (many && !short_keys), short_keys};
    }
    if (op == LKS_COUNT_NONZERO)
        return {LKS_SUM, false, wide || many};
    if (lks_is_exact(op) || op == LKS_BIT_XOR)
        return {op, lks_is_exact(op), wide};
    return {lks_is_ordering(op) ? LKS_MAX : LKS_BIT_OR, false, wide};
}

inline Plan plan_of(const axes_task &task, int64_t positions)
{
    return plan_of(task.op, lks_type(task.in.across.type), lks_type(task.out.across.type),
                   positions);
}

inline Coding coding_of(lks_op op, lks_type type, Plan plan)
{
    Coding coding = {};
    coding.width = lks_width(type);
    const bool narrow = coding.width < (plan.wide ? 8 : 4);
    const bool reversed = op == LKS_MIN || op == LKS_ARGMIN || op == LKS_BIT_AND;
    const uint64_t ones = UINT64_MAX >> (64 - 8 * coding.width), top = ones ^ ones >> 1;
    const uint64_t sign = lks_is_unsigned(type) ? 0 : top;
    if (lks_is_counting(op)) {
        coding.code = Code::kNonzero;
        coding.significant = lks_is_float(type) ? ones ^ top : ones;
        coding.flip = coding.unflip = op == LKS_ALL;
    } else if (plan.on_floats) {
        coding.code = narrow ? Code::kWidened : Code::kBits;
    } else if (lks_is_float(type)) {
        coding.code = Code::kFloatKey;
        coding.scale = reversed ? -1 : 1;
        coding.zero = lks_is_locating(op) ? 0.0f : -0.0f; // adding +0 makes the zeros tie
    } else {
        if (lks_is_arithmetic(op))
            coding.flip = coding.bias = narrow ? sign : 0;
        else
            coding.flip = coding.unflip = (lks_is_bitwise(op) ? 0 : sign) ^ (reversed ? ones : 0);
        coding.code = narrow || coding.flip ? Code::kInteger : Code::kBits;
    }
    return coding;
}

// Calls f with the plan's fold, of which a scan has no Locate.
template <bool SCAN = false, class F>
lks_status with_fold(Plan plan, F f)
{
    if constexpr (!SCAN)
        if (plan.short_keys)
            return f(Locate<uint16_t>());
    return with_flag(plan.wide, [&](auto wide) -> lks_status {
        using W = Word<wide ? 8 : 4>;
        using T = Float<sizeof(W)>;
        switch (plan.op) {
        case LKS_SUM: return plan.on_floats ? f(Fold<T, LKS_SUM>()) : f(Fold<W, LKS_SUM>());
        case LKS_PROD: return plan.on_floats ? f(Fold<T, LKS_PROD>()) : f(Fold<W, LKS_PROD>());
        case LKS_MAX: return f(Fold<W, LKS_MAX>());
        case LKS_BIT_OR: return f(Fold<W, LKS_BIT_OR>());
        case LKS_BIT_XOR: return f(Fold<W, LKS_BIT_XOR>());
        default:
            if constexpr (!SCAN)
                return f(Locate<W>());
            __builtin_unreachable();
        }
    });
}

} // namespace lks
