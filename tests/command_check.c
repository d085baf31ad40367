/* `lockstep check`: that it passes on a sound library, and fails on any other. */
#include "command.h"

#include <stdio.h>

COMMAND_SUITE(command_check);

static int occurrences(const char *text, const char *words)
{
    int count = 0;
    for (const char *at = strstr(text, words); at; at = strstr(at + 1, words))
        count++;
    return count;
}

/* At --size 100003, worked out from the contract in Python. Users compare digests between machines
 * and releases, so these may never change. */
static const char *const digests[] = {
    "29adf3855edd1acd", "cbe3638146920c95", "7ae9de7e8b9d46fc", "082f8dc64120c701",
    "fb969ceaebe050cb", "c15c015eb90f3429", "def181bac1e372ba", "e1d380dccf6fa577",
    "ace0cfef3600407c", "43953fa2fb4ca20a", "75ad12a515b4b189", "bdfa36f83c770542",
    "fdeb60579c0f1365", "abf330bae9873b82", "5a81a8dab9ea82ce", "520b23d57b7ce6e1",
    "3311543342a2a54f", "c2b2ec6ca80e3da5", "901a7ec2ead624fd", "fe1a4170f35b955b",
    "804d338e4bf9bf80", "0ea23e8c39753476", "347d277ac899a99c", "1dcc8adf7a2a2091",
};

/* The test `table` runs all rows. These are one with a known digest, and one that is no scan. */
#define SCAN_ROW " --rows 'd55f73a863ddcd78 scan'"
#define SHORT_ROW " --rows 'reduce max f32[3]=-3,-1,-2'"

static void expect_pass(const struct outcome *got, int backends)
{
    cr_expect(got->code == 0 && !got->err[0] && strstr(got->out, "\nPASS"), "%s%s", got->out,
              got->err);
    cr_expect(occurrences(got->out, "  identical   ") == COUNT_OF(digests) * backends, "%s",
              got->out);
    cr_expect(occurrences(got->out, "  agrees\n") >= backends, "%s", got->out);
    FOR_EACH(digest, digests)
        cr_expect(occurrences(got->out, *digest) == 1 + backends, "%s in\n%s", *digest, got->out);
}

Test(command_check, covers_every_backend_and_says_why_it_skips_one)
{
    int available = 0, missing = 0;
    if (lks_device_count(&available) != LKS_OK)
        missing++;
    static const char *const names[] = {"cpu:portable", "cpu:avx2", "cpu:avx512"};
    FOR_EACH(name, names) {
        lks_context *context;
        ++*(lks_context_create(*name, &context) == LKS_OK ? &available : &missing);
        lks_context_destroy(context);
    }

    const struct outcome *got = shell("lockstep check --size 100003" SHORT_ROW);
    expect_pass(got, available);
    cr_expect(occurrences(got->out, "  skipped   ") == COUNT_OF(digests) * missing, "%s", got->out);
    cr_expect(occurrences(got->out, " 1  skipped\n") == missing, "%s", got->out);
    cr_expect(occurrences(got->out, " was skipped: ") == missing, "%s", got->out);
}

Test(command_check, compares_a_named_backend_alone)
{
    expect_pass(shell("lockstep check --backend \"${LOCKSTEP_BACKEND:-auto}\" --threads 3 --size "
                      "100003" SHORT_ROW),
                1);
}

