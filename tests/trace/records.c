/* What a record holds, what it must not depend on, and that the program notices nothing. */
#include "tracing.h"

#include "support/faults.h"
#include "support/kernels.h"
#include "support/reference.h"
#include "support/spy.h"

#include <errno.h>
#include <fenv.h>
#include <math.h>
#include <stdlib.h>

TRACE_SUITE(trace_records);

#define DIGEST_OF(view) reference_digest(view, LKS_NONE)

Test(trace_records, hold_arguments_and_the_digests_from_before_and_after)
{
    lks_context *context = traced_context("t", NULL);
    float x[] = {3, 1, 4, 1, 5, 9};
    int32_t ids[] = {10, 11, 12, 20, 21, 22};
    const lks_array matrix = LKS_MATRIX(x, 2, 3), named = LKS_VECTOR(ids, 6);
    const uint64_t before = DIGEST_OF(matrix);
    ASSERT_OK(lks_scan_axis(context, LKS_MAX, LKS_EXCLUSIVE, matrix, 1, matrix));
    ASSERT_OK(lks_checkpoint(context, "100% done\n", matrix, named));
    EXPECT_REFUSAL(lks_reduce(context, (lks_op)99, matrix, LKS_SCALAR(x)), "99");
    ASSERT_OK(lks_checkpoint(context, "", LKS_VECTOR(x, 0), LKS_NONE));
    lks_context_destroy(context);

    char expected[1024] = "";
    APPEND(expected,
           "lockstep-trace 1 rank=0 ranks=1\n"
           "call 1 lks_scan_axis .op=MAX .kind=EXCLUSIVE .axis=1 @in=F32[2,3]:%016" PRIx64
           " @out=F32[2,3]\n"
           "done 1 OK @out=F32[2,3]:%016" PRIx64 "\n"
           "call 2 lks_checkpoint global=1 scope=summed .label=100%%25%%20done%%0A"
           " @in=F32[2,3]:%016" PRIx64 " @ids=I32[6]:%016" PRIx64 "\n"
           "done 2 OK\n"
           "call 3 lks_reduce .op=99\n"
           "done 3 ARGUMENT\n"
           "call 4 lks_checkpoint .label= @in=F32[0]\n"
           "done 4 OK\n",
           before, DIGEST_OF(matrix), reference_digest(matrix, named),
           reference_digest(named, named));
    expect_text("t", expected);
}

Test(trace_records, follow_the_origin_of_ids_and_offsets)
{
    lks_context *context = traced_context("t", NULL);
    ASSERT_OK(lks_context_set_origin(context, 1, NULL));
    const float x[] = {3, 1, 4, 1, 5};
    const int32_t ids[] = {1, 2, 3, 4, 5}, offsets[] = {2, 5};
    int64_t place;
    ASSERT_OK(lks_checkpoint(context, "x", LKS_VECTOR(x, 5), LKS_VECTOR(ids, 5)));
    ASSERT_OK(lks_reduce_segments(context, LKS_ARGMAX, LKS_VECTOR(x, 5), LKS_VECTOR(offsets, 2),
                                  LKS_SCALAR(&place)));
    cr_expect_eq(place, 2);
    lks_context_destroy(context);

    char whole[64] = "", covered[64] = "";
    APPEND(whole, ".label=x @in=F32[5]:%016" PRIx64, DIGEST_OF(LKS_VECTOR(x, 5)));
    APPEND(covered, "@in=F32[3]:%016" PRIx64, DIGEST_OF(LKS_VECTOR(x + 1, 3)));
    expect_in_text("t", whole);
    expect_in_text("t", covered);
}

