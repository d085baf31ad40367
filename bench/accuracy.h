/* How far the matmul of lockstep and of its peers is from the exact product. */
#ifndef LKS_BENCH_ACCURACY_H
#define LKS_BENCH_ACCURACY_H

#include "bench.h"

/* Prints a table. `peers` ends with NULL. Returns false, with the cause on stderr, if a call fails.
 */
bool report_accuracy(const struct peer *const *peers);

#endif
