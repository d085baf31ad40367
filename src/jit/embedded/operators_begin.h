/* Gives the functions of core/operators_tmpl.h, which follows, names such as lks_F32_combine. */
#define LKS_TYPED(name) LKS_TYPED_AS(lks_, LKS_TYPE, _##name)
#define LKS_TYPED_AS(a, b, c) LKS_PASTED(a, b, c)
#define LKS_PASTED(a, b, c) a##b##c

#define is_float LKS_TYPED(is_float)
#define to_bits LKS_TYPED(to_bits)
#define from_bits LKS_TYPED(from_bits)
#define is_nan LKS_TYPED(is_nan)
#define canonical LKS_TYPED(canonical)
#define combine LKS_TYPED(combine)
#define empty_value LKS_TYPED(empty_value)
#define identity LKS_TYPED(identity)
#define sort_rank LKS_TYPED(sort_rank)
#ifndef __CUDACC_RTC__
#define memcpy lks_memcpy
#endif
