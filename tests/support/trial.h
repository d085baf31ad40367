/* A trial is one call of a primitive, as data, on operands in the arena. To check it is to compare
 * its outputs with the reference's, bit for bit, and every other byte with what it was before. */
#ifndef TESTS_TRIAL_H
#define TESTS_TRIAL_H

#include "arena.h"
#include "harness.h"

enum primitive_id {
    COPY,
    REDUCE,
    REDUCE_AXES,
    REDUCE_SEGMENTS,
    REDUCE_PARENTS,
    DOT,
    ROUND_PARTIAL,
    SCAN,
    SCAN_AXIS,
    SCAN_SEGMENTS,
    NONZERO,
    SELECT,
    GATHER,
    BINCOUNT,
    HISTOGRAM,
    HISTOGRAM_EDGES,
    SPLIT,
    SORT,
    TOP_K,
    MATMUL,
    DIGEST,
    PRIMITIVES,
};

#define FOR_EACH_PRIMITIVE(id) for (enum primitive_id id = COPY; (id) < PRIMITIVES; (id)++)

/* Each primitive's names for the operands: three inputs, then the outputs. */
enum { IN = 0, WEIGHTS = 1, IDS = 1, EDGES = 2, OUT = 3 };
enum { POSITIONS = 1 }; /* the offsets, parents or indices that a call reads */
enum { MASK = 1, COUNT = 4 };
enum { X = 0, Y = 1 };
enum { KEYS = 0, VALUES = 1, KEYS_OUT = 3, VALUES_OUT = 4, OFFSETS = 5 };
enum { INDICES = 4 }; /* of a top-k */
enum { A = 0, B = 1, C = 3 };
enum { OPERANDS = 6 };

struct trial {
    enum primitive_id primitive;
    lks_op op;
    lks_scan_kind kind;
    lks_order order;
    uint32_t axes;
    int axis, first_bit, bits;
    int method; /* which of a GPU's ran, for the report of a failure */
    double lo, hi, alpha, beta;
    lks_array operands[OPERANDS];
    enum memory memory[OPERANDS];
    lks_context *context;         /* under test */
    lks_context *stand_in;        /* for the reference, where that would take too long */
    lks_array expected[OPERANDS]; /* for the outputs; `solve` sets them */
};

/* As the public header spells them. */
const char *function_name(enum primitive_id primitive);
const char *operand_name(enum primitive_id primitive, int operand);

/* These two give text for a failure, in one buffer. The second adds where an element of OUT comes
 * from, such as the bounds of its segment. */
const char *describe_trial(const struct trial *trial);
const char *describe_result(const struct trial *trial, int64_t element);

/* Never NATIVE. */
enum memory memory_of(const struct trial *trial, int operand);
void place_all(struct trial *trial, enum memory memory);

/* These three end the test if it fails, and clear the arena. The first
 * draws its number of threads from 1, 2, 3 and 7; the second tries each, unless a GPU computes. */
void check(struct trial trial);
void check_on_all_threads(struct trial trial);
#define CHECK_REFUSAL(trial, words) check_refusal(trial, words, __FILE__, __LINE__)
void check_refusal(struct trial trial, const char *words, const char *file, int line);

/* Checks trials that are solved already and share one memory, and clears the arena. */
void check_together(const struct trial *trials, int count);

/* The steps of a check, for a test that acts between them. */

void solve(struct trial *trial);

/* All the further steps, but for clearing the arena. */
void check_solved(const struct trial *trial);

/* Loads the mirrors, and returns the trial with its operands in them. */
struct trial load(const struct trial *trial);
void load_all(const struct trial *trials, int count, struct trial *loaded); /* all in one memory */

/* Makes the call, on the operands where they are. */
lks_status run(const struct trial *trial);

/* After any of these, the mirrors must be loaded again. */
void assert_outputs(const struct trial *trial);
void assert_outputs_of_all(const struct trial *trials, int count); /* unless one is not solved */
void assert_only_outputs_written(const struct trial *trial);
void assert_nothing_written(const struct trial *trial);

#endif
