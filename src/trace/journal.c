/* Each line is one write, so a run that is killed loses nothing but the line that it was writing.
 *
 * The process holds a lock on its file. Another that finds it locked, as a child does that inherits
 * the variable, puts its own process number behind the name. So does a fork. */
#include "trace/journal.h"

#include "trace/format.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

struct journal {
    struct journal *next;
    struct path name; /* as the settings give it */
    struct path path; /* of the file that is written, and absolute */
    struct place place;
    struct chosen_record chosen;
    int file;    /* -1 in a fork that has yet to make a call */
    int failure; /* an errno, or 0 */
    int threads;
    pthread_key_t strands;
};

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static struct journal *journals;

static void lock(void)
{
    pthread_mutex_lock(&mutex);
}

static void unlock(void)
{
    pthread_mutex_unlock(&mutex);
}

static void in_child(void)
{
    for (struct journal *journal = journals; journal; journal = journal->next) {
        if (journal->file >= 0)
            close(journal->file);
        journal->file = -1;
    }
    unlock();
}

static void watch_forks(void)
{
    pthread_atfork(lock, unlock, in_child);
}

static lks_status cannot(const char *action, const char *path, int cause)
{
    return LKS_FAIL(LKS_ERROR_UNAVAILABLE, "cannot %s the trace %.400s: %s", action, path,
                    strerror(cause));
}

static lks_status write_line(struct journal *journal, struct text *line)
{
    lks_put(line, "\n");
    if (!journal->failure && line->failed)
        journal->failure = ENOMEM;
    if (!journal->failure && !lks_write_all(journal->file, line->chars, line->length))
        journal->failure = errno;
    return journal->failure ? cannot("write", journal->path.chars, journal->failure) : LKS_OK;
}

static lks_status write_header(struct journal *journal)
{
    const struct place *place = &journal->place;
    struct text line = {0};
    lks_put(&line, TRACE_MAGIC "%d rank=%d", TRACE_VERSION, place->rank);
    if (place->ranks > 0)
        lks_put(&line, " ranks=%d", place->ranks);
    if (place->job)
        lks_put(&line, " job=%016" PRIx64, place->job);
    const lks_status status = write_line(journal, &line);
    free(line.chars);
    return status;
}

static bool is_trace(const char *path)
{
    char start[sizeof TRACE_MAGIC - 1];
    const int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return false;
    const ssize_t length = read(file, start, sizeof start);
    close(file);
    return length >= 0 && memcmp(start, TRACE_MAGIC, (size_t)length) == 0;
}

/* Empties an earlier trace, but nothing else that a slip of the user's may have named. Terminals
 * and pipes are left as they are. Where a file system has no locks, nobody counts as holding one.
 */
static lks_status claim(int file, const char *path, bool *busy)
{
    struct stat status;
    if (fstat(file, &status) != 0)
        return cannot("open", path, errno);
    if (!S_ISREG(status.st_mode))
        return LKS_OK;
    *busy = flock(file, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
    if (*busy)
        return cannot("lock", path, errno);

    if (status.st_size > 0 && !is_trace(path))
        return LKS_REFUSE("LOCKSTEP_TRACE would overwrite %.400s, which is not a trace", path);
    return ftruncate(file, 0) != 0 ? cannot("open", path, errno) : LKS_OK;
}

/* The program may change its directory before a dump or a fork. */
static struct path absolute(const char *given)
{
    struct path path;
    const size_t used = *given != '/' && getcwd(path.chars, PATH_MAX) ? strlen(path.chars) : 0;
    (void)snprintf(path.chars + used, sizeof path.chars - used, used ? "/%s" : "%s", given);
    return path;
}

static lks_status start_file(struct journal *journal, const char *path, bool *busy)
{
    const int file = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
    if (file < 0)
        return cannot("open", path, errno);
    lks_status status = claim(file, path, busy);
    if (status == LKS_OK) {
        journal->path = absolute(path);
        journal->file = file;
        journal->failure = journal->threads = 0;
        status = write_header(journal);
    }
    if (status != LKS_OK) {
        close(file);
        journal->file = -1;
    }
    return status;
}

/* Such a process is none of the job's ranks. */
static lks_status start_own_file(struct journal *journal, const char *beside)
{
    char path[sizeof(struct path) + 32];
    (void)snprintf(path, sizeof path, "%s.pid%ld", beside, (long)getpid());
    journal->place = (struct place){.ranks = 1};
    return start_file(journal, path, &(bool){false});
}

static lks_status start(struct journal *journal)
{
    LKS_TRY(lks_read_dump_setting(journal->place.rank, &journal->chosen));
    const int cause = pthread_key_create(&journal->strands, free);
    if (cause != 0)
        return cannot("open", journal->name.chars, cause);
    bool busy = false;
    lks_status status = start_file(journal, journal->name.chars, &busy);
    if (busy)
        status = start_own_file(journal, journal->name.chars);
    if (status != LKS_OK)
        pthread_key_delete(journal->strands);
    return status;
}

static lks_status find(const char *name, struct journal **found)
{
    struct place place;
    LKS_TRY(lks_find_place(&place));
    const struct path path = path_of_rank(name, place.rank);
    for (*found = journals; *found; *found = (*found)->next)
        if (strcmp((*found)->name.chars, path.chars) == 0)
            return LKS_OK;

    struct journal *journal = malloc(sizeof *journal);
    if (!journal)
        return LKS_FAIL(LKS_ERROR_MEMORY, "no host memory for a trace");
    *journal = (struct journal){.next = journals, .name = path, .place = place};
    const lks_status status = start(journal);
    if (status == LKS_OK)
        *found = journals = journal;
    else
        free(journal);
    return status;
}

lks_status lks_journal_find(const char *name, struct journal **found)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, watch_forks);
    lock();
    const lks_status status = find(name, found);
    unlock();
    return status;
}

static lks_status find_strand(struct journal *journal, struct strand **found)
{
    if (journal->file < 0)
        LKS_TRY(start_own_file(journal, journal->path.chars));
    struct strand *strand = pthread_getspecific(journal->strands);
    if (!strand) {
        strand = calloc(1, sizeof *strand);
        if (!strand || pthread_setspecific(journal->strands, strand) != 0) {
            free(strand);
            return LKS_FAIL(LKS_ERROR_MEMORY, "no host memory for a thread's trace");
        }
    }
    if (strand->process != getpid()) /* it is new, or a fork's copy */
        *strand = (struct strand){journal->path.chars, journal->chosen, getpid(),
                                  .thread = journal->threads++};
    *found = strand;
    return LKS_OK;
}

lks_status lks_journal_strand(struct journal *journal, struct strand **strand)
{
    lock();
    const lks_status status = find_strand(journal, strand);
    unlock();
    return status;
}

lks_status lks_journal_write(struct journal *journal, struct text *line)
{
    lock();
    const lks_status status = write_line(journal, line);
    unlock();
    return status;
}
