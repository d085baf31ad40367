/* Validation: of any call, and the checks that primitives share. */
#ifndef LKS_DISPATCH_CHECK_H
#define LKS_DISPATCH_CHECK_H

#include "dispatch/call.h"

#include <inttypes.h>

/* Refuses a call, or fills in each operand's size and aliasing. */
lks_status lks_check_call(struct call *call);

/* The checks below pass an operand that is left out. */

LKS_INLINE lks_status lks_check_size(const struct operand *operand, int64_t size,
                                     const char *reason)
{
    if (operand->size != size && lks_is_given(operand))
        return LKS_REFUSE("%s has %" PRId64 " elements, and needs %" PRId64 ": %s", operand->name,
                          operand->size, size, reason);
    return LKS_OK;
}

lks_status lks_check_type(const struct operand *operand, lks_type type, const char *reason);
lks_status lks_check_integer(const struct operand *operand);

/* A 32- or 64-bit integer type that can hold `largest`. */
lks_status lks_check_index(const struct operand *operand, int64_t largest);

/* An id for each element of `in`. */
lks_status lks_check_ids(const struct operand *ids, const struct operand *in);

/* The shape of `like`, give or take extents of 1, or a vector of as many results. Results of
 * several words take one more axis, unless all words form a vector. The operand is given. */
lks_status lks_check_shape(const struct operand *operand, const lks_array *like, int64_t words,
                           const char *reason);

/* The product of the extents, or INT64_MAX if that is more. */
int64_t lks_count_elements(int rank, const int64_t *shape);

struct shape_text {
    char chars[(LKS_MAX_RANK + 1) * 22];
};

/* The extents, as in "2, 3". */
struct shape_text lks_show_shape(int rank, const int64_t *shape);

#endif