Test(trace_records, name_every_scalar_argument)
{
    lks_context *context = traced_context("t", NULL);
    double x[] = {1, 2}, y[2] = {0};
    int64_t keys[] = {0, 2}, counts[2];
    const lks_array in = LKS_VECTOR(x, 2), out = LKS_VECTOR(y, 2), one = LKS_VECTOR(y, 1);
    const lks_array offsets = LKS_VECTOR(keys, 2), bins = LKS_VECTOR(counts, 2);
    ASSERT_OK(lks_reduce_axes(context, LKS_PROD, in, 1, one));
    ASSERT_OK(lks_dot(context, LKS_SUM_EXACT, in, in, one));
    ASSERT_OK(lks_reduce_segments(context, LKS_MIN, in, offsets, one));
    ASSERT_OK(lks_scan_segments(context, LKS_SUM, LKS_INCLUSIVE, in, offsets, out));
    ASSERT_OK(lks_histogram(context, in, LKS_NONE, -0.5, 0.1, bins));
    ASSERT_OK(lks_split(context, 3, 2, offsets, LKS_NONE, bins, LKS_NONE, LKS_NONE));
    ASSERT_OK(lks_sort(context, LKS_DESCENDING, in, LKS_NONE, out, LKS_NONE));
    ASSERT_OK(lks_top_k(context, LKS_ASCENDING, in, one, LKS_NONE));
    ASSERT_OK(lks_matmul(context, -NAN, LKS_MATRIX(x, 1, 2), LKS_MATRIX(x, 2, 1), 2,
                         LKS_MATRIX(y, 1, 1)));
    lks_context_destroy(context);
    static const char *const calls[] = {
        "lks_reduce_axes .op=PROD .axes=1 @",
        "lks_dot .op=SUM_EXACT @",
        "lks_reduce_segments .op=MIN @",
        "lks_scan_segments .op=SUM .kind=INCLUSIVE @",
        "lks_histogram .lo=-0.5 .hi=0.10000000000000001 @",
        "lks_split .first_bit=3 .bits=2 @",
        "lks_sort .order=DESCENDING @",
        "lks_top_k .order=ASCENDING @",
        "lks_matmul .alpha=nan .beta=2 @",
    };
    FOR_EACH(call, calls)
        expect_in_text("t", *call);
}

Test(trace_records, know_a_kernel_by_its_source)
{
    static const char source[] = "raw T table, T x, inout T y\0\0y += x * table[1];\0\0\0";
    lks_context *context = traced_context("t", NULL);
    double table[] = {5, 2}, x[] = {1, 2}, y[] = {10, 20};
    const uint64_t before = DIGEST_OF(LKS_VECTOR(y, 2));
    ASSERT_OK(lks_kernel_run(context, KERNEL(.params = source, .map = "y += x * table[1];"), 0,
                             ARGUMENTS(LKS_VECTOR(table, 2), LKS_VECTOR(x, 2), LKS_VECTOR(y, 2))));
    lks_context_destroy(context);
    EXPECT_ELEMENTS(y, 12, 24);

    char expected[512] = "";
    APPEND(expected,
           ".kernel=%016" PRIx64 " .axes=0 @table=F64[2]:sparse @x=F64[2]:%016" PRIx64
           " @y=F64[2]:%016" PRIx64 "\ndone 1 OK @y=F64[2]:%016" PRIx64 "\n",
           DIGEST_OF(lks_vector(source, LKS_U8, sizeof source)), DIGEST_OF(LKS_VECTOR(x, 2)),
           before, DIGEST_OF(LKS_VECTOR(y, 2)));
    expect_in_text("t", expected);
}

/* The second call also finds other bytes in its outputs, and may leave some as they are. */
Test(trace_records, depend_on_neither_backend_nor_threads_nor_layout_nor_memory)
{
    lks_context *plain = traced_context("plain", "cpu:portable");
    lks_context *other = traced_context("other", NULL);
    FOR_EACH_PRIMITIVE(primitive)
        for (int round = 0; round < 12; round++) {
            struct trial trial =
                round > 0 ? wild_trial(primitive) : random_trial(primitive, 100000);
            trial.context = plain;
            place_all(&trial, HOST);
            solve(&trial);
            check_solved(&trial);

            trial.context = other;
            for (int i = 0; i < OPERANDS; i++) {
                lks_array *view = &trial.operands[i];
                if (view->type && i >= OUT && !(primitive == MATMUL && trial.beta != 0)) {
                    *view = new_copy(*view, DENSE);
                    fill_with_bits(*view);
                }
                *view = new_copy(*view, (enum layout)random_below(LAYOUTS));
                if (uses_gpu())
                    trial.memory[i] = (enum memory)(HOST + random_below(MEMORIES - HOST));
            }
            check(trial);
        }
    lks_context_destroy(plain);
    lks_context_destroy(other);
    expect_same_texts("other", "plain");
    expect_report("lockstep diff plain other", 0, "The traces agree in 252 records.\n");
}

