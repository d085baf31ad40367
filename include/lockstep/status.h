/* How lockstep reports failure. The library never prints, exits or aborts. */
#ifndef LOCKSTEP_STATUS_H
#define LOCKSTEP_STATUS_H

#ifdef __GNUC__
#define LKS_API __attribute__((visibility("default")))
#else
#define LKS_API
#endif

#ifdef __cplusplus
extern "C" {
#endif

typedef enum {
    LKS_OK = 0,
    LKS_ERROR_ARGUMENT = 1,    /* refused before anything was written */
    LKS_ERROR_DATA = 2,        /* bad offsets, parents, indices or edges; outputs are undefined */
    LKS_ERROR_UNAVAILABLE = 3, /* backend not built, no driver, no device, no compiler */
    LKS_ERROR_MEMORY = 4,      /* host or device memory ran out; nothing was written */
    LKS_ERROR_DEVICE = 5,      /* CUDA reported a fault; the outputs are undefined */
    LKS_ERROR_COMPILE = 6,     /* a fault in the source of a kernel; nothing was written */
    LKS_ERROR_MISMATCH = 7,    /* "verify": the backends disagreed; nothing was written */
    LKS_ERROR_MPI = 8,         /* an MPI call returned an error; nothing was written */
} lks_status;

/* This thread's latest failure, naming the argument and its value; "" if it has had none.
 * The text lasts until the thread's next failure. */
LKS_API const char *lks_last_error(void);

#ifdef __cplusplus
}
#endif

#endif
