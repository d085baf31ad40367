/* What dispatch asks of a backend.
 *
 * A backend trusts its tasks. Unless a task says otherwise, its arrays are contiguous, aligned to
 * their element's size and no more, in memory that the backend can reach, and no output overlaps
 * any other array. n may be 0, and the pointer to no elements is then arbitrary. A kernel takes all
 * its scratch before it writes an output, so running out of memory loses nothing. */
#ifndef LKS_CORE_BACKEND_H
#define LKS_CORE_BACKEND_H

#include "core/bins.h"
#include "core/types.h"

/* out_type is in_type or a widening that the contract allows. */
struct reduce_task {
    lks_op op;
    lks_type in_type, out_type;
    int64_t n;
    const void *in;
    void *out;
};

/* `out` may be `in` itself if the two types have one width. */
struct scan_task {
    lks_op op;
    lks_type in_type, out_type;
    bool exclusive;
    int64_t n, outputs; /* outputs >= 1; it is n, or n + 1 in an exclusive scan */
    const void *in;
    void *out;
};

struct histogram_task {
    lks_type type;
    int64_t n, bins;              /* bins >= 1 */
    const struct even_bins *even; /* NULL in a bincount, whose type is an integer */
    const void *in;
    int64_t *counts; /* overwritten */
};

/* Each output may be NULL. With values NULL, values_out receives positions. */
struct split_task {
    int first_bit, bits;        /* first_bit is 0 if bits is */
    int key_width, value_width; /* in bytes; value_width is 0 without values_out */
    int offset_width;           /* 4 or 8, like that of positions; 0 without offsets */
    int64_t n;
    const void *keys, *values;
    void *keys_out, *values_out, *offsets;
};

/* Strides count elements, and may be negative. */
struct matrix {
    void *data;
    int64_t batch_stride, row_stride, column_stride;
};

enum { LKS_MATMUL_PANEL = 4096 };

/* C has a column stride of 1; A and B each have a row or column stride of 1. */
struct matmul_task {
    lks_type type;
    int64_t batch, m, n, k; /* only k may be 0, and it is if alpha is */
    double alpha, beta;     /* already rounded to the type */
    struct matrix a, b, c;
};

struct digest_task {
    lks_type type, id_type; /* ids are 32- or 64-bit integers */
    int64_t n;
    const void *in, *ids; /* with ids NULL, an element's id is its position */
    uint64_t *out;
};

/* A backend's state for one context starts with this. */
struct engine {
    const struct backend *backend;
    const char *name; /* static: "cuda", "cpu:avx2" ... */
};

struct backend {
    bool on_device; /* whether its kernels and scratch are on a GPU */
    void (*destroy)(struct engine *);

    /* Scratch of any size, aligned to 64 bytes. It lasts until `release`, which dispatch calls at
     * the end of each call and which keeps the memory for the next one. */
    lks_status (*take)(struct engine *, size_t bytes, void **scratch);
    void (*release)(struct engine *);

    /* Both views have one type, one size of at least 1, and any shapes and strides.
     * It takes no scratch. */
    lks_status (*copy)(struct engine *, const lks_array *in, const lks_array *out);

    lks_status (*reduce)(struct engine *, const struct reduce_task *);
    lks_status (*scan)(struct engine *, const struct scan_task *);
    lks_status (*histogram)(struct engine *, const struct histogram_task *);
    lks_status (*split)(struct engine *, const struct split_task *);
    lks_status (*matmul)(struct engine *, const struct matmul_task *);
    lks_status (*digest)(struct engine *, const struct digest_task *);

    /* The rest is for a backend on a GPU. All its work, `destroy` aside, is queued on `stream`
     * between `enter` and `leave`, which puts the caller's device back. A negative *device becomes
     * the caller's current one. Work that is not `capturable` is refused during a graph capture. */
    lks_status (*enter)(struct engine *, int *device, void *stream, bool capturable);
    void (*leave)(struct engine *);
    lks_status (*wait)(struct engine *);
    lks_status (*transfer)(struct engine *, const void *from, void *to, size_t bytes);
    lks_status (*allocate)(struct engine *, size_t bytes, void **data);
    lks_status (*deallocate)(struct engine *, void *data);
};

#endif
