/* How every matmul kernel reads a product's factors and writes its C. */
#ifndef LKS_CPU_PRODUCT_TMPL_H
#define LKS_CPU_PRODUCT_TMPL_H

#include "cpu/fused_tmpl.h"
#include "cpu/matmul_kernels.h"
#include "cpu/memory.h"

enum { ELEM_BYTES = sizeof(elem), LINE_ELEMS = CACHE_LINE / ELEM_BYTES };

LKS_INLINE const elem *entry(struct factor lines, int64_t line, int64_t k)
{
    return (const elem *)lines.data + line * lines.line_stride + k * lines.k_stride;
}

LKS_INLINE struct factor lines_from(struct factor lines, int64_t line, int64_t k)
{
    return (struct factor){entry(lines, line, k), lines.line_stride, lines.k_stride};
}

struct scaling {
    elem alpha, beta, zero;
};

LKS_INLINE struct scaling scaling_of(const struct product *p)
{
    return (struct scaling){(elem)p->alpha, (elem)p->beta, (elem)p->zero};
}

/* Adds a panel's sums to `count` entries of C. `reads_c` is whether beta is not 0. */
LKS_INLINE void update(elem *c, vector sums, int64_t count, struct scaling by, bool reads_c)
{
    const vector old = reads_c ? by.beta * load_some(c, count) : splat(by.zero);
    store_some(c, canonical_vector(fused(splat(by.alpha), sums, old)), count);
}

/* The same for `rows` of C, whose sums lie `sums_stride` apart. */
static void update_rows(elem *c, int64_t c_stride, const elem *sums, int64_t sums_stride,
                        int64_t rows, int64_t columns, struct scaling by)
{
    if (columns == c_stride && columns == sums_stride) {
        columns *= rows;
        rows = 1;
    }
    const int64_t whole = columns - columns % LANES, rest = columns - whole;
    for (int64_t i = 0; i < rows; i++) {
        elem *to = c + i * c_stride;
        const elem *from = sums + i * sums_stride;
        for (int64_t j = 0; j < whole; j += LANES)
            update(to + j, load(from + j), LANES, by, by.beta != 0);
        if (rest > 0)
            update(to + whole, load_first(from + whole, rest), rest, by, by.beta != 0);
    }
}

#endif