Test(command_check, fails_on_any_fault)
{
    static const struct fault {
        const char *name, *row, *summary, *message;
    } faults[] = {
        {"flip", "MISMATCH", "FAIL: 24 identical, 1 different, 0 in", "element 1000 is"},
        {"idle", "MISMATCH", "FAIL: 24 identical, 1 different, 0 in", "element 0 is"},
        {"idle-everywhere", "MISMATCH", "FAIL: 24 identical, 1 different, 0 in", "element 0 is"},
        {"digest", "MISMATCH", "FAIL: 1 identical, 24 different, 0 in", "digest differs"},
        {"refusal", "ERROR", "FAIL: 24 identical, 0 different, 1 in", "scan on "},
        {"refusal-everywhere", "ERROR", "FAIL: 24 identical, 0 different, 1 in", "scan on "},
    };
    require_faulty_command();
    cr_expect(shell("faulty none check --size 1001 --backend cpu" SHORT_ROW)->code == 0);
    FOR_EACH(fault, faults) {
        char line[128];
        (void)snprintf(line, sizeof line,
                       "faulty %s check --size 1001 --threads 1 --backend %s" SHORT_ROW,
                       fault->name, fault == faults && uses_gpu() ? "cuda" : "cpu");
        const struct outcome *got = shell(line);
        cr_expect(got->code == 1 && strstr(got->out, fault->row) &&
                      strstr(got->out, fault->summary) && !strstr(got->out, "PASS") &&
                      strstr(got->err, fault->message),
                  "%s: exit code %d\n%s%s", line, got->code, got->out, got->err);
    }
}

Test(command_check, fails_on_a_wrong_result_that_all_backends_share)
{
    require_faulty_command();
    cr_expect(shell("faulty none check --table" SCAN_ROW)->code == 0);
    const struct outcome *got = shell("faulty flip-everywhere check --size 1001" SCAN_ROW);
    const char *table = strstr(got->out, "\ntable: 1 of the ");
    cr_assert(got->code == 1 && table, "exit code %d\n%s%s", got->code, got->out, got->err);
    cr_expect(strstr(got->out, "MISMATCH") > table && !strstr(table, "agrees") &&
                  strstr(table, "\nFAIL: "),
              "%s", got->out);
    cr_expect(occurrences(got->err, ", but the table has d55f73a863ddcd78\n") ==
                  occurrences(table, "MISMATCH"),
              "%s%s", got->out, got->err);
    cr_expect(strstr(got->err, "\"scan sum inclusive f32[1000003]=g:0 f32[1000003]\" (line ") &&
                  strstr(got->err, " on cpu:portable with 1 thread: the digest is "),
              "%s", got->err);
}

Test(command_check, fails_on_a_row_that_is_not_computed)
{
    require_faulty_command();
    const struct outcome *got =
        shell("faulty idle-everywhere check --table --backend cpu --threads 1" SCAN_ROW);
    cr_expect(got->code == 1 && strstr(got->out, "FAIL: 0 identical, 1 different, 0 in"), "%s",
              got->out);
    got = shell("faulty refusal-everywhere check --table --backend cpu --threads 1" SCAN_ROW);
    cr_expect(got->code == 1 && strstr(got->out, "FAIL: 0 identical, 0 different, 1 in"), "%s",
              got->out);
}

Test(command_check, shows_kernels_as_skipped_without_a_compiler)
{
#define NO_COMPILER                                                                                \
    "unset LOCKSTEP_CACHE_DIR; export TMPDIR=$PWD LOCKSTEP_CC=./none; "                            \
    "lockstep check --table --backend cpu --threads 1 --rows "
    const struct outcome *got = shell(NO_COMPILER "'f32[50021]=mixed f32[50021]=mixed' && ls");
    cr_expect(got->code == 0 && strstr(got->out, "Kernels on cpu were skipped: ") &&
                  strstr(got->out, "LOCKSTEP_CC") && strstr(got->out, "  agrees\n") &&
                  !strstr(got->out, "-  agrees\n"),
              "%s%s", got->out, got->err);
    cr_expect(!strstr(got->out, "lockstep-"), "a folder is left:\n%s", got->out);

    got = shell(NO_COMPILER "kernel");
    cr_expect(got->code == 1 && !strstr(got->out, "PASS") &&
                  strstr(got->err, "nothing was checked"),
              "%s%s", got->out, got->err);
}

Test(command_check, refuses_to_check_nothing)
{
    expect_error("lockstep check --rows nothing", 2, "no row of the table contains \"nothing\"");
    expect_error("lockstep check --table --size 5", 2, "not both");
}
