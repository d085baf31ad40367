/* Watches, and sabotages, the calls that dispatch makes to one engine. */
#ifndef TESTS_SPY_H
#define TESTS_SPY_H

#include "trial.h"

#include "dispatch/context.h"

extern struct spy {
    int kernels, copies;  /* how many have run */
    void *data[OPERANDS]; /* what the latest kernel was given */

    int takes_left; /* before scratch runs out; it never does if this is negative */
    int victim;     /* an output in host memory in which each kernel spoils a byte, or 0 */
    int64_t byte;
} spy;

void spy_on(struct engine *engine);

#endif
