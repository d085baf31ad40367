/* Time as each side sees it: the monotonic clock, or events on CUDA's legacy stream. */
#ifndef LKS_BENCH_STOPWATCH_H
#define LKS_BENCH_STOPWATCH_H

#include "bench.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Sleeps until the process's other threads do, or for half a second. A pool's threads spin for a
 * while after their work, and would take cores from whoever is timed next. */
void wait_for_idle_threads(void);

void stopwatch_start(enum side side);

/* Since the start. On the GPU it waits for the work queued in between. */
double stopwatch_seconds(enum side side);

/* A peer on the CPU leaves what it does between these two out of its time. */
void stopwatch_pause(void);
void stopwatch_resume(void);

#ifdef __cplusplus
}
#endif

#endif
