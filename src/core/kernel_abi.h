/* What the library hands to the compiled code of a user's kernel. That code has this text too. */
#ifndef LKS_CORE_KERNEL_ABI_H
#define LKS_CORE_KERNEL_ABI_H

#include "core/common.h"

enum {
    LKS_KERNEL_AXES = LKS_MAX_RANK + 1,
    /* One for each parameter, one for each lks_index, and one for the position in a line. */
    LKS_MAX_SLOTS = LKS_MAX_PARAMETERS + LKS_MAX_RANK + 1,
    LKS_MAX_NAME = 63,
    LKS_MAX_PIECE_LEVEL = 20, /* see struct lks_pass */
    LKS_MAX_ROW = 1 << 20,    /* likewise */
};

/* A compiled kernel declares only the slots that it has, so that a launch copies no more. */
#ifndef LKS_SLOTS
#define LKS_SLOTS LKS_MAX_SLOTS
#endif

/* An index has no data: its value is its offset. A scalar without data is in `value`. */
struct lks_slot {
    void *data;
    uint64_t value; /* of a raw array, the number of elements */
    union {
        int64_t stride[LKS_KERNEL_AXES];
        int64_t rank_and_shape[1 + LKS_MAX_RANK]; /* of a raw array, which is contiguous */
    };
};

enum { LKS_STRAY_SUBSCRIPT = 256, LKS_STRAY_RANK, LKS_STRAY_AXIS };

/* A use of a raw array in which `value` did not fit `bound`. */
struct lks_stray {
    int32_t kind, axis; /* the axis is -1 for a logical position */
    int64_t value, bound;
    char name[LKS_MAX_NAME + 1];
};

struct lks_call {
    int64_t extent[LKS_MAX_RANK];           /* the broadcast shape */
    struct lks_stray *report;               /* on a GPU */
    void (*stop)(const struct lks_stray *); /* on the host; it does not return */
    int64_t lookahead;                      /* there, how far a loop prefetches its inputs, or 0 */
    struct lks_slot slots[LKS_SLOTS];
};

/* For n < 2^63, n / value is the high word of 2 n times `magic`, shifted right. For n < 2^31 and a
 * value that is no larger, 32-bit words will do, with the high half of `magic` plus 1. */
struct lks_divisor {
    int64_t value;
    uint64_t magic;
    int32_t shift;
};

/* One launch on a GPU. A reduction takes passes: each cuts the values of every line into pieces,
 * and makes a node of the tree of each whole piece, for the next pass. The binary blocks of what is
 * left over wait in `blocks` for the last pass, in which a line is one piece. Where order cannot
 * matter, what is left over makes a node too. */
struct lks_pass {
    struct lks_divisor axes[LKS_KERNEL_AXES], lines;
    struct lks_divisor row;        /* the first axis, or LKS_MAX_ROW if that is less */
    int64_t length, count, pieces; /* of a line: its elements, and its values and pieces here */
    const void *in;                /* NULL if the values are elements */
    void *out;                     /* NULL in the last pass */
    void *blocks;                  /* for each line, a node for each binary digit of `length` */
    int64_t *words;                /* for each line that is cut, a partial for each exact sum */
    int32_t rank, along;
    int32_t piece_level; /* a whole piece has 2^piece_level values */
    int32_t near;        /* whether strides, and offsets within a tile, fit in 32 bits */
};

#endif
