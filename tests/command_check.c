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

static void expect_pass(const struct outcome *got, int backends)
{
    cr_expect(got->code == 0 && !got->err[0] && strstr(got->out, "\nPASS"), "%s%s", got->out,
              got->err);
    cr_expect(occurrences(got->out, "  identical ") == COUNT_OF(digests) * backends, "%s",
              got->out);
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

    const struct outcome *got = shell("lockstep check --size 100003");
    expect_pass(got, available);
    cr_expect(occurrences(got->out, "  skipped ") == COUNT_OF(digests) * missing, "%s", got->out);
    cr_expect(occurrences(got->out, " was skipped: ") == missing, "%s", got->out);
}

Test(command_check, compares_a_named_backend_alone)
{
    expect_pass(
        shell("lockstep check --backend \"${LOCKSTEP_BACKEND:-auto}\" --threads 3 --size 100003"),
        1);
}

Test(command_check, fails_on_any_fault)
{
    static const struct fault {
        const char *name, *row, *summary, *message;
    } faults[] = {
        {"flip", "MISMATCH", "FAIL: 23 identical, 1 different, 0 in", "element 1000 is"},
        {"idle", "MISMATCH", "FAIL: 23 identical, 1 different, 0 in", "element 0 is"},
        {"idle-everywhere", "MISMATCH", "FAIL: 23 identical, 1 different, 0 in", "element 0 is"},
        {"digest", "MISMATCH", "FAIL: 0 identical, 24 different, 0 in", "digest differs"},
        {"refusal", "ERROR", "FAIL: 23 identical, 0 different, 1 in", "scan on "},
        {"refusal-everywhere", "ERROR", "FAIL: 23 identical, 0 different, 1 in", "scan on "},
    };
    require_faulty_command();
    cr_expect(shell("faulty none check --size 1001 --backend cpu")->code == 0);
    FOR_EACH(fault, faults) {
        char line[128];
        (void)snprintf(line, sizeof line, "faulty %s check --size 1001 --backend %s", fault->name,
                       fault == faults && uses_gpu() ? "cuda" : "cpu");
        const struct outcome *got = shell(line);
        cr_expect(got->code == 1 && strstr(got->out, fault->row) &&
                      strstr(got->out, fault->summary) && !strstr(got->out, "PASS") &&
                      strstr(got->err, fault->message),
                  "%s: exit code %d\n%s%s", line, got->code, got->out, got->err);
    }
}
