#include "jit/modules.h"

#include "core/float_mode.h"
#include "core/system.h"
#include "jit/config.h"

#include <errno.h>
#include <stdio.h>
#include <sys/utsname.h>

static const char *const isa_names[TARGET_WARPS] = {"portable", "avx2", "avx512"};

static _Atomic(struct module *) modules;

/* One program for one target. */
struct order {
    const struct program *program;
    enum target target;
    const char *name; /* of the target */
    const struct compiler *compiler;
    struct text code, binary;
    struct hash key;
};

enum target lks_target_of(const char *name)
{
    enum target target = TARGET_PORTABLE;
    while (!lks_is_gpu(target) && strcmp(name, isa_names[target]) != 0)
        target++;
    return target;
}

static lks_status check_target(const char *name)
{
    if (!lks_is_gpu(lks_target_of(name))) {
#ifndef __x86_64__
        if (lks_target_of(name) != TARGET_PORTABLE)
            return LKS_FAIL(LKS_ERROR_UNAVAILABLE, "the target \"%s\" needs an x86-64 machine",
                            name);
#endif
        return LKS_OK;
    }
    const size_t digits = strncmp(name, "sm_", 3) == 0 ? strspn(name + 3, "0123456789") : 0;
    if (digits < 2 || digits > 3 || name[3 + digits] || name[3] == '0' ||
        strtol(name + 3, NULL, 10) < 75)
        return LKS_REFUSE(
            "the target \"%.64s\" is none of portable, avx2, avx512, and sm_75 or later", name);
    return LKS_OK;
}

static struct hash hash_string(struct hash so_far, const char *string)
{
    return lks_hash(so_far, string, strlen(string));
}

/* The key leaves out which compiler it is. The bits do not depend on that, and a machine that has
 * none could not tell. */
static lks_status prepare(struct order *order)
{
    const bool for_gpu = lks_is_gpu(order->target);
    order->compiler = for_gpu ? &lks_nvrtc : &lks_system_cc;
    LKS_TRY(lks_generate(order->program, order->target, &order->code));

    struct utsname system = {0};
    uname(&system);
    const char *facts[4 + MAX_OPTIONS] = {
        lks_version(), order->name, for_gpu ? LKS_CUDA_MAJOR : system.machine, order->code.chars};
    order->compiler->options(order->name, facts + 4);
    for (const char **fact = facts; *fact; fact++)
        order->key = hash_string(order->key, *fact);
    return LKS_OK;
}

static void discard(struct order *order)
{
    free(order->code.chars);
    free(order->binary.chars);
}

static lks_status compile(struct order *order)
{
    struct text log = {0};
    lks_status status = order->compiler->compile(order->name, &order->code, &order->binary, &log);
    if (status == LKS_ERROR_COMPILE)
        status = lks_diagnose(order->program->kernel, log.chars ? log.chars : "");
    free(log.chars);
    if (status == LKS_ERROR_UNAVAILABLE)
        lks_set_error("this kernel is not cached for %s: %s", order->name, lks_last_error());
    return status;
}

static lks_status read_or_compile(struct order *order, struct cache *cache, bool must_keep)
{
    LKS_TRY(lks_cache_read(cache, &order->binary));
    if (order->binary.length > 0)
        return LKS_OK;
    lks_cache_lock(cache);
    LKS_TRY(lks_cache_read(cache, &order->binary));
    if (order->binary.length > 0)
        return LKS_OK;
    LKS_TRY(compile(order));
    if (cache->folder < 0 || lks_cache_write(cache, &order->binary) || !must_keep)
        return LKS_OK;
    return LKS_FAIL(LKS_ERROR_UNAVAILABLE, "cannot write to the kernel cache %.300s: %s",
                    cache->path, strerror(errno));
}

/* A kernel runs even if the cache is full or read-only, unless filling that is the point. */
static lks_status obtain(struct order *order, bool must_keep)
{
    struct cache cache;
    LKS_TRY(lks_cache_open(&cache, order->name, order->key, must_keep));
    const lks_status status = read_or_compile(order, &cache, must_keep);
    lks_cache_close(&cache);
    return status;
}

static lks_status precompile(const struct program *program, const char *name)
{
    LKS_TRY(check_target(name));
    const enum target first = lks_target_of(name);
    const enum target last = lks_is_gpu(first) && program->kernel->reduces ? TARGETS - 1 : first;
    lks_status status = LKS_OK;
    for (enum target target = first; target <= last && status == LKS_OK; target++) {
        struct order order = {program, target, .name = name};
        status = prepare(&order);
        if (status == LKS_OK)
            status = obtain(&order, true);
        discard(&order);
    }
    return status;
}

static lks_status precompile_as_asked(const struct program *program)
{
    static const char variable[] = "LOCKSTEP_PRECOMPILE", gaps[] = ", ";
    for (const char *list = lks_setting(variable); list && *(list += strspn(list, gaps));) {
        char target[64];
        const size_t length = strcspn(list, gaps);
        (void)snprintf(target, sizeof target, "%.*s", (int)lks_min((int64_t)length, 63), list);
        LKS_TRY(lks_report(variable, precompile(program, target)));
        list += length;
    }
    return LKS_OK;
}

static lks_status find_or_load(struct order *order, int capability, module_loader *load,
                               const struct module **found)
{
    LKS_TRY(prepare(order));
    for (*found = atomic_load(&modules); *found; *found = (*found)->next)
        if (memcmp(&(*found)->key, &order->key, sizeof order->key) == 0)
            return LKS_OK;

    struct module made = {.key = order->key, .capability = capability};
    LKS_TRY(obtain(order, false));
    LKS_TRY(load(&order->binary, order->program->kernel->reduces, made.entries));
    struct module *module = malloc(sizeof *module);
    if (!module)
        return LKS_FAIL(LKS_ERROR_MEMORY, "no host memory for a kernel");
    *module = made;
    while (!atomic_compare_exchange_weak(&modules, &module->next, module))
        continue;
    *found = module;
    return LKS_OK;
}

lks_status lks_load_module(struct program *program, enum target target, int capability,
                           module_loader *load, const struct module **module)
{
    char gpu_name[16];
    (void)snprintf(gpu_name, sizeof gpu_name, "sm_%d", capability);
    struct order order = {program, target,
                          .name = lks_is_gpu(target) ? gpu_name : isa_names[target]};
    const lks_status status = find_or_load(&order, capability, load, module);
    discard(&order);
    LKS_TRY(status);
    LKS_TRY(precompile_as_asked(program));
    atomic_store_explicit(&program->loaded[target], *module, memory_order_release);
    return LKS_OK;
}

static lks_status compile_ahead(const lks_kernel *kernel, const char *target, int count,
                                const lks_array *arguments)
{
    LKS_TRY(lks_check_argument_count(kernel, count, arguments));
    if (!target)
        return LKS_REFUSE("target is NULL");
    for (int i = 0; i < count; i++)
        if (!lks_is_type(arguments[i].type))
            return LKS_REFUSE("arguments[%d] has type %d, which is no lks_type", i,
                              arguments[i].type);
    struct program *program;
    LKS_TRY(lks_find_program(kernel, arguments, &program));
    return precompile(program, target);
}

lks_status lks_kernel_compile(const lks_kernel *kernel, const char *target, int count,
                              const lks_array *arguments)
{
    lks_float_mode callers_mode;
    lks_float_mode_enter(&callers_mode);
    const lks_status status = lks_report(__func__, compile_ahead(kernel, target, count, arguments));
    lks_float_mode_leave(&callers_mode);
    return status;
}
