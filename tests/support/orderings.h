/* Random trials of sort and top-k, and what they share with split. Their operands are dense. */
#ifndef TESTS_ORDERINGS_H
#define TESTS_ORDERINGS_H

#include "inputs.h"

#define FOR_EACH_ORDER(item)                                                                       \
    for (lks_order item = LKS_ASCENDING; (item) <= LKS_DESCENDING; (item)++)

/* Whether it is SPLIT, SORT or TOP_K. */
bool is_ordering(enum primitive_id primitive);

extern const lks_type every_width[4];

/* With `values` 0, the first gives keys alone. */
struct split_types with_values(lks_type keys, lks_type values);
struct split_types with_positions(lks_type keys);
struct split_types positions_of(lks_type keys, lks_type positions); /* without keys_out */
struct split_types with_anything(lks_type keys);
struct split_types without_keys_out(struct split_types types);

enum key_pattern {
    ANY_BITS,
    BELL_CURVE,    /* round zero, or round the middle of an unsigned type */
    CLOSE_TO_ZERO, /* some hundred values on either side; as floats they are subnormal */
    HEAVY_TAIL,    /* with any number of leading zero bits */
    FEW_DISTINCT,
    ONE_COMMON_KEY,
    ONE_COMMON_PREFIX, /* most keys differ in their lower half alone */
    ALL_EQUAL,
    RISING_KEYS,
    FALLING_KEYS,
    NEARLY_RISING,
    SAWTOOTH,
    LIMITS,          /* of the type, and their neighbours; every special float */
    SOME_LIMITS,     /* among a bell curve */
    ALL_LARGEST,     /* as floats, NaNs of any sign and payload */
    ALL_SMALLEST,    /* as floats, zeros of either sign */
    MOSTLY_AT_ENDS,  /* the last two, with a few others */
    NESTED_CLUSTERS, /* so that a CPU's bucket is too large at every level */
    KEY_PATTERNS,
    ANY_PATTERN, /* one for each row; half of them are ANY_BITS */
    NO_PATTERN,  /* the test fills the keys */
};

#define FOR_EACH_KEY_PATTERN(item)                                                                 \
    for (enum key_pattern item = ANY_BITS; (item) < KEY_PATTERNS; (item)++)

/* Fills each row of a dense view. */
void fill_keys(lks_array view, enum key_pattern pattern);

/* Writes a key that does not fall as `level` rises from 0 to 1, which it stays below. */
void set_level(const lks_array *view, int64_t i, double level);

/* Makes a row's keys agree on the bytes whose bits are set in `bytes`. Floats then agree on their
 * sign too, half of the times, since it changes the order of all other bits. */
void make_agree(lks_array row, unsigned bytes);

static inline struct shape rows_of(int64_t rows, int64_t length)
{
    return rows == 1 ? (struct shape){1, {length}} : (struct shape){2, {rows, length}};
}

/* From 1 to the length, and of any magnitude; 0 for an empty row. */
int64_t random_k(int64_t length);

/* The direction is random, and so is the type of a top-k's indices. */
struct trial sort_trial(struct split_types types, struct shape shape, enum key_pattern pattern);
struct trial top_k_trial(lks_type type, struct shape shape, int64_t k, enum key_pattern pattern);

struct trial in_order(struct trial trial, lks_order order);

enum placement { APART_FROM_INPUTS, KEYS_IN_PLACE, VALUES_IN_PLACE, BOTH_IN_PLACE, PLACEMENTS };

#define FOR_EACH_PLACEMENT(item)                                                                   \
    for (enum placement item = APART_FROM_INPUTS; (item) < PLACEMENTS; (item)++)

/* Moves outputs of a split or a sort onto their inputs, where both are given. */
struct trial placed(struct trial trial, enum placement placement);

/* Misaligns each operand half of the times. A sort also gets a random placement. */
struct trial placed_anyhow(struct trial trial);

#endif
