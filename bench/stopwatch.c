#include "stopwatch.h"

#include <math.h>
#include <time.h>

#ifdef HAVE_CUDA
#include <cuda_runtime_api.h>

static cudaEvent_t begin, end;

static void start_on_gpu(void)
{
    if (!begin) {
        cudaEventCreate(&begin);
        cudaEventCreate(&end);
    }
    cudaEventRecord(begin, NULL);
}

static double seconds_on_gpu(void)
{
    float milliseconds = NAN;
    cudaEventRecord(end, NULL);
    cudaEventSynchronize(end);
    cudaEventElapsedTime(&milliseconds, begin, end);
    return milliseconds / 1e3;
}
#else
static void start_on_gpu(void) {}

static double seconds_on_gpu(void)
{
    return NAN;
}
#endif

static double started, paused;

static double seconds_of(clockid_t clock)
{
    struct timespec time;
    clock_gettime(clock, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static double now(void)
{
    return seconds_of(CLOCK_MONOTONIC);
}

void wait_for_idle_threads(void)
{
    enum { MOST_NAPS = 50, NAP_NANOSECONDS = 10000000 }; /* a nap spans a tick of the scheduler */
    for (int nap = 0; nap < MOST_NAPS; nap++) {
        const double before = seconds_of(CLOCK_PROCESS_CPUTIME_ID);
        nanosleep(&(struct timespec){.tv_nsec = NAP_NANOSECONDS}, NULL);
        if (seconds_of(CLOCK_PROCESS_CPUTIME_ID) - before < NAP_NANOSECONDS / 1e9 / 10)
            return;
    }
}

void stopwatch_start(enum side side)
{
    if (side == GPU)
        start_on_gpu();
    else
        started = now();
}

void stopwatch_pause(void)
{
    paused = now();
}

void stopwatch_resume(void)
{
    started += now() - paused;
}

double stopwatch_seconds(enum side side)
{
    return side == GPU ? seconds_on_gpu() : now() - started;
}
