/* The methods that histogram.c chooses from, besides its own. */
#ifndef LKS_CPU_HISTOGRAM_H
#define LKS_CPU_HISTOGRAM_H

#include "cpu/tally.h"

enum { BYTE_VALUES = 256 };

/* Counts how often each value occurs in in[0..n). */
lks_status lks_count_bytes(struct cpu_engine *cpu, const uint8_t *in, int64_t n,
                           int64_t counts[BYTE_VALUES]);

/* For bins too many to give each thread a table of them all. */
lks_status lks_histogram_in_buckets(struct cpu_engine *cpu, const struct binning *binning,
                                    struct tally tally);

#endif
