/* How calls on the CPU treat a CUDA driver that someone else loads. It is a mock, so this needs no
 * GPU, and CUDA must not have been loaded before it. */
#include "support/harness.h"
#include "support/mock_driver.h"

#include <dlfcn.h>

static const float x[] = {1, 2, 4};

static struct mock_driver *load_driver(void)
{
    void *library = dlopen(require_path("LOCKSTEP_TEST_DRIVER"), RTLD_NOW);
    cr_assert(library, "%s", dlerror());
    return dlsym(library, "mock_driver");
}

static void expect_sum(lks_context *context)
{
    float sum = 0;
    ASSERT_OK(lks_reduce(context, LKS_SUM, LKS_VECTOR(x, 3), LKS_SCALAR(&sum)));
    cr_expect_eq(sum, 7);
}

Test(driver, is_noticed_whenever_it_comes_and_is_never_started)
{
    lks_context *const contexts[] = {new_context("cpu"), new_context("auto")};
    FOR_EACH(context, contexts)
        expect_sum(*context);
    const struct mock_driver *driver = load_driver();
    FOR_EACH(context, contexts) {
        const int questions = driver->questions;
        expect_sum(*context);
        ASSERT_OK(lks_synchronize(*context));
        lks_context_destroy(*context);
        cr_expect_gt(driver->questions, questions);
    }
    cr_expect_eq(driver->requests, 0);
}

/* The mock cannot copy, so a call fails if it takes the address for a GPU's. */
Test(driver, is_asked_anew_about_an_address)
{
    struct mock_driver *driver = load_driver();
    lks_context *context = new_context("cpu");
    driver->started = true;
    for (int round = 0; round < 2; round++) {
        driver->on_device[0] = NULL;
        expect_sum(context);
        driver->on_device[0] = x;
        float sum = 0;
        cr_expect_eq(lks_reduce(context, LKS_SUM, LKS_VECTOR(x, 3), LKS_SCALAR(&sum)),
                     LKS_ERROR_UNAVAILABLE);
        cr_expect_eq(sum, 0);
    }
    lks_context_destroy(context);
}

Test(driver, may_tell_of_operands_on_two_gpus_which_are_refused)
{
    float sum = 0;
    struct mock_driver *driver = load_driver();
    *driver = (struct mock_driver){true, .on_device = {x, &sum}};
    lks_context *context = new_context("auto");
    EXPECT_REFUSAL(lks_reduce(context, LKS_SUM, LKS_VECTOR(x, 3), LKS_SCALAR(&sum)),
                   "out is on CUDA device 1, and in on device 0");
    cr_expect_eq(driver->requests, 0);
    lks_context_destroy(context);
}
