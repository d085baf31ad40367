/* The rows of users' kernels. */
#ifndef LKS_BENCH_KERNELS_H
#define LKS_BENCH_KERNELS_H

#include "bench.h"

#define AXPY_FACTOR 0.75

/* `in` has the row's shape. `axes` are those of its form, or 0 for all. */
lks_status run_users_kernel(const struct problem *problem, lks_array in, uint32_t axes);

#endif
