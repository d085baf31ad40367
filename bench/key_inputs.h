/* The random keys and values of the benchmark's splits, sorts and top-k. */
#ifndef LKS_BENCH_KEY_INPUTS_H
#define LKS_BENCH_KEY_INPUTS_H

#include "bench.h"

/* Fills the inputs of a problem in host memory.
 *
 * Integers are uniform over their type, and floats over [-1, 1] with full mantissas, except in
 * these forms, where the number of keys is a power of two:
 * SORTED, REVERSED  rising or falling evenly through that range.
 * EQUAL, FEW        drawn from one, or from 16, of those values.
 * NARROW            32-bit integers below 2^16.
 * NORMAL            32-bit floats, with mean 0 and variance 1.
 *
 * No key is -0 or NaN, which the peers order in their own ways. */
void fill_key_inputs(const struct problem *problem);

#endif
