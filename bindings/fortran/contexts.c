/* The contexts, memory and devices of lockstep.f90. */
#include "call.h"

#include <stdlib.h>

void lks_fortran_context_create(lks_context **context, descriptor *backend, int *stat,
                                descriptor *errmsg)
{
    struct call call = lks_begin_plain("lks_context_create", stat, errmsg);
    char *name = lks_string(&call, backend);
    *context = NULL;
    lks_end_(&call, call.status == LKS_OK ? lks_context_create(name, context) : call.status);
    free(name);
}

void lks_fortran_context_destroy(lks_context **context)
{
    lks_context_destroy(*context);
    *context = NULL;
}

void lks_fortran_context_set_threads(int threads, lks_context *const *context, int *stat,
                                     descriptor *errmsg)
{
    struct call call = lks_begin_("lks_context_set_threads", context, stat, errmsg);
    lks_end_(&call, lks_context_set_threads(call.context, threads));
}

void lks_fortran_context_set_stream(void *stream, int wait, lks_context *const *context, int *stat,
                                    descriptor *errmsg)
{
    struct call call = lks_begin_("lks_context_set_stream", context, stat, errmsg);
    lks_end_(&call, lks_context_set_stream(call.context, stream, wait));
}

void lks_fortran_synchronize(lks_context *const *context, int *stat, descriptor *errmsg)
{
    struct call call = lks_begin_("lks_synchronize", context, stat, errmsg);
    lks_end_(&call, lks_synchronize(call.context));
}

static void put(int *argument, int value)
{
    if (argument)
        *argument = value;
}

void lks_fortran_context_describe(descriptor *backend, descriptor *isa, int *threads,
                                  descriptor *compared, descriptor *against,
                                  lks_context *const *context, int *stat, descriptor *errmsg)
{
    struct call call = lks_begin_("lks_context_describe", context, stat, errmsg);
    lks_context_info info = {.size = sizeof info};
    const lks_status status = lks_context_describe(call.context, &info);
    if (status == LKS_OK) {
        lks_assign(backend, info.backend);
        lks_assign(isa, info.isa);
        put(threads, info.threads);
        lks_assign(compared, info.compared[0] ? info.compared[0] : "");
        lks_assign(against, info.compared[1] ? info.compared[1] : "");
    }
    lks_end_(&call, status);
}

void lks_fortran_alloc(int64_t bytes, void **data, lks_context *const *context, int *stat,
                       descriptor *errmsg)
{
    struct call call = lks_begin_("lks_alloc", context, stat, errmsg);
    if (bytes < 0)
        lks_refuse_(&call, "bytes is %lld, which is negative", (long long)bytes);
    lks_end_(&call, lks_alloc(call.context, call.status == LKS_OK ? (size_t)bytes : 0, data));
}

void lks_fortran_free(void **data, lks_context *const *context, int *stat, descriptor *errmsg)
{
    struct call call = lks_begin_("lks_free", context, stat, errmsg);
    const lks_status status = lks_free(call.context, *data);
    if (status == LKS_OK)
        *data = NULL;
    lks_end_(&call, status);
}

/* Asking whether there is a GPU must not stop a program that has none. */
void lks_fortran_device_count(int *count, int *stat, descriptor *errmsg)
{
    struct call call = lks_begin_plain("lks_device_count", stat, errmsg);
    const lks_status status = lks_device_count(count);
    lks_end_(&call, !stat && status == LKS_ERROR_UNAVAILABLE ? LKS_OK : status);
}

void lks_fortran_device_describe(int device, descriptor *name, int *major, int *minor,
                                 int *multiprocessors, int64_t *memory, int *stat,
                                 descriptor *errmsg)
{
    struct call call = lks_begin_plain("lks_device_describe", stat, errmsg);
    lks_device_info info = {.size = sizeof info};
    const lks_status status = lks_device_describe(device, &info);
    if (status == LKS_OK) {
        lks_assign(name, info.name);
        put(major, info.major);
        put(minor, info.minor);
        put(multiprocessors, info.multiprocessors);
        if (memory)
            *memory = (int64_t)info.memory;
    }
    lks_end_(&call, status);
}
