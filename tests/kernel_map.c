/* Users' kernels that reduce nothing: shapes, strides, aliasing and arithmetic. */
#include "support/kernels.h"

#include <fenv.h>
#include <math.h>

static double at(const lks_array *view, int64_t position)
{
    return get_real(view, offset_of(view, position));
}

static const lks_kernel *axpy(void)
{
    static const lks_kernel *kernel;
    return kernel ? kernel : (kernel = KERNEL("T a, T x, T y, out T z", .map = "z = a * x + y;"));
}

/* In F32, where a double holds the product exactly and rounds the sum harmlessly. */
static struct kernel_trial axpy_trial(lks_array a, lks_array x, lks_array y, lks_array z)
{
    struct kernel_trial trial = {.kernel = axpy()};
    add_input(&trial, a);
    add_input(&trial, x);
    add_input(&trial, y);
    const lks_array expected = add_output(&trial, z);
    struct shape shape = {.rank = z.rank};
    memcpy(shape.extents, z.shape, sizeof z.shape);
    x = broadcast_to(x, shape);
    y = broadcast_to(y, shape);
    for (int64_t i = 0; i < size_of(&z); i++) {
        const float product = (float)(at(&a, 0) * at(&x, i)), sum = (float)(product + at(&y, i));
        set_real(&expected, i, isnan(sum) ? NAN : sum);
    }
    return trial;
}

static lks_array reals(int64_t n)
{
    const lks_array x = new_vector(LKS_F32, n);
    fill_with_reals(x);
    return x;
}

static const float factor = -1.7F;

Test(kernel_map, takes_every_size_and_writes_one_nan)
{
    FOR_EACH_SIZE(n, 18) {
        const lks_array x = reals(n);
        sprinkle_special_floats(x, 20);
        const struct kernel_trial trial =
            axpy_trial(LKS_SCALAR(&factor), x, reals(n), new_vector(LKS_F32, n));
        check_kernel(&trial);
    }
}

Test(kernel_map, broadcasts_any_layouts)
{
    for (int round = 0; round < 300; round++) {
        const struct shape shape = random_shape(round % 10 ? 11 : 17);
        const lks_array a = random_array(LKS_SUM, LKS_F32, (struct shape){0});
        const lks_array x = random_array(LKS_SUM, LKS_F32, random_narrowing(shape));
        const lks_array y =
            random_array(LKS_SUM, LKS_F32, round % 2 ? shape : random_narrowing(shape));
        const struct kernel_trial trial =
            axpy_trial(a, x, y, random_array(LKS_SUM, LKS_F32, shape));
        check_kernel(&trial);
    }
}

Test(kernel_map, reads_every_input_before_it_writes)
{
    for (int64_t n = 5; n < 200000; n *= 11)
        for (int overlap = 0; overlap < 5; overlap++) {
            const lks_array all = reals(n + 1), z = part_of(&all, 0, n);
            const lks_array inputs[] = {z, part_of(&all, 1, n), lks_slice(z, 0, n - 1, -1, -1),
                                        part_of(&all, 0, 1), z};
            const lks_array a = overlap == 4 ? lks_scalar(z.data, LKS_F32) : LKS_SCALAR(&factor);
            const struct kernel_trial trial = axpy_trial(a, inputs[overlap], z, z);
            check_kernel(&trial);
        }
    /* A row that starts where the matrix does is not in place. */
    const lks_array matrix = lks_matrix(reals(6000).data, LKS_F32, 3, 2000);
    const struct kernel_trial trial =
        axpy_trial(LKS_SCALAR(&factor), part_of(&matrix, 0, 2000), matrix, matrix);
    check_kernel(&trial);
}

