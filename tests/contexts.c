#include "support/inputs.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#ifdef _OPENMP
#include <omp.h>
#endif

static lks_context_info describe(lks_context *context)
{
    lks_context_info info = {.size = sizeof info};
    ASSERT_OK(lks_context_describe(context, &info));
    return info;
}

static lks_context_info describe_new(const char *backend)
{
    lks_context *context = new_context(backend);
    const lks_context_info info = describe(context);
    lks_context_destroy(context);
    return info;
}

static lks_status try_to_create(const char *backend)
{
    lks_context *context = (lks_context *)&context;
    const lks_status status = lks_context_create(backend, &context);
    cr_assert_eq(context != NULL, status == LKS_OK);
    lks_context_destroy(context);
    return status;
}

static int count_devices(void)
{
    int count = -1;
    const lks_status status = lks_device_count(&count);
    cr_assert(count > 0 ? status == LKS_OK : count == 0 && status == LKS_ERROR_UNAVAILABLE);
    return count;
}

Test(contexts, refuse_unknown_backends)
{
    static const char *const names[] = {"gpu",     "CPU",    "cp",        "cpu ",
                                        "cuda:",   "cuda:x", "cuda:-1",   "cuda:0x",
                                        "cuda: 0", "auto:0", "verify:cpu"};
    FOR_EACH(name, names)
        EXPECT_REFUSAL(try_to_create(*name), *name);
    EXPECT_REFUSAL(try_to_create(""), "backend");
    EXPECT_REFUSAL(try_to_create("cpu:"), "backend");
    EXPECT_REFUSAL(try_to_create("cpu:mmx"), "mmx");
    EXPECT_REFUSAL(lks_context_create("cpu", NULL), "context");
}

Test(contexts, follow_lockstep_backend)
{
    unsetenv("LOCKSTEP_BACKEND");
    cr_expect_str_eq(describe_new(NULL).backend, "auto");
    setenv("LOCKSTEP_BACKEND", "", 1);
    cr_expect_str_eq(describe_new(NULL).backend, "auto");
    setenv("LOCKSTEP_BACKEND", "cpu:portable", 1);
    cr_expect_str_eq(describe_new(NULL).backend, "cpu");
    cr_expect_str_eq(describe_new(NULL).isa, "portable");
    cr_expect_str_eq(describe_new("auto").backend, "auto");

    setenv("LOCKSTEP_BACKEND", "abacus", 1);
    EXPECT_REFUSAL(try_to_create(NULL), "LOCKSTEP_BACKEND");
    int x = 0;
    EXPECT_REFUSAL(lks_copy(NULL, LKS_SCALAR(&x), LKS_SCALAR(&x)), "abacus");
}

Test(contexts, follow_lockstep_isa)
{
    static const char *const rising[] = {"portable", "avx2", "avx512"};
    const char *best = "none";
    FOR_EACH(isa, rising) {
        setenv("LOCKSTEP_ISA", *isa, 1);
        cr_expect_str_eq(describe_new("cpu:portable").isa, "portable");
        const lks_status status = try_to_create("cpu");
        if (status != LKS_OK) {
            EXPECT_FAILURE(status, LKS_ERROR_UNAVAILABLE, *isa);
            continue;
        }
        best = *isa;
        cr_expect_str_eq(describe_new("cpu").isa, *isa);
        cr_expect_str_eq(describe_new("auto").isa, *isa);
    }
    unsetenv("LOCKSTEP_ISA");
    cr_expect_str_eq(describe_new("cpu").isa, best);
    setenv("LOCKSTEP_ISA", "mmx", 1);
    EXPECT_REFUSAL(try_to_create("cpu"), "LOCKSTEP_ISA");
}

#ifdef __x86_64__
/* Otherwise a configuration would be skipped on a machine that could run it. */
Test(contexts, find_the_instruction_sets_that_the_cpu_has)
{
    const bool avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
    const bool avx512 = __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vl");
    cr_expect_eq(try_to_create("cpu:avx2"), avx2 ? LKS_OK : LKS_ERROR_UNAVAILABLE);
    cr_expect_eq(try_to_create("cpu:avx512"), avx512 ? LKS_OK : LKS_ERROR_UNAVAILABLE);
}
#endif

Test(contexts, never_fall_back_from_cuda)
{
    const int devices = count_devices();
    cr_expect_eq(try_to_create("cuda"), devices > 0 ? LKS_OK : LKS_ERROR_UNAVAILABLE);
    cr_expect_eq(try_to_create("cuda:0"), devices > 0 ? LKS_OK : LKS_ERROR_UNAVAILABLE);
    char beyond[32];
    (void)snprintf(beyond, sizeof beyond, "cuda:%d", devices);
    EXPECT_FAILURE(try_to_create(beyond), LKS_ERROR_UNAVAILABLE, "CUDA");
    cr_expect_eq(try_to_create("cuda:99999999999999999999"), LKS_ERROR_UNAVAILABLE);
}

