/* What dispatch asks of a backend.
 *
 * A backend trusts its tasks. Unless a task says otherwise, its arrays are contiguous, aligned to
 * their element's size and no more, in memory that the backend can reach, and no output overlaps
 * any other array. n may be 0, and the pointer to no elements is then arbitrary. A kernel takes all
 * its scratch before it writes an output, so running out of memory loses nothing.
 *
 * Only offsets, parents, indices, edges and subscripts are not trusted. A kernel stays within its
 * arrays whatever they hold, and reports some bad one: on the host by its status, and on a GPU
 * through `take_fault`. */
#ifndef LKS_CORE_BACKEND_H
#define LKS_CORE_BACKEND_H

#include "core/bins.h"
#include "core/edges.h"
#include "core/fault.h"
#include "core/kernel_abi.h"
#include "core/types.h"

/* In every task, out_type is one that the contract allows for `op` on in_type. LKS_SUM_EXACT comes
 * only on floats. A result of LKS_SUM_PARTIAL is LKS_PARTIAL_WORDS contiguous words. */
struct reduce_task {
    lks_op op;
    lks_type in_type, out_type;
    int64_t n;
    const void *in;
    void *out;
};

/* Makes a scan continue an earlier one. Piece i runs from begin[i] up to begin[i + 1], and its
 * blocks are folded onto start[i], whose first bytes are a value of the output's type. Only the
 * last piece may be empty. The others are nodes of the tree, whose last prefix is the next one's
 * start. Only float sums and products have several pieces. */
enum { LKS_MOST_PIECES = 64 };
struct scan_pieces {
    int count;
    int64_t begin[LKS_MOST_PIECES + 1];
    uint64_t start[LKS_MOST_PIECES];
};

/* `out` may be `in` itself if the two types have one width. */
struct scan_task {
    lks_op op;
    lks_type in_type, out_type;
    bool exclusive;
    int64_t n, outputs; /* outputs >= 1; it is n, or n + 1 in an exclusive scan */
    const void *in;
    void *out;
    const struct scan_pieces *pieces; /* in host memory, or NULL */
};

/* `count` >= 1 sequences of `length` >= 0 elements, with any strides. Element i of line r lies
 * lks_offset_of(across, r) + lks_offset_of(along, i) elements from `across.data`, and has
 * `across.type`. Both views have rank 1 at least, and no extent of 1 unless it is their only one.
 */
struct lines {
    lks_array across, along;
};

/* Whether there is just one line, and it is contiguous. */
LKS_INLINE bool lks_is_flat(const struct lines *lines)
{
    return lines->across.rank == 1 && lines->across.shape[0] == 1 && lines->along.rank == 1 &&
           lines->along.stride[0] == 1;
}

/* Reduces or scans each line of `in` into the same line of `out`, which in a reduction is one
 * result. The two `across` have one shape, ordered so that the input's strides shrink in size.
 * `along` of a scan's `out` may have another shape than that of `in`. A single line that is scanned
 * exclusively may have one more output, and only then may `length` be 0 in a scan. `out` may be the
 * very elements of `in` if the two types have one width. */
struct axes_task {
    lks_op op;
    bool exclusive;
    int64_t count, length, outputs; /* outputs: of each line of a scan */
    struct lines in, out;
};

/* Float sums or products of lines of `length` >= 1, which stand at `position` in longer ones. It
 * reduces each of the nodes that core/nodes.h cuts them into. The results of a node lie `count`
 * elements behind those of the one before, and may be written before scratch runs out. */
struct nodes_task {
    struct axes_task lines;
    int64_t position;
    lks_array factor; /* of a single line, as in dot_task; else its type is 0 */
};

/* Reduces or scans `count` >= 0 segments of in[0..n). A scan has offsets, leaves the outputs that
 * they do not cover alone, and may have `in` for `out` if the two types have one width. */
struct segments_task {
    lks_op op;
    lks_type in_type, out_type;
    bool exclusive, by_parents;
    int64_t n, count;
    struct positions cuts; /* count + 1 offsets, or n parents */
    const void *in;
    void *out;
};

/* The factors have any strides, and are merged as by lks_merge_axes. `type` is that of the
 * products and of the result, unless that is a partial. */
struct dot_task {
    lks_op op;
    lks_type type;
    int64_t n;
    lks_array x, y;
    void *out;
};

struct round_task {
    lks_type type;
    int64_t count; /* >= 1 */
    const int64_t *words;
    void *out;
};

/* `mask` and `in` have n elements and any strides, and are merged as by lks_merge_axes. With
 * `positions`, there is no `in`, and `out` receives positions of 4 or 8 bytes. Only the first
 * min(found, capacity) elements of `out` are touched. */
struct select_task {
    int64_t n, capacity;
    bool positions;
    int origin; /* the first element's position */
    int width;  /* of an element of `out` */
    lks_array mask, in;
    void *out;
    int64_t *found; /* may be NULL */
};

/* `entries` >= 0 entries lie `stride` elements apart. `entry` is the first, merged as by
 * lks_merge_axes, with `size` >= 0 elements and any strides. */