Test(kernel_map, swaps_two_arrays_in_place)
{
    struct kernel_trial trial = {.kernel =
                                     KERNEL("T x, T y, out T p, out T q", .map = "p = y; q = x;")};
    const lks_array x = reals(5001), y = reals(5001);
    add_input(&trial, x);
    add_input(&trial, y);
    const lks_array p = add_output(&trial, x), q = add_output(&trial, y);
    copy_elements(&y, &p);
    copy_elements(&x, &q);
    check_kernel(&trial);
}

Test(kernel_map, knows_each_position_and_extent)
{
    const lks_kernel *kernel =
        KERNEL("inout int64_t code, out uint8_t last",
               .map = "code += (lks_index(0) * 1000 + lks_index(1)) * 1000 + lks_index(3);\n"
                      "last = lks_index(3) == lks_extent(3) - 1;");
    for (int round = 0; round < 100; round++) {
        struct shape shape = {4, {0}};
        for (int axis = 0; axis < 4; axis++)
            shape.extents[axis] = 1 + random_below(axis == round % 4 ? 300 : 6);
        struct kernel_trial trial = {.kernel = kernel};
        const lks_array code = add_output(&trial, random_array(LKS_SUM, LKS_I64, shape));
        const lks_array last = add_output(&trial, random_array(LKS_SUM, LKS_U8, shape));
        const int64_t *n = shape.extents;
        for (int64_t i = 0; i < size_of(&code); i++) {
            const uint64_t added =
                (i / n[3] / n[2] / n[1] * 1000 + i / n[3] / n[2] % n[1]) * 1000 + i % n[3];
            set_bits(&code, i, get_bits(&code, i) / 2 + added);
            set_bits(&last, i, i % n[3] == n[3] - 1);
            const int64_t offset = offset_of(&trial.arguments[0], i);
            set_bits(&trial.arguments[0], offset, get_bits(&code, i) - added);
        }
        check_kernel(&trial);
    }
}

/* Each type as a scalar, as an input and as an output, and C's own names for them. */
Test(kernel_map, takes_every_type_and_the_most_parameters)
{
    struct kernel_trial trial = {
        .kernel = KERNEL(
            "signed char a0, unsigned char a1, short a2, unsigned short int a3, int a4, unsigned "
            "a5,"
            "long long a6, size_t a7, const float a8, double a9,"
            "A b0, B b1, C b2, D b3, E b4, F b5, G b6, H b7, I b8, J b9,"
            "out int8_t c0, out uint8_t c1, out int16_t c2, out uint16_t c3, out int32_t c4,"
            "out uint32_t c5, out int64_t c6, out uint64_t c7, out I c8, out J c9,"
            "bool mask, out bool copy",
            "#define PICK(i) c##i = mask ? a##i : b##i;",
            "PICK(0) PICK(1) PICK(2) PICK(3) PICK(4) PICK(5) PICK(6) PICK(7) PICK(8) PICK(9)\n"
            "copy = 256 * mask")};
    const struct shape shape = {2, {37, 129}};
    const lks_array mask = new_array(LKS_U8, 2, shape.extents, DENSE);
    fill_mask(mask, 0.5);
    for (int scalars = 1; scalars >= 0; scalars--)
        FOR_EACH_TYPE(type) {
            const lks_array dense = new_array(type, scalars ? 0 : 2, shape.extents, DENSE);
            (is_float(type) ? fill_with_reals : fill_with_bits)(dense);
            add_input(&trial, scalars && type % 2
                                  ? new_unmirrored_copy(dense)
                                  : new_copy(dense, (enum layout)random_below(LAYOUTS)));
        }
    FOR_EACH_TYPE(type) {
        const lks_array expected = add_output(&trial, random_array(LKS_SUM, type, shape));
        const lks_array *a = &trial.arguments[type - 1], *b = a + LKS_F64;
        for (int64_t i = 0; i < size_of(&mask); i++)
            set_bits(&expected, i,
                     get_bits(&mask, i) ? get_bits(a, 0) : get_bits(b, offset_of(b, i)));
    }
    add_input(&trial, mask);
    const lks_array copy = add_output(&trial, random_array(LKS_SUM, LKS_U8, shape));
    for (int64_t i = 0; i < size_of(&mask); i++)
        set_bits(&copy, i, get_bits(&mask, i) != 0);
    trial.memory = uses_gpu() && random_below(2) ? HOST : NATIVE;
    check_kernel(&trial);
}

