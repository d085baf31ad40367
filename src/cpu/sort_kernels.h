/* The kernels of sort and top-k. They see a key as its rank: an unsigned integer of the same
 * width that rises in the order of the sort. Signed keys use the unsigned kernels. */
#ifndef LKS_CPU_SORT_KERNELS_H
#define LKS_CPU_SORT_KERNELS_H

#include "core/types.h"
#include "cpu/kernels.h"

/* The bits in which an integer differs from its rank. For floats, any bit means descending. */
LKS_INLINE uint64_t lks_flip_of(lks_type type, bool descending)
{
    const bool is_signed = !lks_is_float(type) && !lks_is_unsigned(type);
    return (descending ? UINT64_MAX : 0) ^ (uint64_t)is_signed << (8 * lks_width(type) - 1);
}

struct bounds {
    uint64_t low, high; /* both included */
};

enum { CELL_BITS = 12, CELLS = 1 << CELL_BITS, SCALE_BITS = 20 };

/* A distance from bounds.low, shifted so that the greatest fills 32 bits. Where that leaves steps,
 * it lies in the middle of its own, so that a very common key is alone in its bucket. */
LKS_INLINE uint32_t lks_fraction(uint64_t distance, struct bounds bounds)
{
    const int shift = lks_leading_zeros(bounds.high - bounds.low);
    return (uint32_t)((distance << shift | (uint64_t)1 << shift >> 1) >> 32);
}

/* A rising function from ranks to buckets. A rank is clamped to the bounds, and its fraction is
 * then scaled, or put through a curve that is straight within each of CELLS even cells. */
struct digit_map {
    uint64_t flip;
    struct bounds bounds; /* low < high */
    uint32_t buckets;
    bool by_value;  /* floats are spread evenly by their values instead, if those are finite */
    uint32_t scale; /* without a curve: for its top half, in units of 2^-SCALE_BITS */
    const uint32_t *curve; /* per cell: its start << 16 | its rise */
    int curve_shift;       /* a bucket is 2^this of those units */
};

enum {
    MOST_LEAF = 128 << 10, /* keys that can be sorted without a scatter */
    WORD_SLACK = 80,       /* words past the end of each array below that may be read */
    HINTS = 4,
};

/* Memory to prefetch while words are sorted: `width` bytes for each of them. */
struct hint {
    const char *memory;
    int64_t width;
};

struct word_room {
    uint32_t *words, *spare, *sorted;
    const struct hint *hints; /* HINTS of them, or NULL */
};

/* Sorts each row of words[0..n) into `sorted`. None is above `high`. Words and spare are lost. */
typedef void words_kernel(const struct word_room *room, int64_t n, int64_t length, uint32_t high);

enum { SHORT_BATCH = 512, MOST_TINY = 12 };

struct sort_kernels {
    struct bounds (*bounds)(const void *keys, int64_t n, uint64_t flip);
    bool (*in_order)(const void *keys, int64_t n, uint64_t flip);
    digits_kernel *digits;
    digits_kernel *within; /* 1 for a key within the bounds of a digit_map, and else 0 */
    /* Finds the order of each row of 2 to MOST_LEAF keys in all, with these bounds. It returns the
     * mask of those bits of room->sorted that say where among all each key comes from. Given
     * `keys_out`, which may be `keys`, it may instead write the keys there, and return 0. */
    uint32_t (*leaf)(const void *keys, int64_t n, int64_t length, uint64_t flip,
                     struct bounds bounds, void *keys_out, const struct word_room *room);
    /* Writes where each key comes from, for n <= SHORT_BATCH keys in rows of up to tiny_length.
     * columns[i] is i % length, for all of a batch. */
    void (*tiny_rows)(const void *keys, int64_t n, int length, uint64_t flip,
                      const uint8_t *columns, uint32_t *sources);
    int tiny_length;
};

/* How many keys come before a cut, and how many tie with it. */
struct standing {
    int64_t before, ties;
};

/* Takes, in their order, the keys before a cut and the earliest of those that tie with it. */
struct harvest {
    uint64_t flip, cut;
    int64_t ties;       /* still to take */
    int64_t count;      /* where the next key goes */
    int position_width; /* 0 for none */
    void *keys, *positions;
};

struct top_k_kernels {
    /* For each block of keys[0..n), a key that ties with the first in its order. */
    void (*leaders)(const void *keys, int64_t n, int64_t block, uint64_t flip, void *leaders);
    struct standing (*stand)(const void *keys, int64_t n, uint64_t flip, uint64_t cut);
    void (*harvest)(const void *keys, int64_t begin, int64_t end, struct harvest *harvest);
};

#endif
