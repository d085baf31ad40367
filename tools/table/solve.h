/* A row's call, made through the library. */
#ifndef TOOLS_TABLE_SOLVE_H
#define TOOLS_TABLE_SOLVE_H

#include "row.h"

/* Makes the call on copies of the arrays in the context's own memory, and gives the digest of what
 * it wrote. The row stays as it was. After a failure, `error` says why. */
struct solution {
    lks_status status;
    uint64_t digest;
    char error[512];
};

struct solution solve_row(lks_context *context, const struct row *row);

#endif
