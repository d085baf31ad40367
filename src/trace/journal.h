/* A trace's file. All threads and contexts of the process share it, and it stays open. */
#ifndef LKS_TRACE_JOURNAL_H
#define LKS_TRACE_JOURNAL_H

#include "jit/text.h"
#include "trace/settings.h"

#include <sys/types.h>

/* The records of one thread. */
struct strand {
    const char *path; /* of the file, from any working directory */
    struct chosen_record chosen;
    pid_t process;
    int thread;               /* threads are numbered by their first records */
    int64_t records, globals; /* so far */
};

struct journal;

/* Starts this rank's file of the trace called `name`, unless the process has done so. */
lks_status lks_journal_find(const char *name, struct journal **found);

/* The calling thread's. */
lks_status lks_journal_strand(struct journal *journal, struct strand **strand);

/* Ends the line, and hands it to the system. After one failure, all later lines fail. */
lks_status lks_journal_write(struct journal *journal, struct text *line);

#endif
