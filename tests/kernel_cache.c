/* The compilers and the caches of users' kernels. A new process has nothing in memory, so most of
 * the work is done in children, which return their status. */
#include "command.h"
#include "support/kernels.h"

#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { WRONG_RESULT = 100, WRONG_MESSAGE };

/* LOCKSTEP_CC is a script that notes each start in the file "starts", and takes a warning about
 * our own text for an error. Its name would not survive a shell. */
static void set_up(void)
{
    static const char script[] = "#!/bin/sh\necho >>starts\nexec cc -Werror \"$@\"\n";
    enter_scratch_on_cpu();
    save_bytes("c c;$(x)", script, strlen(script));
    cr_assert_eq(chmod("c c;$(x)", S_IRWXU), 0);
    save_bytes("starts", "", 0);
    setenv("LOCKSTEP_CC", "./c c;$(x)", 1);
    setenv("LOCKSTEP_CACHE_DIR", "deep/cache", 1);
    setenv("TMPDIR", ".", 1);
    unsetenv("LOCKSTEP_PRECOMPILE");
}

TestSuite(kernel_cache, .init = set_up, .fini = leave_scratch);

static const char *map = "s = 2 * x;", *words = "";

static lks_status create(lks_kernel **kernel)
{
    return lks_kernel_create(SOURCE("T x, sum T s", .map = map), kernel);
}

static int run_once(const lks_kernel *kernel, lks_array x)
{
    int32_t s = 0;
    const lks_status status =
        lks_kernel_run(NULL, kernel, (1U << x.rank) - 1, ARGUMENTS(x, LKS_SCALAR(&s)));
    if (status != LKS_OK)
        return strstr(lks_last_error(), words) ? (int)status : WRONG_MESSAGE;
    return s == 42 ? LKS_OK : WRONG_RESULT;
}

static const int32_t terms[] = {1, 2, 3, 4, 5, 6};

static int use(void)
{
    lks_kernel *kernel;
    const int status =
        create(&kernel) == LKS_OK ? run_once(kernel, LKS_VECTOR(terms, 6)) : WRONG_RESULT;
    lks_kernel_destroy(kernel);
    return status;
}

static void expect_starts(int count)
{
    struct stat status;
    cr_assert_eq(stat("starts", &status), 0);
    cr_expect_eq(status.st_size, count, "the compiler started %d times, not %d",
                 (int)status.st_size, count);
}

static void expect_unavailable(const char *cause)
{
    words = cause;
    cr_expect_eq(run_in_child(use), LKS_ERROR_UNAVAILABLE, "%s", cause);
}

Test(kernel_cache, compiles_once_for_all_shapes_kernels_and_processes)
{
    cr_expect_eq(run_in_child(use), LKS_OK);
    cr_expect_eq(run_in_child(use), LKS_OK);
    expect_starts(1);
    expect_output("ls | grep -c lockstep-; ls deep/cache | wc -l; stat -c %a deep/cache",
                  "0\n1\n700\n");

    lks_kernel *kernel;
    ASSERT_OK(create(&kernel));
    cr_expect_eq(run_once(kernel, lks_transpose(LKS_MATRIX(terms, 2, 3), 0, 1)), LKS_OK);
    lks_kernel_destroy(kernel);
    expect_output("rm -r deep", "");
    cr_expect_eq(use(), LKS_OK);
    expect_starts(1);

    map = "s = x + x;";
    cr_expect_eq(use(), LKS_OK);
    map = "s = 3 * x;";
    cr_expect_eq(use(), WRONG_RESULT);
    expect_starts(3);
}

Test(kernel_cache, serves_96_ranks_at_once)
{
    enum { RANKS = 96 };
    int gate[2];
    cr_assert_eq(pipe(gate), 0);
    for (int rank = 0; rank < RANKS; rank++) {
        const pid_t child = fork();
        cr_assert_geq(child, 0);
        if (child == 0) {
            close(gate[1]);
            _exit(read(gate[0], &(char){0}, 1) == 0 ? use() : WRONG_RESULT);
        }
    }
    close(gate[1]);
    for (int rank = 0, status; rank < RANKS; rank++)
        cr_expect(wait(&status) > 0 && status == 0);
    expect_starts(1);
    expect_output("ls deep/cache | wc -l", "1\n");
}

static void *run_on_thread(void *kernel)
{
    return run_once(kernel, LKS_VECTOR(terms, 6)) == LKS_OK ? kernel : NULL;
}

Test(kernel_cache, serves_threads_that_share_a_kernel)
{
    lks_kernel *kernel;
    pthread_t threads[8];
    ASSERT_OK(create(&kernel));
    FOR_EACH(thread, threads)
        cr_assert_eq(pthread_create(thread, NULL, run_on_thread, kernel), 0);
    FOR_EACH(thread, threads) {
        void *result;
        cr_expect(pthread_join(*thread, &result) == 0 && result == kernel);
    }
    expect_starts(1);
    lks_kernel_destroy(kernel);
}

