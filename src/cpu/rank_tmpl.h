/* Keys and their ranks. `flip` comes from lks_flip_of. */
#ifndef LKS_CPU_RANK_TMPL_H
#define LKS_CPU_RANK_TMPL_H

#include "cpu/sort_kernels.h"
#include "cpu/template.h"

LKS_INLINE elem_bits rank_of(elem key, elem_bits flip)
{
    return (elem_bits)((sort_rank(key, false) ^ flip) | -(elem_bits)is_nan(key));
}

/* A key of this rank. Only zeros and NaNs share theirs. */
LKS_INLINE elem key_of(elem_bits rank, elem_bits flip)
{
    const elem_bits rising = (elem_bits)(rank ^ flip), sign = to_bits((elem)-0.0);
    return from_bits(!is_float() ? rising : rising & sign ? rising ^ sign : ~rising);
}

LKS_INLINE elem_bits lower_rank(elem_bits a, elem_bits b)
{
    return a < b ? a : b;
}

LKS_INLINE elem_bits higher_rank(elem_bits a, elem_bits b)
{
    return a > b ? a : b;
}

#endif
