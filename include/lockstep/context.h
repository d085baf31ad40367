/* Contexts: where calls run, on which stream, and with how many threads.
 *
 * One thread uses a context at a time; any number of contexts run side by side. A NULL context is
 * the calling thread's own default one, made on first use as by lks_context_create(NULL, ...).
 * A context keeps its scratch memory until it is destroyed, so a repeated call allocates none. */
#ifndef LOCKSTEP_CONTEXT_H
#define LOCKSTEP_CONTEXT_H

#include "status.h"

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct lks_context lks_context;

/* `backend` is one of these. NULL reads LOCKSTEP_BACKEND, and without that means "auto".
 *
 * "cpu"     The CPU, with the instruction set in LOCKSTEP_ISA, else the best that it has.
 *           "cpu:portable", "cpu:avx2" and "cpu:avx512" name one.
 * "cuda"    The GPU that holds the operands, else the one named as in "cuda:1", else the caller's
 *           current one. Without a GPU this is LKS_ERROR_UNAVAILABLE.
 * "auto"    The GPU if the inputs are in device or managed memory, else the CPU.
 * "verify"  Both, compared bit for bit. Without a GPU, the CPU against its own portable code.
 *
 * On failure *context is NULL. */
LKS_API lks_status lks_context_create(const char *backend, lks_context **context);

/* Work that the context has queued still completes, and this may wait for it. NULL is ignored. */
LKS_API void lks_context_destroy(lks_context *context);

#define LKS_MAX_THREADS 4096

/* The most CPU threads that a call may use. 0, the default, follows omp_get_max_threads(). */
LKS_API lks_status lks_context_set_threads(lks_context *context, int threads);

/* Calls run on this cudaStream_t; NULL is CUDA's legacy stream, the default. They wait for it,
 * unless `wait` is 0: then a GPU call whose arrays are all in device or managed memory is only
 * queued, and can be captured in a CUDA graph. */
LKS_API lks_status lks_context_set_stream(lks_context *context, void *cuda_stream, int wait);

/* Makes positions count from `origin`: 0, the default, or 1 as in Fortran. It is added to each that
 * a call writes, and taken from each that it reads: results of LKS_ARGMIN and LKS_ARGMAX, offsets,
 * parents, indices, the positions of a split or a sort, the samples of a bincount, ids, and `first`
 * of a comparison. So with 1, "none" is 0. Axes, bits, views and the code of your own kernels still
 * count from 0. Unless `previous` is NULL, it receives the origin that the context had. */
LKS_API lks_status lks_context_set_origin(lks_context *context, int origin, int *previous);

/* Waits for the context's stream, and reports a fault in the work queued on it. If queued calls,
 * or graphs that captured them, have met bad data since the last time, it gives LKS_ERROR_DATA for
 * the first of them. */
LKS_API lks_status lks_synchronize(lks_context *context);

/* Device memory if the context can use a GPU, else host memory, aligned to 64 bytes at least.
 * Fill it with lks_copy. For 0 bytes, and on failure, *data is NULL. */
LKS_API lks_status lks_alloc(lks_context *context, size_t bytes, void **data);

/* Frees memory from lks_alloc, whichever context gave it. NULL is ignored. */
LKS_API lks_status lks_free(lks_context *context, void *data);

/* The caller sets `size` to the sizeof of these structs, so that they can grow. */
typedef struct {
    size_t size;
    const char *backend;     /* "cpu", "cuda", "auto" or "verify" */
    const char *isa;         /* "portable", "avx2" or "avx512" */
    int threads;             /* the most that a call from here would use */
    const char *compared[2]; /* in "verify" the pair, say "cuda" and "cpu:avx2"; else NULL */
} lks_context_info;

typedef struct {
    size_t size;
    char name[256];
    int major, minor; /* compute capability */
    int multiprocessors;
    size_t memory; /* in bytes */
} lks_device_info;

/* The strings in `info` last as long as the process. */
LKS_API lks_status lks_context_describe(lks_context *context, lks_context_info *info);

/* The number of GPUs. With none, *count is 0 and LKS_ERROR_UNAVAILABLE says why. */
LKS_API lks_status lks_device_count(int *count);

LKS_API lks_status lks_device_describe(int device, lks_device_info *info);

#ifdef __cplusplus
}
#endif

#endif
