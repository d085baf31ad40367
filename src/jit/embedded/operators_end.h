/* What else compiled kernels need for each type. It then frees the names for the user. */

/* combine(), without its branches. A GPU's min and max put -0 below +0. A CPU's give their second
 * operand for a tie or a NaN, so both orders together tell all. */
LKS_INLINE elem LKS_TYPED(join)(lks_op op, elem a, elem b)
{
    if (!is_float() || (op != LKS_MIN && op != LKS_MAX))
        return combine(op, a, b);
#ifdef __CUDACC_RTC__
    return is_nan(a) | is_nan(b) ? from_bits(UINT64_MAX)
           : op == LKS_MIN       ? (min)(a, b)
                                 : (max)(a, b);
#else
    if (op == LKS_MIN)
        return from_bits(to_bits(a < b ? a : b) | to_bits(b < a ? b : a));
    const elem_bits x = to_bits(a > b ? a : b), y = to_bits(b > a ? b : a);
    return from_bits((x | y) ^ ((x ^ y) & to_bits((elem)-0.0)));
#endif
}

/* canonical(), so that a scalar loop takes no branch for a number. */
LKS_INLINE elem LKS_TYPED(written)(elem x)
{
    return __builtin_expect(is_nan(x), 0) ? canonical(x) : x;
}

/* Whether b, at position j, is a better ARGMIN or ARGMAX than a, at i. No element is at -1. */
LKS_INLINE bool LKS_TYPED(wins)(lks_op op, elem a, int64_t i, elem b, int64_t j)
{
    const bool ties = (a == b) | (is_nan(a) & is_nan(b));
    const bool beats = (op == LKS_ARGMIN ? b < a : b > a) | (is_nan(b) & !is_nan(a));
    return beats | (ties & ((uint64_t)j < (uint64_t)i));
}

LKS_INLINE elem LKS_TYPED(scalar)(const struct lks_call *call, int slot)
{
#ifdef __CUDACC_RTC__
    if (call->slots[slot].data)
        return __ldg((const elem *)call->slots[slot].data);
#endif
    elem value;
    memcpy(&value, &call->slots[slot].value, sizeof value);
    return value;
}

LKS_INLINE LKS_TYPED_AS(lks_raw_, LKS_TYPE, )
    LKS_TYPED(raw)(const struct lks_call *call, int slot, const char *name)
{
    const LKS_TYPED_AS(lks_raw_, LKS_TYPE, )
        raw = {(const elem *)call->slots[slot].data, {call, &call->slots[slot], name}};
    return raw;
}

#undef LKS_TYPE
#undef elem
#undef elem_bits
#undef is_float
#undef to_bits
#undef from_bits
#undef is_nan
#undef canonical
#undef combine
#undef empty_value
#undef identity
#undef sort_rank
#undef memcpy
