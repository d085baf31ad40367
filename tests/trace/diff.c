/* lockstep diff. The traces that are spelled out here are of version 1, which every release reads.
 */
#include "tracing.h"

#include "support/fills.h"

#include <pthread.h>
#include <stdlib.h>

TRACE_SUITE_ON_CPU(trace_diff);

#define ONE "0000000000000001"
#define TWO "0000000000000002"

static const char sample[] =
    "lockstep-trace 1 rank=0 ranks=1\n"
    "call 1 lks_checkpoint .label=set%20up%1B @in=F32[4]:" ONE "\n"
    "done 1 OK\n"
    "call 2 lks_matmul .alpha=1 .beta=2 @a=F32[1,2]:" ONE " @b=F32[2,1]:" ONE " @c=F32[1,1]:" ONE
    "\n"
    "done 2 OK @c=F32[1,1]:" ONE "\n"
    "call 3 lks_gather @in=F32[4]:sparse @indices=I32[2]:" ONE " @out=F32[2]\n"
    "done 3 OK @out=F32[2]:" ONE "\n";

/* Compares the sample with what a script for sed makes of it. */
static void expect_diff(const char *edit, const char *options, int code, const char *part)
{
    save_text("a", sample);
    char line[512] = "";
    APPEND(line, "sed '%s' a >b; lockstep diff %s a b", edit, options);
    expect_report(line, code, part);
}

Test(trace_diff, tells_what_differs_first)
{
    expect_diff("", "", 0, "The traces agree in 3 records.\n");
    expect_diff("4s/b=F32.2,1.:" ONE "/b=F32[2,1]:" TWO "/; 5s/" ONE "/" TWO "/", "", 1,
                "The traces part at lks_matmul(alpha=1, beta=2): the inputs already differ.\n"
                "  a, record 2: b is F32[2,1] with digest " ONE "\n"
                "  b, record 2: b is F32[2,1] with digest " TWO "\n"
                "The cause lies in the program's own code.\n"
                "The last record that agrees is 1 of a, checkpoint \"set up%1B\".\n\n"
                "To see the elements, repeat each run with its settings, and compare the dumps:\n"
                "  LOCKSTEP_TRACE=a LOCKSTEP_DUMP=2\n"
                "  LOCKSTEP_TRACE=b LOCKSTEP_DUMP=2\n"
                "  lockstep compare a.2.b.npy b.2.b.npy\n");
    expect_diff("5s/" ONE "/" TWO "/", "", 1, "only the outputs differ");
    expect_diff("5s/" ONE "/" TWO "/", "", 1, "compare a.2.c.after.npy b.2.c.after.npy");
    expect_diff("7s/" ONE "/" TWO "/", "", 1, "The input in has no digest (sparse)");
    expect_diff("s/beta=2/beta=3/", "", 1, "b, record 2: lks_matmul(alpha=1, beta=3)");
    expect_diff("s/set/sit/", "", 1, "the arguments differ");
    expect_diff("2s/F32/F64/", "", 1, "b, record 1: in is F64[4]");
    expect_diff("6s/out=F32.2./out=F32[1,2]/", "", 1, "b, record 3: out is F32[1,2]\n");
    expect_diff("6s/$/ @more=U8[]:" ONE "/", "", 1, "a, record 3: more is left out");
    expect_diff("s/gather/other/", "", 1, "the calls differ");
    expect_diff("7s/OK.*/DATA/", "", 1, "b, record 3: status DATA");
    expect_diff("6s/ @.*//; 7s/OK.*/ARGUMENT/", "", 1, "b, record 3: status ARGUMENT");
    expect_diff("6,7d", "", 1, "ends early.\n  a, record 3: lks_gather\n  b: no more records\n");
    expect_report("cp b \"it's\"; sed -i 2s/F32/F64/ a; lockstep diff a \"it's\"", 1,
                  "compare a.1.in.npy 'it'\\''s.1.in.npy'\n");
}

Test(trace_diff, says_what_it_leaves_out)
{
    expect_diff("4,5d", "--checkpoints", 0,
                "Comparing only checkpoints.\nThe traces agree in 1 record.\n"
                "Left out: 2 records of a, and 1 of b.\n");
    expect_diff("4,5s/" ONE "/captured/g", "", 0, "Left out: 4 arrays without a digest");
    expect_error("sed 's/" ONE "/captured/g' a >b; lockstep diff a b", 2, "nothing was compared");
    expect_error("lockstep diff --global a a", 2, "nothing was compared");
    expect_error("head -1 a >b; lockstep diff b b", 2, "nothing was compared");
}

