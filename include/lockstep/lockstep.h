/* lockstep: parallel primitives that give the same bits on every backend and thread count.
 *
 * docs/contract.md defines each result. These rules hold for every call:
 * - Operands may lie in host, device or managed memory and have any strides, on any backend.
 * - Elements are taken in logical order: row-major over the shape, whatever the strides.
 * - An input may overlap an output, except in lks_matmul: the call acts as if it had read every
 *   input first. An output that overlaps itself or another output is refused.
 * - A failure returns a status and sets lks_last_error(). Only after LKS_ERROR_DATA and
 *   LKS_ERROR_DEVICE may an output have changed. A trace that cannot be written is the one
 *   exception: see trace.h.
 * - Offsets, parents and indices have any 32- or 64-bit integer type. One that is out of range or
 *   out of order gives LKS_ERROR_DATA, from lks_synchronize if the call was only queued, and never
 *   a stray access. */
#ifndef LOCKSTEP_LOCKSTEP_H
#define LOCKSTEP_LOCKSTEP_H

#include "array.h"
#include "context.h"
#include "kernel.h"
#include "trace.h"
#include "version.h"

#ifdef __cplusplus
extern "C" {
#endif

/* An operator's output has the type of its input, unless a type is named below. LKS_SUM, LKS_PROD
 * and LKS_SUM_EXACT may also widen: any integer to LKS_I64, any unsigned integer to LKS_U64,
 * LKS_F32 to LKS_F64. Integers wrap. Every NaN that is written is the canonical one. */
typedef enum {
    LKS_SUM = 1,            /* +0 on no elements */
    LKS_SUM_EXACT = 2,      /* the true sum, rounded once; a zero sum is +0 */
    LKS_SUM_PARTIAL = 3,    /* floats only: the true sum as LKS_PARTIAL_WORDS of LKS_I64 */
    LKS_PROD = 4,           /* 1 on no elements */
    LKS_MIN = 5,            /* NaN if any is NaN; -0 is below +0; +inf or the largest on none */
    LKS_MAX = 6,            /* likewise; -inf or the smallest value on none */
    LKS_ARGMIN = 7,         /* LKS_I64: the first NaN, else the first extreme; -1 on none */
    LKS_ARGMAX = 8,         /* likewise. Zeros tie, and positions count from each segment's start */
    LKS_BIT_AND = 9,        /* integers only; all ones on no elements */
    LKS_BIT_OR = 10,        /* integers only; 0 on no elements */
    LKS_BIT_XOR = 11,       /* integers only; 0 on no elements */
    LKS_COUNT_NONZERO = 12, /* LKS_I64. NaN is nonzero, and -0 is zero */
    LKS_ANY = 13,           /* LKS_U8: 1 if some element is nonzero; 0 on none */
    LKS_ALL = 14,           /* LKS_U8: 1 if every element is nonzero; 1 on none */
} lks_op;

/* With LKS_SUM_PARTIAL, each result is this many words: `out` gains them as a last axis. */
#define LKS_PARTIAL_WORDS 72

typedef enum { LKS_INCLUSIVE = 1, LKS_EXCLUSIVE = 2 } lks_scan_kind;
typedef enum { LKS_ASCENDING = 1, LKS_DESCENDING = 2 } lks_order;

/* Copies the elements of `in`, bit for bit, to `out`, which has the same type and as many elements.
 * This is how data moves between host and device. */
LKS_API lks_status lks_copy(lks_context *context, lks_array in, lks_array out);

/* Combines all elements of `in`, in the order of the contract's tree, into the one of `out`. */
LKS_API lks_status lks_reduce(lks_context *context, lks_op op, lks_array in, lks_array out);

/* Reduces over each axis d for which bit d of `axes` is set. A result has the bits that lks_reduce
 * gives for its elements, in their logical order. `out` has the other axes, give or take extents of
 * 1, or is a vector of as many elements. */
LKS_API lks_status lks_reduce_axes(lks_context *context, lks_op op, lks_array in, uint32_t axes,
                                   lks_array out);

/* out[i] is what lks_reduce gives for the elements from offsets[i] up to offsets[i + 1]. `offsets`
 * has one entry more than there are results. They never fall, lie between 0 and the size of `in`,
 * and may cover only part of it. */
LKS_API lks_status lks_reduce_segments(lks_context *context, lks_op op, lks_array in,
                                       lks_array offsets, lks_array out);

/* out[i] is what lks_reduce gives for the elements whose parent is i. `parents` has an entry for
 * each element. They never fall, and lie below the number of results. */
LKS_API lks_status lks_reduce_parents(lks_context *context, lks_op op, lks_array in,
                                      lks_array parents, lks_array out);

/* Converts the elements of `x` and `y`, which are as many, to the type of `out`, rounds each
 * product, and reduces the products by LKS_SUM, LKS_SUM_EXACT or LKS_SUM_PARTIAL. Each factor has
 * that type or widens to it. For LKS_SUM_PARTIAL the products are LKS_F64. */
LKS_API lks_status lks_dot(lks_context *context, lks_op op, lks_array x, lks_array y,
                           lks_array out);

/* Rounds each partial in `words` to an element of `out`, which is LKS_F32 or LKS_F64. Up to 2^31
 * partials may first be added word by word: the result is then the LKS_SUM_EXACT of all their
 * elements. */
LKS_API lks_status lks_round_partial(lks_context *context, lks_array words, lks_array out);

/* Writes the reduction of each prefix of `in`, with the very bits that lks_reduce gives for it.
 * Entry i takes in element i if the scan is inclusive, and stops before it if it is exclusive.
 * `out` has as many elements as `in`, and may be `in`. In an exclusive scan it may have one more,
 * which receives the total: counts become offsets. The operators are LKS_SUM, LKS_PROD, LKS_MIN,
 * LKS_MAX and the bitwise ones. */
LKS_API lks_status lks_scan(lks_context *context, lks_op op, lks_scan_kind kind, lks_array in,
                            lks_array out);

/* Scans each line of `in` along `axis`, which counts from 0. `out` has the shape of `in`, give or
 * take extents of 1, or is a vector of as many elements. It may be `in`. */
LKS_API lks_status lks_scan_axis(lks_context *context, lks_op op, lks_scan_kind kind, lks_array in,
                                 int axis, lks_array out);

/* Scans each segment, with `offsets` as in lks_reduce_segments. `out` has as many elements as `in`,
 * and may be `in`. Those that no segment covers are left as they were. */
LKS_API lks_status lks_scan_segments(lks_context *context, lks_op op, lks_scan_kind kind,
                                     lks_array in, lks_array offsets, lks_array out);

/* Writes the logical positions of the nonzero elements of `in`, rising, to `indices`, whose type
 * must hold the last position of `in`. The one LKS_I64 of `count` receives how many were found.
 * No more are written than `indices` holds, and the rest of it is left as it was. `count` may be
 * LKS_NONE. */
LKS_API lks_status lks_nonzero(lks_context *context, lks_array in, lks_array indices,
                               lks_array count);

/* Copies to `out`, in order and bit for bit, the elements of `in` whose entry in `mask` is nonzero.
 * `mask` has any type, and as many elements as `in`. `count`, and an `out` that is too short or too
 * long, are as in lks_nonzero. */
LKS_API lks_status lks_select(lks_context *context, lks_array in, lks_array mask, lks_array out,
                              lks_array count);

/* out[i] = in[indices[i]], bit for bit, where an entry of `in` is all that lies behind its first
 * axis. Indices lie in [0, in.shape[0]). `out` has the type of `in`, and as many elements as those
 * entries. */
LKS_API lks_status lks_gather(lks_context *context, lks_array in, lks_array indices, lks_array out);

/* Puts each integer v of `in` in bin v, and leaves out what is not in [0, m). `out` is overwritten,
 * and its first extent is m, from 1 to INT32_MAX.
 *
 * With `weights` LKS_NONE, `out` is a vector of LKS_I64 counts. Else `weights` has an element for
 * each of `in`, and a bin holds the LKS_SUM_EXACT of its samples' weights, in a type that this
 * operator allows: a scatter-add whose bits do not depend on the order. For float weights, `out`
 * may instead be LKS_I64 of shape (m, LKS_PARTIAL_WORDS), and receives each bin's partial. */
LKS_API lks_status lks_bincount(lks_context *context, lks_array in, lks_array weights,
                                lks_array out);

/* Puts the samples of `in`, compared as doubles, in m even bins from `lo` to `hi`. A bin holds
 * its lower edge, and the last one `hi` too. NaN and samples outside are left out. The edges are
 * those of numpy.linspace, and must be finite and rise strictly. `out` and `weights` are as in
 * lks_bincount. */
LKS_API lks_status lks_histogram(lks_context *context, lks_array in, lks_array weights, double lo,
                                 double hi, lks_array out);

/* Likewise, between m + 1 `edges` of any type. They may be infinite, and must rise strictly as
 * doubles, else the result is LKS_ERROR_DATA. */
LKS_API lks_status lks_histogram_edges(lks_context *context, lks_array in, lks_array weights,
                                       lks_array edges, lks_array out);

/* Orders the n integer `keys` by the digit (key >> first_bit) & ((1 << bits) - 1), keeping the
 * input order among equal digits. The digit lies inside the key, and 0 <= bits <= 16.
 *
 * keys_out    n keys, in their new order.
 * values_out  n `values`, of any one type, in that order. If `values` is LKS_NONE, each key's
 *             input position instead.
 * offsets     2^bits + 1 entries: where each bucket starts, then n.
 *
 * Any output may be LKS_NONE, or its own input. Positions and offsets have any 32- or 64-bit
 * integer type that can hold them. */
LKS_API lks_status lks_split(lks_context *context, int first_bit, int bits, lks_array keys,
                             lks_array values, lks_array keys_out, lks_array values_out,
                             lks_array offsets);

/* Sorts each row of `keys`, which is a line along its last axis, by value. Equal keys keep their
 * input order, in either direction. The zeros tie, and all NaNs tie and come last. Keys are only
 * moved, so they keep their bits.
 *
 * keys_out    The keys, in their new order.
 * values_out  `values`, of any one type, in that order. If `values` is LKS_NONE, each key's input
 *             position in its row instead, as any 32- or 64-bit integer type that can hold it.
 *
 * These three have the shape of `keys`, give or take extents of 1, or are vectors of as many
 * elements. Either output may be LKS_NONE, or its own input. */
LKS_API lks_status lks_sort(lks_context *context, lks_order order, lks_array keys, lks_array values,
                            lks_array keys_out, lks_array values_out);

/* Writes the first k entries that lks_sort would give for each row of `in`: the k largest if the
 * order is LKS_DESCENDING. So ties at the cut go to the earlier position, and NaNs are taken last.
 * `out` receives the entries, and `indices` their positions in the row; either may be LKS_NONE.
 * They have the shape of `in`, but for their last extent, which is k, from 0 to that of `in`. */
LKS_API lks_status lks_top_k(lks_context *context, lks_order order, lks_array in, lks_array out,
                             lks_array indices);

/* C = alpha A B + beta C, for A of shape (m, k), B (k, n) and C (m, n), all LKS_F32 or all LKS_F64.
 * Strides express transposes and either layout. If all three have rank 3, the first axis is a
 * batch; a stride of zero there shares A or B. C must overlap neither input. alpha and beta are
 * first rounded to the type. With beta == 0, C is not read; with alpha == 0, A and B are not. */
LKS_API lks_status lks_matmul(lks_context *context, double alpha, lks_array a, lks_array b,
                              double beta, lks_array c);

/* Writes a 64-bit fingerprint of the elements' bits and ids to the one LKS_U64 of `out`. All NaNs
 * count as one value. `ids` holds a 32- or 64-bit integer for each element, or is LKS_NONE, which
 * makes an element's id its logical position. The digests of an array's parts, each element under
 * its own id, add up to that of the whole. It detects accidents, not forgery. */
LKS_API lks_status lks_digest(lks_context *context, lks_array in, lks_array ids, lks_array out);

typedef struct {
    int64_t count, first; /* elements whose bits differ, and the first one's position or -1 */
    uint64_t max_ulps;    /* the most steps from one value of the type to the next */
    double max_absolute;  /* the largest |a - b|, rounded to a double */
} lks_difference;

/* Compares two arrays of one type and size, element by element in logical order. It succeeds
 * whether or not they differ. Two NaNs do not, whatever their bits. A NaN is UINT64_MAX ulps and an
 * infinite distance from any number, and -0 is one ulp below +0. `difference` is an output like any
 * other: if it lies in device memory, the call can be queued. */
LKS_API lks_status lks_compare(lks_context *context, lks_array a, lks_array b,
                               lks_difference *difference);

#ifdef __cplusplus
}
#endif

#endif
