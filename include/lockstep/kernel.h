/* Your own kernels: one C source, compiled at run time for the CPU or the GPU, with the same bits
 * on both. docs/kernels.md teaches the language. One Jacobi sweep over shifted views of a grid:
 *
 *     .params = "T c, T e, T w, T n, T s, out T next, max T change",
 *     .map = "next = (e + w + n + s) / 4; change = fabs(next - c);"
 */
#ifndef LOCKSTEP_KERNEL_H
#define LOCKSTEP_KERNEL_H

#include "array.h"
#include "context.h"

#ifdef __cplusplus
extern "C" {
#endif

#define LKS_MAX_PARAMETERS 32

typedef struct lks_kernel lks_kernel;

/* All but `params` and `map` may be NULL. */
typedef struct {
    size_t size;          /* sizeof(lks_kernel_source), so that fields can be added */
    const char *params;   /* "[role] type name, ..." */
    const char *preamble; /* helper functions, macros, types and constant tables */
    const char *map;      /* statements, run once for each element */
    const char *reduce;   /* sets the accumulator's fields from those of `left` and `right` */
    const char *identity; /* sets them where there are no elements, and only there */
    const char *post;     /* run once for each result, before it is written */
} lks_kernel_source;

/* Reads and copies the source, and starts no compiler. A fault in it is LKS_ERROR_COMPILE, and the
 * message quotes the line. On failure *kernel is NULL. Any number of threads and contexts may share
 * a kernel. */
LKS_API lks_status lks_kernel_create(const lks_kernel_source *source, lks_kernel **kernel);

/* What a kernel asks of one argument. The caller sets `size` to the sizeof of this struct. */
typedef struct {
    size_t size;
    int count; /* of all the kernel's arguments */
    const char *name;
    const char *role; /* as in `params`: "out", "sum" ...; "" for a plain input */
    int32_t type;     /* the lks_type that it must have, or 0 if `placeholder` decides */
    char placeholder; /* or 0. Arguments that share one must have the same type */
    int boolean;      /* whether it is an LKS_U8 that stands for a bool */
} lks_argument_info;

/* Describes argument `index` of lks_kernel_run. The strings last as long as the kernel. */
LKS_API lks_status lks_kernel_describe(const lks_kernel *kernel, int index,
                                       lks_argument_info *info);

/* Runs a kernel on `count` arguments: one for each parameter, in order, except those marked `acc`.
 *
 * Inputs broadcast as in NumPy, to the shape that each `out` and `inout` has. An input of rank 0 in
 * host memory travels by value. Bit d of `axes` reduces axis d of that shape, and each reduced
 * output has the other axes, as in lks_reduce_axes.
 *
 * The first call with a set of types compiles the kernel, unless the cache has it. That can give
 * LKS_ERROR_COMPILE, or LKS_ERROR_UNAVAILABLE if there is no compiler or others can write to the
 * cache. A subscript outside a `raw` array gives LKS_ERROR_DATA. */
LKS_API lks_status lks_kernel_run(lks_context *context, const lks_kernel *kernel, uint32_t axes,
                                  int count, const lks_array *arguments);

/* Compiles a kernel into the cache on disk, for a machine that has no compiler. `target` is
 * "portable", "avx2", "avx512", or a GPU as in "sm_90"; this machine need not have it. Of the
 * arguments, only the types matter, and which inputs have rank 0. */
LKS_API lks_status lks_kernel_compile(const lks_kernel *kernel, const char *target, int count,
                                      const lks_array *arguments);

/* Queued calls and captured graphs stay valid. NULL is ignored. */
LKS_API void lks_kernel_destroy(lks_kernel *kernel);

#ifdef __cplusplus
}
#endif

#endif