Test(trace_diff, passes_over_what_a_later_release_may_add)
{
    expect_diff("s/$/ time=12 more/; 3i remark 1 from=later", "", 0, "agree in 3 records");
    expect_error("sed '1s/trace 1/trace 2/' a >b; lockstep diff a b", 2,
                 "b is a trace of version 2, and this lockstep reads up to version 1");
}

Test(trace_diff, trouble_has_its_own_exit_code)
{
    save_text("a", sample);
    expect_error("lockstep diff a b", 2, "cannot read b: No such file");
    expect_error("lockstep diff a .", 2, "cannot read .: Is a directory");
    expect_error("echo text >b; lockstep diff a b", 2, "b is not a trace");
    expect_error("sed '1s/ 1 / x /' a >b; lockstep diff a b", 2, "b:1: the trace's header");
    expect_error("sed '4s/ 2 / x /' a >b; lockstep diff a b", 2, "b:4: the line is damaged");
    expect_error("sed '4s/$/ thread=-1/' a >b; lockstep diff a b", 2, "b:4: the line is damaged");
    expect_error("sed 3d a >b; lockstep diff a b", 2, "b:3: the trace is damaged");
    expect_error("sed 2d a >b; lockstep diff a b", 2, "b:2: the trace is damaged");
    expect_error("lockstep diff a a >/dev/full", 2, "cannot write to standard output");
    expect_report("export LOCKSTEP_TRACE=a LOCKSTEP_DUMP=1; lockstep diff a a && lockstep info", 0,
                  "agree");
    expect_text("a", sample);
}

/* A crash can leave zeros in a file, behind which a difference could hide. */
Test(trace_diff, refuses_a_line_that_the_library_cannot_have_written)
{
    expect_diff("s/$/\\r/", "", 0, "agree in 3 records");
    expect_diff("4s/ [.@].*//", "", 1, "b, record 2: lks_matmul\n");
    expect_error("sed '4s/$/\\x00 .k=1/' a >b; lockstep diff a b", 2,
                 "b:4: the line is damaged: it is not printable ASCII");
    expect_error("sed '4s/$/\\r .k=1/' a >b; lockstep diff a b", 2, "not printable");
    expect_error("sed '4s/mat/\\x1b[2J/' a >b; lockstep diff a b", 2, "not printable");
    expect_error("sed '6,7s/^/\\x00/' a >b; lockstep diff a b", 2, "b:6: the line is damaged");
    expect_error("sed '1s/$/ job=\\x9b/' a >b; lockstep diff a b", 2, "b:1: the trace's header");
    expect_error("sed '4s/beta/alpha/' a >b; lockstep diff b b", 2, "an operand twice");
    expect_error("sed '4s/$/ thread=4194304/' a >b; lockstep diff a b", 2, "below 2^22");

#define WITH_FIELDS(start, count)                                                                  \
    "{ cat a; echo " start " $(seq -f .k%g=1 " #count "); } >b; lockstep diff b b"
    expect_report(WITH_FIELDS("call 4 f", 128), 0, "agree in 4 records");
    expect_error(WITH_FIELDS("call 4 f", 129), 2, "b:8: the line is damaged: it has too many");
    expect_report(WITH_FIELDS("remark 4 f", 1000), 0, "agree in 3 records");
#undef WITH_FIELDS
}

Test(trace_diff, reads_a_trace_that_is_cut_at_any_byte)
{
    static const char text[] = "lockstep-trace 1 ranks=1\ncall 1 f @x=U8[]:" ONE "\ndone 1 OK\n";
    save_text("a", text);
    for (size_t length = 0; length < strlen(text); length++) {
        save_bytes("b", text, length);
        const bool called = length > (size_t)(strstr(text, "\ndone") - text);
        expect_report("lockstep diff a b", 1, called ? "ends during the call" : "no more records");
    }
}

enum { ELEMENTS_IN_ALL = 200, STEPS = 3 };

