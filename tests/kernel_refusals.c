/* Faults in the source of users' kernels, and in their calls. */
#include "support/kernels.h"

#include <stdlib.h>
#include <time.h>

struct bad_source {
    lks_kernel_source source;
    const char *words;
};

#define XY "T x, out T y"
#define FIELD "T x, reduce T r"

static const struct bad_source unreadable[] = {
    {{0, "", .map = ""}, "parameter 1 is missing"},
    {{0, XY ",", .map = ""}, "parameter 3 is missing"},
    {{0, "T x,\nouput T y", .map = ""}, "params, line 2: \"ouput T y\" is not"},
    {{0, "float *x, out T y", .map = ""}, "\"float *x\" is not"},
    {{0, "long double x, out T y", .map = ""}, "\"long double x\" is not"},
    {{0, "x, out T y", .map = ""}, "\"x\" is not"},
    {{0, "T x, out T x", .map = ""}, "two parameters are called x"},
    {{0, "T lks_x, out T y", .map = ""}, "the name lks_x is reserved"},
    {{0, "T T, out T y", .map = ""}, "T is both a type and a parameter"},
    {{0, "T x, argmin U y", .map = ""}, "no argument has the type U of y"},
    {{0, "T x, sum bool y", .map = ""}, "sum does not take a bool"},
    {{0, "T x", .map = ""}, "no parameter is an output"},
    {{0, "out T a123456789012345678901234567890123456789012345678901234567890123", .map = ""},
     "a name may have 63 characters"},
    {{0, FIELD, .map = ""}, "r is a field, and there is no reduce"},
    {{0, "T x, sum T s, result T r", .map = ""}, "there is no post"},
    {{0, "T x, result T r", .map = "", .post = ";"}, "nothing is reduced"},
    {{0, "T x, sum T s", .map = "", .reduce = ";"}, "there is a reduce, and no field"},
    {{0, "T x, sum T s", .map = "", .identity = ";"}, "no field"},
    {{0, XY, .map = "", .post = ";"}, "there is a post, and no reduced output"},
    {{0, XY ", acc T a", .map = "", .reduce = ";"}, "no reduced output"},
    {{0, "T x, reduce T left", .map = "", .reduce = ";"}, "left is an operand"},

    {{0, XY, .map = "y = 1;\n  y = tan(x);\ny = 2;"}, "map, line 2: tan rounds differently"},
    {{0, XY, .map = "y = 1;\r\n  y = tan(x);\r\ny = 2;"}, "\n    y = tan(x);"},
    {{0, XY, .map = "y = atan2f(x, 1);"}, "atan2f rounds differently"},
    {{0, XY, .map = "y = expl(x);"}, "expl rounds differently"},
    {{0, XY, .map = "y = rsqrt (x);"}, "rsqrt rounds differently"},
    {{0, XY, "double erf(double);", .map = "y = erf(x);"}, "preamble, line 1: erf rounds"},
    {{0, XY, "#define F(x) log10(x)", .map = "y = F(x);"}, "log10 rounds differently"},
    {{0, FIELD, .map = "", .reduce = "r = hypot(r, right.r);"}, "reduce, line 1: hypot"},
    {{0, XY, .map = "y = __expf(x);"}, "__expf is not the same on every backend"},
    {{0, XY, .map = "long double z = x;"}, "no long double"},
    {{0, XY, .map = "y = x * 0.1L;"}, "no long double"},
    {{0, XY, "#include <math.h>", .map = ""}, "no #include"},
    {{0, XY, " # pragma STDC FP_CONTRACT ON", .map = ""}, "no #pragma"},
    {{0, XY, .map = "if (x) {\ny = 1;"}, "map, line 1: this { is never closed"},
    {{0, XY, .map = "y = 1;\n}"}, "map, line 2: this } closes no {"},
    {{0, XY, .map = "y = (x];"}, "this ] closes no ["},
    {{0, XY, .map = "y = x; /* "}, "a comment does not end"},
    {{0, XY, .map = "y = 'x;\\"}, "a quotation does not end"},
    {{0, XY, .map = "y = lks_index(x);"}, "lks_index takes a plain number"},
    {{0, XY, .map = "y = lks_extent(8);"}, "from 0 to 7"},
    {{0, XY, .map = "y = lks_index"}, "lks_index takes a plain number"},
    {{0, XY, "int f(void) { return lks_index(0); }", .map = ""}, "a function cannot use lks_index"},
    {{0, "T x, sum T s", .map = "", .post = "s = lks_index(0);"}, "only map has an lks_index"},
    {{0, "raw T t, out T y", .map = "y = (&t[0])[9];"}, "a pointer into t would have no checks"},
    {{0, "raw T t, out T y", .map = "y = t[0][0][0][0][0][0][0][0][0];"}, "t has 9 subscripts"},
};