struct gather_task {
    int64_t count; /* of indices; >= 1 */
    int64_t entries, stride, size;
    lks_array entry;
    struct positions indices;
    void *out;
};

/* With neither `even` nor `edges`, it is a bincount, whose type is an integer. Float weights and
 * an out_type of LKS_I64 give partials. */
struct histogram_task {
    lks_type type, weight_type, out_type; /* weight_type is 0 without weights */
    int64_t n, bins;                      /* 1 <= bins <= INT32_MAX */
    int origin; /* the sample that a bincount puts in the first bin; else 0 */
    const struct even_bins *even;
    struct edges edges;
    const void *in, *weights;
    void *out; /* overwritten */
};

/* Each output may be NULL. keys_out may be keys, and values_out may be values. With values NULL,
 * values_out receives positions. */
struct split_task {
    int first_bit, bits;        /* first_bit is 0 if bits is */
    int key_width, value_width; /* in bytes; value_width is 0 without values_out */
    int offset_width;           /* 4 or 8, like that of positions; 0 without offsets */
    int64_t n;
    const void *keys, *values;
    void *keys_out, *values_out, *offsets;
};

/* Sorts each of `rows` >= 1 rows of `length` >= 1 keys. One output may be NULL, and each may be its
 * own input. With values NULL, values_out receives positions in the row, of 4 or 8 bytes. */
struct sort_task {
    lks_type key_type;
    bool descending;
    int value_width; /* in bytes; 0 without values_out */
    int64_t rows, length;
    const void *keys, *values;
    void *keys_out, *values_out;
};

/* The first k entries of each row's sort, for 1 <= k <= length. One output may be NULL. */
struct top_k_task {
    lks_type type;
    bool descending;
    int index_width; /* 4 or 8; 0 without indices */
    int64_t rows, length, k;
    const void *in;
    void *out, *indices;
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

/* A user's kernel, over `lines` >= 1 lines of `length` >= 0 elements with any strides. Axes are
 * merged and listed innermost first: `along` >= 1 of them within a line, then one at least across
 * the lines. A kernel that reduces nothing has one line. An output may be the very elements of an
 * input. The backend completes `call`. */
struct kernel_task {
    struct program *program; /* in jit/program.h */
    int rank, along;
    int64_t shape[LKS_KERNEL_AXES], lines, length;
    bool side_by_side; /* neighbouring lines are nearer in memory than a line's own elements */
    struct lks_call call;
};

struct digest_task {
    lks_type type;
    int64_t n;
    const void *in;
    struct positions ids; /* without data, an element's id is its position */
    uint64_t *out;
};

struct compare_task {
    lks_type type;
    int64_t n;
    const void *a, *b;
    lks_difference *out;
};

/* Adds 1 to each of n >= 1 integers, of 4 or 8 bytes. */
struct increment_task {
    int width;
    int64_t n;
    void *data;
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
    lks_status (*reduce_axes)(struct engine *, const struct axes_task *);
    lks_status (*reduce_segments)(struct engine *, const struct segments_task *);
    lks_status (*reduce_nodes)(struct engine *, const struct nodes_task *);
    lks_status (*dot)(struct engine *, const struct dot_task *);
    lks_status (*round_partial)(struct engine *, const struct round_task *);
    lks_status (*scan)(struct engine *, const struct scan_task *);
    lks_status (*scan_axis)(struct engine *, const struct axes_task *);
    lks_status (*scan_segments)(struct engine *, const struct segments_task *);
    lks_status (*select)(struct engine *, const struct select_task *);
    lks_status (*gather)(struct engine *, const struct gather_task *);
    lks_status (*histogram)(struct engine *, const struct histogram_task *);
    lks_status (*split)(struct engine *, const struct split_task *);
    lks_status (*sort)(struct engine *, const struct sort_task *);
    lks_status (*top_k)(struct engine *, const struct top_k_task *);
    lks_status (*matmul)(struct engine *, const struct matmul_task *);
    lks_status (*kernel)(struct engine *, struct kernel_task *);
    lks_status (*digest)(struct engine *, const struct digest_task *);
    lks_status (*compare)(struct engine *, const struct compare_task *);
    lks_status (*increment)(struct engine *, const struct increment_task *); /* takes no scratch */

    /* The rest is for a backend on a GPU. All its work, `destroy` aside, is queued on `stream`
     * between `enter` and `leave`, which puts the caller's device back. A negative *device becomes
     * the caller's current one. Only work that is `queued`, and so not waited for before `leave`,
     * is allowed during a graph capture. */
    lks_status (*enter)(struct engine *, int *device, void *stream, bool queued);
    void (*leave)(struct engine *);
    lks_status (*wait)(struct engine *);
    /* After a wait: reports and forgets bad data that queued work met, or else the other work. */
    lks_status (*take_fault)(struct engine *, bool queued);
    lks_status (*transfer)(struct engine *, const void *from, void *to, size_t bytes);
    lks_status (*allocate)(struct engine *, size_t bytes, void **data);
    lks_status (*deallocate)(struct engine *, void *data);
};

#endif
