/* Saves the arrays of a record. */
#ifndef LKS_TRACE_DUMP_H
#define LKS_TRACE_DUMP_H

#include "dispatch/call.h"
#include "trace/journal.h"

/* Saves a span of an operand of the chosen record as .npy. `again` is as in path_of_dump. */
lks_status lks_dump(lks_context *quiet, const struct strand *strand, const struct operand *operand,
                    struct span span, bool again);

#endif
