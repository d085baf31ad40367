/* The CPU backend, as dispatch sees it. */
#ifndef LKS_CPU_CPU_H
#define LKS_CPU_CPU_H

#include "core/backend.h"

/* `isa` is "portable", "avx2", "avx512", or NULL for the best that this CPU has. Another name is
 * LKS_ERROR_ARGUMENT, and one that the CPU or the build lacks LKS_ERROR_UNAVAILABLE.
 * The engine's name is "cpu:" and its instruction set. */
lks_status lks_cpu_create(const char *isa, struct engine **engine);

/* 0 follows OpenMP's setting. */
void lks_cpu_set_threads(struct engine *engine, int threads);

/* The most threads that a call made from here would use. */
int lks_cpu_threads(const struct engine *engine);

/* into[i] = into[i] op other[i], for an operator that has a scan. It needs no engine. */
void lks_cpu_combine(lks_op op, lks_type type, void *into, const void *other, int64_t count);

#endif
