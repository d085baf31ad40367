/* Stands in for the backend in a build without CUDA. */
#include "core/error.h"
#include "cuda/gpu.h"

static const char reason[] = "lockstep was built without CUDA";

int lks_cuda_count(const char **why_none)
{
    *why_none = reason;
    return 0;
}

lks_status lks_cuda_describe(int device, lks_device_info *info)
{
    (void)device, (void)info;
    return LKS_FAIL(LKS_ERROR_UNAVAILABLE, reason);
}

lks_status lks_cuda_create(struct engine **engine)
{
    (void)engine;
    return LKS_FAIL(LKS_ERROR_UNAVAILABLE, reason);
}
