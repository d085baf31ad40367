/* The life of a context, and its settings. */
#include "dispatch/context.h"

#include "core/error.h"
#include "core/system.h"
#include "cpu/cpu.h"
#include "cuda/gpu.h"
#include "trace/trace.h"

#include <ctype.h>
#include <pthread.h>
#include <stdlib.h>

const char *const lks_mode_names[MODE_COUNT] = {
    [MODE_CPU] = "cpu", [MODE_CUDA] = "cuda", [MODE_AUTO] = "auto", [MODE_VERIFY] = "verify"};

/* Sets the mode and the device, and *isa if the name has one. */
static bool parse_backend(const char *name, lks_context *context, const char **isa)
{
    const size_t length = strcspn(name, ":");
    size_t mode = 0;
    while (strlen(lks_mode_names[mode]) != length ||
           strncmp(name, lks_mode_names[mode], length) != 0)
        if (++mode == MODE_COUNT)
            return false;
    context->mode = (enum mode)mode;
    if (name[length] == '\0')
        return true;

    const char *detail = name + length + 1;
    if (mode == MODE_CPU) {
        *isa = detail;
        return true;
    }
    char *end;
    context->device = (int)lks_min(strtol(detail, &end, 10), INT_MAX);
    return mode == MODE_CUDA && isdigit((unsigned char)*detail) && *end == '\0';
}

static lks_status set_up(lks_context *context, const char *backend)
{
    const char *origin = backend ? "backend" : "LOCKSTEP_BACKEND", *isa = NULL, *why_none;
    if (!backend)
        backend = lks_setting("LOCKSTEP_BACKEND");
    if (backend && !parse_backend(backend, context, &isa))
        return LKS_REFUSE("%s is \"%.64s\", which is none of cpu, cpu:ISA, cuda, cuda:N, auto and "
                          "verify",
                          origin, backend);
    if (!isa) {
        origin = "LOCKSTEP_ISA";
        isa = lks_setting(origin);
    }
    LKS_TRY(lks_report(isa ? origin : "cpu", lks_cpu_create(isa, &context->cpu)));
    LKS_TRY(lks_trace_attach(context));

    if (context->mode == MODE_VERIFY && lks_cuda_count(&why_none) == 0)
        return lks_cpu_create("portable", &context->portable);
    return context->mode == MODE_VERIFY || context->mode == MODE_CUDA ? lks_need_gpu(context)
                                                                      : LKS_OK;
}

static lks_status create(const char *backend, lks_context **created)
{
    if (!created)
        return LKS_REFUSE("context is NULL");
    *created = NULL;
    lks_context *context = malloc(sizeof *context);
    if (!context)
        return LKS_FAIL(LKS_ERROR_MEMORY, "no host memory for a context");
    *context = (lks_context){.mode = MODE_AUTO, .device = -1, .wait = true};
    const lks_status status = set_up(context, backend);
    if (status == LKS_OK)
        *created = context;
    else
        lks_context_destroy(context);
    return status;
}

lks_status lks_context_create(const char *backend, lks_context **context)
{
    return lks_report(__func__, create(backend, context));
}

void lks_context_destroy(lks_context *context)
{
    if (!context)
        return;
    struct engine *const engines[] = {context->cpu, context->portable, context->gpu};
    for (size_t i = 0; i < LKS_COUNT_OF(engines); i++)
        if (engines[i])
            engines[i]->backend->destroy(engines[i]);
    free(context);
}

/* The key serves only to destroy a thread's default context when the thread ends. */
static _Thread_local lks_context *default_context;
static pthread_key_t default_key;
static bool have_default_key;

static void destroy_default(void *context)
{
    default_context = NULL;
    lks_context_destroy(context);
}

static void create_default_key(void)
{
    have_default_key = pthread_key_create(&default_key, destroy_default) == 0;
}

__attribute__((noinline)) static lks_status create_default(lks_context **context)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    LKS_TRY(create(NULL, &default_context));
    pthread_once(&once, create_default_key);
    if (!have_default_key || pthread_setspecific(default_key, default_context) != 0) {
        destroy_default(default_context);
        return LKS_FAIL(LKS_ERROR_MEMORY, "no thread-specific storage for a default context");
    }
    *context = default_context;
    return LKS_OK;
}

lks_status lks_resolve_context(lks_context **context)
{
    if (!*context)
        *context = default_context;
    return *context ? LKS_OK : create_default(context);
}

static lks_status set_threads(lks_context *context, int threads)
{
    LKS_TRY(lks_resolve_context(&context));
    if (threads < 0 || threads > LKS_MAX_THREADS)
        return LKS_REFUSE("threads is %d, outside 0 to %d", threads, LKS_MAX_THREADS);
    lks_cpu_set_threads(context->cpu, threads);
    if (context->portable)
        lks_cpu_set_threads(context->portable, threads);
    return LKS_OK;
}

lks_status lks_context_set_threads(lks_context *context, int threads)
{
    return lks_report(__func__, set_threads(context, threads));
}

lks_status lks_context_set_stream(lks_context *context, void *cuda_stream, int wait)
{
    LKS_TRY(lks_report(__func__, lks_resolve_context(&context)));
    context->stream = cuda_stream;
    context->wait = wait != 0;
    return LKS_OK;
}

void lks_bypass_trace(lks_context *context)
{
    context->detour = context->origin ? lks_run_from_origin : NULL;
}

static lks_status set_origin(lks_context *context, int origin, int *previous)
{
    LKS_TRY(lks_resolve_context(&context));
    if (origin != 0 && origin != 1)
        return LKS_REFUSE("origin is %d, and must be 0 or 1", origin);
    if (previous)
        *previous = context->origin;
    context->origin = origin;
    if (!lks_is_tracing(context))
        lks_bypass_trace(context);
    return LKS_OK;
}

lks_status lks_context_set_origin(lks_context *context, int origin, int *previous)
{
    return lks_report(__func__, set_origin(context, origin, previous));
}
