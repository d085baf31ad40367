/* An entry is a file TARGET-KEY: a header, then what the compiler made. The key covers the release,
 * so no release reads another's entries. */
#include "core/digest.h"
#include "core/system.h"
#include "jit/toolchain.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

struct header {
    struct hash key, content;
};

enum { NAP_MILLISECONDS = 10, PATIENCE_SECONDS = 120 };

struct hash lks_hash(struct hash so_far, const void *bytes, size_t count)
{
    uint64_t a = lks_mix(so_far.words[0] + count + 1), b = so_far.words[1];
    for (size_t i = 0; i < count; i += sizeof a) {
        uint64_t word = 0;
        memcpy(&word, (const char *)bytes + i, (size_t)lks_min(sizeof word, (int64_t)(count - i)));
        a = lks_mix(a ^ word) + b;
        b = lks_mix(b + a + word);
    }
    return (struct hash){{a, b}};
}

/* An entry is code that this process will run. */
static lks_status check_private(const struct cache *cache, int file, const char *name)
{
    struct stat status;
    if (fstat(file, &status) != 0)
        return LKS_FAIL(LKS_ERROR_UNAVAILABLE, "cannot examine the kernel cache %s/%s: %s",
                        cache->path, name, strerror(errno));
    const bool foreign = status.st_uid != geteuid() && status.st_uid != 0;
    if (foreign || status.st_mode & (S_IWGRP | S_IWOTH))
        return LKS_FAIL(LKS_ERROR_UNAVAILABLE,
                        "the kernel cache is refused, since others can write to %s/%s: %s, or name "
                        "another folder in LOCKSTEP_CACHE_DIR",
                        cache->path, name, foreign ? "make it your own" : "run chmod go-w on it");
    return LKS_OK;
}

static int open_folder(char *path)
{
    const int flags = O_RDONLY | O_DIRECTORY | O_CLOEXEC, folder = open(path, flags);
    if (folder >= 0 || errno != ENOENT)
        return folder;
    for (char *slash = path; (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = 0;
        mkdir(path, S_IRWXU);
    }
    return mkdir(path, S_IRWXU) == 0 || errno == EEXIST ? open(path, flags) : -1;
}

lks_status lks_cache_open(struct cache *cache, const char *target, struct hash key, bool needed)
{
    *cache = (struct cache){.folder = -1, .lock = -1, .key = key};
    (void)snprintf(cache->name, sizeof cache->name, "%s-%016" PRIx64 "%016" PRIx64, target,
                   key.words[0], key.words[1]);

    const char *named = lks_setting("LOCKSTEP_CACHE_DIR"), *xdg = lks_setting("XDG_CACHE_HOME");
    if (xdg && *xdg != '/') /* the specification has it ignored */
        xdg = NULL;
    const char *base = named ? named : xdg ? xdg : lks_setting("HOME");
    if (!base)
        return needed ? LKS_FAIL(LKS_ERROR_UNAVAILABLE,
                                 "there is no kernel cache: set LOCKSTEP_CACHE_DIR")
                      : LKS_OK;

    errno = ENAMETOOLONG;
    if (snprintf(cache->path, sizeof cache->path, "%s%s", base,
                 named ? ""
                 : xdg ? "/lockstep"
                       : "/.cache/lockstep") < PATH_MAX)
        cache->folder = open_folder(cache->path);
    if (cache->folder < 0)
        return needed || named
                   ? LKS_FAIL(LKS_ERROR_UNAVAILABLE, "cannot open the kernel cache %.300s: %s",
                              cache->path, strerror(errno))
                   : LKS_OK;
    const lks_status status = check_private(cache, cache->folder, "");
    if (status != LKS_OK)
        close(cache->folder);
    return status;
}

struct name {
    char chars[96];
};

static struct name lock_name(const struct cache *cache)
{
    struct name name;
    (void)snprintf(name.chars, sizeof name.chars, "%s.lock", cache->name);
    return name;
}

/* The lock only saves work, so it does no harm that a newcomer may make another file of its name.
 * A child of fork would keep the lock if it were only closed. */
void lks_cache_close(struct cache *cache)
{
    if (cache->lock >= 0) {
        unlinkat(cache->folder, lock_name(cache).chars, 0);
        flock(cache->lock, LOCK_UN);
        close(cache->lock);
    }
    if (cache->folder >= 0)
        close(cache->folder);
}

/* Some parallel file systems have no locks. Every rank then compiles for itself. */
void lks_cache_lock(struct cache *cache)
{
    if (cache->folder >= 0)
        cache->lock = openat(cache->folder, lock_name(cache).chars,
                             O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, S_IRUSR | S_IWUSR);
    for (int naps = 0; cache->lock >= 0 && naps < PATIENCE_SECONDS * 1000 / NAP_MILLISECONDS;
         naps++) {
        struct stat status;
        if (flock(cache->lock, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK ||
            fstat(cache->lock, &status) != 0 || status.st_nlink == 0)
            return;
        nanosleep(&(struct timespec){.tv_nsec = NAP_MILLISECONDS * 1000000}, NULL);
    }
}

lks_status lks_cache_read(const struct cache *cache, struct text *binary)
{
    const int file =
        cache->folder < 0 ? -1 : openat(cache->folder, cache->name, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return LKS_OK;
    struct header header;
    const lks_status status = check_private(cache, file, cache->name);
    bool whole = status == LKS_OK && read(file, &header, sizeof header) == sizeof header &&
                 lks_put_file(binary, file);
    close(file);
    if (whole) {
        const struct header expected = {cache->key,
                                        lks_hash(cache->key, binary->chars, binary->length)};
        whole = memcmp(&header, &expected, sizeof header) == 0;
    }
    if (!whole)
        binary->length = 0;
    return status == LKS_OK ? lks_check_text(binary) : status;
}

/* Processes on several nodes may have one number, so the draft's name is random. */
bool lks_cache_write(const struct cache *cache, const struct text *binary)
{
    uint64_t random = (uint64_t)getpid();
    (void)!getrandom(&random, sizeof random, GRND_NONBLOCK);
    struct name draft;
    (void)snprintf(draft.chars, sizeof draft.chars, "%s.%016" PRIx64, cache->name, random);

    const struct header header = {cache->key, lks_hash(cache->key, binary->chars, binary->length)};
    const int file = openat(cache->folder, draft.chars, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
                            S_IRUSR | S_IWUSR | S_IRGRP | S_IROTH);
    bool done = file >= 0 && lks_write_all(file, &header, sizeof header) &&
                lks_write_all(file, binary->chars, binary->length);
    done &= file >= 0 && close(file) == 0;
    if (done && renameat(cache->folder, draft.chars, cache->folder, cache->name) == 0)
        return true;
    const int cause = errno;
    if (file >= 0)
        unlinkat(cache->folder, draft.chars, 0);
    errno = cause;
    return false;
}