/* The suite has the static library, as a plug-in might beside a program with the shared one. */
Test(kernel_cache, gives_each_copy_of_the_library_its_own_code)
{
    void *library = dlopen(require_path("LOCKSTEP_TEST_LIBRARY"), RTLD_NOW);
    cr_assert(library, "%s", dlerror());
    __typeof__(lks_kernel_create) *other_create;
    __typeof__(lks_kernel_run) *other_run;
    memcpy(&other_create, &(void *){dlsym(library, "lks_kernel_create")}, sizeof other_create);
    memcpy(&other_run, &(void *){dlsym(library, "lks_kernel_run")}, sizeof other_run);
    cr_assert(other_create && other_run && other_run != lks_kernel_run);

    cr_assert_eq(use(), LKS_OK);
    lks_kernel *kernel;
    int32_t s = 0;
    cr_assert_eq(other_create(SOURCE("T x, sum T s", .map = "s = 3 * x;"), &kernel), LKS_OK);
    cr_expect_eq(other_run(NULL, kernel, 1, ARGUMENTS(LKS_VECTOR(terms, 6), LKS_SCALAR(&s))),
                 LKS_OK);
    cr_expect_eq(s, 63, "the sum is %d", s);
    lks_kernel_destroy(kernel);
}

Test(kernel_cache, replaces_a_damaged_entry)
{
    static const char *const damage[] = {
        "truncate -s 0 deep/cache/*", "truncate -s 20 deep/cache/*", "truncate -s -1 deep/cache/*",
        "printf garbage | dd of=$(ls deep/cache/*) bs=1 seek=5000 conv=notrunc status=none",
        "f=$(ls deep/cache/*) && mv $f $f.lock"};
    cr_expect_eq(run_in_child(use), LKS_OK);
    FOR_EACH(line, damage) {
        expect_output(*line, "");
        cr_expect_eq(run_in_child(use), LKS_OK, "%s", *line);
        cr_expect_eq(run_in_child(use), LKS_OK, "%s", *line);
    }
    expect_starts(1 + COUNT_OF(damage));
}

Test(kernel_cache, is_refused_if_others_can_write)
{
    cr_expect_eq(run_in_child(use), LKS_OK);
    expect_output("chmod g+w deep/cache", "");
    expect_unavailable("others can write to deep/cache/: run chmod go-w");
    expect_output("chmod 1707 deep/cache", "");
    expect_unavailable("others can write to deep/cache/");
    expect_output("chmod 755 deep/cache && chmod o+w deep/cache/*", "");
    expect_unavailable("others can write to deep/cache/");
    expect_output("chmod o-w deep/cache/*", "");
    cr_expect_eq(run_in_child(use), LKS_OK);
    expect_starts(1);
}

Test(kernel_cache, is_refused_if_another_user_owns_it)
{
    cr_expect_eq(run_in_child(use), LKS_OK);
    if (chown("deep/cache", geteuid() + 1, (gid_t)-1) != 0)
        cr_skip_test("only root can give a folder away");
    expect_unavailable("make it your own");
}

Test(kernel_cache, lies_where_the_environment_says)
{
    char folder[PATH_MAX];
    cr_assert(getcwd(folder, sizeof folder));
    setenv("LOCKSTEP_CACHE_DIR", "starts/cache", 1);
    expect_unavailable("cannot open the kernel cache starts/cache");

    unsetenv("LOCKSTEP_CACHE_DIR");
    setenv("HOME", folder, 1);
    setenv("XDG_CACHE_HOME", folder, 1);
    cr_expect_eq(run_in_child(use), LKS_OK);
    expect_output("ls lockstep | wc -l; ls -a | grep -c '^.cache' || true", "1\n0\n");
    setenv("XDG_CACHE_HOME", "relative", 1);
    cr_expect_eq(run_in_child(use), LKS_OK);
    expect_output("ls .cache/lockstep | wc -l", "1\n");

    /* With nowhere to keep it, a kernel still runs. */
    setenv("HOME", "starts", 1);
    cr_expect_eq(run_in_child(use), LKS_OK);
    unsetenv("HOME");
    cr_expect_eq(run_in_child(use), LKS_OK);
    expect_starts(4);
}

