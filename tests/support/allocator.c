#include "allocator.h"

#include "jit/modules.h"

#include <errno.h>
#include <stdlib.h>

#if HAVE_CUDA
#include <cuda_runtime_api.h>
#endif

enum { MOST_LIVE = 256 };

static _Thread_local struct {
    struct shortage shortage;
    bool active, struck;
    int count;
    struct resource {
        const void *handle;
        size_t bytes; /* if it is from malloc */
    } live[MOST_LIVE];
} state;

void begin_shortage(struct shortage shortage)
{
    state.shortage = shortage;
    state.active = true;
    state.struck = false;
}

bool end_shortage(void)
{
    state.active = false;
    return state.struck;
}

int count_leaks(void)
{
    const int count = state.count;
    state.count = 0;
    return count;
}

bool excuse_loaded_kernels(void)
{
    const int count = state.count;
    for (int i = 0; i < state.count; i++)
        if (state.live[i].bytes == sizeof(struct module))
            state.live[i--] = state.live[--state.count];
    return state.count < count;
}

static bool refuses(void)
{
    if (!state.active || state.shortage.granted-- > 0 || (state.struck && !state.shortage.lasting))
        return false;
    state.struck = true;
    errno = ENOMEM;
    return true;
}

static void *note(void *handle, size_t bytes)
{
    if (state.active && handle) {
        if (state.count == MOST_LIVE)
            abort();
        state.live[state.count++] = (struct resource){handle, bytes};
    }
    return handle;
}

static void forget(const void *handle)
{
    for (int i = 0; i < state.count; i++)
        if (state.live[i].handle == handle)
            state.live[i--] = state.live[--state.count];
}

/* Declares real_NAME, and starts the function that takes its place. */
#define DIVERT(type, name, ...)                                                                    \
    type real_##name(__VA_ARGS__) __asm__("__real_" #name);                                        \
    type diverted_##name(__VA_ARGS__) __asm__("__wrap_" #name);                                    \
    type diverted_##name(__VA_ARGS__)

DIVERT(void *, malloc, size_t bytes)
{
    return refuses() ? NULL : note(real_malloc(bytes), bytes);
}

DIVERT(void *, calloc, size_t count, size_t bytes)
{
    return refuses() ? NULL : note(real_calloc(count, bytes), 0);
}

DIVERT(void *, realloc, void *old, size_t bytes)
{
    void *memory = refuses() ? NULL : real_realloc(old, bytes);
    if (memory)
        forget(old);
    return note(memory, 0);
}

DIVERT(char *, strdup, const char *text)
{
    return refuses() ? NULL : note(real_strdup(text), 0);
}

DIVERT(int, posix_memalign, void **memory, size_t alignment, size_t bytes)
{
    const int error = refuses() ? ENOMEM : real_posix_memalign(memory, alignment, bytes);
    note(error ? NULL : *memory, 0);
    return error;
}

DIVERT(void, free, void *memory)
{
    forget(memory);
    real_free(memory);
}

#if HAVE_CUDA

#define MAKE(call, made) (refuses() ? cudaErrorMemoryAllocation : note_made(call, (void **)(made)))

static cudaError_t note_made(cudaError_t error, void **made)
{
    note(error == cudaSuccess ? *made : NULL, 0);
    return error;
}

DIVERT(cudaError_t, cudaMalloc, void **memory, size_t bytes)
{
    return MAKE(real_cudaMalloc(memory, bytes), memory);
}

DIVERT(cudaError_t, cudaMallocFromPoolAsync, void **memory, size_t bytes, cudaMemPool_t pool,
       cudaStream_t stream)
{
    return MAKE(real_cudaMallocFromPoolAsync(memory, bytes, pool, stream), memory);
}

DIVERT(cudaError_t, cudaMemPoolCreate, cudaMemPool_t *pool,
       const struct cudaMemPoolProps *properties)
{
    return MAKE(real_cudaMemPoolCreate(pool, properties), pool);
}

DIVERT(cudaError_t, cudaStreamCreateWithFlags, cudaStream_t *stream, unsigned flags)
{
    return MAKE(real_cudaStreamCreateWithFlags(stream, flags), stream);
}

DIVERT(cudaError_t, cudaEventCreateWithFlags, cudaEvent_t *event, unsigned flags)
{
    return MAKE(real_cudaEventCreateWithFlags(event, flags), event);
}

DIVERT(cudaError_t, cudaFree, void *memory)
{
    forget(memory);
    return real_cudaFree(memory);
}

DIVERT(cudaError_t, cudaFreeAsync, void *memory, cudaStream_t stream)
{
    forget(memory);
    return real_cudaFreeAsync(memory, stream);
}

DIVERT(cudaError_t, cudaMemPoolDestroy, cudaMemPool_t pool)
{
    forget(pool);
    return real_cudaMemPoolDestroy(pool);
}

DIVERT(cudaError_t, cudaStreamDestroy, cudaStream_t stream)
{
    forget(stream);
    return real_cudaStreamDestroy(stream);
}

DIVERT(cudaError_t, cudaEventDestroy, cudaEvent_t event)
{
    forget(event);
    return real_cudaEventDestroy(event);
}

#endif
