/* lockstep check: every backend solves the same large problems, and must give the bits of the
 * portable CPU code on one thread. Then each must give the digests of the table. */
#include "command.h"
#include "inputs.h"
#include "message.h"
#include "number.h"
#include "table/table.h"
#include "trial.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static struct option size_option = {
    .name = "size",
    .takes = INTEGER,
    .placeholder = "N",
    .help = "the elements in a timed problem; 30000001 by default",
    .least = 1,
    .most = UINT32_MAX, /* offsets and indices have 32 bits */
    .integer = 30000001,
};

static struct option table_option = {
    .name = "table",
    .takes = FLAG,
    .help = "check the table alone, without the timed problems",
    .excludes = &size_option,
};

static struct option rows_option = {
    .name = "rows",
    .takes = TEXT,
    .placeholder = "TEXT",
    .help = "check only those rows of the table that contain TEXT",
    .text = "",
};

struct check {
    struct backend *backends; /* the first is the reference */
    int count;
    struct score score;
};

#define COLUMNS "  %-14s%7s  %-16s  %-10s"

/* `trial` is NULL if the backend gave no result. */
static void print_row(const struct backend *backend, const struct trial *trial, const char *verdict)
{
    char threads[12] = "-", digest[17] = "-";
    if (backend->threads > 0)
        (void)snprintf(threads, sizeof threads, "%d", backend->threads);
    if (trial)
        (void)snprintf(digest, sizeof digest, "%016" PRIx64, trial->digest);
    printf(COLUMNS, backend->name, threads, digest, verdict);
    if (trial)
        printf("%9.1f %s\n", 1e-9 * trial->problem->work / trial->seconds, trial->problem->unit);
    else
        printf("%9s\n", "-");
    (void)fflush(stdout); /* rows appear as they are done; main reports a failed write */
}

/* Compares the outputs themselves, so that a fault in the digest cannot hide another. */
static bool agrees(const struct backend *backend, const struct trial *trial,
                   const struct trial *reference)
{
    const char *primitive = trial->workload->primitive;
    const char *got = trial->output.view.data, *wanted = reference->output.view.data;
    if (memcmp(got, wanted, array_bytes(&trial->output)) == 0)
        return trial->digest == reference->digest ||
               FAIL("%s on %s: the output is right, but its digest differs", primitive,
                    backend->name);

    size_t byte = 0;
    while (got[byte] == wanted[byte])
        byte++;
    const int64_t index = (int64_t)(byte / lks_type_size(trial->output.view.type));
    return FAIL("%s on %s: element %" PRId64 " is %s, but the reference has %s", primitive,
                backend->name, index, format_element(&trial->output, index).text,
                format_element(&reference->output, index).text);
}

static void compare_backends(struct check *check, struct trial *reference, struct trial *trial)
{
    const bool have_reference = trial_run(reference, &check->backends[0]);
    print_row(&check->backends[0], have_reference ? reference : NULL,
              have_reference ? "reference" : "ERROR");
    check->score.errors += !have_reference;

    for (int i = 1; have_reference && i < check->count; i++) {
        const struct backend *backend = &check->backends[i];
        if (backend->status == LKS_ERROR_UNAVAILABLE) {
            print_row(backend, NULL, "skipped");
        } else if (!backend->context || !trial_run(trial, backend)) {
            print_row(backend, NULL, "ERROR");
            check->score.errors++;
        } else if (agrees(backend, trial, reference)) {
            print_row(backend, trial, "identical");
            check->score.identical++;
        } else {
            print_row(backend, trial, "MISMATCH");
            check->score.different++;
        }
    }
}

static void check_workload(struct check *check, const struct workload *workload)
{
    const struct problem problem = workload->pose(size_option.integer);
    const struct dtype *dtype = dtype_of(problem.out_type);
    struct array input = {0}, guide = {0};
    struct trial reference = {
        .workload = workload, .problem = &problem, .input = &input, .guide = &guide};
    struct trial trial = reference;
    reference.poison = 0x5a; /* they differ, so that what no backend writes is a mismatch too */
    trial.poison = 0xa5;

    printf("\n%s: %s\n", workload->primitive, problem.description);
    if (create_inputs(&problem, &input, &guide) &&
        array_create_vector(&reference.output, dtype, problem.out_count) &&
        array_create_vector(&trial.output, dtype, problem.out_count))
        compare_backends(check, &reference, &trial);
    else
        check->score.errors++;
    array_free(&input);
    array_free(&guide);
    array_free(&reference.output);
    array_free(&trial.output);
}

static void check_workloads(struct check *check)
{
    printf(COLUMNS "%14s\n", "backend", "threads", "digest", "agreement", "throughput");
    for (const struct workload *workload = workloads; workload->primitive; workload++)
        check_workload(check, workload);
    putchar('\n');
}

static bool run_checks(struct check *check)
{
    if (!table_option.given)
        check_workloads(check);
    table_check(check->backends + 1, check->count - 1, rows_option.text, &check->score);

    for (const struct backend *backend = check->backends; backend < check->backends + check->count;
         backend++) {
        if (backend->status == LKS_ERROR_UNAVAILABLE)
            printf("%s was skipped: %s\n", backend->name, backend->remark);
        else if (backend->remark[0])
            printf("%s: %s\n", backend->name, backend->remark);
    }

    const bool passed = check->score.different == 0 && check->score.errors == 0;
    if (passed && check->score.identical == 0)
        return FAIL("nothing was checked: every row was skipped");
    if (passed)
        printf("PASS: all %d results are identical to the reference, bit for bit\n",
               check->score.identical);
    else
        printf("FAIL: %d identical, %d different, %d in error\n", check->score.identical,
               check->score.different, check->score.errors);
    return passed;
}

static bool check_backends(void)
{
    struct check check = {.count = 1 + (backend_option.given ? 1 : backend_count())};
    check.backends = calloc((size_t)check.count, sizeof *check.backends);
    if (!check.backends)
        return FAIL("not enough memory");

    backend_open(&check.backends[0], "cpu:portable", 1);
    for (int i = 1; i < check.count; i++) {
        if (backend_option.given)
            backend_open(&check.backends[i], backend_option.text, (int)threads_option.integer);
        else
            backend_open_nth(&check.backends[i], i - 1);
    }
    const bool passed =
        check.backends[0].context ? run_checks(&check) : FAIL("%s", check.backends[0].remark);

    for (int i = 0; i < check.count; i++)
        lks_context_destroy(check.backends[i].context);
    free(check.backends);
    return passed;
}

static int run_check(const char *const *operands)
{
    (void)operands;
    if (table_count(rows_option.text) == 0) {
        report("no row of the table contains \"%s\"", rows_option.text);
        return EXIT_USAGE;
    }
    if (backend_option.given) { /* a backend that was asked for by name is never just skipped */
        lks_context *context;
        const int code = open_chosen_backend(&context);
        if (code != EXIT_SUCCESS)
            return code;
        lks_context_destroy(context);
    }
    return check_backends() ? EXIT_SUCCESS : EXIT_FAILURE;
}

const struct command check_command = {
    .name = "check",
    .summary = "Run the primitives on every backend, and compare their bits",
    .details = "Each backend, or only the one in --backend, is timed on large problems and\n"
               "compared with the portable CPU code on one thread. Then it must give the table\n"
               "of digests that every machine, compiler and release gives. The exit code is 1\n"
               "after any mismatch or error.",
    .options = OPTIONS(&size_option, &table_option, &rows_option),
    .run = run_check,
};
