/* Runs the suite in the configuration that LOCKSTEP_BACKEND and LOCKSTEP_ISA name.
 * Criterion starts a process for each test, and those do not pass through main. */
#include "configuration.h"
#include "harness.h"

#include <criterion/hooks.h>
#include <criterion/options.h>
#include <criterion/stats.h>

#include <stdio.h>
#include <stdlib.h>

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

int main(int argc, char *argv[])
{
    struct criterion_test_set *tests = criterion_initialize();
    int result = EXIT_SUCCESS;
    if (criterion_handle_args(argc, argv, true)) {
        result = announce_configuration();
        if (result == EXIT_SUCCESS && !criterion_run_all_tests(tests))
            result = EXIT_FAILURE;
        if (result == EXIT_SUCCESS && tests_passed == 0)
            result = EXIT_SKIPPED;
    }
    criterion_finalize(tests);
    return result;
}
