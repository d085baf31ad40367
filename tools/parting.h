/* Where two traces part, and how that is told. */
#ifndef TOOLS_PARTING_H
#define TOOLS_PARTING_H

#include "trace_ranks.h"

enum { SIDES = 2 };

/* In the order in which two records are searched for them. */
enum cause {
    ONE_ENDS,
    OTHER_CALL,
    OTHER_ARGUMENT,
    OTHER_INPUT,
    OTHER_SHAPE, /* of an array that is not read */
    OTHER_STATUS,
    OTHER_OUTPUT,
    OTHER_SUM,
};

/* A checkpoint with ids, added up over the ranks. */
struct sum {
    char type[8];
    uint64_t size, digest, of_ids;
    bool incomplete; /* some rank has no digest */
};

struct parting {
    enum cause cause;
    const struct trace *traces;            /* both */
    const struct trace_file *files[SIDES]; /* each at its record */
    const struct field *fields[SIDES];     /* that differ; one may be NULL */
    struct sum sums[SIDES];
    bool by_rank; /* whether what a rank has for itself was compared */
    bool gaps;    /* whether some records may have been left out, or lacked their digests */
};

void print_parting(const struct parting *parting);

/* The function and its arguments, or a checkpoint's label. */
void print_title(const struct record *record);

bool is_checkpoint(const struct record *record);

#endif
