/* Walks through two traces side by side, up to where they part. */
#ifndef TOOLS_WALK_H
#define TOOLS_WALK_H

#include "parting.h"

struct walk {
    struct trace *traces; /* both */
    bool (*wanted)(const struct record *);
    bool by_rank; /* else only global records are wanted, and the traces may differ in ranks */

    int64_t records[SIDES]; /* that have been compared, on all ranks */
    int64_t seen, unseen;   /* arrays that had digests to compare, and those that should have had */
    int64_t unfinished;     /* calls during which both traces end */
    bool parted;
    struct parting parting; /* it points into the traces */
};

/* Returns false after trouble, which it has reported. */
bool walk_traces(struct walk *walk);

#endif
