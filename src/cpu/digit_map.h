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

struct map_request {
    const struct sort_kernels *kernels;
    uint64_t flip;
    bool floats;
    const void *keys;
    int width;
    int64_t n, buckets;
    int64_t leaf;    /* buckets of up to this many keys need no further scatter */
    uint32_t *curve; /* CELLS entries, which the map may use */
    char *room;      /* for MOST_SAMPLES keys */
};

/* The cheapest map that spreads the keys well enough, to judge by a sample. */
struct digit_map lks_sampled_map(const struct map_request *request);

#endif