Test(kernel_refusals, create_names_the_cause_and_quotes_the_line)
{
    FOR_EACH(bad, unreadable) {
        lks_kernel_source source = bad->source;
        source.size = sizeof source;
        lks_kernel *kernel = (lks_kernel *)&source;
        cr_expect_eq(lks_kernel_create(&source, &kernel), LKS_ERROR_COMPILE, "%s", bad->words);
        cr_expect(strstr(lks_last_error(), bad->words), "\"%s\" lacks \"%s\"", lks_last_error(),
                  bad->words);
        cr_expect_null(kernel);
    }
}

Test(kernel_refusals, create_checks_its_own_arguments)
{
    lks_kernel *kernel;
    EXPECT_REFUSAL(lks_kernel_create(NULL, &kernel), "source is NULL");
    EXPECT_REFUSAL(lks_kernel_create(SOURCE(XY, .map = ""), NULL), "kernel is NULL");
    EXPECT_REFUSAL(lks_kernel_create(SOURCE(.map = ""), &kernel), "source->params is NULL");
    EXPECT_REFUSAL(lks_kernel_create(SOURCE(.params = XY), &kernel), "source->map is NULL");
    EXPECT_REFUSAL(lks_kernel_create(&(lks_kernel_source){.params = XY, .map = ""}, &kernel),
                   "source->size is 0");
    lks_kernel_destroy(NULL);

    struct {
        lks_kernel_source known;
        const char *added;
    } later = {{sizeof later, XY, .map = ""}, "x"};
    EXPECT_REFUSAL(lks_kernel_create(&later.known, &kernel), "a field that this version lacks");
    later.added = NULL;
    ASSERT_OK(lks_kernel_create(&later.known, &kernel));
    lks_kernel_destroy(kernel);

    char params[33 * 10 + 1] = "";
    for (int i = 0; i < 33; i++)
        memcpy(params + 10 * i,
               (char[]){'o', 'u', 't', ' ', 'T', ' ', (char)('a' + i / 6), (char)('a' + i % 6), ' ',
                        i < 32 ? ',' : ' '},
               10);
    EXPECT_FAILURE(lks_kernel_create(SOURCE(params, .map = ""), &kernel), LKS_ERROR_COMPILE,
                   "may have 32 parameters");
}

/* Whatever the text, the front end accepts it or says why not. The sanitizers watch the rest. */
Test(kernel_refusals, create_takes_any_jumble_of_tokens)
{
    static const char *const pieces[] = {
        "t",          "raw",  "T",          " ",        "\n",    "[",         "]",   "(",  ")",
        "{",          "}",    "#",          "define",   "\\",    "/*",        "*/",  "//", "'",
        "\"",         "&",    ",",          ";",        "1.0",   "lks_index", "out", "t[", "t[0]",
        "f(raw T g)", "g[1]", "\n#define ", "\xc3\xa9", "const", "long"};
    int accepted = 0, refused = 0;
    for (int round = 0; round < 20000; round++) {
        char text[256] = "", *end = text;
        for (int64_t count = random_below(12); count > 0; count--)
            end = stpcpy(end, RANDOM_ENTRY(pieces));
        lks_kernel *kernel;
        const lks_status status = lks_kernel_create(SOURCE(round % 3 ? "raw T t, out T y" : text,
                                                           round % 3 == 1 ? text : NULL,
                                                           .map = round % 3 == 2 ? text : ""),
                                                    &kernel);
        cr_assert(status == LKS_OK ||
                      (status == LKS_ERROR_COMPILE && strstr(lks_last_error(), ", line ")),
                  "%s: %s", text, lks_last_error());
        ++*(status == LKS_OK ? &accepted : &refused);
        lks_kernel_destroy(kernel);
    }
    cr_expect(accepted > 1000 && refused > 1000);
}

/* The preamble is `count` pieces, each between `before` and `after`, and then `last`. A piece is
 * its number, or nothing if `after` is NULL. Time in their square would be minutes. */
