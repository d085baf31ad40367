/* Checks and times one row. */
#ifndef LKS_BENCH_MEASURE_H
#define LKS_BENCH_MEASURE_H

#include "bench.h"

enum { MAX_PEERS = 32 };

struct timing {
    const struct peer *peer; /* NULL for lockstep */
    double seconds;          /* the median of a call */
};

struct result {
    char failure[512]; /* who failed or was wrong, and how; "" if the timings hold */
    int count;
    struct timing timings[1 + MAX_PEERS]; /* lockstep, peers fastest first, then yardsticks */
};

/* `peers` ends with NULL. */
struct result measure(const struct row *row, const struct peer *const *peers);

#endif
