/* Stands between the library and every function that it allocates with, on the host and on a GPU.
 * The linker diverts those calls, and tests/meson.build lists them. */
#ifndef TESTS_ALLOCATOR_H
#define TESTS_ALLOCATOR_H

#include <stdbool.h>

struct shortage {
    int granted;  /* allocations that succeed before one is refused */
    bool lasting; /* whether all later ones are refused too */
};

/* Runs the next statement with each shortage, brief and lasting, until one is too late to strike.
 */
#define FOR_EACH_SHORTAGE(item, struck)                                                            \
    for (struct shortage item = {0}; (item).granted == 0 || (struck);                              \
         (item).granted += (item).lasting, (item).lasting = !(item).lasting)

/* The shortage is this thread's alone. The second tells whether it made an allocation fail. */
void begin_shortage(struct shortage shortage);
bool end_shortage(void);

/* How many of the allocations that were granted during shortages have not been freed, since this
 * was last asked. Pools, streams and events count too. */
int count_leaks(void);

/* A process keeps the kernels that it has loaded. This leaves them out of that count, and tells
 * whether there were any. */
bool excuse_loaded_kernels(void);

#endif
