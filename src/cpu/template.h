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

#endif
