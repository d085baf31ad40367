/* Each primitive as docs/contract.md words it: serial, and sharing no code with the library.
 * The arguments are those of the public functions, but valid, dense and apart from each other. */
#ifndef TESTS_REFERENCE_H
#define TESTS_REFERENCE_H

#include <lockstep/lockstep.h>

void reference_reduce(lks_op op, lks_array in, lks_array out);
void reference_reduce_axes(lks_op op, lks_array in, uint32_t axes, lks_array out);
void reference_reduce_segments(lks_op op, lks_array in, lks_array offsets, lks_array out);
void reference_reduce_parents(lks_op op, lks_array in, lks_array parents, lks_array out);
void reference_dot(lks_op op, lks_array x, lks_array y, lks_array out);
void reference_partial(lks_array in, int64_t *words);
void reference_round_partial(lks_array words, lks_array out);
void reference_scan(lks_op op, lks_scan_kind kind, lks_array in, lks_array out);
void reference_scan_axis(lks_op op, lks_scan_kind kind, lks_array in, int axis, lks_array out);
void reference_scan_segments(lks_op op, lks_scan_kind kind, lks_array in, lks_array offsets,
                             lks_array out);
void reference_nonzero(lks_array in, lks_array indices, lks_array count);
void reference_select(lks_array in, lks_array mask, lks_array out, lks_array count);
void reference_gather(lks_array in, lks_array indices, lks_array out);
void reference_bincount(lks_array in, lks_array weights, lks_array out);
void reference_histogram(lks_array in, lks_array weights, double lo, double hi, lks_array out);
void reference_histogram_edges(lks_array in, lks_array weights, lks_array edges, lks_array out);
void reference_split(int first_bit, int bits, lks_array keys, lks_array values, lks_array keys_out,
                     lks_array values_out, lks_array offsets);

/* Each row of the outputs takes as many entries as it has room for, so this is top-k too. */
void reference_sort(lks_order order, lks_array keys, lks_array values, lks_array keys_out,
                    lks_array values_out);

void reference_matmul(double alpha, lks_array a, lks_array b, double beta, lks_array c);
uint64_t reference_digest(lks_array in, lks_array ids);

/* How many elements of `out` one result of a reduction takes. */
static inline int64_t result_size(lks_op op)
{
    return op == LKS_SUM_PARTIAL ? LKS_PARTIAL_WORDS : 1;
}

/* Edge i of m even bins, for 0 <= i <= m. */
double reference_edge(double lo, double hi, int64_t m, int64_t i);

#endif
