/* Each primitive as docs/contract.md words it: serial, and sharing no code with the library.
 * The arguments are those of the public functions, but valid, dense and apart from each other. */
#ifndef TESTS_REFERENCE_H
#define TESTS_REFERENCE_H

#include <lockstep/lockstep.h>

void reference_reduce(lks_op op, lks_array in, lks_array out);
void reference_scan(lks_op op, lks_scan_kind kind, lks_array in, lks_array out);
void reference_bincount(lks_array in, lks_array out);
void reference_histogram(lks_array in, double lo, double hi, lks_array out);
void reference_split(int first_bit, int bits, lks_array keys, lks_array values, lks_array keys_out,
                     lks_array values_out, lks_array offsets);
void reference_matmul(double alpha, lks_array a, lks_array b, double beta, lks_array c);
uint64_t reference_digest(lks_array in, lks_array ids);

/* Edge i of m even bins, for 0 <= i <= m. */
double reference_edge(double lo, double hi, int64_t m, int64_t i);

#endif
