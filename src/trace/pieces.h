/* Spans of operands. A view may be far larger than the memory that is left, or than that which it
 * covers, so what has to be staged is taken a piece at a time. */
#ifndef LKS_TRACE_PIECES_H
#define LKS_TRACE_PIECES_H

#include "dispatch/call.h"

enum { PIECE_SIZE = 1 << 22 }; /* in elements */

/* The longest view of 1 to `most` elements that follow each other from the position `first` on. */
lks_array lks_piece_of(const lks_array *view, int64_t first, int64_t most);

/* The operand's own type and shape if the span is all of it, else those of a vector. */
lks_array lks_shape_of_span(const struct operand *operand, struct span span);

/* The digest of a span as an array of its own, computed where it lies. `ids` may be NULL. Both
 * operands have been routed. */
lks_status lks_digest_span(const lks_context *quiet, const struct operand *in,
                           const struct operand *ids, struct span span, uint64_t *digest);

#endif
