/* Which file a process writes, and what happens if it cannot. */
#include "tracing.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

TRACE_SUITE_ON_CPU(trace_files);

static lks_context *context;

static lks_status mark(const char *label)
{
    return lks_checkpoint(context, label, LKS_SCALAR(&(int){1}), LKS_NONE);
}

Test(trace_files, a_default_context_is_traced_and_replaces_an_earlier_trace)
{
    SAVE("x.npy", "i4", "(2,)", int32_t, 3, 4);
    expect_output("export LOCKSTEP_TRACE=t; lockstep scan x.npy >/dev/null; lockstep reduce x.npy;"
                  "cut -d' ' -f1-3 t",
                  "7\nlockstep-trace 1 rank=0\ncall 1 lks_reduce\ndone 1 OK\n");
    setenv("LOCKSTEP_TRACE", "t", 1);
    ASSERT_OK(mark("mine"));
    expect_output("cut -d' ' -f1-3 t",
                  "lockstep-trace 1 rank=0\ncall 1 lks_checkpoint\ndone 1 OK\n");
}

Test(trace_files, the_launcher_tells_the_rank)
{
    static const struct {
        const char *settings, *found;
    } launches[] = {
        {"OMPI_COMM_WORLD_RANK=2 OMPI_COMM_WORLD_SIZE=3 SLURM_PROCID=1 SLURM_STEP_NUM_TASKS=2",
         "t.rank2:rank=2 ranks=3\n"},
        {"PMI_RANK=0 PMI_SIZE=4", "t:rank=0 ranks=4\n"},
        {"SLURM_PROCID=5 SLURM_STEP_NUM_TASKS=8 PMIX_RANK=5", "t.rank5:rank=5 ranks=8\n"},
        {"SLURM_PROCID=0 SLURM_NTASKS=8", "t:rank=0 ranks=1\n"},
        {"PMIX_RANK=6", "t.rank6:rank=6\n"},
        {"LOCKSTEP_RANK=1/2 PMI_RANK=3 PMI_SIZE=4", "t.rank1:rank=1 ranks=2\n"},
        {"PMI_RANK=x PMI_SIZE=4", "t:rank=0 ranks=1\n"},
    };
    SAVE("x.npy", "i4", "()", int32_t, 3);
    FOR_EACH(launch, launches) {
        char line[512] = "";
        APPEND(line,
               "rm -f t*; export LOCKSTEP_TRACE=t %s; lockstep reduce x.npy >/dev/null;"
               "grep -Ho 'rank=.*' t*",
               launch->settings);
        expect_output(line, launch->found);
    }
}

Test(trace_files, files_of_other_runs_are_told_apart)
{
    SAVE("x.npy", "i4", "()", int32_t, 3);
    save_text("run", "for rank in $4; do LOCKSTEP_TRACE=$1 PMIX_NAMESPACE=$2 PMIX_RANK=$rank "
                     "OMPI_COMM_WORLD_SIZE=$3 OMPI_COMM_WORLD_RANK=$rank "
                     "\"$LOCKSTEP_TEST_COMMAND\" reduce x.npy; done >/dev/null");
    expect_report("sh run a one 3 '0 1 2'; sh run a two 2 '0 1'; sh run b three 2 '0 1';"
                  "lockstep diff a b",
                  0, "2 records of 2 ranks");
    expect_error("sh run a four 2 0; lockstep diff a b", 2, "a.rank1 is from another run");
    expect_error("rm a.rank1; lockstep diff a b", 2, "a has 2 ranks, and a.rank1 is missing");
    expect_error("lockstep diff b.rank1 b", 2, "b.rank1 is the file of rank 1");
    expect_report("sh run a five '' '0 1'; lockstep diff a b", 0, "2 records of 2 ranks");
}

