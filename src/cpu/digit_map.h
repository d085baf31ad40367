/* Chooses the buckets of one level of a sort. */
#ifndef LKS_CPU_DIGIT_MAP_H
#define LKS_CPU_DIGIT_MAP_H

#include "cpu/sort_kernels.h"

enum {
    MOST_BUCKETS = 2048,
    MOST_SAMPLES = 8192,
    KEYS_PER_SAMPLE = 128, /* at least; and each bucket has a sample */
};

/* Buckets of even width, for bounds with low < high. */
struct digit_map lks_even_map(uint64_t flip, struct bounds bounds, int64_t buckets);

/* Buckets of about as many keys each, to judge by a sample. The map may use `curve`, which has
 * CELLS entries. `room` holds MOST_SAMPLES keys. */
struct digit_map lks_sampled_map(const struct sort_kernels *kernels, uint64_t flip,
                                 const void *keys, int64_t n, int width, int64_t buckets,
                                 uint32_t *curve, char *room);

#endif
