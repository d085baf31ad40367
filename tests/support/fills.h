/* Random elements, on which a wrong order or a lost element shows. */
#ifndef TESTS_FILLS_H
#define TESTS_FILLS_H

#include "elements.h"
#include "harness.h"

/* Each is followed by its negative. */
enum {
    ZERO = 0,
    LEAST_SUBNORMAL = 2,
    LARGEST_SUBNORMAL = 4,
    LEAST_NORMAL = 6,
    LARGEST_FINITE = 8,
    INFINITE = 10,
    SIGNALLING_NAN = 12,
    NAN_WITH_PAYLOAD = 14,
    SPECIAL_FLOATS = 16,
};
uint64_t special_float(lks_type type, int which);

/* These take dense views. */
void fill_with_bits(lks_array view);
void fill_with_reals(lks_array view); /* of mixed sign and size */
void fill_with(lks_array view, uint64_t bits);
void sprinkle_special_floats(lks_array view, int count);

/* About that fraction is nonzero, in one bit or as a special float. Zeros have either sign. */
void fill_mask(lks_array view, double fraction);

/* Finite floats with random mantissas, of either sign, and with exponents up to `spread` apart. */
void fill_with_spread(lks_array view, int spread);

void shuffle(lks_array view);
void shuffle_together(lks_array view, lks_array companion); /* which may be LKS_NONE */

/* Makes all but a few floats cancel in pairs, which lie anywhere. */
void make_cancel(lks_array view);

/* What suits one array, segment or line that `op` reduces or scans. */
void fill_for(lks_op op, lks_array view);

#endif
