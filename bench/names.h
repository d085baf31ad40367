/* The names of the rows. */
#ifndef LKS_BENCH_NAMES_H
#define LKS_BENCH_NAMES_H

#include "bench.h"

/* Such as "gpu/sum-segments/f32/2^26/64", "cpu/scan-rows/f32/2^24x4" and
 * "gpu/bincount-weighted-zipf/u32-f64/2^27/1024". */
void name_row(struct row *row);

#endif
