/* The system's C compiler, gcc or clang, which makes a shared object in a folder of its own.
 *
 * The object has no threads of its own: the backend's OpenMP team calls it. So it cannot bring a
 * second OpenMP runtime into the process. */
#include "core/system.h"
#include "jit/config.h"
#include "jit/toolchain.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

/* clang-format off */
static const char *const common_options[] = {
    /* The arithmetic and the language */
    "-std=c11", "-ffp-contract=off", "-fwrapv", "-fsigned-char", "-fno-strict-aliasing",
    "-fno-builtin", "-fgnu89-inline",
    /* Vectors, across elements and not within one */
    "-O3", "-fno-math-errno", "-fno-trapping-math", "-fno-tree-slp-vectorize",
    /* Loads in rising order, without which Zen 4 prefetches badly. Only gcc needs telling. */
    "-fno-tree-ter", "-fno-schedule-insns2", "-Wno-ignored-optimization-argument",
    /* What C++ would refuse */
    "-Werror=implicit-function-declaration", "-Werror=implicit-int", "-Werror=return-type",
    "-Werror=int-conversion", "-Werror=incompatible-pointer-types",
    "-shared", "-fPIC", "-fvisibility=hidden", "-Wl,-z,defs", NULL};
/* clang-format on */

static const char *const avx2_options[] = {LKS_AVX2_FLAGS, NULL};
static const char *const avx512_options[] = {LKS_AVX512_FLAGS, NULL};

static const char **append(const char **to, const char *const *options)
{
    while ((*to = *options++))
        to++;
    return to;
}

static void list_options(const char *target, const char **options)
{
    options = append(options, common_options);
    if (strcmp(target, "portable") != 0)
        options = append(options, avx2_options);
    if (strcmp(target, "avx512") == 0)
        append(options, avx512_options);
}

enum file { CODE, OBJECT, LOG, FILES };

struct workshop {
    char folder[PATH_MAX - 16], paths[FILES][PATH_MAX];
};

static lks_status open_workshop(struct workshop *workshop)
{
    static const char *const names[FILES] = {"kernel.c", "kernel.so", "log"};
    const char *base = lks_setting("TMPDIR");
    base = base ? base : "/tmp";
    (void)snprintf(workshop->folder, sizeof workshop->folder, "%s%s/lockstep-XXXXXX",
                   *base == '/' ? "" : "./", base);
    if (!mkdtemp(workshop->folder))
        return LKS_FAIL(LKS_ERROR_UNAVAILABLE,
                        "cannot make a folder in %.300s to compile in: %s; set TMPDIR", base,
                        strerror(errno));
    for (enum file file = CODE; file < FILES; file++)
        (void)snprintf(workshop->paths[file], PATH_MAX, "%s/%s", workshop->folder, names[file]);
    return LKS_OK;
}

static lks_status save(const char *path, const struct text *text)
{
    const int file = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR);
    bool done = file >= 0 && lks_write_all(file, text->chars, text->length);
    done &= file >= 0 && close(file) == 0;
    return done ? LKS_OK
                : LKS_FAIL(LKS_ERROR_UNAVAILABLE, "cannot write %.300s: %s", path, strerror(errno));
}

static bool fetch(const char *path, struct text *text)
{
    const int file = open(path, O_RDONLY | O_CLOEXEC);
    const bool done = file >= 0 && lks_put_file(text, file);
    if (file >= 0)
        close(file);
    return done;
}

/* The process's own, but for the language: diagnose.c reads English. The caller frees it. */
static char **make_environment(void)
{
    size_t count = 0;
    while (environ && environ[count])
        count++;
    char **variables = calloc(count + 2, sizeof *variables), **next = variables;
    if (!variables)
        return NULL;
    *next++ = "LC_ALL=C";
    for (size_t i = 0; i < count; i++)
        if (strncmp(environ[i], "LC_ALL=", strlen("LC_ALL=")) != 0)
            *next++ = environ[i];
    return variables;
}