static void call_among_junk(const char *trace, double junk)
{
    lks_context *context = traced_context(trace, NULL);
    double x[] = {junk, 1, 2, junk}, y[] = {junk, junk, junk, junk}, c = junk, kept = 3;
    int32_t offsets[] = {1, 2, 3}, mask[] = {0, 1, 1, 0}, bad[] = {1, 4};
    const lks_array in = LKS_VECTOR(x, 4), out = LKS_VECTOR(y, 4), two = LKS_VECTOR(y, 2);
    ASSERT_OK(lks_scan_segments(context, LKS_SUM, LKS_INCLUSIVE, in, LKS_VECTOR(offsets, 3), out));
    ASSERT_OK(lks_select(context, in, LKS_VECTOR(mask, 4), out, LKS_NONE));
    ASSERT_OK(lks_reduce_segments(context, LKS_SUM, in, LKS_VECTOR(offsets, 3), two));
    ASSERT_OK(lks_gather(context, in, LKS_VECTOR(offsets, 2), two));
    ASSERT_OK(
        lks_matmul(context, 1, LKS_MATRIX(y, 1, 2), LKS_MATRIX(y, 2, 1), 0, LKS_MATRIX(&c, 1, 1)));
    ASSERT_OK(lks_matmul(context, 0, LKS_MATRIX(x, 1, 4), LKS_MATRIX(x, 4, 1), 2,
                         LKS_MATRIX(&kept, 1, 1)));
    ASSERT_OK(lks_sort(context, LKS_ASCENDING, two, LKS_VECTOR(x, 2), two, LKS_NONE));
    ASSERT_OK(lks_top_k(context, LKS_ASCENDING, in, LKS_VECTOR(y, 0), LKS_NONE));
    EXPECT_FAILURE(lks_gather(context, in, LKS_VECTOR(bad, 2), LKS_VECTOR(y + 2, 2)),
                   LKS_ERROR_DATA, "4");
    lks_context_destroy(context);
}

Test(trace_records, hold_nothing_that_the_call_leaves_alone)
{
    call_among_junk("a", 7);
    call_among_junk("b", -1e300);
    expect_same_texts("a", "b");

    char selected[64] = "";
    APPEND(selected, "done 2 OK @out=F64[2]:%016" PRIx64 "\n",
           DIGEST_OF(LKS_VECTOR(((double[]){1, 2}), 2)));
    expect_in_text("a", selected);
    expect_in_text("a", "done 9 DATA\n");
}

/* These are cut into pieces, and the ids at other places than the elements. */
Test(trace_records, digest_large_views_without_a_whole_copy)
{
    enum { ROWS = 2063, COLUMNS = 2069 };
    lks_array in = new_vector(LKS_U8, ROWS + 2 * COLUMNS);
    lks_array ids = new_vector(LKS_I32, ROWS + 2 * COLUMNS);
    fill_with_bits(in);
    fill_with_bits(ids);
    in = (lks_array){in.data, in.type, 2, {ROWS, COLUMNS}, {1, 2}};
    ids = (lks_array){ids.data, ids.type, 2, {COLUMNS, ROWS}, {2, 1}};
    lks_context *cpu = new_context("cpu"), *context = traced_context("t", NULL);
    uint64_t plain = 0, named = 0;
    ASSERT_OK(lks_digest(cpu, in, LKS_NONE, LKS_SCALAR(&plain)));
    ASSERT_OK(lks_digest(cpu, in, ids, LKS_SCALAR(&named)));

    char *mirror = load_mirror(uses_gpu() ? DEVICE : HOST);
    ASSERT_OK(lks_checkpoint(context, "plain", in_mirror(mirror, in), LKS_NONE));
    ASSERT_OK(lks_checkpoint(context, "named", in_mirror(mirror, in), in_mirror(mirror, ids)));
    char expected[2][64] = {"", ""};
    APPEND(expected[0], "plain @in=U8[2063,2069]:%016" PRIx64, plain);
    APPEND(expected[1], "named @in=U8[2063,2069]:%016" PRIx64, named);
    FOR_EACH(part, expected)
        expect_in_text("t", *part);

    double value = 5, taken = 0;
    const lks_array vast = {&value, LKS_F64, 1, {(int64_t)1 << 50}, {0}};
    lks_context *on_cpu = traced_context("t", "cpu");
    ASSERT_OK(lks_gather(on_cpu, vast, LKS_VECTOR(&(int){9}, 1), LKS_SCALAR(&taken)));
    cr_expect(taken == 5);
    lks_context_destroy(on_cpu);
    lks_context_destroy(context);
    lks_context_destroy(cpu);
}