/* Deals the elements out at random, and none to rank 1. The second step has `last` for its last. */
static void run_ranks(const char *trace, int ranks, double last, int64_t last_id)
{
    int owners[ELEMENTS_IN_ALL];
    FOR_EACH(owner, owners)
        do
            *owner = (int)random_below(ranks);
        while (*owner == 1);
    for (int rank = 0; rank < ranks; rank++) {
        lks_context *context = rank_context(trace, rank, ranks);
        for (int step = 0; step < STEPS; step++) {
            double values[ELEMENTS_IN_ALL], sum;
            int64_t ids[ELEMENTS_IN_ALL], count = 0;
            for (int64_t id = 0; id < ELEMENTS_IN_ALL; id++) {
                const bool is_last = step == 1 && id == ELEMENTS_IN_ALL - 1;
                values[count] = is_last ? last : (double)(id + step);
                ids[count] = is_last ? last_id : id;
                count += owners[id] == rank;
            }
            const lks_array mine = LKS_VECTOR(values, count);
            shuffle_together(mine, LKS_VECTOR(ids, count));
            ASSERT_OK(lks_checkpoint(context, "u", mine, LKS_VECTOR(ids, count)));
            if (count > 0)
                ASSERT_OK(lks_reduce(context, LKS_SUM, mine, LKS_SCALAR(&sum)));
        }
        lks_context_destroy(context);
    }
}

Test(trace_diff, adds_up_checkpoints_with_ids)
{
    run_ranks("one", 1, 0.5, 199);
    run_ranks("eight", 8, 0.5, 199);
    run_ranks("recut", 8, 0.5, 199);
    run_ranks("three", 3, 0.5, 199);
    run_ranks("wrong", 8, 0.25, 199);
    run_ranks("twice", 3, 0.5, 198);
    expect_report("lockstep diff one eight", 0,
                  "The traces agree in 3 records of 1 rank, and 24 of 8.\n"
                  "Left out: 3 records of one, and 21 of eight.\n");
    expect_report("lockstep diff eight three", 0, "agree in 24 records of 8 ranks, and 9 of 3.");
    expect_report("lockstep diff eight recut", 1, "at lks_reduce(op=SUM): the inputs already");
    expect_report("lockstep diff --checkpoints eight recut", 0, "agree in 24 records");
    expect_report("lockstep diff --global eight recut", 0, "agree in 24 records");
    expect_report("lockstep diff --checkpoints eight wrong", 1, "wrong, 8 ranks, record global2");
    expect_report("lockstep diff one wrong", 1, "wrong, 8 ranks, record global2: in is F64[200]");
    expect_report("lockstep diff one wrong", 1,
                  "  LOCKSTEP_TRACE=wrong LOCKSTEP_DUMP=global2\n"
                  "  lockstep join one global2 -o one.global2.joined.npy\n");
    expect_report("lockstep diff one twice", 1, "The ids differ");
    expect_report("sed -i '6,$d' eight.rank1; lockstep diff one eight", 1,
                  "eight, rank 1: no more records");
}

/* A rank makes `own` local calls, and then a collective one. Call `wrong` has another input, and
 * the collective one gives `result`. */
static void save_rank(const char *trace, int rank, int ranks, int own, int wrong, int result)
{
    char path[32] = "", text[2048] = "";
    APPEND(path, rank > 0 ? "%s.rank%d" : "%s", trace, rank);
    APPEND(text, "lockstep-trace 1 rank=%d ranks=%d\n", rank, ranks);
    for (int i = 1; i <= own; i++)
        APPEND(text, "call %d lks_copy @in=U8[]:%016d\ndone %d OK\n", i, i == wrong, i);
    APPEND(text,
           "call %d lks_mpi_reduce global=1 scope=replicated .op=SUM @in=U8[%d]:%016d @out=U8[]\n"
           "done %d OK @out=U8[]:%016d\n",
           own + 1, 6 / ranks, own + 1 == wrong, own + 1, result);
    save_text(path, text);
}

