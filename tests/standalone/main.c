/* Runs the suite without Criterion: each test in a process of its own, and one for each core at a
 * time.
 *
 *     lockstep-tests [--filter PATTERN] */
#include "support/configuration.h"
#include "support/harness.h"

#include <fnmatch.h>
#include <stdarg.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static struct enrolment *enrolments;
static const struct enrolment *running;

void enrol(struct enrolment *enrolment)
{
    enrolment->next = enrolments;
    enrolments = enrolment;
}

static _Noreturn void end_test(int code)
{
    static bool ending;
    const bool again = ending; /* the fixture itself has failed */
    ending = true;
    for (const struct enrolment *suite = enrolments; suite && !again; suite = suite->next)
        if (suite->fini && strcmp(suite->suite, running->suite) == 0)
            suite->fini();
    exit(code);
}

static void report(const char *verdict, const char *format, va_list values)
{
    char message[4096];
    (void)vsnprintf(message, sizeof message, format, values);
    (void)fprintf(stderr, "[%s] %s::%s: %s\n", verdict, running->suite, running->name, message);
}

void fail_test(const char *file, int line, const char *check, const char *format, ...)
{
    (void)fprintf(stderr, "[----] %s:%d: %s\n", file, line, check);
    va_list values;
    va_start(values, format);
    report("----", format, values);
    va_end(values);
    end_test(EXIT_FAILURE);
}

void cr_skip_test(const char *format, ...)
{
    va_list values;
    va_start(values, format);
    report("SKIP", format, values);
    va_end(values);
    end_test(EXIT_SKIPPED);
}

static _Noreturn void run_test(const char *group, const char *name)
{
    running = enrolments;
    while (running && !(running->function && strcmp(running->suite, group) == 0 &&
                        strcmp(running->name, name) == 0))
        running = running->next;
    if (!running)
        abort();
    /* For the programs that a test starts, which lack our suppressions of OpenMP's runtime. This
     * process has already read its options. */
    if (setenv("TSAN_OPTIONS", "ignore_noninstrumented_modules=1", 1) != 0)
        abort();
    for (const struct enrolment *suite = enrolments; suite; suite = suite->next)
        if (suite->init && strcmp(suite->suite, running->suite) == 0)
            suite->init();
    running->function();
    end_test(EXIT_SUCCESS);
}

/* A mere fork would keep the library to one thread. */
static int start_afresh(void)
{
    execl("/proc/self/exe", "lockstep-tests", "--run", running->suite, running->name, (char *)NULL);
    return EXIT_FAILURE;
}

/* The process in between names a test that crashes, or that a sanitizer ends. */
static void start_test(const struct enrolment *test)
{
    running = test;
    const pid_t watcher = fork();
    if (watcher < 0)
        abort();
    if (watcher > 0)
        return;
    const int code = run_in_child_for(start_afresh, 0);
    if (code != EXIT_SUCCESS && code != EXIT_SKIPPED)
        (void)fprintf(stderr, "[FAIL] %s::%s: exit code %d\n", test->suite, test->name, code);
    _exit(code);
}

static int passed, skipped, failed;

static bool await_test(void)
{
    int status;
    if (wait(&status) < 0)
        return false;
    const int code = WIFEXITED(status) ? WEXITSTATUS(status) : EXIT_FAILURE;
    ++*(code == EXIT_SUCCESS ? &passed : code == EXIT_SKIPPED ? &skipped : &failed);
    return true;
}

int main(int argc, char **argv)
{
    if (argc == 4 && strcmp(argv[1], "--run") == 0)
        run_test(argv[2], argv[3]);
    if (argc != 1 && (argc != 3 || strcmp(argv[1], "--filter") != 0)) {
        (void)fprintf(stderr, "usage: %s [--filter PATTERN]\n", argv[0]);
        return EXIT_FAILURE;
    }
    const int configuration = announce_configuration();
    if (configuration != EXIT_SUCCESS)
        return configuration;

    long started = 0;
    for (const struct enrolment *test = enrolments; test; test = test->next) {
        char name[256];
        (void)snprintf(name, sizeof name, "%s/%s", test->suite, test->function ? test->name : "");
        if (!test->function || (argc == 3 && fnmatch(argv[2], name, FNM_EXTMATCH) != 0))
            continue;
        if (started++ >= sysconf(_SC_NPROCESSORS_ONLN))
            await_test();
        start_test(test);
    }
    while (await_test())
        continue;
    (void)fprintf(stderr, "[====] %d tests passed, %d failed and %d skipped\n", passed, failed,
                  skipped);
    return failed ? EXIT_FAILURE : passed ? EXIT_SUCCESS : EXIT_SKIPPED;
}