Test(kernel_cache, names_a_compiler_that_is_missing_or_broken)
{
    setenv("LOCKSTEP_CC", "./absent", 1);
    expect_unavailable("cannot start the C compiler \"./absent\" of LOCKSTEP_CC");
    setenv("LOCKSTEP_CC", "false", 1);
    expect_unavailable("the compiler does not work: false made no code");
    setenv("LOCKSTEP_CC", "true", 1);
    expect_unavailable("true made no code");
    setenv("TMPDIR", "absent", 1);
    expect_unavailable("set TMPDIR");
    setenv("TMPDIR", ".", 1);
    unsetenv("LOCKSTEP_CC");
    setenv("PATH", "/absent", 1);
    expect_unavailable("cannot start a C compiler (cc, gcc or clang)");
}

static int use_with_odd_signals(void)
{
    sigset_t all;
    sigfillset(&all);
    sigdelset(&all, SIGALRM);
    return signal(SIGCHLD, SIG_IGN) == SIG_ERR || sigprocmask(SIG_BLOCK, &all, NULL) != 0
               ? WRONG_RESULT
               : use();
}

Test(kernel_cache, compiles_in_a_program_that_ignores_its_children)
{
    cr_expect_eq(run_in_child(use_with_odd_signals), LKS_OK);
    map = "s = nothing;";
    words = "map, line 1";
    cr_expect_eq(run_in_child(use_with_odd_signals), LKS_ERROR_COMPILE);
}

static lks_status compile_for(const char *target)
{
    lks_kernel *kernel;
    ASSERT_OK(create(&kernel));
    const lks_status status = lks_kernel_compile(
        kernel, target, ARGUMENTS(lks_vector(NULL, LKS_I32, 0), lks_scalar(NULL, LKS_I32)));
    lks_kernel_destroy(kernel);
    return status;
}

static const char *own_isa(void)
{
    lks_context_info info = {.size = sizeof info};
    ASSERT_OK(lks_context_describe(NULL, &info));
    return info.isa;
}

Test(kernel_cache, is_filled_for_a_machine_without_a_compiler)
{
    ASSERT_OK(compile_for(own_isa()));
    setenv("LOCKSTEP_CC", "./absent", 1);
    expect_output("chmod -R a-w deep", "");
    cr_expect_eq(run_in_child(use), LKS_OK);
    expect_output("chmod -R u+w deep", "");

    EXPECT_REFUSAL(compile_for("sse9"), "the target \"sse9\"");
    EXPECT_REFUSAL(compile_for("sm_70"), "sm_75 or later");
    EXPECT_REFUSAL(compile_for("sm_90/x"), "sm_75 or later");
    EXPECT_REFUSAL(compile_for(NULL), "target is NULL");
    setenv("LOCKSTEP_NVRTC", "./absent.so", 1);
    EXPECT_FAILURE(compile_for("sm_90"), LKS_ERROR_UNAVAILABLE, "LOCKSTEP_NVRTC");
}

Test(kernel_cache, is_filled_by_an_unchanged_program)
{
    const char *isa = own_isa();
    char list[64];
    (void)snprintf(list, sizeof list, "portable, %s", isa);
    setenv("LOCKSTEP_PRECOMPILE", list, 1);
    cr_expect_eq(run_in_child(use), LKS_OK);
    setenv("LOCKSTEP_PRECOMPILE", "portable,h100", 1);
    words = "LOCKSTEP_PRECOMPILE: the target \"h100\"";
    cr_expect_eq(run_in_child(use), LKS_ERROR_ARGUMENT);

    setenv("LOCKSTEP_CC", "./absent", 1);
    ASSERT_OK(compile_for("portable"));
    ASSERT_OK(compile_for(isa));
}

/* It uses every part of the GPU's text, so that a machine without one still compiles that. */
Test(kernel_cache, is_filled_for_gpus_without_one)
{
    const lks_array vector = lks_vector(NULL, LKS_F32, 0), words_out = lks_vector(NULL, LKS_I64, 0);
    const lks_kernel *kernel =
        KERNEL("raw T t, T x, sum_exact T e, sum_partial T p, argmin T at, reduce T r",
               .map = "e = p = at = r = t[(int)pow(x, x)];", .reduce = "r = sin(r) * right.r;");
    const lks_status status = lks_kernel_compile(
        kernel, "sm_75", ARGUMENTS(vector, vector, vector, words_out, words_out, vector));
    if (status == LKS_ERROR_UNAVAILABLE && !HAVE_CUDA)
        cr_skip_test("%s", lks_last_error());
    ASSERT_OK(status);
    ASSERT_OK(lks_kernel_compile(KERNEL("out T y", .map = "y = 1;"), "sm_999", 1, &vector));
    expect_output("ls deep/cache | cut -d- -f1; grep -l '[.]entry' deep/cache/* | grep -c sm_999",
                  "sm_75\nsm_75\nsm_75\nsm_999\n1\n");
    EXPECT_FAILURE(lks_kernel_compile(KERNEL("out T y", .map = "\ny = z;"), "sm_90", 1, &vector),
                   LKS_ERROR_COMPILE, "map, line 2");
    expect_starts(0);
}
