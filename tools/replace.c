#include "replace.h"

#include "command.h"
#include "message.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAX_LINKS = 40 };

static struct file {
    const char *path; /* as the user gave it */
    FILE *stream;
    char target[PATH_MAX];    /* where the links lead */
    char temporary[PATH_MAX]; /* empty for a file that is written in place */
    char backup[PATH_MAX];    /* where the old file waits, if it was set aside */
    bool renamed;
} files[MAX_RESULTS];
static int file_count;

/* While names change, a signal waits. A mask would not do: the library's threads do not share it.
 */
static atomic_bool holding_signals;
static atomic_int held_signal;

static void remove_temporaries(void)
{
    for (int i = 0; i < file_count; i++)
        if (files[i].temporary[0])
            unlink(files[i].temporary);
}

static void on_signal(int number)
{
    held_signal = number;
    if (holding_signals)
        return;
    remove_temporaries();
    (void)signal(number, SIG_DFL);
    (void)raise(number);
}

static void hold_signals(void)
{
    static const int fatal[] = {SIGHUP,  SIGINT,  SIGQUIT, SIGPIPE, SIGALRM,
                                SIGTERM, SIGUSR1, SIGUSR2, SIGXCPU};
    holding_signals = true;
    for (size_t i = 0; i < sizeof fatal / sizeof *fatal; i++) {
        struct sigaction before;
        if (sigaction(fatal[i], NULL, &before) == 0 && before.sa_handler == SIG_DFL)
            sigaction(fatal[i], &(struct sigaction){.sa_handler = on_signal}, NULL);
    }
}

static void release_signals(void)
{
    holding_signals = false;
    if (held_signal)
        on_signal(held_signal);
}

static bool cannot_write(const struct file *file)
{
    return FAIL("cannot write %s: %s", file->path, strerror(errno));
}

static size_t folder_length(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? (size_t)(slash - path) + 1 : 0;
}

/* Overwrites `path` from `offset` on. */
static bool put(char path[PATH_MAX], size_t offset, const char *text)
{
    if (offset + strlen(text) >= PATH_MAX) {
        errno = ENAMETOOLONG;
        return false;
    }
    memcpy(path + offset, text, strlen(text) + 1);
    return true;
}

/* Gives the folder in `path` its canonical name, so that equal files have equal paths. */
static bool resolve_folder(char path[PATH_MAX])
{
    char folder[PATH_MAX], resolved[PATH_MAX];
    const size_t length = folder_length(path);
    return put(folder, 0, path) && put(folder, length, ".") && realpath(folder, resolved) &&
           put(resolved, strlen(resolved), "/") && put(resolved, strlen(resolved), path + length) &&
           put(path, 0, resolved);
}

/* Whether the target stands for an open file, as /dev/stdout does, rather than for a name. */
static bool is_descriptor(const struct file *file)
{
    return strncmp(file->target, "/proc/", strlen("/proc/")) == 0;
}

/* Unlike realpath, this takes a last link that leads to a file yet to be made. */
static bool find_target(struct file *file)
{
    if (!put(file->target, 0, file->path))
        return false;
    for (int links = 0; links < MAX_LINKS; links++) {
        if (!resolve_folder(file->target))
            return false;
        char link[PATH_MAX];
        const ssize_t length = readlink(file->target, link, sizeof link - 1);
        if (length < 0 || is_descriptor(file))
            return true;
        link[length] = 0;
        if (!put(file->target, link[0] == '/' ? 0 : folder_length(file->target), link))
            return false;
    }
    errno = ELOOP;
    return false;
}

/* `old` describes the file that is to be replaced, if there is one. */
static int create_temporary(struct file *file, const struct stat *old)
{
    char name[PATH_MAX];
    if ((old && access(file->target, W_OK) != 0) || !put(name, 0, file->target) ||
        !put(name, folder_length(name), ".lockstep-XXXXXX"))
        return -1;

    hold_signals();
    const int descriptor = mkstemp(name);
    if (descriptor >= 0)
        put(file->temporary, 0, name);
    release_signals();
    if (descriptor < 0)
        return -1;

    /* Owners and modes are kept where the user may set them and the file system has them. */
    const mode_t mask = umask(0);
    umask(mask);
    if (old && fchown(descriptor, old->st_uid, old->st_gid) != 0)
        (void)!fchown(descriptor, (uid_t)-1, old->st_gid);
    fchmod(descriptor, old ? old->st_mode & 0777 : 0666 & ~mask);
    return descriptor;
}

static int open_descriptor(struct file *file)
{
    if (strcmp(file->path, "-") == 0)
        return dup(STDOUT_FILENO);
    if (!find_target(file))
        return -1;

    struct stat old;
    if (stat(file->target, &old) != 0)
        return errno == ENOENT ? create_temporary(file, NULL) : -1;
    if (!S_ISREG(old.st_mode))
        return open(file->target, O_WRONLY);
    return is_descriptor(file) ? open(file->target, O_WRONLY | O_APPEND)
                               : create_temporary(file, &old);
}

/* If a standard stream is closed, a new file takes its number and would receive its text. */
static int avoid_standard_streams(int descriptor)
{
    if (descriptor < 0 || descriptor > STDERR_FILENO)
        return descriptor;
    const int moved = fcntl(descriptor, F_DUPFD, STDERR_FILENO + 1);
    close(descriptor);
    return moved;
}

bool replace_open(const char *path, struct destination *destination)
{
    struct file *file = &files[file_count++];
    file->path = path;
    const int descriptor = avoid_standard_streams(open_descriptor(file));
    file->stream = descriptor >= 0 ? fdopen(descriptor, "wb") : NULL;
    if (!file->stream)
        return cannot_write(file);

    *destination = (struct destination){file->stream, file->temporary[0] != 0};
    for (const struct file *other = files; destination->temporary && other < file; other++)
        if (strcmp(other->target, file->target) == 0)
            return FAIL("two outputs, %s and %s, are the same file", other->path, path);
    return true;
}

static bool set_aside(struct file *file)
{
    char name[PATH_MAX];
    if (!put(name, 0, file->temporary) || !put(name, strlen(name), ".old"))
        return false;
    return rename(file->target, name) == 0 ? put(file->backup, 0, name) : errno == ENOENT;
}

/* The last file is replaced in one step. Any before it keeps its old self, in case that fails. */
static bool rename_all(void)
{
    const struct file *last = NULL;
    for (const struct file *file = files; file < files + file_count; file++)
        last = file->temporary[0] ? file : last;

    for (struct file *file = files; last && file <= last; file++) {
        if (!file->temporary[0])
            continue;
        if ((file != last && !set_aside(file)) || rename(file->temporary, file->target) != 0)
            return cannot_write(file);
        file->renamed = true;
    }
    return true;
}

static void take_back(const struct file *file)
{
    if (file->backup[0] && rename(file->backup, file->target) != 0)
        report("the old %s is now %s", file->path, file->backup);
    else if (!file->backup[0] && file->renamed)
        unlink(file->target);
}

bool replace_finish(bool keep)
{
    for (struct file *file = files; file < files + file_count; file++) {
        if (keep && file->temporary[0] && fsync(fileno(file->stream)) != 0 && errno != EINVAL)
            keep = cannot_write(file);
        if (file->stream && fclose(file->stream) != 0 && keep)
            keep = cannot_write(file);
    }

    hold_signals();
    keep = keep && rename_all();
    for (const struct file *file = files; file < files + file_count; file++) {
        if (!keep)
            take_back(file);
        else if (file->backup[0])
            unlink(file->backup);
    }
    remove_temporaries();
    file_count = 0;
    release_signals();
    return keep;
}