static lks_status create_from_many(int count, const char *before, const char *after,
                                   const char *last)
{
    char *text;
    FILE *stream = open_memstream(&text, &(size_t){0});
    cr_assert(stream);
    for (int i = 0; i < count; i++)
        (void)fprintf(stream, after ? "%s%d%s" : "%s", before, i, after);
    cr_assert(fputs(last, stream) >= 0 && fclose(stream) == 0);

    lks_kernel *kernel;
    const clock_t start = clock();
    const lks_status status = lks_kernel_create(SOURCE(XY, text, .map = ""), &kernel);
    cr_expect_lt(clock() - start, 20 * CLOCKS_PER_SEC, "%s", before);
    lks_kernel_destroy(kernel);
    free(text);
    return status;
}

Test(kernel_refusals, create_takes_time_in_proportion_to_the_source)
{
    ASSERT_OK(create_from_many(800000, "0x", "ULL, ", ""));
    ASSERT_OK(create_from_many(100000, "T f", "(T x) { tan(x); }\n", "T tan(T x) {}"));
    EXPECT_FAILURE(create_from_many(4000000, "\n", NULL, "asm"), LKS_ERROR_COMPILE,
                   "line 4000001: asm");
}

Test(kernel_refusals, create_limits_size_and_depth)
{
    ASSERT_OK(create_from_many(1 << 20, "/* 16 bytes. */\n", NULL, ""));
    EXPECT_REFUSAL(create_from_many(1 << 20, "/* 16 bytes. */\n", NULL, " "), "may have 16777216");
    EXPECT_FAILURE(create_from_many(200, "(", NULL, ""), LKS_ERROR_COMPILE, "never closed");
    EXPECT_FAILURE(create_from_many(201, "(", NULL, ""), LKS_ERROR_COMPILE, "nest over 200 deep");
}

static const struct {
    lks_kernel_source source;
    const char *place, *name, *line;
} uncompilable[] = {
    {{0, XY, .map = "y = x;\ny += nothing;\n"}, "map, line 2", "nothing", "y += nothing;"},
    {{0, XY, .map = "x = 1;"}, "map, line 1", "x", "x = 1;"},
    {{0, XY, .map = "T y = x;"}, "map, line 1", "y", "T y = x;"},
    {{0, XY, .map = "y = x +\n"}, "map, line 1", "expected", "y = x +"},
    {{0, XY, .map = "\n\ny = sqrt(z);"}, "map, line 3", "z", "y = sqrt(z);"},
    {{0, XY, .map = "y = mystery(x);"}, "map, line 1", "mystery", "y = mystery(x);"},
    {{0, XY, "#define APPLY(f) f(x)", .map = "y = APPLY(tan);"}, "line 1", "tan", "APPLY("},
    {{0, XY, "T f(T a)\n{\n    return a * b;\n}", .map = "y = f(x);"},
     "preamble, line 3",
     "b",
     "return a * b;"},
    {{0, "raw T t, out T y", .map = "t[0] = 1;"}, "map, line 1", "t", "t[0] = 1;"},
    {{0, "raw T t, out T y", .map = "y = t[0]\n + t[0.5];"}, "map, line 2", "t", "+ t[0.5];"},
    {{0, FIELD, .map = "r = x;", .reduce = "r = left.r + right.q;"},
     "reduce, line 1",
     "q",
     "right.q;"},
    {{0, "T x, sum T s", .map = "s = x;", .post = "s /= x;"}, "post, line 1", "x", "s /= x;"},
};

Test(kernel_refusals, a_compilers_error_quotes_the_users_line)
{
    FOR_EACH(bad, uncompilable) {
        lks_kernel_source source = bad->source;
        source.size = sizeof source;
        float x[] = {1}, y[] = {7};
        const lks_status status = lks_kernel_run(NULL, new_kernel(&source), 0,
                                                 ARGUMENTS(LKS_VECTOR(x, 1), LKS_VECTOR(y, 1)));
        EXPECT_FAILURE(status, LKS_ERROR_COMPILE, bad->place);
        EXPECT_FAILURE(status, LKS_ERROR_COMPILE, bad->name);
        cr_expect(strstr(lks_last_error(), bad->line), "%s", lks_last_error());
        cr_expect_eq(y[0], 7);
    }
}

