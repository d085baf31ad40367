/* Rank 0's header says how many files there are, so those that an earlier run with more ranks has
 * left are never looked at. */
#include "trace_ranks.h"

#include "message.h"

#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

/* The usual soft limit of 1024 files would end at 500 ranks. */
static void allow_many_files(void)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) == 0) {
        limit.rlim_cur = limit.rlim_max;
        (void)setrlimit(RLIMIT_NOFILE, &limit);
    }
}

static bool add_rank(struct trace *trace)
{
    const int rank = trace->ranks;
    struct trace_file *files = realloc(trace->files, ((size_t)rank + 1) * sizeof *files);
    if (!files)
        return FAIL("not enough memory for the ranks of %s", trace->name);
    trace->files = files;
    trace->ranks++;
    if (!trace_file_open(&files[rank], trace->name, rank))
        return false;
    const struct line *header = &files[rank].header;
    return !header->kind || line_number(header, "rank") == rank ||
           FAIL("%s is the file of rank %s: give the name that LOCKSTEP_TRACE had",
                files[rank].path.chars, line_text(header, "rank"));
}

static bool is_same_run(const struct line *first, const struct line *other)
{
    return !other->kind || (line_number(first, "ranks") == line_number(other, "ranks") &&
                            strcmp(line_text(first, "job"), line_text(other, "job")) == 0);
}

bool trace_open(struct trace *trace, const char *name)
{
    *trace = (struct trace){.name = name};
    allow_many_files();
    if (!add_rank(trace))
        return false;

    /* If the launcher did not say, the run has as many ranks as follow each other. */
    const int64_t ranks =
        trace->files->header.kind ? line_number(&trace->files->header, "ranks") : 1;
    for (int rank = 1; rank != ranks; rank++) {
        const struct path path = path_of_rank(name, rank);
        const bool exists = access(path.chars, F_OK) == 0;
        if (exists && !add_rank(trace))
            return false;
        if (exists && is_same_run(&trace->files->header, &trace->files[rank].header))
            continue;
        if (ranks > 0)
            return FAIL("%s has %" PRId64 " ranks, and %s is %s. A rank writes its file only once "
                        "it uses lockstep",
                        name, ranks, path.chars, exists ? "from another run" : "missing");
        if (exists)
            trace_file_close(&trace->files[--trace->ranks]);
        break;
    }
    return true;
}

void trace_close(struct trace *trace)
{
    for (int rank = 0; rank < trace->ranks; rank++)
        trace_file_close(&trace->files[rank]);
    free(trace->files);
}
