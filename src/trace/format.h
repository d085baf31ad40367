/* The names in traces and their files, which the command reads. docs/cross-checking.md defines the
 * format. Traces are kept for years, so only a new version may change what a word means. */
#ifndef LKS_TRACE_FORMAT_H
#define LKS_TRACE_FORMAT_H

#include <inttypes.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>

#define TRACE_MAGIC "lockstep-trace "
enum { TRACE_VERSION = 1 };

/* The first character of a field that is a call's scalar argument, or one of its arrays. */
enum { ARGUMENT_MARK = '.', ARRAY_MARK = '@' };

/* What stands in the place of a digest that was not taken. */
#define TRACE_CAPTURED "captured"
#define TRACE_FAILED "failed"
#define TRACE_SPARSE "sparse"

/* What is cut off here would be too long for the system too. */
struct path {
    char chars[PATH_MAX + 1];
};

/* Rank 0 has the name itself, so that its header says which other files belong to the run. */
static inline struct path path_of_rank(const char *name, int rank)
{
    struct path path;
    (void)snprintf(path.chars, sizeof path.chars, rank > 0 ? "%s.rank%d" : "%s", name, rank);
    return path;
}

/* A record as LOCKSTEP_DUMP spells it: "7", or "global3". */
struct record_name {
    char chars[32];
};

static inline struct record_name name_record(bool global, int64_t number)
{
    struct record_name name;
    (void)snprintf(name.chars, sizeof name.chars, "%s%" PRId64, global ? "global" : "", number);
    return name;
}

/* `trace` is one rank's file. `again` is for the output of an operand that is an input too. */
static inline struct path path_of_dump(const char *trace, int thread, const char *record,
                                       const char *operand, bool again)
{
    char of_thread[24] = "";
    if (thread > 0)
        (void)snprintf(of_thread, sizeof of_thread, ".thread%d", thread);
    struct path path;
    if (snprintf(path.chars, sizeof path.chars, "%s%s.%s.%s%s.npy", trace, of_thread, record,
                 operand, again ? ".after" : "") < 0)
        path.chars[0] = 0;
    return path;
}

#endif
