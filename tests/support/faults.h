/* Trials with bad offsets, parents, indices or edges, and what the library must say about them. */
#ifndef TESTS_FAULTS_H
#define TESTS_FAULTS_H

#include "inputs.h"

/* The primitives that read such entries. */
extern const enum primitive_id checking_primitives[5];

/* The positions or the edges. */
const lks_array *checked_operand(const struct trial *trial);

/* The least position that is out of range. */
int64_t limit_of(const struct trial *trial);

/* What would make entry i of a dense checked operand bad, but only just. */
uint64_t bad_bits(const struct trial *trial, int64_t i);

/* Whether some entry is out of range or out of order. */
bool has_fault(const struct trial *trial);

/* A random trial on n > 0 elements with one position out of range, or one edge repeated. */
struct trial faulty_trial(enum primitive_id primitive, int64_t n);

/* Ends the test unless the status is LKS_ERROR_DATA, and the message names an entry of the checked
 * operand that is bad, with its value. */
void assert_fault_reported(lks_status status, const struct trial *trial);

/* Makes the call, which must report the fault and write to outputs alone. The second clears the
 * arena. */
void assert_fault(const struct trial *trial);
void check_fault(struct trial trial);

/* For a suite's `init`. */
void end_a_hang(void);

#endif
