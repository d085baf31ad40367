/* The choice of an instruction set. */
#ifndef LKS_CPU_ISA_H
#define LKS_CPU_ISA_H

#include "cpu/kernels.h"

extern const struct kernels lks_kernels_portable;

/* `name` and the failures are those of lks_cpu_create. */
lks_status lks_choose_kernels(const char *name, const struct kernels **kernels);

#endif
