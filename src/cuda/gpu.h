/* The CUDA backend, as dispatch sees it. A build without CUDA has these functions too. */
#ifndef LKS_CUDA_GPU_H
#define LKS_CUDA_GPU_H

#include "core/backend.h"

enum { LKS_MAX_DEVICES = 64 };

enum memory_kind { HOST_MEMORY, DEVICE_MEMORY, MANAGED_MEMORY };

/* These two never start CUDA. Unless the process has loaded the driver, all memory is the host's;
 * once it has, lks_cuda_locate tells. */
bool lks_cuda_is_loaded(void);
lks_status lks_cuda_locate(const char *name, const void *data, enum memory_kind *memory,
                           int *device);

/* The number of GPUs. If it is 0, *why_none receives the reason. */
int lks_cuda_count(const char **why_none);

/* These two need lks_cuda_count() > 0, and a device below it. */
lks_status lks_cuda_describe(int device, lks_device_info *info);
lks_status lks_cuda_create(struct engine **engine);

#endif
