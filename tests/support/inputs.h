/* Random trials on dense operands, with inputs on which a wrong order or a lost element shows. */
#ifndef TESTS_INPUTS_H
#define TESTS_INPUTS_H

#include "trial.h"

/* 0 and either side of each power of two up to 2^exponent, with a random size between each two. */
#define FOR_EACH_SIZE(n, exponent)                                                                 \
    for (int64_t n = 0; (n) <= (1 << (exponent)) + 1; (n) = next_size(n))
int64_t next_size(int64_t n);

/* A size from 2^exponent to a quarter more, which fills no tile. */
int64_t ragged_size(int exponent);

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

lks_type random_type(void);
lks_type random_integer_type(void);
lks_type random_index_type(void);
lks_type random_float_type(void);

/* An operator with the types of its input and output. */
struct signature {
    lks_op op;
    lks_type in, out;
};

bool is_allowed(struct signature signature);

/* Each signature that the contract allows for an operator. */
#define FOR_EACH_SIGNATURE(signature, op)                                                          \
    for (struct signature signature = {op, LKS_I8, 0}; next_signature(&(signature));)
bool next_signature(struct signature *signature);

extern const lks_op operators[7];

enum scan_form { INCLUSIVE, EXCLUSIVE, EXCLUSIVE_WITH_TOTAL, SCAN_FORMS };

/* The types of a split's operands. 0 leaves one out. */
struct split_types {
    lks_type keys, values, keys_out, values_out, offsets;
};

/* A batch of 0 gives operands of rank 2. */
struct matmul_shape {
    int64_t m, n, k, batch;
};

struct trial copy_trial(lks_type type, int64_t n);
struct trial reduce_trial(struct signature signature, int64_t n);
struct trial scan_trial(struct signature signature, enum scan_form form, int64_t n);
struct trial in_place_trial(int64_t n); /* a scan onto its input */
struct trial bincount_trial(lks_type type, int64_t n, int64_t bins);
struct trial histogram_trial(lks_type type, int64_t n, double lo, double hi, int64_t bins);
struct trial split_trial(struct split_types types, int64_t n, int first_bit, int bits);
struct trial matmul_trial(lks_type type, struct matmul_shape shape);
struct trial digest_trial(lks_type type, lks_type id_type, int64_t n);

/* With every operand, on n elements; in a matmul, A has about that many. */
struct trial random_trial(enum primitive_id primitive, int64_t n);

/* Moves a dense operand to another layout and, unless its shape matters, to a random shape of this
 * rank, which is not 0. */
void rearrange(struct trial *trial, int operand, int rank, enum layout layout);
void rearrange_all(struct trial *trial, int rank, enum layout layout);

/* Of any size up to 2^13, with each operand in a shape and layout of its own. */
struct trial wild_trial(enum primitive_id primitive);

#endif
