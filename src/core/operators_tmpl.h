/* The operators on one element type, written once for both backends.
 *
 * The includer first includes core/types.h and defines `elem`, and `elem_bits`, the unsigned
 * integer of the same width. C includes this file once per type, CUDA inside a template struct.
 * Every test of the type or of a constant `op` folds away. */

LKS_INLINE bool is_float(void)
{
    return (elem)0.5 != 0;
}

LKS_INLINE elem_bits to_bits(elem x)
{
    elem_bits bits;
    memcpy(&bits, &x, sizeof bits);
    return bits;
}

LKS_INLINE elem from_bits(uint64_t wide)
{
    const elem_bits bits = (elem_bits)wide;
    elem x;
    memcpy(&x, &bits, sizeof x);
    return x;
}

LKS_INLINE bool is_nan(elem x)
{
    const elem same = x; /* compilers warn of x != x on integers */
    return x != same;
}

/* What is written in place of x: all NaNs become one. */
LKS_INLINE elem canonical(elem x)
{
    return is_nan(x) ? from_bits(sizeof(elem) == 4 ? 0x7fc00000 : 0x7ff8000000000000) : x;
}

/* Floats that are not less or greater tie, or hold a NaN. OR-ing their bits keeps a NaN a NaN and
 * picks -0 among zeros; AND-ing picks +0. Which NaN comes out is left to canonical(). */
LKS_INLINE elem combine(lks_op op, elem a, elem b)
{
    const uint64_t x = to_bits(a), y = to_bits(b);
    switch (op) {
    case LKS_SUM: return is_float() ? (elem)(a + b) : from_bits(x + y);
    case LKS_PROD: return is_float() ? (elem)(a * b) : from_bits(x * y);
    case LKS_MIN: return a < b ? a : (b < a || !is_float()) ? b : from_bits(x | y);
    case LKS_MAX: return a > b ? a : (b > a || !is_float()) ? b : from_bits(a == b ? x & y : x | y);
    case LKS_BIT_AND: return from_bits(x & y);
    case LKS_BIT_OR: return from_bits(x | y);
    default: return from_bits(x ^ y);
    }
}

/* The result on no elements. */
LKS_INLINE elem empty_value(lks_op op)
{
    const uint64_t sign = (uint64_t)1 << (8 * sizeof(elem) - 1);
    const uint64_t infinity = sizeof(elem) == 4 ? 0x7f800000 : 0x7ff0000000000000;
    const uint64_t smallest = is_float() ? sign | infinity : (elem)-1 > 0 ? 0 : sign;
    switch (op) {
    case LKS_PROD: return 1;
    case LKS_MIN: return from_bits(is_float() ? infinity : ~smallest);
    case LKS_MAX: return from_bits(smallest);
    case LKS_BIT_AND: return from_bits(UINT64_MAX);
    default: return 0;
    }
}

/* The operand that changes nothing. For a float sum that is -0, since +0 + -0 is +0. */
LKS_INLINE elem identity(lks_op op)
{
    return op == LKS_SUM ? (elem)-0.0 : empty_value(op);
}

/* The order of a sort, as that of unsigned integers. The zeros tie, and all NaNs tie and are last.
 */
LKS_INLINE elem_bits sort_rank(elem x, bool descending)
{
    const elem_bits sign = (elem_bits)((uint64_t)1 << (8 * sizeof(elem) - 1));
    const elem_bits bits = to_bits(x), flip = descending ? (elem_bits)UINT64_MAX : 0;
    if (!is_float())
        return (elem_bits)(bits ^ flip ^ ((elem)-1 > 0 ? 0 : sign));
    const elem_bits rising = (elem_bits)(bits > sign ? ~bits : bits | sign);
    return is_nan(x) ? (elem_bits)UINT64_MAX : (elem_bits)(rising ^ flip);
}
