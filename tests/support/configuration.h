/* What a runner of the suite does before the first test. */
#ifndef TESTS_CONFIGURATION_H
#define TESTS_CONFIGURATION_H

/* Says which backend and seed the tests have, and returns EXIT_SUCCESS; or says why they cannot
 * run, and returns the runner's exit code. */
int announce_configuration(void);

#endif
