/* A trace: the files of all ranks of one run. */
#ifndef TOOLS_TRACE_RANKS_H
#define TOOLS_TRACE_RANKS_H

#include "trace_file.h"

struct trace {
    const char *name; /* as it was given to LOCKSTEP_TRACE */
    struct trace_file *files;
    int ranks;
};

/* Reports a file that is missing, damaged or from another run. Close it after a failure too. */
bool trace_open(struct trace *trace, const char *name);
void trace_close(struct trace *trace);

#endif
