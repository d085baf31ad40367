/* As much of a CUDA driver with two GPUs as it takes to ask where a pointer lies. */
#include "mock_driver.h"

#include <stdint.h>

enum { SUCCESS = 0, NOT_INITIALIZED = 3, NOT_SUPPORTED = 801 };
enum { MEMORY_TYPE = 2, DEVICE_ORDINAL = 9, DEVICE_MEMORY = 2 };

struct mock_driver mock_driver;

int count_devices(int *count) __asm__("cuDeviceGetCount");
int count_devices(int *count)
{
    *count = MOCK_DEVICES;
    return mock_driver.started ? SUCCESS : NOT_INITIALIZED;
}

int describe_pointer(unsigned count, const int *attributes, void **values,
                     uintptr_t address) __asm__("cuPointerGetAttributes");
int describe_pointer(unsigned count, const int *attributes, void **values, uintptr_t address)
{
    mock_driver.questions++;
    if (!mock_driver.started)
        return NOT_INITIALIZED;
    for (int device = 0; device < MOCK_DEVICES; device++)
        for (unsigned i = 0; i < count && address == (uintptr_t)mock_driver.on_device[device]; i++)
            *(int *)values[i] = attributes[i] == MEMORY_TYPE      ? DEVICE_MEMORY
                                : attributes[i] == DEVICE_ORDINAL ? device
                                                                  : 0;
    return SUCCESS;
}

#define REFUSE(name)                                                                               \
    int refuse_##name(void) __asm__(#name);                                                        \
    int refuse_##name(void)                                                                        \
    {                                                                                              \
        mock_driver.requests++;                                                                    \
        return NOT_SUPPORTED;                                                                      \
    }

REFUSE(cuInit)
REFUSE(cuCtxGetCurrent)
REFUSE(cuCtxGetDevice)
REFUSE(cuCtxPushCurrent_v2)
REFUSE(cuCtxPopCurrent_v2)
REFUSE(cuDevicePrimaryCtxRetain)
REFUSE(cuFuncSetAttribute)