/* Compilers know the pattern of a complex product, and some fuse it against orders. */
Test(kernel_map, fuses_nothing)
{
    enum { N = 1000, PAIRS = 20 };
    struct kernel_trial trial = {
        .kernel = KERNEL("double x, double y, out double u, out double v",
                         "typedef struct { double re, im; } pair;\n"
                         "pair times(pair a, pair b)\n"
                         "{\n"
                         "    pair c = {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};\n"
                         "    return c;\n"
                         "}",
                         "pair z[20], w[20], p[20];\n"
                         "for (int i = 0; i < 20; i++) {\n"
                         "    z[i].re = x + i, z[i].im = y - i;\n"
                         "    w[i].re = y * i, w[i].im = x * i;\n"
                         "}\n"
                         "for (int i = 0; i < 20; i++)\n"
                         "    p[i] = times(z[i], w[i]);\n"
                         "pair q = times(p[1 + lks_index(0) % 19], z[0]);\n"
                         "u = q.re, v = q.im;")};
    const lks_array x = new_vector(LKS_F64, N), y = new_vector(LKS_F64, N);
    for (int i = 0; i < N; i++) {
        set_real(&x, i, random_fraction());
        set_real(&y, i, random_fraction());
    }
    add_input(&trial, x);
    add_input(&trial, y);
    const lks_array u = add_output(&trial, new_vector(LKS_F64, N)),
                    v = add_output(&trial, new_vector(LKS_F64, N));
    for (int i = 0; i < N; i++) {
        const double a = at(&x, i), b = at(&y, i), k = 1 + i % (PAIRS - 1);
        const volatile double re = (a + k) * (b * k) - (b - k) * (a * k),
                              im = (a + k) * (a * k) + (b - k) * (b * k);
        set_real(&u, i, re * a - im * b);
        set_real(&v, i, re * b + im * a);
    }
    check_kernel(&trial);
}

/* The compiler is started in that mode too. */
Test(kernel_map, keeps_subnormals_whatever_the_callers_mode)
{
    const lks_kernel *kernel = KERNEL("float x, out float half, out float third",
                                      .map = "half = x * 0.5f; third = 1 / 3.0f + x;");
    const float x[] = {0x1p-148F, 0x1p-126F, 0x3p-149F};
    float half[3], third[3];
    fesetround(FE_DOWNWARD);
    const lks_status status = lks_kernel_run(
        NULL, kernel, 0, ARGUMENTS(LKS_VECTOR(x, 3), LKS_VECTOR(half, 3), LKS_VECTOR(third, 3)));
    cr_expect_eq(fegetround(), FE_DOWNWARD);
    fesetround(FE_TONEAREST);
    ASSERT_OK(status);
    EXPECT_ELEMENTS(half, 0x1p-149F, 0x1p-127F, 0x2p-149F);
    EXPECT_ELEMENTS(third, 0x1.555556p-2F, 0x1.555556p-2F, 0x1.555556p-2F);
}

