/* Validation: of any call, and the checks that primitives share. */
#ifndef LKS_DISPATCH_CHECK_H
#define LKS_DISPATCH_CHECK_H

#include "dispatch/call.h"

/* Refuses a call, or fills in its count and each operand's size and aliasing. */
lks_status lks_check_call(struct call *call);

/* The checks below pass an operand that is left out. */

lks_status lks_check_size(const struct operand *operand, int64_t size, const char *reason);
lks_status lks_check_type(const struct operand *operand, lks_type type, const char *reason);
lks_status lks_check_integer(const struct operand *operand);

/* A 32- or 64-bit integer type that can hold `largest`. */
lks_status lks_check_index(const struct operand *operand, int64_t largest);

/* An operator that applies to the input's type and gives the output's. */
lks_status lks_check_operator(lks_op op, const struct operand *in, const struct operand *out);

#endif
