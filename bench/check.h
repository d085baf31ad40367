/* Compares an output with the expected one. Both are vectors in host memory. */
#ifndef LKS_BENCH_CHECK_H
#define LKS_BENCH_CHECK_H

#include "bench.h"

/* Element i of floats, of I64 or of U32. */
double value_at(const void *data, int32_t type, int64_t i);

/* The first element whose bits differ, or -1. */
int64_t first_difference(lks_array expected, const void *seen);

/* Whether a peer's output is that of the solved problem. It rounds in its own way, so sums need
 * only come close. On the GPU, its top k may have any order, and any of the keys tied at the cut.
 */
bool peer_agrees(const struct problem *solved, enum operand output, const void *seen);

#endif