Test(kernel_map, lets_users_have_any_name_that_c_does)
{
    const lks_kernel *kernel = KERNEL("int new, int y0, out int max, out double class",
                                      "#define n 3\n"
                                      "#define i 4\n"
                                      "#define slots 5 // a comment with a { and a '\n"
                                      "#define min(a, b) (a - b)\r\n"
                                      "static const int table[] = {n, i, \\\n slots};\n"
                                      "enum { identity = 7 };\n"
                                      "inline int index(int combine) { return table[combine]; }\n"
                                      "double tanh(double x) { return x + identity; }\n"
                                      "double floor(double x) { return -x; }",
                                      "if (new < 0)\n"
                                      "    return;\n"
                                      "int call = index(new), values = min(y0, 1);\n"
                                      "max = max(call, values); /* tan(x) */\n"
                                      "class = tanh(new) + floor(0.5) + sizeof \"tan(\"");
    const int32_t which[] = {0, -1, 2}, other[] = {9, 9, 2};
    int32_t largest[3];
    double sum[3];
    ASSERT_OK(lks_kernel_run(NULL, kernel, 0,
                             ARGUMENTS(LKS_VECTOR(which, 3), LKS_VECTOR(other, 3),
                                       LKS_VECTOR(largest, 3), LKS_VECTOR(sum, 3))));
    EXPECT_ELEMENTS(largest, 8, 0, 5);
    EXPECT_ELEMENTS(sum, 11.5, 0, 13.5);
}

Test(kernel_map_heavy, passes_2_to_the_32_elements)
{
    require_heavy();
    const lks_kernel *mark = KERNEL("out uint8_t x", .map = "x = lks_index(0) % 4294967295 == 2;");
    const lks_kernel *find = KERNEL("uint8_t x, sum int64_t places, argmax int64_t last",
                                    .map = "places = last = x * lks_index(0);");
    const int64_t n = ((int64_t)1 << 32) + 5;
    void *data;
    int64_t places, last;
    ASSERT_OK(lks_alloc(NULL, (size_t)n, &data));
    const lks_array x = lks_vector(data, LKS_U8, n);
    ASSERT_OK(lks_kernel_run(NULL, mark, 0, 1, &x));
    ASSERT_OK(lks_kernel_run(NULL, find, 1, ARGUMENTS(x, LKS_SCALAR(&places), LKS_SCALAR(&last))));
    cr_expect_eq(last, n - 4);
    cr_expect_eq(places, n - 2);

    /* Rows too far apart for offsets of 32 bits. */
    lks_array columns = lks_matrix(data, LKS_U8, 2, 3);
    columns.stride[0] = n - 5;
    ASSERT_OK(
        lks_kernel_run(NULL, find, 3, ARGUMENTS(columns, LKS_SCALAR(&places), LKS_SCALAR(&last))));
    cr_expect(places == 1 && last == 4);
    ASSERT_OK(lks_free(NULL, data));
}

Test(kernel_map, a_kernel_describes_its_arguments)
{
    const lks_kernel *kernel =
        KERNEL("T x, raw bool keep, acc T top, result float r, argmin T at, any T some", .map = "",
               .reduce = "top = left.top;", .post = "r = top;");
    const lks_argument_info expected[] = {
        {.name = "x", .role = "", .placeholder = 'T'},
        {.name = "keep", .role = "raw", .type = LKS_U8, .boolean = 1},
        {.name = "r", .role = "result", .type = LKS_F32},
        {.name = "at", .role = "argmin", .type = LKS_I64},
        {.name = "some", .role = "any", .type = LKS_U8, .boolean = 1},
    };
    lks_argument_info info = {.size = sizeof info};
    FOR_EACH(e, expected) {
        ASSERT_OK(lks_kernel_describe(kernel, (int)(e - expected), &info));
        cr_expect(info.count == COUNT_OF(expected) && strcmp(info.name, e->name) == 0 &&
                      strcmp(info.role, e->role) == 0 && info.type == e->type &&
                      info.placeholder == e->placeholder && info.boolean == e->boolean,
                  "%s", e->name);
    }
    EXPECT_REFUSAL(lks_kernel_describe(kernel, 5, &info), "index is 5");
    EXPECT_REFUSAL(lks_kernel_describe(kernel, -1, &info), "index is -1");
    EXPECT_REFUSAL(lks_kernel_describe(NULL, 0, &info), "kernel is NULL");
    EXPECT_REFUSAL(lks_kernel_describe(kernel, 0, &(lks_argument_info){0}), "info->size");
}
