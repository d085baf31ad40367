/* Trials with bad offsets, parents or indices, and what the library must say about them. */
#ifndef TESTS_FAULTS_H
#define TESTS_FAULTS_H

#include "inputs.h"

/* The primitives that read such positions. */
extern const enum primitive_id checking_primitives[4];

/* The least position that is out of range. */
int64_t limit_of(const struct trial *trial);

/* Whether some position is out of range or out of order. */
bool has_fault(const struct trial *trial);

/* A random trial on n > 0 elements with one position out of range. */
struct trial faulty_trial(enum primitive_id primitive, int64_t n);

/* Ends the test unless the status is LKS_ERROR_DATA, and the message names an entry of the trial's
 * positions that is bad, with its value. */
void assert_fault_reported(lks_status status, const struct trial *trial);

#endif
