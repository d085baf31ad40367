/* What a row asks for: its operands, and lockstep's call on them. */
#ifndef LKS_BENCH_PROBLEM_H
#define LKS_BENCH_PROBLEM_H

#include "bench.h"

/* The row's problem, whose operands have no memory yet. */
struct problem pose(const struct row *row);

lks_status solve(const struct problem *problem);

size_t bytes_in(lks_array vector);

/* Operations, or bytes that must be read and written, in a second. */
double rate_of(const struct row *row, double seconds, const char **unit);

#endif
