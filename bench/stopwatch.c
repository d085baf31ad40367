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

static struct timespec started;

void stopwatch_start(enum side side)
{
    if (side == GPU)
        start_on_gpu();
    else
        clock_gettime(CLOCK_MONOTONIC, &started);
}

double stopwatch_seconds(enum side side)
{
    if (side == GPU)
        return seconds_on_gpu();
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)(now.tv_sec - started.tv_sec) + (double)(now.tv_nsec - started.tv_nsec) / 1e9;
}
