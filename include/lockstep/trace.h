/* Tracing: finding where two runs part. docs/cross-checking.md shows how.
 *
 * If LOCKSTEP_TRACE names a file when a context is created, each call on that context is logged
 * there with the digests of its inputs and outputs, and `lockstep diff` compares two such files.
 * Traced calls wait for their stream, unless it is under graph capture. If the file cannot be
 * written, they give LKS_ERROR_UNAVAILABLE, possibly after they have written their outputs. */
#ifndef LOCKSTEP_TRACE_H
#define LOCKSTEP_TRACE_H

#include "array.h"
#include "context.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Logs `label`, which may be any string, and the lks_digest of `in` and `ids`. Work on the
 * context's stream finishes first. Without a trace it does nothing, and checks no argument.
 *
 * `ids` is LKS_NONE, or gives each element its place in an array that is spread over MPI ranks.
 * Every rank then makes the call, even with no elements, and `lockstep diff` adds up their digests:
 * so the number of ranks, the cut and the order of the elements do not matter. */
LKS_API lks_status lks_checkpoint(lks_context *context, const char *label, lks_array in,
                                  lks_array ids);

#ifdef __cplusplus
}
#endif

#endif
