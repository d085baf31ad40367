/* The kernels behind reductions and scans, which both count as folds. A driver hands them tiles:
 * the same stretch of some lines, in contiguous rows or in adjacent columns. */
#ifndef LKS_CPU_FOLD_KERNELS_H
#define LKS_CPU_FOLD_KERNELS_H

#include "core/types.h"

enum {
    ROW_GRANULE = 256,  /* every tile of a row but its last has a multiple of this many elements */
    COLUMN_GRANULE = 8, /* and of a column */
    ELEMENTS_PER_NOTE = 4, /* at least */
    ROW_STATE_BYTES = 1088,
};

/* A stretch is a whole line, or a part of one that starts at a multiple of a power of two >= its
 * length. Its tiles come in order, and hand their progress on through `state`. */
struct fold_tile {
    lks_op op;
    lks_type out_type;
    bool exclusive;
    bool stream;         /* whether rows are written past the cache; `out` is then aligned for it */
    bool uncached;       /* whether rows follow each other in an input too large for the cache */
    bool cached;         /* whether a row is likely to lie in the cache */
    int64_t lines;       /* of columns, no fewer than the kernel's lanes */
    int64_t position, n; /* the elements of each line in earlier tiles, and in this one */

    const void *in;
    const void *factors;           /* of `in`, or NULL; only in a float sum of whole granules */
    void *out;                     /* NULL in a reduction */
    int64_t in_stride, out_stride; /* from one row to the next */
    const int64_t *offsets;        /* if not NULL, row i is in[offsets[i]..offsets[i + 1]) */
    int64_t ahead;                 /* how many bytes beyond what it reads a kernel may prefetch */

    /* These have an entry for each line, or are NULL. Only the last tile has `end` or `results`. */
    const void *start; /* in a scan, the reduction of all before the stretch */
    const void *end;   /* and that up to its end, unless folding it onto `start` gives this */
    void *results;     /* receive the reduction up to its end */

    void *state; /* NULL for rows that are whole stretches. Any other row comes alone */
    void *notes; /* NULL, or room for the subtotals that the reduction of a row's stretch leaves
                    to spare its scan some work */
    void *next_notes; /* NULL, or where a float scan that has notes leaves those of a stretch as
                         long, which it finds `ahead` bytes on */
};

/* Columns may not be scanned in place unless they fill whole vectors. */
typedef void tile_kernel(const struct fold_tile *tile);

/* The short way to reduce a single contiguous line. */
typedef void whole_kernel(lks_op op, const void *in, int64_t n, lks_type out_type, void *out);

/* The operators on one type, or from one type to a wider one.
 *
 * The subtotals of stretches are their results, if there is no `finish`. Otherwise they are the
 * state that their last tile leaves. */
struct fold_kernels {
    int lanes;
    tile_kernel *rows, *columns;

    /* Only reductions have the rest. */
    whole_kernel *whole;
    /* Takes into `left` the subtotals of stretches that start `shift` elements later. */
    void (*merge)(lks_op op, void *left, const void *right, int64_t lines, int64_t shift);
    void (*finish)(lks_op op, const void *subtotals, int64_t lines, lks_type out_type, void *out);
    /* out[i] = in[i] * factors[i], or in[i] for NULL. `factors` have the type of `out`, and may be
     * `out`. */
    void (*multiply)(const void *in, const void *factors, int64_t n, void *out);
};

/* The elements behind each note of a float kernel. Reducing the notes gives their stretch's total.
 */
LKS_INLINE int64_t lks_elements_per_note(const struct fold_kernels *kernels)
{
    return lks_max(kernels->lanes, ELEMENTS_PER_NOTE);
}

/* The state of columns that have no `finish` is two rows of this many bytes for each binary digit
 * of their length, and two more. */
LKS_INLINE int64_t lks_column_pitch(int64_t row_bytes)
{
    return (row_bytes + 63) / 64 * 64 | 64;
}

#endif