Test(kernel_refusals, run_checks_types_shapes_and_axes)
{
    static float f[12], g[12];
    static double d[12];
    static int64_t words[LKS_PARTIAL_WORDS];
    const lks_kernel *add = KERNEL("T a, T b, out T c", .map = "c = a + b + lks_index(1);");
    const lks_array m = LKS_MATRIX(f, 3, 4), out = LKS_MATRIX(g, 3, 4);
#define REFUSE(kernel, axes, words, ...)                                                           \
    EXPECT_REFUSAL(lks_kernel_run(NULL, kernel, axes, ARGUMENTS(__VA_ARGS__)), words)
    REFUSE(NULL, 0, "kernel is NULL", m);
    EXPECT_REFUSAL(lks_kernel_run(NULL, add, 0, 3, NULL), "arguments is NULL");
    REFUSE(add, 0, "count is 2, and the kernel takes 3 arguments", m, m);
    REFUSE(add, 0, "b is LKS_NONE", m, LKS_NONE, out);
    REFUSE(add, 0, "b has type F64, and needs F32: T is the type of a", m, LKS_SCALAR(d), out);
    REFUSE(add, 0, "b has shape (3), which does not broadcast with the (3, 4) of a", m,
           LKS_VECTOR(f, 3), out);
    REFUSE(add, 0, "c has shape (4), and needs (3, 4)", m, m, LKS_VECTOR(g, 4));
    REFUSE(add, 0, "overlaps itself", m, m,
           broadcast_to(LKS_VECTOR(g, 4), (struct shape){2, {3, 4}}));
    REFUSE(add, 1, "the kernel has no reduced output", m, m, out);
    REFUSE(add, 0, "lks_index(1), and the arguments broadcast to rank 1", LKS_VECTOR(f, 4),
           LKS_SCALAR(f), LKS_VECTOR(g, 4));

    const lks_kernel *sum = KERNEL("float a, float b, sum float s, argmax float at", .map = "");
    const lks_array tall = broadcast_to(LKS_SCALAR(f), (struct shape){2, {(int64_t)1 << 40, 1}});
    REFUSE(sum, 3, "a has type F64, and needs F32", LKS_SCALAR(d), m, LKS_SCALAR(g),
           LKS_SCALAR(words));
    REFUSE(sum, 3, "at has type F32, and needs I64: that is what argmax gives", m, m, LKS_SCALAR(g),
           LKS_SCALAR(g + 1));
    REFUSE(sum, 4, "names axis 2", m, m, LKS_SCALAR(g), LKS_SCALAR(words));
    REFUSE(sum, 1, "s has 3 elements, and needs 4", m, m, LKS_VECTOR(g, 3), LKS_VECTOR(words, 4));
    REFUSE(sum, 3, "overlaps", m, m, lks_scalar(words, LKS_F32), LKS_SCALAR(words));
    REFUSE(sum, 3, "overflows", tall, lks_transpose(tall, 0, 1), LKS_SCALAR(g), LKS_SCALAR(words));

    REFUSE(KERNEL("T x, bit_or T y", .map = ""), 3, "bit_or takes integers, and y has type F32", m,
           LKS_SCALAR(g));
    REFUSE(KERNEL("T x, sum_partial T y", .map = ""), 0, "sum_partial takes floats",
           LKS_SCALAR(words), LKS_VECTOR(words, 72));
    REFUSE(KERNEL("T x, sum_partial T y", .map = ""), 3, "y has 71 elements, and needs 72", m,
           LKS_VECTOR(words, 71));
#undef REFUSE
}

/* Each backend has its own copy of a static variable, and one has counted further. */
Test(kernel_refusals, verify_reports_a_kernel_that_leaves_the_language)
{
    lks_context *context = new_context("verify");
    lks_context_info info = {.size = sizeof info};
    ASSERT_OK(lks_context_describe(context, &info));
    const lks_kernel *kernel = KERNEL("out int y", .map = "static int calls;\ny = calls++;");
    int32_t y = -1;
    lks_context *other = new_context(info.compared[1]);
    ASSERT_OK(lks_kernel_run(other, kernel, 0, ARGUMENTS(LKS_SCALAR(&y))));
    cr_expect_eq(y, 0);
    EXPECT_FAILURE(lks_kernel_run(context, kernel, 0, ARGUMENTS(LKS_SCALAR(&y))),
                   LKS_ERROR_MISMATCH, "y differs");
    cr_expect_eq(y, 0);
    lks_context_destroy(other);
    lks_context_destroy(context);
}
