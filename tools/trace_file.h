/* One rank's file of a trace, read a record at a time. */
#ifndef TOOLS_TRACE_FILE_H
#define TOOLS_TRACE_FILE_H

#include "trace_threads.h"

enum scope { LOCAL, REPLICATED, SUMMED };

struct record {
    bool present;  /* false behind the last one, and before the first */
    bool finished; /* whether it has a `done` */
    enum scope scope;
    struct line call, done;
};

struct trace_file {
    struct path path;
    FILE *stream;
    int rank;
    struct line header; /* without a `kind` if the run was killed before it wrote one */
    int64_t records;
    struct threads threads; /* 1 at least */

    /* Where the reading is: */
    int thread;                    /* its number */
    const struct stretch *stretch; /* the first of those that are left */
    size_t stretches_left;
    off_t offset;
    struct record record, previous;
};

/* These report what is wrong with a file. */

/* Checks all of it. Close it after a failure too. */
bool trace_file_open(struct trace_file *file, const char *name, int rank);
void trace_file_close(struct trace_file *file);

/* Goes to before a thread's first record. */
void trace_file_rewind(struct trace_file *file, const struct thread *thread);

/* Moves on to the thread's next record that is `wanted`. */
bool trace_file_advance(struct trace_file *file, bool (*wanted)(const struct record *));

/* Goes to a checkpoint with ids, named as in "global3", of the thread that has this number. */
bool trace_file_find_checkpoint(struct trace_file *file, int thread, const char *name);

#endif
