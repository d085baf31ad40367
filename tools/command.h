/* Subcommands. To add one, define it in a file of its own and list it in main.c. */
#ifndef TOOLS_COMMAND_H
#define TOOLS_COMMAND_H

#include "array.h"
#include "options.h"

enum { MAX_FILES = 2, MAX_RESULTS = 3 };

struct result {
    struct array array;
    const char *path; /* a .npy file, "-" for .npy on standard output, or NULL for text there */
    char *text;       /* from malloc: what to print in place of the elements, or NULL */
};

/* One run of a command on arrays. main.c loads the inputs, delivers the results and frees both. */
struct job {
    lks_context *context;
    struct array inputs[MAX_FILES];
    const char *names[MAX_FILES];       /* of the inputs, for messages */
    struct result results[MAX_RESULTS]; /* the first goes where --output says */
};

struct command {
    const char *name;
    const char *operands; /* as the help shows them */
    int files;            /* how many operands there are */
    const char *summary, *details;
    struct option *const *options; /* beside the common ones */

    /* A command has one of these. Each reports its own failures. */
    bool (*compute)(struct job *job);
    int (*run)(const char *const *operands); /* returns the exit code */

    bool untraced; /* it ignores LOCKSTEP_TRACE, which may well name a trace that is to be read */
    bool compares; /* the exit code 1 means a difference, so a failure gives 2 */
};

extern const struct command info_command, check_command, reduce_command, scan_command,
    nonzero_command, histogram_command, split_command, sort_command, top_k_command, matmul_command,
    compare_command, diff_command, join_command;

extern struct option backend_option, threads_option, output_option;

#endif
