/* The thread's error message. */
#ifndef LKS_CORE_ERROR_H
#define LKS_CORE_ERROR_H

#include "core/common.h"

LKS_BEGIN_C

void lks_set_error(const char *format, ...) __attribute__((cold, format(printf, 1, 2)));

LKS_END_C

/* Puts "function: " in front of the message if `status` is a failure, and returns `status`. */
static inline lks_status lks_report(const char *function, lks_status status)
{
    if (status != LKS_OK)
        lks_set_error("%s: %s", function, lks_last_error());
    return status;
}

/* Sets the message and yields the status. */
#define LKS_FAIL(status, ...) (lks_set_error(__VA_ARGS__), (status))
#define LKS_REFUSE(...) LKS_FAIL(LKS_ERROR_ARGUMENT, __VA_ARGS__)

/* Returns a failure to the caller. */
#define LKS_TRY(call)                                                                              \
    do {                                                                                           \
        const lks_status tried_ = (call);                                                          \
        if (tried_ != LKS_OK)                                                                      \
            return tried_;                                                                         \
    } while (0)

#endif
