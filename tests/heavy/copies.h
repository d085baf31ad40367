/* Arrays too large for the arena and the reference. They repeat a short pattern, so their results
 * follow from the pattern's. Other calls make and check them, in the memory of the backend under
 * test. */
#ifndef TESTS_HEAVY_COPIES_H
#define TESTS_HEAVY_COPIES_H

#include "support/inputs.h"

enum { PATTERN = 100003 }; /* a prime, so that a position that wraps round finds another element */

static const int64_t past_32_bits = (int64_t)65 << 26;

/* These tests take turns, since together they would fill the memory. A turn ends with its test. */
void start_in_turn(void);

/* Skips the test unless the backend has that many bytes. */
void require_room(int64_t bytes);

/* Type 0 gives LKS_NONE. */
lks_array new_native(lks_type type, int64_t rows, int64_t length);

/* Frees those of a trial, where an output may be its input, and clears the arena. */
void free_operands(const struct trial *trial);

/* `copies` stretches of `length` elements, as the rows of a matrix. */
lks_array stretches_of(const lks_array *view, int64_t start, int64_t copies, int64_t length);

/* The pattern is a vector. */
void fill_with_copies(const lks_array *view, lks_array pattern);

/* The bits of `found` must be those of `expected`, plus `shift`. */
void assert_shifted(lks_array found, lks_array expected, int64_t shift, const char *what);

/* Row r of the matrix must be `first` plus r times `step`. */
void assert_repeats(lks_array matrix, lks_array first, int64_t step);

#endif
