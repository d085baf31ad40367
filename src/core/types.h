/* The element types and operators, as lists and as predicates. */
#ifndef LKS_CORE_TYPES_H
#define LKS_CORE_TYPES_H

#include "core/common.h"

/* X(enumerator without LKS_, suffix in kernel names, C type) */
#define LKS_INTEGER_TYPES(X)                                                                       \
    X(I8, i8, int8_t)                                                                              \
    X(U8, u8, uint8_t)                                                                             \
    X(I16, i16, int16_t)                                                                           \
    X(U16, u16, uint16_t)                                                                          \
    X(I32, i32, int32_t)                                                                           \
    X(U32, u32, uint32_t)                                                                          \
    X(I64, i64, int64_t)                                                                           \
    X(U64, u64, uint64_t)
#define LKS_FLOAT_TYPES(X) X(F32, f32, float) X(F64, f64, double)
#define LKS_TYPES(X) LKS_INTEGER_TYPES(X) LKS_FLOAT_TYPES(X)

#define LKS_ARITHMETIC_OPS(X) X(LKS_SUM) X(LKS_PROD)
#define LKS_ORDERING_OPS(X) X(LKS_MIN) X(LKS_MAX)
#define LKS_BITWISE_OPS(X) X(LKS_BIT_AND) X(LKS_BIT_OR) X(LKS_BIT_XOR)
#define LKS_OPS(X) LKS_ARITHMETIC_OPS(X) LKS_ORDERING_OPS(X) LKS_BITWISE_OPS(X)

/* Those above combine two values into a third of their type. These do not, and have no scan. */
#define LKS_EXACT_OPS(X) X(LKS_SUM_EXACT) X(LKS_SUM_PARTIAL)
#define LKS_LOCATING_OPS(X) X(LKS_ARGMIN) X(LKS_ARGMAX)
#define LKS_COUNTING_OPS(X) X(LKS_COUNT_NONZERO) X(LKS_ANY) X(LKS_ALL)

LKS_INLINE bool lks_is_type(int32_t type)
{
    return type >= LKS_I8 && type <= LKS_F64;
}

/* The functions below take a valid type. */

LKS_INLINE bool lks_is_float(int32_t type)
{
    return type >= LKS_F32;
}

LKS_INLINE bool lks_is_unsigned(int32_t type)
{
    return !lks_is_float(type) && type % 2 == 0;
}

/* The size of an element in bytes. */
LKS_INLINE int lks_width(int32_t type)
{
    return lks_is_float(type) ? 4 << (type - LKS_F32) : 1 << ((type - LKS_I8) >> 1);
}

LKS_INLINE bool lks_is_arithmetic(lks_op op)
{
    return op == LKS_SUM || op == LKS_PROD;
}

LKS_INLINE bool lks_is_ordering(lks_op op)
{
    return op == LKS_MIN || op == LKS_MAX;
}

LKS_INLINE bool lks_is_bitwise(lks_op op)
{
    return op == LKS_BIT_AND || op == LKS_BIT_OR || op == LKS_BIT_XOR;
}

LKS_INLINE bool lks_is_exact(lks_op op)
{
    return op == LKS_SUM_EXACT || op == LKS_SUM_PARTIAL;
}

LKS_INLINE bool lks_is_locating(lks_op op)
{
    return op == LKS_ARGMIN || op == LKS_ARGMAX;
}

LKS_INLINE bool lks_is_counting(lks_op op)
{
    return op == LKS_COUNT_NONZERO || op == LKS_ANY || op == LKS_ALL;
}

/* Whether only the contract's tree gives the result. */
LKS_INLINE bool lks_order_matters(lks_op op, int32_t type)
{
    return lks_is_arithmetic(op) && lks_is_float(type);
}

LKS_INLINE bool lks_applies(lks_op op, int32_t type)
{
    return lks_is_float(type) ? !lks_is_bitwise(op) : op != LKS_SUM_PARTIAL;
}

/* The type of an operator's result if that of the elements does not decide it, else 0. */
LKS_INLINE int32_t lks_fixed_result_type(lks_op op)
{
    if (op == LKS_ANY || op == LKS_ALL)
        return LKS_U8;
    return op == LKS_SUM_PARTIAL || op == LKS_COUNT_NONZERO || lks_is_locating(op) ? LKS_I64 : 0;
}

/* The type whose kernel serves `op` on `type`: signed and unsigned share all but ordering. */
LKS_INLINE lks_type lks_kernel_type(lks_op op, lks_type type)
{
    const bool orders = lks_is_ordering(op) || lks_is_locating(op);
    const bool shared = !orders && !lks_is_float(type) && !lks_is_unsigned(type);
    return shared ? (lks_type)(type + 1) : type;
}

#endif
