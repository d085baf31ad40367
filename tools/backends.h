/* The backends of this machine, and the one that the command line chooses. */
#ifndef TOOLS_BACKENDS_H
#define TOOLS_BACKENDS_H

#include <lockstep/lockstep.h>

#include <stdbool.h>

struct backend {
    char name[32];
    lks_status status;    /* LKS_ERROR_UNAVAILABLE if this machine or build lacks it */
    lks_context *context; /* NULL unless the status is LKS_OK */
    int threads;          /* 0 for a GPU */
    bool cpu_only;
    char remark[512]; /* why it is missing, or which GPU it is */
};

/* Opens a backend by its name; for 0 `threads`, OpenMP chooses. Reports nothing. */
void backend_open(struct backend *backend, const char *name, int threads);

/* How many backends there are to try: each instruction set, then each GPU or the lack of one. */
int backend_count(void);

/* Opens one of those, with the threads of --threads. */
void backend_open_nth(struct backend *backend, int index);

/* Opens what --backend and --threads ask for, or reports why not. Returns an exit code. */
int open_chosen_backend(lks_context **context);

#endif
