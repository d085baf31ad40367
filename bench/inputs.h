/* The benchmark's random data, which is the same on every run. */
#ifndef LKS_BENCH_INPUTS_H
#define LKS_BENCH_INPUTS_H

#include "bench.h"

/* Fills the inputs of a problem in host memory.
 *
 * Floats are uniform in [-1, 1). Integers are uniform over the entries of a gather, or else their
 * type. A mask keeps half. The lengths of segments are uniform from 0 to twice their mean. For
 * histograms, see histogram_inputs.h, and for splits, sorts and top-k, key_inputs.h. */
void fill_inputs(const struct problem *problem);

#endif
