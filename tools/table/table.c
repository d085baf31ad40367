#include "table.h"

#include "../command.h"
#include "../message.h"
#include "solve.h"

#include <ftw.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { THREAD_COUNTS = 3, MOST_REPORTS = 10 /* for each candidate */ };

/* A backend with a number of threads. */
struct candidate {
    const struct backend *backend;
    int threads;
    char name[64];
    struct score score;
    int skipped;
    struct solution skip; /* the latest, for its reason */
};

static bool is_chosen(const char *line, const char *text)
{
    return line[0] && strstr(line, text);
}

int table_count(const char *text)
{
    int count = 0;
    for (const char *const *line = table_lines; *line; line++)
        count += is_chosen(*line, text);
    return count;
}

/* A build without OpenMP, for one, gives fewer. */
static int threads_granted(lks_context *context, int wanted)
{
    lks_context_info info = {.size = sizeof info};
    return lks_context_set_threads(context, wanted) == LKS_OK &&
                   lks_context_describe(context, &info) == LKS_OK
               ? info.threads
               : wanted;
}

/* One thread, the backend's own number, and three, which cut no tree evenly. Returns how many. */
static int list_candidates(const struct backend *backend, struct candidate *list)
{
    const int own = backend->threads;
    const int odd = own < 3 && threads_option.integer > 0 ? own : 3;
    const int wanted[THREAD_COUNTS] = {1, own < odd ? own : odd, own < odd ? odd : own};
    int count = 0;
    for (int i = 0; i < THREAD_COUNTS; i++) {
        const int threads = own > 0 ? threads_granted(backend->context, wanted[i]) : 0;
        if (count > 0 && threads == list[count - 1].threads)
            continue;
        struct candidate *next = &list[count++];
        *next = (struct candidate){.backend = backend, .threads = threads};
        if (threads > 0)
            (void)snprintf(next->name, sizeof next->name, "%s with %d thread%s", backend->name,
                           threads, threads > 1 ? "s" : "");
        else
            (void)snprintf(next->name, sizeof next->name, "%s", backend->name);
    }
    return count;
}

static void try_row(struct candidate *candidate, const struct row *row, int line)
{
    lks_context *context = candidate->backend->context;
    struct score *score = &candidate->score;
    (void)lks_context_set_threads(context, candidate->threads); /* the context itself gave it */
    struct solution got = solve_row(context, row);

    const bool needs_compiler = row->function >= CALL_kernel;
    if (got.status == LKS_ERROR_UNAVAILABLE && needs_compiler) {
        candidate->skipped++;
        candidate->skip = got;
        return;
    }
    if (got.status != LKS_OK) {
        score->errors++;
    } else if (got.digest != row->digest) {
        score->different++;
        (void)snprintf(got.error, sizeof got.error,
                       "the digest is %016" PRIx64 ", but the table has %016" PRIx64, got.digest,
                       row->digest);
    } else {
        score->identical++;
        return;
    }
    if (score->different + score->errors <= MOST_REPORTS)
        report("\"%s\" (line %d of the table) on %s: %s", table_lines[line] + DIGEST_DIGITS + 1,
               line + 1, candidate->name, got.error);
}

/* Returns how many rows could not be made. */
static int try_rows(struct candidate *candidates, int count, const char *text)
{
    int errors = 0;
    for (int line = 0; table_lines[line]; line++) {
        if (!is_chosen(table_lines[line], text))
            continue;
        struct row row;
        const char *fault = row_create(&row, table_lines[line]);
        if (fault) {
            report("line %d of the table: %s", line + 1, fault);
            errors++;
        }
        for (int i = 0; i < count && !fault; i++)
            if (candidates[i].backend->context)
                try_row(&candidates[i], &row, line);
        row_free(&row);
    }
    return errors;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    return remove(path);
}

/* The usual cache of kernels may hold another compiler's code, and this machine's is on trial. So
 * they go to a new folder, unless the user has named one. */
static int try_rows_uncached(struct candidate *candidates, int count, const char *text)
{
    const char *named = getenv("LOCKSTEP_CACHE_DIR"), *base = getenv("TMPDIR");
    char folder[PATH_MAX];
    (void)snprintf(folder, sizeof folder, "%s/lockstep-XXXXXX", base && *base ? base : "/tmp");
    if ((named && *named) || !mkdtemp(folder))
        return try_rows(candidates, count, text);
    setenv("LOCKSTEP_CACHE_DIR", folder, 1);
    const int errors = try_rows(candidates, count, text);
    nftw(folder, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
    return errors;
}

#define COLUMNS "  %-14s%7s  %9s  %9s  %8s  %7s  %s\n"

struct figure {
    char text[12];
};

static struct figure figure(int n)
{
    struct figure figure = {"-"};
    if (n > 0)
        (void)snprintf(figure.text, sizeof figure.text, "%d", n);
    return figure;
}

static void print_candidate(const struct candidate *candidate)
{
    const struct score score = candidate->score;
    printf(COLUMNS, candidate->backend->name, figure(candidate->threads).text,
           figure(score.identical).text, figure(score.different).text, figure(score.errors).text,
           figure(candidate->skipped).text,
           score.different   ? "MISMATCH"
           : score.errors    ? "ERROR"
           : score.identical ? "agrees"
                             : "skipped");
}

void table_check(const struct backend *backends, int count, const char *text, struct score *score)
{
    struct candidate *candidates = calloc((size_t)count * THREAD_COUNTS, sizeof *candidates);
    if (!candidates) {
        report("not enough memory");
        score->errors++;
        return;
    }
    const int rows = table_count(text);
    printf("table: %d of the %d digests of the serial reference\n", rows, table_count(""));
    printf(COLUMNS, "backend", "threads", "identical", "different", "in error", "skipped",
           "verdict");
    (void)fflush(stdout);

    struct candidate *end = candidates;
    for (int i = 0; i < count; i++)
        end += list_candidates(&backends[i], end);
    score->errors += try_rows_uncached(candidates, (int)(end - candidates), text);

    for (struct candidate *candidate = candidates; candidate < end; candidate++) {
        if (candidate->backend->status == LKS_ERROR_UNAVAILABLE)
            candidate->skipped = rows;
        else if (!candidate->backend->context)
            candidate->score.errors = rows;
        print_candidate(candidate);
        score->identical += candidate->score.identical;
        score->different += candidate->score.different;
        score->errors += candidate->score.errors;
    }
    putchar('\n');
    for (const struct candidate *candidate = candidates; candidate < end; candidate++)
        if (candidate->skip.status != LKS_OK &&
            (candidate == candidates || candidate[-1].backend != candidate->backend))
            printf("Kernels on %s were skipped: %s\n", candidate->backend->name,
                   candidate->skip.error);
    free(candidates);
}
