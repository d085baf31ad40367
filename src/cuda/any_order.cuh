// The folds to which order is nothing, for kernels that encode each element as they load it.
#pragma once

#include "cuda/folds.cuh"

namespace lks
{

template <class Op, Code CODE, class Element>
struct CodedFold : Op {
    using Uncoded = Op;
    using Raw = Element;

    __device__ static typename Op::Value lift_raw(Raw raw, int64_t at, const Coding &coding)
    {
        return Op::lift(coding.encode<CODE, typename Op::Bits>(raw), at);
    }
};

// Whether plan_of and coding_of ever give this combination.
template <class Op, Code CODE, class Raw>
constexpr bool is_planned()
{
    constexpr size_t kWidth = sizeof(typename Op::Bits);
    constexpr bool kWidens = Op::kOp == LKS_SUM || Op::kOp == LKS_ARGMAX ||
                             (Op::kOp == LKS_PROD && CODE == Code::kInteger);
    if (std::is_floating_point_v<typename Op::Value> || sizeof(Raw) > kWidth ||
        (!kWidens && kWidth == 8 && sizeof(Raw) < 8))
        return false;
    if (std::is_same_v<Op, Locate<uint16_t>> && sizeof(Raw) > 2)
        return false;
    if (CODE == Code::kFloatKey)
        return sizeof(Raw) >= 4 && (Op::kOp == LKS_MAX || Op::kOp == LKS_ARGMAX);
    return CODE == Code::kInteger || Op::kOp == LKS_SUM || Op::kOp == LKS_BIT_OR;
}

template <class Op, Code CODE, class Raw, class F>
lks_status with_planned(F f)
{
    if constexpr (is_planned<Op, CODE, Raw>())
        return f(CodedFold<Op, CODE, Raw>());
    __builtin_unreachable();
}

// Calls f with a CodedFold. The plan is not on floats.
template <class F>
lks_status with_coded_fold(Plan plan, const Coding &coding, F f)
{
    return with_fold(plan, [&](auto op) {
        return with_word(coding.width, [&](auto raw) {
            using Op = decltype(op);
            using Raw = decltype(raw);
            switch (coding.code) {
            case Code::kFloatKey: return with_planned<Op, Code::kFloatKey, Raw>(f);
            case Code::kNonzero: return with_planned<Op, Code::kNonzero, Raw>(f);
            default: return with_planned<Op, Code::kInteger, Raw>(f);
            }
        });
    });
}

} // namespace lks
