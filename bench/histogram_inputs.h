/* The random samples, edges and weights of the benchmark's histograms. */
#ifndef LKS_BENCH_HISTOGRAM_INPUTS_H
#define LKS_BENCH_HISTOGRAM_INPUTS_H

#include "bench.h"

/* Fills the inputs of a problem in host memory. The numbers of samples and bins are powers of two.
 *
 * Samples are uniform over the bins, which for floats cover [-1, 1), except in these forms:
 * ONE_BIN    uniform within one bin.
 * SORTED     rising evenly from the first bin to the last.
 * ZIPF       the k-th hottest bin has a share in proportion to 1 / k, and lies anywhere.
 * EDGES      uniform, between edges whose gaps are uniform from 1 to 32 units.
 * LOG_EDGES  edges and samples alike are even in their logarithm, from 2^-20 to 1.
 *
 * Float weights are roughly normal, with mean 0, variance 1 and full mantissas. SPREAD multiplies
 * each by one of 200 powers of two. Integer weights are uniform over their type. */
void fill_histogram_inputs(const struct problem *problem);

#endif
