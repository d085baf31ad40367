/* One rank's file of a trace, read a record at a time. */
#ifndef TOOLS_TRACE_FILE_H
#define TOOLS_TRACE_FILE_H

#include "trace_line.h"

#include <sys/types.h>

enum scope { LOCAL, REPLICATED, SUMMED };

struct record {
    bool present;  /* false behind the last one, and before the first */
    bool finished; /* whether it has a `done` */
    enum scope scope;
    struct line call, done;
};

/* What a first reading finds out about the records of one thread. */
struct thread {
    off_t begin, end;        /* they lie in between, among those of other threads */
    uint64_t opening, whole; /* hashes of the first line, and of all */
    int64_t running;         /* the record that has no `done` yet, or 0 */
    int partner;             /* see pair_threads */
};

struct trace_file {
    struct path path;
    FILE *stream;
    int rank;
    struct line header; /* without a `kind` if the run was killed before it wrote one */
    int64_t records;
    struct thread *threads;
    int thread_count; /* 1 at least */

    /* Where the reading is: */
    int thread;
    off_t offset;
    struct record record, previous;
};

/* These report what is wrong with a file. */

/* Checks all of it. Close it after a failure too. */
bool trace_file_open(struct trace_file *file, const char *name, int rank);
void trace_file_close(struct trace_file *file);

/* Gives each thread of one file a partner in the other. Their numbers depend on a race, so threads
 * are paired by all their records, else by the first, else in order. The file that has fewer gains
 * threads without records. */
bool pair_threads(struct trace_file *a, struct trace_file *b);

/* Goes to before a thread's first record. */
bool trace_file_rewind(struct trace_file *file, int thread);

/* Moves on to the thread's next record that is `wanted`. */
bool trace_file_advance(struct trace_file *file, bool (*wanted)(const struct record *));

#endif
