/* A user's kernel, as far as it is known before any argument is. */
#ifndef LKS_JIT_SOURCE_H
#define LKS_JIT_SOURCE_H

#include "jit/definitions.h"
#include "jit/parameters.h"
#include "jit/text.h"

#include <stdatomic.h>

struct lks_kernel {
    struct parameters parameters;
    char *original[PARTS];   /* NULL for a part that is left out */
    struct text code[PARTS]; /* what the compilers are given instead */
    bool reduces;
    bool returns;              /* some statement ends its part early */
    uint32_t indices, extents; /* a bit for each axis that lks_index or lks_extent names */
    int64_t cost;              /* of an element, very roughly in instructions */
    _Atomic(struct program *) programs;
};

/* The prefix that the preamble's functions are given, to keep them apart from the system's. */
#define LKS_OWN "lks_own_"

/* The words of <math.h> and of CUDA whose results differ between machines. With an f or an l behind
 * it, each counts too. */
extern const char lks_inexact_functions[];

/* Refuses what would not give the same bits on every backend, and notes in the kernel what a part
 * uses. `preamble` has no tokens if there is none. */
lks_status lks_vet(const struct tokens *part, const struct tokens *preamble, lks_kernel *kernel);

/* Writes a part's code, in which raw arrays have their checks. Each line keeps its number. */
lks_status lks_translate(const struct tokens *part, lks_kernel *kernel);

#endif
