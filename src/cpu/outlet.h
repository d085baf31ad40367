/* Where one part of a scatter writes one array.
 *
 * Writing to many buckets at once defeats the cache and the prefetchers. So an outlet may gather
 * each bucket's elements in a buffer that mirrors an aligned window of the output, and stream that
 * out when it is full. */
#ifndef LKS_CPU_OUTLET_H
#define LKS_CPU_OUTLET_H

#include "cpu/scratch.h"

enum {
    SMALLEST_BUFFER = 2 * CACHE_LINE,
    DEAL_AHEAD = 1024, /* elements that are prefetched */
};

/* With `second_out`, the elements are pairs of 4-byte halves that part only as they leave the
 * buffers, so one cursor and one store serve two arrays. Those must lie alike in their lines. */
struct outlet {
    char *out, *second_out;
    int64_t width, buckets;
    const int64_t *starts; /* per bucket, the place in `out` of its first element from this part */
    char **cursors;        /* per bucket, in its buffer, or without one in `out` */
    int64_t *windows;      /* per bucket, the offset in `out` that its buffer mirrors */
    char *buffers;
    int64_t buffer_bytes; /* a power of two, to which the buffers are aligned; 0 for none */
};

/* Elements, and the two inputs whose later elements are to be prefetched meanwhile. */
struct source {
    const char *in, *inputs[2];
    int64_t input_width;
};

void lks_outlet_open(const struct outlet *outlet);

/* Adds n elements to one bucket. */
void lks_outlet_append(const struct outlet *outlet, int64_t bucket, const char *in, int64_t n);

/* Adds each of n elements to its own bucket. */
void lks_outlet_deal(const struct outlet *outlet, const uint16_t *digits, struct source source,
                     int64_t n);

/* Empties the buffers. */
void lks_outlet_close(const struct outlet *outlet);

/* Makes n elements from their halves. */
void lks_zip(const void *first, const void *second, int64_t n, void *zipped);

#endif
