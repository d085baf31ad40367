/* Vectors of `elem` at the instruction set's width, from the compiler's vector extensions. */
#ifndef LKS_CPU_VECTOR_TMPL_H
#define LKS_CPU_VECTOR_TMPL_H

#include "cpu/template.h"

enum { LANES = VECTOR_BYTES / sizeof(elem) };

typedef elem vector __attribute__((vector_size(VECTOR_BYTES)));
typedef elem_bits vector_bits __attribute__((vector_size(VECTOR_BYTES)));
typedef vector unaligned_vector __attribute__((aligned(sizeof(elem)), may_alias));

LKS_INLINE vector load(const elem *from)
{
    return *(const unaligned_vector *)from;
}

LKS_INLINE void store(elem *to, vector v)
{
    *(unaligned_vector *)to = v;
}

/* Loads LANES inputs and converts them. */
LKS_INLINE vector load_input(const input *from)
{
    if (_Generic(*from, elem : true, default : false))
        return load((const elem *)from);
    vector v = {0};
    UNROLL
    for (int i = 0; i < LANES; i++)
        v[i] = (elem)from[i];
    return v;
}

LKS_INLINE vector splat(elem x)
{
    return (vector)((vector_bits){0} | to_bits(x));
}

/* 0, 1, 2 ... Masks and shuffles are formulas in these, which fold to constants. */
LKS_INLINE vector_bits lane_numbers(void)
{
    vector_bits numbers = {0};
    UNROLL
    for (int i = 0; i < LANES; i++)
        numbers[i] = (elem_bits)i;
    return numbers;
}

/* Lane i is lane index[i] of a and b laid end to end. */
LKS_INLINE vector shuffle(vector a, vector b, vector_bits index)
{
#ifdef __clang__
    vector v = {0};
    UNROLL
    for (int i = 0; i < LANES; i++)
        v[i] = index[i] < LANES ? a[index[i] % LANES] : b[index[i] % LANES];
    return v;
#else
    return __builtin_shuffle(a, b, index);
#endif
}

/* `condition ? a : b` in each lane, for a comparison of vectors. */
#define SELECT(condition, a, b) select_by_mask((vector_bits)(condition), a, b)

LKS_INLINE vector select_by_mask(vector_bits mask, vector a, vector b)
{
    return (vector)((mask & (vector_bits)a) | (~mask & (vector_bits)b));
}

LKS_INLINE vector canonical_vector(vector v)
{
    const vector nan = splat(canonical(from_bits(UINT64_MAX)));
    return is_float() ? SELECT(v != v, nan, v) : v; /* NOLINT(misc-redundant-expression) */
}

/* combine() in each lane. Floats that tie or hold a NaN make the two selections differ. OR-ing
 * them keeps a NaN and picks -0; for the maximum, the signs are AND-ed instead. */
LKS_INLINE vector combine_vectors(lks_op op, vector a, vector b)
{
    const vector_bits x = (vector_bits)a, y = (vector_bits)b;
    switch (op) {
    case LKS_SUM: return a + b;
    case LKS_PROD: return a * b;
    case LKS_MIN: {
        const vector_bits one = (vector_bits)SELECT(a < b, a, b);
        return (vector)(is_float() ? one | (vector_bits)SELECT(b < a, b, a) : one);
    }
    case LKS_MAX: {
        const vector_bits one = (vector_bits)SELECT(a > b, a, b);
        const vector_bits other = is_float() ? (vector_bits)SELECT(b > a, b, a) : one;
        return (vector)((one | other) ^ ((one ^ other) & to_bits((elem)-0.0)));
    }
    case LKS_BIT_AND: return (vector)(x & y);
    case LKS_BIT_OR: return (vector)(x | y);
    default: return (vector)(x ^ y);
    }
}

#endif
