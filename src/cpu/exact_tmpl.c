/* Exact sums, one element at a time. */
#include "core/exact.h"
#include "cpu/template.h"

static void add_strided(const elem *in, int64_t n, int64_t stride, int64_t *words)
{
    for (int64_t begin = 0; begin < n; begin += LKS_ADDS_PER_CARRY) {
        for (int64_t i = begin; i < lks_min(n, begin + LKS_ADDS_PER_CARRY); i++) {
            const double x = in[i * stride];
            uint64_t bits = 0;
            memcpy(&bits, &x, sizeof bits);
            lks_exact_add(words, 1, bits);
        }
        lks_exact_carry(words, 1, 0, LKS_DIGITS - 1);
    }
}

static void write_result(const int64_t *words, lks_type type, void *out, int64_t i)
{
    if (type == LKS_I64) {
        memcpy((int64_t *)out + i * LKS_PARTIAL_WORDS, words, LKS_PARTIAL_WORDS * sizeof *words);
        return;
    }
    const uint64_t bits = lks_exact_round(words, 1, 0, LKS_DIGITS - 1, type);
    const uint32_t narrow = (uint32_t)bits;
    if (type == LKS_F32)
        memcpy((float *)out + i, &narrow, sizeof narrow);
    else
        memcpy((double *)out + i, &bits, sizeof bits);
}

static void add(const void *in, int64_t n, int64_t *words)
{
    add_strided(in, n, 1, words);
}

static void add_columns(const void *in, int64_t rows, int64_t stride, int64_t columns,
                        int64_t *words)
{
    for (int64_t c = 0; c < columns; c++)
        add_strided((const elem *)in + c, rows, stride, words + c * LKS_PARTIAL_WORDS);
}

static void sum_columns(const void *in, int64_t rows, int64_t stride, int64_t columns,
                        lks_type type, void *out)
{
    for (int64_t c = 0; c < columns; c++) {
        int64_t words[LKS_PARTIAL_WORDS] = {0};
        if (rows > 0)
            add_strided((const elem *)in + c, rows, stride, words);
        write_result(words, type, out, c);
    }
}

static void sum(const void *in, int64_t n, lks_type type, void *out)
{
    sum_columns(in, n, 1, 1, type, out);
}

static void round_partials(const int64_t *words, int64_t count, void *out)
{
    for (int64_t i = 0; i < count; i++)
        write_result(words + i * LKS_PARTIAL_WORDS, sizeof(elem) == 4 ? LKS_F32 : LKS_F64, out, i);
}

const struct exact_kernels KERNEL(exact) = {add, add_columns, sum, sum_columns, round_partials};
