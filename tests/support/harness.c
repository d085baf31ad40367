#include "harness.h"

#include <ctype.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

void expect_failure(lks_status status, lks_status expected, const char *words, const char *file,
                    int line)
{
    const char *message = status == LKS_OK ? "" : lks_last_error();
    cr_expect(status == expected && mentions(message, words),
              "%s:%d: expected status %d and a mention of \"%s\", got %d: \"%s\"", file, line,
              expected, words, status, message);
}

static bool is_word_character(char c)
{
    return isalnum((unsigned char)c) || c == '_';
}

bool mentions(const char *text, const char *words)
{
    for (const char *at = strstr(text, words); at; at = strstr(at + 1, words))
        if ((at == text || !is_word_character(at[-1])) && !is_word_character(at[strlen(words)]))
            return true;
    return false;
}

bool is_enabled(const char *variable)
{
    const char *value = getenv(variable);
    return value && strcmp(value, "1") == 0;
}

const char *require_path(const char *variable)
{
    const char *path = getenv(variable);
    if (!path || access(path, F_OK) != 0)
        cr_skip_test("%s is not set, or names nothing", variable);
    return path;
}

bool backend_is(const char *name)
{
    lks_context_info info = {.size = sizeof info};
    ASSERT_OK(lks_context_describe(NULL, &info));
    return strcmp(info.backend, name) == 0;
}

bool uses_gpu(void)
{
    static int devices = -1;
    if (devices < 0 && (backend_is("cpu") || lks_device_count(&devices) != LKS_OK))
        devices = 0;
    return devices > 0;
}

void require_gpu(void)
{
    int devices;
    if (lks_device_count(&devices) == LKS_OK)
        return;
    cr_assert(!is_enabled("LOCKSTEP_TEST_REQUIRE_GPU"), "%s", lks_last_error());
    cr_skip_test("no GPU");
}

void require_gpu_backend(void)
{
    if (!uses_gpu())
        cr_skip_test("this configuration does not compute on a GPU");
}

void require_heavy(void)
{
    if (!is_enabled("LOCKSTEP_TEST_HEAVY"))
        cr_skip_test("it needs LOCKSTEP_TEST_HEAVY=1");
}

lks_context *new_context(const char *backend)
{
    lks_context *context;
    ASSERT_OK(lks_context_create(backend, &context));
    return context;
}

int run_in_child(int (*work)(void))
{
    return run_in_child_for(work, 60);
}

int run_in_child_for(int (*work)(void), unsigned seconds)
{
    const pid_t child = fork();
    if (child == 0) {
        alarm(seconds);
        _exit(work());
    }
    int status;
    if (child < 0 || waitpid(child, &status, 0) != child)
        return EXIT_FAILURE;
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

uint64_t number_in(const char *variable, uint64_t otherwise)
{
    const char *text = getenv(variable);
    return text ? strtoull(text, NULL, 0) : otherwise;
}

static uint64_t start, state;
static bool seeded;

uint64_t test_seed(void)
{
    return seeded ? start : number_in("LOCKSTEP_TEST_SEED", 1);
}

void draw_from(uint64_t seed)
{
    start = state = seed;
    seeded = true;
}

/* A Weyl sequence under the finaliser of MurmurHash3. */
uint64_t random_bits(void)
{
    if (!seeded)
        draw_from(test_seed());
    uint64_t bits = state += 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 33) * 0xff51afd7ed558ccd;
    bits = (bits ^ bits >> 33) * 0xc4ceb9fe1a85ec53;
    return bits ^ bits >> 33;
}

int64_t random_below(int64_t limit)
{
    return (int64_t)(random_bits() % (uint64_t)limit);
}

double random_fraction(void)
{
    return (double)(int64_t)(random_bits() >> 11) * 0x1p-53;
}