Test(trace_diff, finds_the_earliest_parting_over_all_ranks)
{
    for (int rank = 0; rank < 3; rank++) {
        save_rank("a", rank, 3, 4 * rank, 0, 0);
        save_rank("b", rank, 3, 4 * rank, (int[]){0, 3, 2}[rank], 1);
        save_rank("c", rank, 3, 4 * rank, (int[]){0, 0, 9}[rank], 1);
        save_rank("d", rank, 3, 4 * rank, 0, rank == 2);
    }
    expect_report("lockstep diff a b", 1, "  b, rank 2, record 2: in is");
    expect_report("lockstep diff a b", 1, "DUMP=2@2\n  lockstep compare a.rank2.2.in.npy b.rank2");
    expect_report("lockstep diff a c", 1, "the inputs already differ.\n  a, rank 2, record 9");

    save_rank("one", 0, 1, 1, 0, 0);
    expect_report("lockstep diff one a", 0, "agree in 1 record of 1 rank, and 3 of 3.");
    expect_report("lockstep diff one d", 1,
                  "the outputs differ.\n  one, record 2: out is U8[] with digest 0000000000000000\n"
                  "  d, rank 2, record 9:");
    expect_error("lockstep diff --checkpoints one a", 2, "nothing was compared");
}

struct worker {
    const char *name;
    int last;
};

static void *work(void *argument)
{
    const struct worker *worker = argument;
    for (int step = 0; step < 50; step++)
        if (lks_checkpoint(NULL, worker->name, LKS_SCALAR(step < 49 ? &step : &worker->last),
                           LKS_NONE) != LKS_OK)
            return argument;
    return NULL;
}

/* Side by side, or else one after the other. */
static void run_workers(const char *trace, struct worker workers[3], bool together)
{
    pthread_t threads[3];
    setenv("LOCKSTEP_TRACE", trace, 1);
    for (int started = 0, joined = 0; joined < 3;) {
        void *failure = NULL;
        if (started < 3 && (together || started == joined)) {
            cr_assert(pthread_create(&threads[started], NULL, work, &workers[started]) == 0);
            started++;
        } else {
            cr_assert(pthread_join(threads[joined++], &failure) == 0 && !failure);
        }
    }
    unsetenv("LOCKSTEP_TRACE");
}

Test(trace_diff, pairs_threads_by_their_records)
{
    run_workers("a", (struct worker[]){{"x", 1}, {"x", 2}, {"y", 3}}, false);
    run_workers("b", (struct worker[]){{"y", 3}, {"x", 2}, {"x", 1}}, true);
    run_workers("c", (struct worker[]){{"y", 4}, {"x", 2}, {"x", 1}}, false);
    expect_report("lockstep diff a b", 0, "agree in 150 records");
    expect_report("lockstep diff a c", 1, "compare a.thread2.50.in.npy c.50.in.npy");
    expect_report("grep -v thread=2 a >d; lockstep diff d a", 1, "a, thread 2, record 1: check");
}

/* All threads start a call before any ends it. Each has an argument of its own. */
static void save_crowd(const char *path, int threads, int spacing, bool reversed)
{
    FILE *file = fopen(path, "w");
    cr_assert(file);
    (void)fputs("lockstep-trace 1 ranks=1\n", file);
    for (int i = 0; i < threads; i++)
        (void)fprintf(file, "call 1 f thread=%d .k=%d\n", i * spacing,
                      reversed ? threads - 1 - i : i);
    for (int i = 0; i < threads; i++)
        (void)fprintf(file, "done 1 OK thread=%d\n", i * spacing);
    cr_assert(fclose(file) == 0);
}

/* Time in the square of the threads, or of their numbers, would be minutes at least. */
Test(trace_diff, takes_many_threads_with_any_numbers)
{
    save_crowd("a", 50000, 1, false);
    save_crowd("b", 50000, 64, true);
    expect_report("ulimit -t 30; lockstep diff a b", 0, "agree in 50000 records.\n");
    expect_report("ulimit -t 30; sed -i '$s/OK/DATA/' b; lockstep diff a b", 1,
                  "  a, record 1: status OK\n  b, thread 3199936, record 1: status DATA\n");

    save_crowd("a", 2, (1 << 22) - 1, false);
    expect_report("ulimit -t 30; sed 2s/f/g/ a >b; lockstep diff a b", 1, "b, record 1: g(k=0)");
    expect_error("lockstep join a global1 --thread 1", 1, "a has no thread 1");
    expect_error("lockstep join a global1 --thread 4194303", 1, "a has no checkpoint");
}
