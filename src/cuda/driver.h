/* The few driver calls that the runtime API has no harmless twin for. They are looked up in the
 * loaded libcuda, so that nothing links to it. Their error codes and attribute numbers are the
 * runtime's. */
#ifndef LKS_CUDA_DRIVER_H
#define LKS_CUDA_DRIVER_H

#include <stdbool.h>

struct driver {
    int (*pointer_attributes)(unsigned count, const int *attributes, void **values,
                              unsigned long long pointer);
    int (*device_count)(int *count);
    int (*current_context)(void **context);
    int (*current_device)(int *device);
    int (*retain_primary_context)(void **context, int device);
    int (*push_context)(void *context);
    int (*pop_context)(void **context);
    int (*set_function_attribute)(void *function, int attribute, int value);

    /* These are NULL before CUDA 12, whose runtime would not start either. */
    int (*load_library)(void **library, const void *code, void *jit_options, void **jit_values,
                        unsigned jit_count, void *options, void **values, unsigned count);
    int (*find_kernel)(void **kernel, void *library, const char *name);
    int (*launch)(void *kernel, unsigned blocks_x, unsigned blocks_y, unsigned blocks_z,
                  unsigned threads_x, unsigned threads_y, unsigned threads_z, unsigned shared_bytes,
                  void *stream, void **arguments, void **extra);
};

/* NULL until someone has loaded libcuda. */
const struct driver *lks_cuda_driver(void);

/* Whether this process is a fork of one that had started CUDA, which is then of no use. */
bool lks_cuda_is_inherited(void);

#endif