Test(contexts, name_the_pair_that_verify_compares)
{
    const lks_context_info info = describe_new("verify");
    char cpu[32];
    (void)snprintf(cpu, sizeof cpu, "cpu:%s", info.isa);
    cr_expect_str_eq(info.backend, "verify");
    cr_expect_str_eq(info.compared[0], count_devices() > 0 ? "cuda" : cpu);
    cr_expect_str_eq(info.compared[1], count_devices() > 0 ? cpu : "cpu:portable");
    cr_expect(!describe_new("cpu").compared[0] && !describe_new("auto").compared[1]);
}

Test(contexts, describe_devices)
{
    const int devices = count_devices();
    lks_device_info info = {.size = sizeof info};
    for (int device = 0; device < devices; device++) {
        ASSERT_OK(lks_device_describe(device, &info));
        cr_expect(info.size == sizeof info && info.name[0] != '\0' && info.major >= 7 &&
                  info.multiprocessors > 0 && info.memory > 1 << 28);
    }
    EXPECT_FAILURE(lks_device_describe(devices, &info), LKS_ERROR_UNAVAILABLE, "CUDA");
    EXPECT_REFUSAL(lks_device_describe(-1, &info), "device");
    EXPECT_REFUSAL(lks_device_count(NULL), "count");
}

Test(contexts, check_the_size_of_an_info)
{
    EXPECT_REFUSAL(lks_context_describe(NULL, NULL), "info");
    EXPECT_REFUSAL(lks_context_describe(NULL, &(lks_context_info){0}), "size");
    EXPECT_REFUSAL(lks_device_describe(0, NULL), "info");
    EXPECT_REFUSAL(lks_device_describe(0, &(lks_device_info){0}), "size");

    struct {
        lks_context_info info;
        int from_a_later_version;
    } grown = {{.size = sizeof grown}, 42};
    ASSERT_OK(lks_context_describe(NULL, &grown.info));
    cr_expect(grown.info.size == sizeof grown && grown.from_a_later_version == 42);
}

Test(contexts, limit_their_threads)
{
    lks_context *context = new_context("cpu");
    EXPECT_REFUSAL(lks_context_set_threads(context, -1), "threads is -1");
    EXPECT_REFUSAL(lks_context_set_threads(context, LKS_MAX_THREADS + 1), "threads");
    ASSERT_OK(lks_context_set_threads(context, LKS_MAX_THREADS));
    ASSERT_OK(lks_context_set_threads(context, 3));
#ifdef _OPENMP
    omp_set_num_threads(5);
    cr_expect_eq(describe(context).threads, 3);
    ASSERT_OK(lks_context_set_threads(context, 0));
    cr_expect_eq(describe(context).threads, 5);
#else
    cr_expect_eq(describe(context).threads, 1);
#endif
    lks_context_destroy(context);
}

Test(contexts, never_queue_a_call_on_host_arrays)
{
    ASSERT_OK(lks_context_set_stream(NULL, NULL, 0));
    FOR_EACH_PRIMITIVE(primitive) {
        struct trial trial = random_trial(primitive, 100000);
        place_all(&trial, HOST);
        check(trial);
    }
    ASSERT_OK(lks_synchronize(NULL));
}

struct newcomer {
    bool had_error;
    lks_context_info info;
};

static void *look_around(void *result)
{
    struct newcomer *newcomer = result;
    newcomer->had_error = lks_last_error()[0] != '\0';
    lks_context_describe(NULL, &newcomer->info);
    lks_device_count(NULL);
    return NULL;
}

Test(contexts, each_thread_has_its_own_default_and_its_own_error)
{
    setenv("LOCKSTEP_BACKEND", "cpu", 1);
    EXPECT_REFUSAL(lks_context_set_threads(NULL, -1), "threads");
    setenv("LOCKSTEP_BACKEND", "auto", 1);

    struct newcomer newcomer = {.info.size = sizeof newcomer.info};
    pthread_t thread;
    cr_assert(pthread_create(&thread, NULL, look_around, &newcomer) == 0);
    pthread_join(thread, NULL);
    cr_expect(!newcomer.had_error);
    cr_expect_str_eq(newcomer.info.backend, "auto");
    cr_expect_str_eq(describe(NULL).backend, "cpu");
    cr_expect(mentions(lks_last_error(), "threads"));
}
