#include "signatures.h"

const struct signature float_sums[] = {
    {LKS_SUM, LKS_F32, LKS_F32}, {LKS_SUM, LKS_F64, LKS_F64}, {LKS_SUM, LKS_F32, LKS_F64}};

static lks_type random_type_between(lks_type first, lks_type last)
{
    return (lks_type)(first + random_below(last - first + 1));
}

lks_type random_type(void)
{
    return random_type_between(LKS_I8, LKS_F64);
}

lks_type random_integer_type(void)
{
    return random_type_between(LKS_I8, LKS_U64);
}

lks_type random_index_type(void)
{
    return random_type_between(LKS_I32, LKS_U64);
}

lks_type random_float_type(void)
{
    return random_type_between(LKS_F32, LKS_F64);
}

bool widens(lks_type from, lks_type to)
{
    if (from == to)
        return true;
    if (is_float(from))
        return to == LKS_F64;
    return to == LKS_I64 || (to == LKS_U64 && !is_signed_integer(from));
}

bool is_allowed(struct signature signature)
{
    const lks_type in = signature.in, out = signature.out;
    switch (signature.op) {
    case LKS_SUM:
    case LKS_SUM_EXACT:
    case LKS_PROD: return widens(in, out);
    case LKS_SUM_PARTIAL: return is_float(in) && out == LKS_I64;
    case LKS_MIN:
    case LKS_MAX: return in == out;
    case LKS_ARGMIN:
    case LKS_ARGMAX:
    case LKS_COUNT_NONZERO: return out == LKS_I64;
    case LKS_ANY:
    case LKS_ALL: return out == LKS_U8;
    default: return in == out && !is_float(in);
    }
}

static bool belongs(struct signature signature, enum family family)
{
    return family >> signature.op & 1 && is_allowed(signature);
}

bool next_signature(struct signature *signature, enum family family)
{
    do {
        if (signature->out++ < LKS_F64)
            continue;
        signature->out = LKS_I8;
        if (signature->in++ < LKS_F64)
            continue;
        signature->in = LKS_I8;
        if (signature->op++ == LKS_ALL)
            return false;
    } while (!belongs(*signature, family));
    return true;
}

struct signature random_signature(enum family family)
{
    const bool real = family == PARTIALS || (family & ~BITWISE && random_below(2));
    struct signature signature = {.in = real ? random_float_type() : random_integer_type()};
    do {
        signature.op = (lks_op)(LKS_SUM + random_below(LKS_ALL));
        signature.out = random_type();
    } while (!belongs(signature, family));
    return signature;
}
