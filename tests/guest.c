/* The library is a good guest among the forks, files and libraries of someone's process. */
#include "support/batches.h"
#include "support/faults.h"
#include "support/flaws.h"
#include "support/kernels.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

static void *repeat_scan(void *batch)
{
    bool right = true;
    for (int round = 0; round < 1000 / THREADS + 1; round++)
        right &= gives_expected(&((struct batch *)batch)->trials[SCAN]);
    return right ? batch : NULL;
}

Test(guest, results_do_not_change_from_run_to_run)
{
    enum { N = 250000 };
    FOR_EACH(batch, batches) {
        struct trial *trial = &batch->trials[SCAN];
        *trial = scan_trial((struct signature){LKS_SUM, LKS_F64, LKS_F64}, INCLUSIVE, N);
        for (int i = 0; i < N; i++)
            set_real(&trial->operands[IN], i, 0.1);
        solve(trial);
        cr_assert_eq(get_real(&trial->expected[OUT], N - 1), 25000);
    }
    expect_of_each_thread(repeat_scan);
}

static int use_cpu(void)
{
    lks_context_info info = {.size = sizeof info};
    lks_context *context;
    const bool alone = lks_context_create("cpu", &context) == LKS_OK &&
                       lks_context_describe(context, &info) == LKS_OK && info.threads == 1;
    lks_context_destroy(context);
    return alone && passes(&batches[1], "cpu") ? EXIT_SUCCESS : EXIT_FAILURE;
}

Test(guest, the_cpu_works_on_both_sides_of_a_fork)
{
    prepare_batches(LARGE);
    cr_expect(passes(&batches[0], "cpu"));
    cr_expect_eq(run_in_child(use_cpu), EXIT_SUCCESS);
    cr_expect(passes(&batches[2], "cpu"));
}

static int use_cuda(void)
{
    return passes(&batches[1], "cuda") ? EXIT_SUCCESS : EXIT_FAILURE;
}

static bool is_loaded(const char *library)
{
    return dlopen(library, RTLD_LAZY | RTLD_NOLOAD) != NULL;
}

/* Asking for a GPU starts CUDA, so that comes last. */
Test(guest, cpu_work_leaves_cuda_unloaded_and_free_for_a_child)
{
    prepare_batches(1000);
    cr_expect(passes(&batches[0], "cpu") && passes(&batches[2], "auto"));
    const bool loaded = is_loaded("libcuda.so.1");
    const int child = run_in_child(use_cuda);
    require_gpu();
    cr_expect(!loaded && is_loaded("libcuda.so.1"));
    cr_expect_eq(child, EXIT_SUCCESS);
}

static struct trial before_fork;

/* Returns the number of the step that went wrong. */
static int use_inherited_cuda(void)
{
    if (run(&before_fork) != LKS_ERROR_UNAVAILABLE || !strstr(lks_last_error(), "fork"))
        return 1;
    batches[0].trials[REDUCE].context = before_fork.context;
    if (run(&batches[0].trials[REDUCE]) != LKS_ERROR_UNAVAILABLE)
        return 2;
    lks_context_destroy(before_fork.context);
    lks_context *context;
    if (lks_context_create("cuda", &context) != LKS_ERROR_UNAVAILABLE)
        return 3;
    return passes(&batches[1], "cpu") && passes(&batches[2], "auto") ? 0 : 4;
}

Test(guest, cuda_from_before_a_fork_is_unavailable_after_it)
{
    require_gpu();
    struct trial trial = random_trial(REDUCE, 1000);
    trial.context = new_context("cuda");
    place_all(&trial, DEVICE);
    prepare_batches(1000);
    before_fork = load(&trial);
    ASSERT_OK(run(&before_fork));

    const int step = run_in_child(use_inherited_cuda);
    cr_expect_eq(step, 0, "step %d failed in the child", step);
    check(trial);
    lks_context_destroy(trial.context);
}

/* The thread ends after dlclose, and only then is its default context destroyed. */
static void *reduce_in_shared_library(void *batch)
{
    const struct trial *trial = &((struct batch *)batch)->trials[REDUCE];
    void *library = dlopen(getenv("LOCKSTEP_TEST_LIBRARY"), RTLD_NOW);
    __typeof__(lks_reduce) *reduce = NULL;
    if (library)
        memcpy(&reduce, &(void *){dlsym(library, "lks_reduce")}, sizeof reduce);
    const bool right =
        reduce && reduce(NULL, trial->op, trial->operands[IN], trial->operands[OUT]) == LKS_OK &&
        first_difference(&trial->operands[OUT], &trial->expected[OUT]) < 0;
    return right && dlclose(library) == 0 ? batch : NULL;
}

Test(guest, the_library_may_be_opened_and_closed)
{
    const char *path = require_path("LOCKSTEP_TEST_LIBRARY");
    prepare_batches(LARGE);
    expect_of_each_thread(reduce_in_shared_library);
    cr_expect(is_loaded(path));
}

Test(guest, neither_success_nor_failure_prints_anything)
{
    const int sink = memfd_create("output", 0), out = dup(STDOUT_FILENO), err = dup(STDERR_FILENO);
    cr_assert(dup2(sink, STDOUT_FILENO) >= 0 && dup2(sink, STDERR_FILENO) >= 0);
    FOR_EACH_PRIMITIVE(primitive) {
        check(random_trial(primitive, 100000));
        struct trial flawed = random_trial(primitive, 100);
        spoil(&flawed, IN, HUGE_SIZE);
        check_spoilt(flawed, IN);
    }
    FOR_EACH(primitive, checking_primitives)
        check_fault(faulty_trial(*primitive, 1000));
    const lks_kernel *faulty = KERNEL("out float x", .map = "x = undeclared;");
    EXPECT_FAILURE(lks_kernel_run(NULL, faulty, 0, ARGUMENTS(LKS_SCALAR(&(float){0}))),
                   LKS_ERROR_COMPILE, "undeclared");

    cr_assert(fflush(NULL) == 0 && dup2(out, STDOUT_FILENO) >= 0 && dup2(err, STDERR_FILENO) >= 0);
    char printed[200] = "";
    cr_expect_eq(pread(sink, printed, sizeof printed - 1, 0), 0, "%s", printed);
}
