/* Numbers as text. */
#ifndef TOOLS_NUMBER_H
#define TOOLS_NUMBER_H

#include "array.h"

struct number_text {
    char text[48];
};

/* The fewest digits that read back to the same bits of `type`, LKS_F32 or LKS_F64: 0.1, 2, -0,
 * 1e+16, 1.5e-05, nan, -inf. */
struct number_text format_float(double value, lks_type type);

/* The element at `index` in memory order. */
struct number_text format_element(const struct array *array, int64_t index);

#endif
