/* What every kernel template starts with: the types and names that meson.build compiles it for. */
#ifndef LKS_CPU_TEMPLATE_H
#define LKS_CPU_TEMPLATE_H

#include "cpu/kernels.h"
#include "cpu/scratch.h"

typedef INPUT input; /* what the kernel reads */
typedef ELEM elem;   /* what it computes with */
typedef ELEM_BITS elem_bits;

#include "core/operators_tmpl.h"

#define KERNEL(primitive) KERNEL_NAME(primitive, VARIANT)

/* Unrolls a short loop of constant length, so that its arrays can live in registers. */
#ifdef __clang__
#define UNROLL _Pragma("clang loop unroll(full)")
#else
#define UNROLL _Pragma("GCC unroll 64")
#endif

#endif