/* Returns 0, or an errno. The compiler must not inherit signals that the program ignores or blocks,
 * since it waits for children of its own. */
static int start(const char *const *command, const char *log, pid_t *child)
{
    char **environment = make_environment();
    posix_spawn_file_actions_t files;
    posix_spawnattr_t attributes;
    sigset_t none, all;
    sigemptyset(&none);
    sigfillset(&all);
    posix_spawn_file_actions_init(&files);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setsigdefault(&attributes, &all);
    int error = ENOMEM;
    if (environment &&
        posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0) == 0 &&
        posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, log, O_WRONLY | O_CREAT | O_TRUNC,
                                         S_IRUSR | S_IWUSR) == 0 &&
        posix_spawn_file_actions_adddup2(&files, STDOUT_FILENO, STDERR_FILENO) == 0)
        error = posix_spawnp(child, command[0], &files, &attributes, (char *const *)command,
                             environment);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&files);
    free(environment);
    return error;
}

static lks_status start_some_compiler(const char **command, const char *log, pid_t *child)
{
    static const char *const usual[] = {"cc", "gcc", "clang"};
    const char *named = lks_setting("LOCKSTEP_CC");
    const size_t candidates = named ? 1 : LKS_COUNT_OF(usual);
    int error = ENOENT;
    for (size_t i = 0; i < candidates && (error == ENOENT || error == EACCES); i++) {
        command[0] = named ? named : usual[i];
        error = start(command, log, child);
    }
    if (error == 0)
        return LKS_OK;
    if (error == ENOMEM)
        return LKS_FAIL(LKS_ERROR_MEMORY, "no host memory to start a C compiler");
    if (named)
        return LKS_FAIL(LKS_ERROR_UNAVAILABLE,
                        "cannot start the C compiler \"%.200s\" of LOCKSTEP_CC: %s", named,
                        strerror(error));
    return LKS_FAIL(LKS_ERROR_UNAVAILABLE,
                    "cannot start a C compiler (cc, gcc or clang): %s; name one in LOCKSTEP_CC",
                    strerror(error));
}

/* `extra` is one more option, or NULL. */
static lks_status run(const struct workshop *workshop, const char *target, const char *extra,
                      struct text *binary, struct text *log)
{
    const char *command[1 + MAX_OPTIONS], **end = command + 1;
    list_options(target, end);
    while (*end)
        end++;
    append(end, (const char *const[]){workshop->paths[CODE], "-o", workshop->paths[OBJECT], "-lm",
                                      extra, NULL});
    pid_t child;
    LKS_TRY(start_some_compiler(command, workshop->paths[LOG], &child));

    /* A program that ignores SIGCHLD, or reaps all children, leaves only the object to judge by. */
    int status = 0;
    while (waitpid(child, &status, 0) < 0 && errno == EINTR)
        continue;
    if (status == 0 && fetch(workshop->paths[OBJECT], binary) && binary->length > 0)
        return LKS_OK;
    fetch(workshop->paths[LOG], log);
    if (log->length == 0)
        lks_put(log, "%s made no code, and gave no reason", command[0]);
    LKS_TRY(lks_check_text(binary));
    return LKS_ERROR_COMPILE;
}

static lks_status compile(const char *target, const struct text *code, struct text *binary,
                          struct text *log)
{
    struct workshop workshop;
    LKS_TRY(open_workshop(&workshop));
    lks_status status = save(workshop.paths[CODE], code);
    if (status == LKS_OK)
        status = run(&workshop, target, NULL, binary, log);
    if (status == LKS_ERROR_COMPILE && log->chars && strstr(log->chars, "lks_fused")) {
        log->length = 0; /* embedded/cpu.h has the reason */
        status = run(&workshop, target, "-fno-tree-vectorize", binary, log);
    }
    for (enum file file = CODE; file < FILES; file++)
        unlink(workshop.paths[file]);
    rmdir(workshop.folder);
    return status;
}

const struct compiler lks_system_cc = {list_options, compile};
