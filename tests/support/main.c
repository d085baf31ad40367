/* Runs the suite in the configuration that LOCKSTEP_BACKEND and LOCKSTEP_ISA name.
 * Criterion starts a process for each test, and those do not pass through main. */
#include "harness.h"

#include <criterion/hooks.h>
#include <criterion/options.h>
#include <criterion/stats.h>

#include <stdio.h>
#include <stdlib.h>

enum { EXIT_SKIPPED = 77 }; /* as Meson reads it */

static size_t tests_passed;

/* Criterion mentions a skip only with --verbose. */
ReportHook(POST_ALL)(struct criterion_global_stats *stats)
{
    tests_passed = stats->tests_passed;
    if (criterion_options.logging_threshold <= CRITERION_INFO)
        return;
    for (struct criterion_suite_stats *suite = stats->suites; suite; suite = suite->next)
        for (struct criterion_test_stats *test = suite->tests; test; test = test->next)
            if (test->test_status == CR_STATUS_SKIPPED && test->message)
                (void)fprintf(stderr, "[SKIP] %s::%s: %s\n", suite->suite->name, test->test->name,
                              test->message);
}

static int announce_configuration(void)
{
    int devices;
    if (is_enabled("LOCKSTEP_TEST_REQUIRE_GPU") && lks_device_count(&devices) != LKS_OK) {
        (void)fprintf(stderr, "[FAIL] LOCKSTEP_TEST_REQUIRE_GPU is set: %s\n", lks_last_error());
        return EXIT_FAILURE;
    }
    lks_context_info info = {.size = sizeof info};
    const lks_status status = lks_context_describe(NULL, &info);
    if (status != LKS_OK) {
        const bool skipped = status == LKS_ERROR_UNAVAILABLE;
        (void)fprintf(stderr, "[%s] Every test: %s\n", skipped ? "SKIP" : "FAIL", lks_last_error());
        return skipped ? EXIT_SKIPPED : EXIT_FAILURE;
    }
    (void)fprintf(stderr, "[====] Backend %s, instruction set %s, LOCKSTEP_TEST_SEED=%" PRIu64 "\n",
                  info.backend, info.isa, test_seed());
    return EXIT_SUCCESS;
}

int main(int argc, char *argv[])
{
    /* Tests run side by side, with more threads than there are cores. */
    setenv("OMP_WAIT_POLICY", "passive", 0);

    struct criterion_test_set *tests = criterion_initialize();
    int result = EXIT_SUCCESS;
    if (criterion_handle_args(argc, argv, true)) {
        /* The runner itself stays clear of CUDA, since it forks for each test. */
        result = run_in_child(announce_configuration);
        if (result == EXIT_SUCCESS && !criterion_run_all_tests(tests))
            result = EXIT_FAILURE;
        if (result == EXIT_SUCCESS && tests_passed == 0)
            result = EXIT_SKIPPED;
    }
    criterion_finalize(tests);
    return result;
}