Test(trace_files, bad_settings_are_refused)
{
    static const char *const places[] = {"3", "3/3", "-1/2", "1/2x", "/", "0/99999999999"};
    FOR_EACH(place, places) {
        setenv("LOCKSTEP_RANK", *place, 1);
        EXPECT_REFUSAL(try_tracing("t"), "LOCKSTEP_RANK");
    }
    static const char *const records[] = {"0", "x", "global", "7@", "7,8", "99999999999999999999"};
    FOR_EACH(record, records) {
        setenv("LOCKSTEP_DUMP", *record, 1);
        EXPECT_REFUSAL(try_tracing("t"), "LOCKSTEP_DUMP");
    }
    expect_output("ls", "");
    setenv("LOCKSTEP_DUMP", "7", 1);
    EXPECT_REFUSAL(mark("x"), "needs LOCKSTEP_TRACE");
}

Test(trace_files, one_that_cannot_be_started_is_an_error)
{
    EXPECT_FAILURE(try_tracing("no/t"), LKS_ERROR_UNAVAILABLE,
                   "cannot open the trace no/t: No such file or directory");
    EXPECT_FAILURE(try_tracing("."), LKS_ERROR_UNAVAILABLE, "Is a directory");
    EXPECT_FAILURE(try_tracing("/dev/full"), LKS_ERROR_UNAVAILABLE,
                   "cannot write the trace /dev/full: No space left on device");
    save_text("results", "precious");
    EXPECT_REFUSAL(try_tracing("results"), "results, which is not a trace");
    expect_text("results", "precious");
}

Test(trace_files, after_a_failed_write_every_call_fails_and_the_rest_is_readable)
{
    context = traced_context("t", NULL);
    ASSERT_OK(mark("fits"));
    struct rlimit limit;
    cr_assert(signal(SIGXFSZ, SIG_IGN) != SIG_ERR && getrlimit(RLIMIT_FSIZE, &limit) == 0);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){130, limit.rlim_max});
    int x = 1, y = 0;
    const lks_status status = lks_copy(context, LKS_SCALAR(&x), LKS_SCALAR(&y));
    setrlimit(RLIMIT_FSIZE, &limit);
    EXPECT_FAILURE(status, LKS_ERROR_UNAVAILABLE, "t: File too large");
    cr_expect(y == 0);
    EXPECT_FAILURE(mark("later"), LKS_ERROR_UNAVAILABLE, "t: File too large");
    lks_context_destroy(context);
    expect_report("lockstep diff t t", 0, "agree in 1 record.");
}

static void kill_self(int signal_number)
{
    (void)signal_number;
    (void)raise(SIGKILL);
}

static int copy_to(int *out)
{
    return mark("start") || lks_copy(context, LKS_SCALAR(&(int){1}), LKS_SCALAR(out));
}

static int die_in_a_call(void)
{
    (void)signal(SIGSEGV, kill_self);
    setenv("LOCKSTEP_TRACE", "killed", 1);
    return copy_to(mmap(NULL, 1, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
}

Test(trace_files, a_killed_run_shows_the_call_in_progress)
{
    cr_assert(run_in_child(die_in_a_call) == 128 + SIGKILL);
    context = traced_context("whole", NULL);
    cr_assert(copy_to(&(int){0}) == 0);
    lks_context_destroy(context);
    expect_report("lockstep diff killed whole", 1,
                  "at lks_copy: the outcomes differ.\n"
                  "  killed, record 2: the trace ends during the call\n"
                  "  whole, record 2: status OK\n");
    expect_report("lockstep diff killed killed", 0, "Both end during a call.");
}

static int mark_in_child(void)
{
    return mark("child");
}

Test(trace_files, forks_and_children_write_files_of_their_own)
{
    context = traced_context("t", NULL);
    ASSERT_OK(mark("before"));
    cr_assert(run_in_child(mark_in_child) == 0);
    expect_output("grep -h ^call t.pid* | cut -d' ' -f1-4; rm t.pid*",
                  "call 1 lks_checkpoint .label=child\n");
    SAVE("x.npy", "i4", "()", int32_t, 3);
    expect_output("LOCKSTEP_TRACE=t lockstep reduce x.npy; grep -c lks_reduce t.pid*", "3\n1\n");
    ASSERT_OK(mark("after"));
    lks_context_destroy(context);
    expect_output("grep ^call t | cut -d' ' -f2,4", "1 .label=before\n2 .label=after\n");
}
