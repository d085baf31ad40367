/* Random trials on dense operands, with inputs on which a wrong order or a lost element shows. */
#ifndef TESTS_INPUTS_H
#define TESTS_INPUTS_H

#include "fills.h"
#include "signatures.h"
#include "trial.h"

/* 0 and either side of each power of two up to 2^exponent, with a random size between each two. */
#define FOR_EACH_SIZE(n, exponent)                                                                 \
    for (int64_t n = 0; (n) <= (1 << (exponent)) + 1; (n) = next_size(n))
int64_t next_size(int64_t n);

/* A size from 2^exponent to a quarter more, which fills no tile. */
int64_t ragged_size(int exponent);

enum scan_form { INCLUSIVE, EXCLUSIVE, EXCLUSIVE_WITH_TOTAL, SCAN_FORMS };

/* The types of the operands of a split, or of a sort, which has no offsets. 0 leaves one out. */
struct split_types {
    lks_type keys, values, keys_out, values_out, offsets;
};

/* A batch of 0 gives operands of rank 2. */
struct matmul_shape {
    int64_t m, n, k, batch;
};

/* Segments of these lengths, and for offsets the elements that they leave uncovered. */
struct segments {
    int64_t count, *lengths, before, after;
    lks_type index_type;
};

/* The lengths are 0, and the rest is random. */
struct segments new_segments(int64_t count);

/* Of n elements in all, with lengths of any size up to `longest`. */
struct segments random_segments(int64_t n, int64_t longest);

struct shape {
    int rank;
    int64_t extents[LKS_MAX_RANK];
};

/* Between them, their lines need each way in which a GPU seats its threads. */
extern const struct shape seating_shapes[12];

/* The output of a reduction whose results have this shape. */
lks_array new_results(struct signature signature, struct shape shape);

struct trial copy_trial(lks_type type, int64_t n);
struct trial reduce_trial(struct signature signature, int64_t n);
struct trial scan_trial(struct signature signature, enum scan_form form, int64_t n);
struct trial in_place_trial(int64_t n); /* a scan onto its input */

/* REDUCE_AXES, or SCAN_AXIS of a random kind along the one axis in `axes`. */
struct trial axes_trial(enum primitive_id primitive, struct signature signature, struct shape shape,
                        uint32_t axes);

/* REDUCE_SEGMENTS, REDUCE_PARENTS, or SCAN_SEGMENTS of a random kind. */
struct trial segments_trial(enum primitive_id primitive, struct signature signature,
                            struct segments segments);

/* `signature.in` is the type of x. */
struct trial dot_trial(struct signature signature, lks_type y_type, int64_t n);
struct trial round_trial(lks_type type, int64_t count);

/* `out` has room for all n elements, and about that fraction of them is kept. */
struct trial nonzero_trial(lks_type type, lks_type index_type, int64_t n, double fraction);
struct trial select_trial(lks_type type, lks_type mask_type, int64_t n, double fraction);
struct trial gather_trial(lks_type type, struct shape shape, lks_type index_type, int64_t count);

struct trial split_trial(struct split_types types, int64_t n, int first_bit, int bits);
struct trial matmul_trial(lks_type type, struct matmul_shape shape);
struct trial digest_trial(lks_type type, lks_type id_type, int64_t n);

/* On n elements; in a matmul, A has about that many. Only weights may be left out. */
struct trial random_trial(enum primitive_id primitive, int64_t n);

/* One that does not leave out this operand. */
struct trial random_trial_with(enum primitive_id primitive, int64_t n, int operand);

/* Moves a scan's input onto its output, which has its shape, half of the times that the widths
 * allow it. Other trials stay as they are. */
struct trial maybe_in_place(struct trial trial);

bool shape_matters(const struct trial *trial, int operand);

/* Moves a dense operand to another layout and, unless its shape matters, to a random shape of this
 * rank, which is not 0. */
void rearrange(struct trial *trial, int operand, int rank, enum layout layout);
void rearrange_all(struct trial *trial, int rank, enum layout layout);

/* Of any size up to 2^13, with each operand in a shape and layout of its own. */
struct trial wild_trial(enum primitive_id primitive);

#endif
