/* What the tests across ranks share. All ranks draw the same random numbers, so each can make the
 * whole array, solve it with the reference, and keep its own part. */
#ifndef TESTS_MPI_JOB_H
#define TESTS_MPI_JOB_H

#include "support/histograms.h"

#include <lockstep/mpi.h>

enum { MOST_RANKS = 16 };

extern int rank, ranks;
extern bool job_has_gpus;

/* Rank r has the positions from at[r] up to at[r + 1]. */
struct cut {
    int64_t at[MOST_RANKS + 1];
};

/* Even, uneven, on or beside powers of two, or with empty parts. */
struct cut random_cut(int64_t n);

/* The extent of a whole trial that is cut among the ranks. */
int64_t extent_of(const struct trial *whole);

/* This rank's part of a dense trial, solved, with a backend and memory of its own. If `wild`, each
 * operand has any layout. A whole exclusive scan must have its total. */
struct trial take_part(struct trial *whole, struct cut cut, bool wild);

/* Makes the call across ranks, on the operands where they are. */
lks_status run_on(MPI_Comm comm, const struct trial *loaded);

/* These two check the part as `check` does, and clear the arena. The second cuts at random. */
void check_part(const struct trial *part);
void check_across_ranks(struct trial whole, bool wild);

/* Makes one of MPI's collectives return an error, after so many others. */
void fail_collective(int after);

struct test {
    const char *name;
    void (*run)(void);
    bool needs_gpu;
    int least_ranks;
};
#define TEST(...) TEST_WITH(__VA_ARGS__, )
#define TEST_WITH(function, ...)                                                                   \
    {                                                                                              \
        .name = #function, .run = function, __VA_ARGS__                                            \
    }

/* Each list ends with a test that has no name. */
extern const struct test result_tests[], failure_tests[], tracing_tests[], traffic_tests[];

#endif
