// What the files of CUB's algorithms share.
#ifndef LKS_BENCH_CUB_CUH
#define LKS_BENCH_CUB_CUH

#include "peer.h"

#include <cub/version.cuh>

#include <cstdio>
#include <cstdlib>

inline bool done(cudaError_t error)
{
    if (error != cudaSuccess) {
        fprintf(stderr, "CUB: %s\n", cudaGetErrorString(error));
        exit(EXIT_FAILURE);
    }
    return true;
}

inline const char *version()
{
    static char text[32];
    snprintf(text, sizeof text, "%d.%d.%d", CUB_MAJOR_VERSION, CUB_MINOR_VERSION,
             CUB_SUBMINOR_VERSION);
    return text;
}

// Does a split, a sort or a top-k of one line.
bool order_keys(const problem *p);

#endif
