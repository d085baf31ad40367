/* Holds the reference's exact sums against those of MPFR. In a build without MPFR, the first
 * function skips the test and the others do nothing. */
#ifndef TESTS_ORACLE_H
#define TESTS_ORACLE_H

#include <lockstep/lockstep.h>

void require_mpfr(void);

/* The partial of some dense floats, and its rounding to both types. */
void assert_mpfr_agrees_on_sum(lks_array terms);

/* The rounding of one partial, carried or not, to both types. */
void assert_mpfr_agrees_on_rounding(const int64_t *words);

#endif
