// Every kernel is compiled for the same architectures, so this one speaks for all.
#include "cuda/engine.h"

static __global__ void probe() {}

cudaError_t lks_cuda_probe(int *architecture)
{
    cudaFuncAttributes attributes = {};
    const cudaError_t error = cudaFuncGetAttributes(&attributes, probe);
    *architecture = attributes.ptxVersion;
    return error;
}
