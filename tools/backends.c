#include "backends.h"

#include "command.h"
#include "message.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *const cpu_backends[] = {"cpu:portable", "cpu:avx2", "cpu:avx512"};
enum { CPU_BACKENDS = sizeof cpu_backends / sizeof *cpu_backends };

static lks_status open_context(const char *name, int threads, lks_context **context)
{
    lks_status status = lks_context_create(name, context);
    if (status == LKS_OK)
        status = lks_context_set_threads(*context, threads);
    if (status != LKS_OK) {
        lks_context_destroy(*context);
        *context = NULL;
    }
    return status;
}

/* Records a failure, if `status` is one. */
static bool record(struct backend *backend, lks_status status)
{
    backend->status = status;
    if (status == LKS_OK)
        return true;
    (void)snprintf(backend->remark, sizeof backend->remark, "%s", library_error());
    lks_context_destroy(backend->context);
    backend->context = NULL;
    return false;
}

static void describe_gpu(struct backend *backend)
{
    /* Plain "cuda" is the current device, and this program never leaves the first. */
    const char *colon = strchr(backend->name, ':');
    lks_device_info device = {.size = sizeof device};
    if (record(backend, lks_device_describe(colon ? (int)strtol(colon + 1, NULL, 10) : 0, &device)))
        (void)snprintf(backend->remark, sizeof backend->remark,
                       "%s, compute capability %d.%d, %d multiprocessors, %.1f GiB", device.name,
                       device.major, device.minor, device.multiprocessors,
                       (double)device.memory / (1 << 30));
}

void backend_open(struct backend *backend, const char *name, int threads)
{
    *backend = (struct backend){0};
    (void)snprintf(backend->name, sizeof backend->name, "%s", name);
    lks_context_info info = {.size = sizeof info};
    if (!record(backend, open_context(name, threads, &backend->context)) ||
        !record(backend, lks_context_describe(backend->context, &info)))
        return;

    if (strcmp(info.backend, "cuda") == 0) {
        describe_gpu(backend);
        return;
    }
    backend->threads = info.threads;
    backend->cpu_only = strcmp(info.backend, "cpu") == 0;
    if (info.compared[0])
        (void)snprintf(backend->remark, sizeof backend->remark, "compares %s with %s",
                       info.compared[0], info.compared[1]);
}

static int gpu_count(void)
{
    int count = 0;
    return lks_device_count(&count) == LKS_OK ? count : 0; /* opening "cuda" tells why not */
}

int backend_count(void)
{
    const int gpus = gpu_count();
    return CPU_BACKENDS + (gpus > 0 ? gpus : 1);
}

void backend_open_nth(struct backend *backend, int index)
{
    char gpu[sizeof backend->name] = "cuda";
    if (index >= CPU_BACKENDS && gpu_count() > 0)
        (void)snprintf(gpu, sizeof gpu, "cuda:%d", index - CPU_BACKENDS);
    backend_open(backend, index < CPU_BACKENDS ? cpu_backends[index] : gpu,
                 (int)threads_option.integer);
}

int open_chosen_backend(lks_context **context)
{
    const lks_status status =
        open_context(backend_option.text, (int)threads_option.integer, context);
    if (succeeded(status))
        return EXIT_SUCCESS;
    return status == LKS_ERROR_ARGUMENT ? EXIT_USAGE : EXIT_FAILURE;
}
