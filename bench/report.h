/* The benchmark's output: a table for people, or JSON. */
#ifndef LKS_BENCH_REPORT_H
#define LKS_BENCH_REPORT_H

#include "measure.h"

struct machine {
    char cpu[256];
    const char *gpu; /* NULL without one */
    const char *isa;
    int threads;
    const struct peer *const *peers;
};

struct format {
    void (*begin)(const struct machine *);
    void (*row)(const struct row *, const struct result *);
    void (*untimed)(const struct row *, const char *verdict, const char *reason);
    void (*end)(void);
};

extern const struct format table_format, long_table_format, json_format;

#endif
