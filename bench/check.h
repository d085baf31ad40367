/* Compares an output with the expected one. Both are vectors in host memory. */
#ifndef LKS_BENCH_CHECK_H
#define LKS_BENCH_CHECK_H

#include "bench.h"

/* The first element whose bits differ, or -1. */
int64_t first_difference(lks_array expected, const void *seen);

/* Whether a peer's output is right. It rounds in its own way, so sums need only come close. */
bool peer_agrees(const struct row *row, lks_array expected, const void *seen);

#endif
