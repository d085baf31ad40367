/* Where the operands of a test are made. The arena is one stretch of host memory, poisoned but for
 * what the test writes, with guard bytes around each array. The library works on a mirror of it in
 * the kind of memory under test, where operands keep their alignment and their overlaps. */
#ifndef TESTS_ARENA_H
#define TESTS_ARENA_H

#include "elements.h"

enum layout {
    DENSE,        /* row-major, and aligned for any vector load */
    MISALIGNED,   /* dense, but aligned to one element only */
    PADDED,       /* with a gap after each row, which keeps the rows aligned */
    INTERIOR,     /* with halo cells round the last two axes, and aligned to one element only */
    SPACED,       /* every third element */
    REVERSED,     /* every stride negative */
    COLUMN_MAJOR, /* the first axis is the contiguous one */
    SCRAMBLED,    /* the axes in any order and direction, with gaps anywhere */
    LAYOUTS,
};

#define FOR_EACH_LAYOUT(item) for (enum layout item = DENSE; (item) < LAYOUTS; (item)++)

lks_array new_array(lks_type type, int rank, const int64_t *shape, enum layout layout);
lks_array new_vector(lks_type type, int64_t n);

/* These two turn LKS_NONE into LKS_NONE. */
lks_array new_copy(lks_array view, enum layout layout);
lks_array new_unmirrored_copy(lks_array view); /* dense */

/* For the test's own use: it has no guards, no mirror and no particular contents. */
lks_array new_unmirrored(lks_type type, int64_t n);

/* Forgets every array. */
void clear_arena(void);

enum memory {
    NATIVE, /* device memory if the configuration uses a GPU, else host memory */
    HOST,
    DEVICE,
    MANAGED, /* this and the next need a build with CUDA */
    PINNED,
    MEMORIES,
};

/* Copies the arena to its mirror in a memory other than NATIVE, and returns the mirror's address.
 * That changes only when the arena has grown. */
char *load_mirror(enum memory memory);

/* The mirror's present contents, where the host can read and write them. */
char *fetch_mirror(enum memory memory);

/* Moves a view from the arena to a mirror. Any other view stays where it is. */
lks_array in_mirror(char *mirror, lks_array view);

/* The offset of the first byte in which a fetched mirror differs from the arena, or -1. */
int64_t first_change(const char *mirror);

/* How many bytes into the arena a view's data lies. */
int64_t place_of(const lks_array *view);

#endif
