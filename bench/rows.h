/* The rows of the benchmark: their data, and lockstep's call for each. */
#ifndef LKS_BENCH_ROWS_H
#define LKS_BENCH_ROWS_H

#include "bench.h"

extern const struct row rows[];
extern const int row_count;

/* A row's arrays at `data`, as vectors. */
lks_array input_of(const struct row *row, void *data);
lks_array output_of(const struct row *row, void *data);

/* Fills host memory with the row's input, which is the same on every run. */
void fill_input(const struct row *row, void *data);

lks_status run_lockstep(lks_context *context, const struct problem *problem);

/* Operations, or bytes that must be read and written, in a second. */
double rate_of(const struct row *row, double seconds, const char **unit);

#endif
