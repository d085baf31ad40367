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

/* a * b + c, rounded once. Without the instruction, the C library does that. */
LKS_INLINE elem fused(elem a, elem b, elem c)
{
    return sizeof(elem) == 4 ? (elem)__builtin_fmaf((float)a, (float)b, (float)c)
                             : (elem)__builtin_fma((double)a, (double)b, (double)c);
}

#if defined __x86_64__ && VECTOR_BYTES > 16
#include "cpu/x86/instructions_tmpl.h"
#else
LKS_INLINE vector lesser(vector a, vector b)
{
    return SELECT(a < b, a, b);
}

LKS_INLINE vector greater(vector a, vector b)
{
    return SELECT(a > b, a, b);
}

LKS_INLINE vector fused_vectors(vector a, vector b, vector c)
{
    UNROLL
    for (int i = 0; i < LANES; i++)
        c[i] = fused(a[i], b[i], c[i]);
    return c;
}
#endif

LKS_INLINE vector canonical_vector(vector v)
{
    const vector nan = splat(canonical(from_bits(UINT64_MAX)));
    return is_float() ? SELECT(v != v, nan, v) : v; /* NOLINT(misc-redundant-expression) */
}

/* combine() in each lane. Floats that tie or hold a NaN make the order of the operands
 * matter. OR-ing both results keeps a NaN and picks -0; for the maximum, the signs are AND-ed
 * instead. */
LKS_INLINE vector combine_vectors(lks_op op, vector a, vector b)
{
    const vector_bits x = (vector_bits)a, y = (vector_bits)b;
    switch (op) {
    case LKS_SUM: return a + b;
    case LKS_PROD: return a * b;
    case LKS_MIN: {
        const vector_bits one = (vector_bits)lesser(a, b);
        return (vector)(is_float() ? one | (vector_bits)lesser(b, a) : one);
    }
    case LKS_MAX: {
        const vector_bits one = (vector_bits)greater(a, b);
        const vector_bits other = is_float() ? (vector_bits)greater(b, a) : one;
        return (vector)((one | other) ^ ((one ^ other) & to_bits((elem)-0.0)));
    }
    case LKS_BIT_AND: return (vector)(x & y);
    case LKS_BIT_OR: return (vector)(x | y);
    default: return (vector)(x ^ y);
    }
}

#endif
