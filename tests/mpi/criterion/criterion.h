/* Stands in for Criterion, which starts a process for each test and so cannot run under mpirun.
 * It has what tests/support needs. Any failure ends the whole job. */
#ifndef TESTS_MPI_CRITERION_H
#define TESTS_MPI_CRITERION_H

#include <stddef.h>

_Noreturn void abort_job(const char *file, int line, const char *check, const char *format, ...);

/* The message is optional. */
#define cr_assert(...) CHECK_IN_JOB(__VA_ARGS__, "")
#define CHECK_IN_JOB(condition, ...) ((condition) ? (void)0 : ABORT_JOB(#condition, __VA_ARGS__))
#define ABORT_JOB(check, ...) abort_job(__FILE__, __LINE__, check, __VA_ARGS__)

#define cr_expect cr_assert
#define cr_assert_fail(...) ABORT_JOB("failed", __VA_ARGS__)
#define cr_assert_leq(a, b) cr_assert((a) <= (b))
#define cr_assert_lt(a, b) cr_assert((a) < (b))
#define cr_skip_test(...) ABORT_JOB("a job cannot skip one test", __VA_ARGS__)

#endif
