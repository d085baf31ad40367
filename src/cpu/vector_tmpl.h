/* Vectors of LANES elements, at the instruction set's width, from the compiler's extensions. */
#ifndef LKS_CPU_VECTOR_TMPL_H
#define LKS_CPU_VECTOR_TMPL_H

#include "cpu/template.h"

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

/* f(0, ...), f(1, ...), and so on for each lane. */
#define EACH_LANE(f, ...) EACH_OF(LANES)(f, 0, __VA_ARGS__)
#define EACH_OF(lanes) EACH_OF_PASTED(lanes)
#define EACH_OF_PASTED(lanes) EACH_OF_##lanes
#define EACH_OF_2(f, i, ...) f((i), __VA_ARGS__), f((i) + 1, __VA_ARGS__)
#define EACH_OF_4(f, i, ...) EACH_OF_2(f, i, __VA_ARGS__), EACH_OF_2(f, (i) + 2, __VA_ARGS__)
#define EACH_OF_8(f, i, ...) EACH_OF_4(f, i, __VA_ARGS__), EACH_OF_4(f, (i) + 4, __VA_ARGS__)
#define EACH_OF_16(f, i, ...) EACH_OF_8(f, i, __VA_ARGS__), EACH_OF_8(f, (i) + 8, __VA_ARGS__)
#define EACH_OF_32(f, i, ...) EACH_OF_16(f, i, __VA_ARGS__), EACH_OF_16(f, (i) + 16, __VA_ARGS__)
#define EACH_OF_64(f, i, ...) EACH_OF_32(f, i, __VA_ARGS__), EACH_OF_32(f, (i) + 32, __VA_ARGS__)

/* SHUFFLE(a, b, f, ...): lane i is lane f(i, ...), a constant, of a and b laid end to end. */
#ifdef __clang__
#define SHUFFLE(a, b, ...) __builtin_shufflevector(a, b, EACH_LANE(__VA_ARGS__))
#else
#define SHUFFLE(a, b, ...) __builtin_shuffle(a, b, (vector_bits){EACH_LANE(__VA_ARGS__)})
#endif
#define LANE_PLUS(i, offset) ((i) + (offset))

/* Lanes of two vectors in turn: the even ones, or with `odd` the others. */
#define LANE_PAIRED(i, odd) ((i) / 2 * 2 + (odd) + (i) % 2 * LANES)

/* `condition ? a : b` in each lane, for a comparison of vectors. */
#define SELECT(condition, a, b) select_by_mask((vector_bits)(condition), a, b)

LKS_INLINE vector select_by_mask(vector_bits mask, vector a, vector b)
{
    return (vector)((mask & (vector_bits)a) | (~mask & (vector_bits)b));
}

/* lesser() and greater() give b if the two tie or either is NaN. */
#if defined __AVX2__ && VECTOR_BYTES > 16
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
