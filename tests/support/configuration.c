#include "configuration.h"

#include "harness.h"

#include <stdlib.h>

static int announce(void)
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

int announce_configuration(void)
{
    /* Tests run side by side, with more threads than there are cores. */
    setenv("OMP_WAIT_POLICY", "passive", 0);
    /* The runner itself stays clear of CUDA, since it forks for each test. */
    return run_in_child(announce);
}