Test(trace_records, leave_bad_data_to_the_call)
{
    lks_context *context = traced_context("t", NULL);
    FOR_EACH(primitive, checking_primitives)
        for (int round = 0; round < 5; round++) {
            struct trial trial = faulty_trial(*primitive, 100);
            trial.context = context;
            check_fault(trial);
        }
    lks_context_destroy(context);
    expect_output("grep -c '^done [0-9]* DATA$' t", "25\n");
}

Test(trace_records, leave_the_message_errno_and_the_float_mode_alone)
{
    float x[] = {1, 2, 3, 4}, sum = 0;
    const lks_array spaced = lks_slice(LKS_VECTOR(x, 4), 0, 0, 4, 2);
    lks_slice(spaced, 5, 0, 0, 1);
    char *message = strdup(lks_last_error());
    fesetround(FE_UPWARD);
    feclearexcept(FE_ALL_EXCEPT);

    lks_context *context = traced_context("t", "cpu");
    spy_on(context->cpu);
    spy.takes_left = 0;
    errno = EDOM;
    const lks_status of_checkpoint = lks_checkpoint(context, "x", spaced, LKS_NONE);
    cr_expect(of_checkpoint == LKS_OK && errno == EDOM);
    spy.takes_left = -1;
    ASSERT_OK(lks_matmul(context, 0.1, LKS_MATRIX(x, 1, 1), LKS_MATRIX(x, 1, 1), 0,
                         LKS_MATRIX(&sum, 1, 1)));
    cr_expect(fegetround() == FE_UPWARD && !fetestexcept(FE_ALL_EXCEPT));
    cr_expect(message[0] && strcmp(lks_last_error(), message) == 0, "%s", lks_last_error());
    expect_in_text("t", "@in=F32[2]:failed\n");
    expect_in_text("t", ".alpha=0.10000000149011612 ");
    free(message);
    lks_context_destroy(context);
}

Test(trace_records, checkpoints_are_checked_only_if_traced)
{
    float x[2] = {0};
    const lks_array in = LKS_VECTOR(x, 2);
    ASSERT_OK(lks_checkpoint(NULL, "x", in, LKS_NONE));
    ASSERT_OK(lks_checkpoint(NULL, NULL, LKS_NONE, in));
    expect_output("ls", "");

    lks_context *context = traced_context("t", NULL);
    EXPECT_REFUSAL(lks_checkpoint(context, NULL, in, LKS_NONE), "lks_checkpoint: label is NULL");
    EXPECT_REFUSAL(lks_checkpoint(context, "x", LKS_NONE, LKS_NONE), "in");
    EXPECT_REFUSAL(lks_checkpoint(context, "x", in, in), "ids has type F32");
    EXPECT_REFUSAL(lks_checkpoint(context, "x", in, LKS_VECTOR(&(int){0}, 1)), "ids has 1");
    lks_context_destroy(context);
}

static void expect_label(const char **line, const char *label)
{
    const char *at = strstr(*line, ".label=") + strlen(".label=");
    for (; *label; label++) {
        const bool escaped = *at == '%';
        const long byte = escaped ? strtol((char[]){at[1], at[2], 0}, NULL, 16) : *at;
        cr_assert(*at > ' ' && *at <= '~' && byte == (unsigned char)*label);
        at += escaped ? 3 : 1;
    }
    cr_assert(strncmp(at, " @in=", 5) == 0);
    *line = at;
}

Test(trace_records, keep_any_label)
{
    enum { LONGEST = 1 << 17, LABELS = 18 };
    static char labels[LABELS][LONGEST + 1];
    lks_context *context = traced_context("t", "cpu");
    for (int i = 0; i < LABELS; i++) {
        for (int byte = 0; byte < 1 << i; byte++)
            labels[i][byte] = (char)(1 + random_below(255));
        ASSERT_OK(lks_checkpoint(context, labels[i], LKS_SCALAR(&i), LKS_NONE));
    }
    lks_context_destroy(context);
    char *text = read_text("t");
    const char *line = text;
    FOR_EACH(label, labels)
        expect_label(&line, *label);
    free(text);
    expect_report("lockstep diff t t", 0, "agree in 18 records");
}
