/* The operators and types that the contract allows, to loop over or to draw from. */
#ifndef TESTS_SIGNATURES_H
#define TESTS_SIGNATURES_H

#include "elements.h"
#include "harness.h"

lks_type random_type(void);
lks_type random_integer_type(void);
lks_type random_index_type(void);
lks_type random_float_type(void);

/* An operator with the types of its input and output. */
struct signature {
    lks_op op;
    lks_type in, out;
};

/* Whether a sum of one type may have the other, which may be the same. */
bool widens(lks_type from, lks_type to);
bool is_allowed(struct signature signature);

/* A set of operators has bit `op` set for each. */
enum family {
    SUMS = 1 << LKS_SUM,
    PRODUCTS = 1 << LKS_PROD,
    EXTREMES = 1 << LKS_MIN | 1 << LKS_MAX,
    BITWISE = 1 << LKS_BIT_AND | 1 << LKS_BIT_OR | 1 << LKS_BIT_XOR,
    EXACT_SUMS = 1 << LKS_SUM_EXACT,
    PARTIALS = 1 << LKS_SUM_PARTIAL,
    ARG_EXTREMES = 1 << LKS_ARGMIN | 1 << LKS_ARGMAX,
    TRUTHS = 1 << LKS_COUNT_NONZERO | 1 << LKS_ANY | 1 << LKS_ALL,

    DOT_OPERATORS = SUMS | EXACT_SUMS | PARTIALS,
    SCAN_OPERATORS = SUMS | PRODUCTS | EXTREMES | BITWISE,
    ALL_OPERATORS = SCAN_OPERATORS | EXACT_SUMS | PARTIALS | ARG_EXTREMES | TRUTHS,
};

/* Each signature that the contract allows for a family's operators. */
#define FOR_EACH_SIGNATURE(signature, family)                                                      \
    for (struct signature signature = {LKS_SUM, LKS_I8, 0}; next_signature(&(signature), family);)
bool next_signature(struct signature *signature, enum family family);

/* Half of them are on floats, if the family has such. */
struct signature random_signature(enum family family);

/* The three on which the order of a sum shows. */
extern const struct signature float_sums[3];

/* These define a test for each family, which calls `function(primitive, family)`. */
#define TEST_FAMILY(suite, name, function, primitive, family)                                      \
    Test(suite, name)                                                                              \
    {                                                                                              \
        function(primitive, family);                                                               \
    }
#define TEST_SCAN_FAMILIES(suite, name, function, primitive)                                       \
    TEST_FAMILY(suite, name##_by_sum, function, primitive, SUMS)                                   \
    TEST_FAMILY(suite, name##_by_prod_min_max_and_bits, function, primitive, SCAN_OPERATORS & ~SUMS)
#define TEST_REDUCE_FAMILIES(suite, name, function, primitive)                                     \
    TEST_SCAN_FAMILIES(suite, name, function, primitive)                                           \
    TEST_FAMILY(suite, name##_by_exact_sum, function, primitive, EXACT_SUMS)                       \
    TEST_FAMILY(suite, name##_by_partial, function, primitive, PARTIALS)                           \
    TEST_FAMILY(suite, name##_by_argmin_and_argmax, function, primitive, ARG_EXTREMES)             \
    TEST_FAMILY(suite, name##_by_count_any_and_all, function, primitive, TRUTHS)

#endif
