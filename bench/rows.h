/* The rows of the benchmark. */
#ifndef LKS_BENCH_ROWS_H
#define LKS_BENCH_ROWS_H

#include "bench.h"

struct rows {
    int count;
    struct row at[512];
};

void list_rows(struct rows *rows);

#endif
