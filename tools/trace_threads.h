/* The threads of one rank's file of a trace: where their lines lie, and their partners in another.
 */
#ifndef TOOLS_TRACE_THREADS_H
#define TOOLS_TRACE_THREADS_H

#include "trace_line.h"

#include <sys/types.h>

/* Bytes of the file that start and end with a line of one thread. */
struct stretch {
    off_t begin, end;
};

/* What a first reading finds out about the records of one thread. */
struct thread {
    int number;              /* as the trace has it */
    int partner;             /* a place among the other file's threads: see threads_pair */
    int64_t running;         /* the record that has no `done` yet, or 0 */
    uint64_t opening, whole; /* hashes of the first line, and of all */
    struct stretch *stretches;
    size_t stretch_count, room;
    int branches[2]; /* of the tree in which threads_find searches */
};

/* In the order in which they were added. It starts as zeros, and thread 0 is added first. */
struct threads {
    struct thread *at;
    int count, highest_number;
    size_t room;
};

/* NULL if there is none. */
struct thread *threads_find(const struct threads *threads, int number);

void threads_free(struct threads *threads);

/* These report it if memory runs out, and then give NULL or false. */

/* Finds a thread, or else adds it, which may move the others. */
struct thread *threads_add(struct threads *threads, int number);

/* Takes note of the thread's next line. */
bool thread_add_line(struct thread *thread, const struct line *line, struct stretch place);

/* Gives each thread of one file a partner in the other. Their numbers depend on a race, so threads
 * are paired by all their records, else by the first, else in order. The file that has fewer gains
 * threads without records. */
bool threads_pair(struct threads *a, struct threads *b);

#endif
