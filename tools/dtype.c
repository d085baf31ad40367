#include "dtype.h"

#include <string.h>

static const struct dtype dtypes[] = {
    [0] = {"bool", "b1", "?", BOOLEAN, LKS_U8},
    [LKS_I8] = {"int8", "i1", "b", SIGNED, LKS_I8},
    [LKS_U8] = {"uint8", "u1", "B", UNSIGNED, LKS_U8},
    [LKS_I16] = {"int16", "i2", "h", SIGNED, LKS_I16},
    [LKS_U16] = {"uint16", "u2", "H", UNSIGNED, LKS_U16},
    [LKS_I32] = {"int32", "i4", "i", SIGNED, LKS_I32},
    [LKS_U32] = {"uint32", "u4", "I", UNSIGNED, LKS_U32},
    [LKS_I64] = {"int64", "i8", "q", SIGNED, LKS_I64},
    [LKS_U64] = {"uint64", "u8", "Q", UNSIGNED, LKS_U64},
    [LKS_F32] = {"float32", "f4", "f", FLOATING, LKS_F32},
    [LKS_F64] = {"float64", "f8", "d", FLOATING, LKS_F64},
};

const struct dtype *dtype_of(lks_type type)
{
    return &dtypes[type];
}

const struct dtype *dtype_of_sum(const struct dtype *terms, bool widen)
{
    if (terms->kind == FLOATING)
        return widen ? dtype_of(LKS_F64) : terms;
    return dtype_of(terms->kind == UNSIGNED ? LKS_U64 : LKS_I64);
}

const struct dtype *dtype_find(const char *spelling)
{
    for (size_t i = 0; i < sizeof dtypes / sizeof *dtypes; i++) {
        const struct dtype *dtype = &dtypes[i];
        if (strcmp(spelling, dtype->code) == 0 || strcmp(spelling, dtype->name) == 0 ||
            strcmp(spelling, dtype->letter) == 0)
            return dtype;
    }
    return NULL;
}

const char *dtype_explain(const char *spelling)
{
    static const struct {
        const char *prefix, *meaning;
    } others[] = {
        {"c", "complex numbers"},
        {"O", "pickled Python objects"},
        {"f2", "float16"},
        {"f12", "long double"},
        {"f16", "long double"},
        {"S", "byte strings"},
        {"a", "byte strings"},
        {"U", "Unicode strings"},
        {"V", "raw or structured records"},
        {"M", "datetime64"},
        {"m", "timedelta64"},
    };
    for (size_t i = 0; i < sizeof others / sizeof *others; i++)
        if (strncmp(spelling, others[i].prefix, strlen(others[i].prefix)) == 0)
            return others[i].meaning;
    return NULL;
}
