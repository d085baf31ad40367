/* What any test may need. The environment sets up a run:
 *
 * LOCKSTEP_BACKEND, LOCKSTEP_ISA  the configuration under test, which the NULL context follows
 * LOCKSTEP_TEST_SEED              another seed for the random inputs
 * LOCKSTEP_TEST_CASES             how many calls tests/random.c draws
 * LOCKSTEP_TEST_REQUIRE_GPU=1     makes an absent GPU a failure instead of a skip
 * LOCKSTEP_TEST_HEAVY=1           adds the tests that need many GiB: see docs/building.md
 * LOCKSTEP_TEST_COMMAND           the path of the lockstep command
 * LOCKSTEP_TEST_FAULTY_COMMAND    the path of lockstep-faulty, which tests/meson.build makes
 * LOCKSTEP_TEST_LIBRARY           the path of the shared library
 * LOCKSTEP_TEST_DRIVER            the path of libmock-driver.so
 * LOCKSTEP_TEST_EXAMPLES          the folder of the built examples
 * LOCKSTEP_TEST_DATA              the folder of real data */
#ifndef TESTS_HARNESS_H
#define TESTS_HARNESS_H

#include <lockstep/lockstep.h>

#include <criterion/criterion.h>

#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

enum { EXIT_SKIPPED = 77 }; /* as Meson reads it */

#define COUNT_OF(array) ((int)(sizeof(array) / sizeof((array)[0])))

/* Runs the next statement with `item` pointing at each entry of an array. */
/* NOLINTBEGIN(bugprone-macro-parentheses): `item` is being declared */
#define FOR_EACH(item, array)                                                                      \
    for (__typeof__(&(array)[0]) item = (array); (item) < (array) + COUNT_OF(array); (item)++)
/* NOLINTEND(bugprone-macro-parentheses) */

/* Adds to the string in an array, as printf would. */
#define APPEND(buffer, ...)                                                                        \
    cr_assert(snprintf((buffer) + strlen(buffer), sizeof(buffer) - strlen(buffer), __VA_ARGS__) > 0)

/* Ends the test unless the call succeeds. */
#define ASSERT_OK(call)                                                                            \
    do {                                                                                           \
        const lks_status status_ = (call);                                                         \
        cr_assert(status_ == LKS_OK, "%s: %s", #call, lks_last_error());                           \
    } while (0)

/* Fails the test unless the call returns `status`, with `words` in its message. */
#define EXPECT_FAILURE(call, status, words) expect_failure(call, status, words, __FILE__, __LINE__)
#define EXPECT_REFUSAL(call, words) EXPECT_FAILURE(call, LKS_ERROR_ARGUMENT, words)
void expect_failure(lks_status status, lks_status expected, const char *words, const char *file,
                    int line);

/* Fails the test unless an array starts with these values, bit for bit. */
#define EXPECT_ELEMENTS(array, ...)                                                                \
    do {                                                                                           \
        const __typeof__((array)[0]) expected_[] = {__VA_ARGS__};                                  \
        cr_expect(memcmp(array, expected_, sizeof expected_) == 0, "%s is not {%s}", #array,       \
                  #__VA_ARGS__);                                                                   \
    } while (0)

/* Whether `words` occur in `text`, and not as a part of longer ones. */
bool mentions(const char *text, const char *words);

/* Whether an environment variable is set to 1. */
bool is_enabled(const char *variable);

uint64_t number_in(const char *variable, uint64_t otherwise);

/* The path in an environment variable. Skips the test if there is none, or nothing lies there. */
const char *require_path(const char *variable);

bool backend_is(const char *name);

/* Whether the configuration can compute on a GPU. In a "cpu" one this does not start CUDA. */
bool uses_gpu(void);

/* Skips the test if the machine has no GPU, whatever the configuration. */
void require_gpu(void);

/* Skips the test unless uses_gpu(). */
void require_gpu_backend(void);

/* Skips the test unless LOCKSTEP_TEST_HEAVY is set. */
void require_heavy(void);

lks_context *new_context(const char *backend);

/* Forks, and returns the result of `work`, or 128 plus the signal that ended it. A hang ends in
 * SIGALRM. Criterion's assertions do not work in the child. */
int run_in_child(int (*work)(void));
int run_in_child_for(int (*work)(void), unsigned seconds); /* 0 is for ever */

/* Every test draws from the start of one sequence, so it fails alone as it did among the others. */
uint64_t test_seed(void);
void draw_from(uint64_t seed); /* starts another sequence, whose seed failures then name */
uint64_t random_bits(void);
int64_t random_below(int64_t limit);
double random_fraction(void); /* in [0, 1) */

#define RANDOM_ENTRY(array) ((array)[random_below(COUNT_OF(array))])

#endif
