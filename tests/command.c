#include "command.h"

#include <ftw.h>
#include <limits.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#define HEADER_FORMAT "{'descr': '%s%s', 'fortran_order': %s, 'shape': %s, }"

static char scratch[PATH_MAX];

/* Paths must hold from within the scratch folder too. */
static void make_absolute(const char *variable)
{
    char path[PATH_MAX];
    const char *given = getenv(variable);
    if (given && realpath(given, path))
        setenv(variable, path, 1);
}

void enter_scratch(void)
{
    make_absolute("LOCKSTEP_TEST_COMMAND");
    make_absolute("LOCKSTEP_TEST_FAULTY_COMMAND");
    make_absolute("LOCKSTEP_TEST_EXAMPLES");
    make_absolute("LOCKSTEP_TEST_DATA");

    const char *folder = getenv("TMPDIR");
    (void)snprintf(scratch, sizeof scratch, "%s/lockstep-test-XXXXXX",
                   folder && folder[0] == '/' ? folder : "/tmp");
    cr_assert(mkdtemp(scratch) && chdir(scratch) == 0, "cannot make %s", scratch);
}

void enter_scratch_on_cpu(void)
{
    setenv("LOCKSTEP_BACKEND", "cpu", 1);
    enter_scratch();
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    return remove(path);
}

void leave_scratch(void)
{
    nftw(scratch, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

void require_faulty_command(void)
{
    require_path("LOCKSTEP_TEST_FAULTY_COMMAND");
}

void enter_data(const char *folder)
{
    if (chdir(require_path("LOCKSTEP_TEST_DATA")) != 0 || chdir(folder) != 0)
        cr_skip_test("LOCKSTEP_TEST_DATA has no folder %s", folder);
}

/* Reads as much of a file as fits, and closes it. */
static size_t slurp(FILE *file, char *text, size_t size)
{
    rewind(file);
    const size_t length = fread(text, 1, size - 1, file);
    text[length] = 0;
    (void)fclose(file);
    return length;
}

static int run_script(const char *script, FILE *out, FILE *err)
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, fileno(out), STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, fileno(err), STDERR_FILENO);

    /* A test runner may ignore or block signals, which a user's shell does not. */
    sigset_t all, none;
    sigfillset(&all);
    sigemptyset(&none);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigdefault(&attributes, &all);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSIGMASK);

    pid_t child = 0;
    int status = 0;
    char *const arguments[] = {"sh", "-c", (char *)script, NULL};
    cr_assert(posix_spawn(&child, "/bin/sh", &actions, &attributes, arguments, environ) == 0);
    cr_assert(waitpid(child, &status, 0) == child);
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

const struct outcome *shell(const char *line)
{
    static struct outcome outcome;
    require_path("LOCKSTEP_TEST_COMMAND");
    char script[2048];
    (void)snprintf(script, sizeof script,
                   "exec </dev/null; export LC_ALL=C; unset COLUMNS\n"
                   "lockstep() { \"$LOCKSTEP_TEST_COMMAND\" \"$@\"; }\n"
                   "faulty() { f=$1; shift; FAULT=$f \"$LOCKSTEP_TEST_FAULTY_COMMAND\" \"$@\"; }\n"
                   "%s",
                   line);
    FILE *out = tmpfile(), *err = tmpfile();
    cr_assert(out && err);
    outcome.code = run_script(script, out, err);
    slurp(out, outcome.out, sizeof outcome.out);
    slurp(err, outcome.err, sizeof outcome.err);

    /* A sanitizer exits with 1, which must not pass for the failure that a test expects. */
    cr_expect(!strstr(outcome.err, "Sanitizer"), "%s\n%s", line, outcome.err);
    return &outcome;
}

static void expect_outcome(const char *line, int code, const char *out, const char *message)
{
    const struct outcome *got = shell(line);
    cr_expect(got->code == code && strcmp(got->out, out) == 0 &&
                  (message ? strstr(got->err, message) != NULL : got->err[0] == 0),
              "%s\nexpected exit code %d, output \"%s\" and message \"%s\"\n"
              "got exit code %d, output \"%s\" and message \"%s\"",
              line, code, out, message ? message : "", got->code, got->out, got->err);
}

void expect_output(const char *line, const char *out)
{
    expect_outcome(line, 0, out, NULL);
}

void expect_noted_output(const char *line, const char *out, const char *note)
{
    expect_outcome(line, 0, out, note);
}

void expect_error(const char *line, int code, const char *cause)
{
    expect_outcome(line, code, "", cause);
}

static void write_file(const char *path, const char *mode, const void *bytes, size_t size)
{
    FILE *file = fopen(path, mode);
    cr_assert(file && fwrite(bytes, 1, size, file) == size && fclose(file) == 0, "%s", path);
}

void save_bytes(const char *path, const void *bytes, size_t size)
{
    write_file(path, "wb", bytes, size);
}

void save_raw(const char *path, int major, const char *header, const void *data, size_t size)
{
    const size_t length = strlen(header);
    uint8_t prefix[12] = {0x93, 'N', 'U', 'M', 'P', 'Y', (uint8_t)major};
    for (int i = 0; i < 4; i++)
        prefix[8 + i] = (uint8_t)(length >> 8 * i);
    save_bytes(path, prefix, major == 1 ? 10 : 12);
    write_file(path, "ab", header, length);
    write_file(path, "ab", data, size);
}

void save_npy(const char *path, const char *dtype, const char *shape, bool column_major,
              const void *data, size_t size)
{
    char header[512];
    (void)snprintf(header, sizeof header, HEADER_FORMAT "\n", "=", dtype,
                   column_major ? "True" : "False", shape);
    save_raw(path, 1, header, data, size);
}

void expect_npy(const char *path, const char *descr, const char *shape, const void *data,
                size_t size)
{
    enum { PREFIX = 10, DATA = 128 };
    char dictionary[DATA - PREFIX], header[DATA], got[4096];
    (void)snprintf(dictionary, sizeof dictionary, HEADER_FORMAT, "", descr, "False", shape);
    (void)snprintf(header, sizeof header, "%-*s\n", DATA - PREFIX - 1, dictionary);

    FILE *file = fopen(path, "rb");
    cr_assert(file, "%s was not written", path);
    cr_assert(slurp(file, got, sizeof got) == DATA + size, "%s has the wrong length", path);
    cr_expect(memcmp(got, "\x93NUMPY\1\0\x76\0", PREFIX) == 0 &&
                  memcmp(got + PREFIX, header, DATA - PREFIX) == 0,
              "%s: expected the header %s, got %.*s", path, header, DATA - PREFIX, got + PREFIX);
    cr_expect(memcmp(got + DATA, data, size) == 0, "%s has the wrong elements", path);
}
