/* Users' kernels that reduce, by built-in operators and by their own. */
#include "support/kernels.h"

#include <math.h>

static void add_counts(struct kernel_trial *trial, lks_array terms, struct shape shape)
{
    add_reduced(trial, (struct signature){LKS_COUNT_NONZERO, terms.type, LKS_I64}, terms, shape);
    add_reduced(trial, (struct signature){LKS_ANY, terms.type, LKS_U8}, terms, shape);
    add_reduced(trial, (struct signature){LKS_ALL, terms.type, LKS_U8}, terms, shape);
}

static uint32_t random_axes(struct shape shape)
{
    const uint32_t all = (1U << shape.rank) - 1;
    return random_below(4) == 0 ? all : (uint32_t)random_bits() & all;
}

static void check_ordinary_operators(lks_type type)
{
    const lks_kernel *kernel = KERNEL(
        "T x, T y, T z, sum T s, prod T p, min T lo, max T hi, argmin T first, argmax T best,"
        "count_nonzero T count, any T some, all T every",
        .map = "s = x; p = y; lo = hi = first = best = count = some = every = z;");
    for (int round = 0; round < 120; round++) {
        const struct shape shape = random_shape(round % 8 ? 10 : 16);
        struct kernel_trial trial = {kernel, random_axes(shape), .count = 0};
        const lks_array x = random_array(LKS_SUM, type, shape);
        const lks_array y = random_array(LKS_PROD, type, random_narrowing(shape));
        const lks_array z = random_array(round % 3 ? LKS_ARGMAX : LKS_ALL, type, shape);
        add_input(&trial, x);
        add_input(&trial, y);
        add_input(&trial, z);
        add_reduced(&trial, (struct signature){LKS_SUM, type, type}, x, shape);
        add_reduced(&trial, (struct signature){LKS_PROD, type, type}, y, shape);
        for (lks_op op = LKS_MIN; op <= LKS_ARGMAX; op++)
            add_reduced(&trial, (struct signature){op, type, op < LKS_ARGMIN ? type : LKS_I64}, z,
                        shape);
        add_counts(&trial, z, shape);
        check_kernel(&trial);
    }
}

Test(kernel_reduce, gives_the_bits_of_each_operator_on_f32)
{
    check_ordinary_operators(LKS_F32);
}

Test(kernel_reduce, gives_the_bits_of_each_operator_on_f64)
{
    check_ordinary_operators(LKS_F64);
}

Test(kernel_reduce, gives_the_bits_of_each_operator_on_i8)
{
    check_ordinary_operators(LKS_I8);
}

/* With no float sum, the axes may be taken in any order. */
Test(kernel_reduce, keeps_logical_positions_where_order_is_free)
{
    const lks_kernel *kernel = KERNEL(
        "T x, bit_and T both, bit_or T either, bit_xor T odd, sum_exact int64_t total, argmin T at",
        .map = "both = either = odd = total = at = x;");
    for (int round = 0; round < 150; round++) {
        const struct shape shape = random_shape(round % 8 ? 10 : 16);
        struct kernel_trial trial = {kernel, random_axes(shape), .count = 0};
        const lks_array x = random_array(round % 2 ? LKS_ARGMIN : LKS_BIT_AND, LKS_I32, shape);
        add_input(&trial, x);
        for (lks_op op = LKS_BIT_AND; op <= LKS_BIT_XOR; op++)
            add_reduced(&trial, (struct signature){op, LKS_I32, LKS_I32}, x, shape);
        add_reduced(&trial, (struct signature){LKS_SUM, LKS_I32, LKS_I64}, x, shape);
        add_reduced(&trial, (struct signature){LKS_ARGMIN, LKS_I32, LKS_I64}, x, shape);
        check_kernel(&trial);
    }
}

static void check_exact_sums(const lks_kernel *kernel, lks_type type, bool with_partial)
{
    static const int spreads[] = {1, 30, 200, 3000};
    for (int round = 0; round < 100; round++) {
        const struct shape shape = random_shape(round % 5 ? 9 : 16);
        const uint32_t axes = random_axes(shape);
        const lks_array dense = new_array(type, shape.rank, shape.extents, DENSE);
        struct kernel_trial trial = {
            kernel, size_along(&dense, ~axes) > 3000 ? ~axes & ((1U << shape.rank) - 1) : axes,
            .count = 0};
        fill_with_spread(dense, RANDOM_ENTRY(spreads));
        if (round % 3 == 0)
            make_cancel(dense);
        sprinkle_special_floats(dense, round % 4 == 0);
        const lks_array x = new_copy(dense, (enum layout)random_below(LAYOUTS));
        add_input(&trial, x);
        add_reduced(&trial, (struct signature){LKS_SUM_EXACT, type, type}, x, shape);
        add_reduced(&trial,
                    (struct signature){with_partial ? LKS_SUM_PARTIAL : LKS_SUM, type,
                                       with_partial ? LKS_I64 : type},
                    x, shape);
        add_reduced(&trial, (struct signature){LKS_SUM_EXACT, type, LKS_F64}, x, shape);
        check_kernel(&trial);
    }
}

Test(kernel_reduce, sums_exactly_beside_the_tree)
{
    check_exact_sums(
        KERNEL("T x, sum_exact T e, sum T s, sum_exact double wide", .map = "wide = e = s = x;"),
        LKS_F32, false);
}

Test(kernel_reduce, gives_partials)
{
    check_exact_sums(KERNEL("T x, sum_exact T e, sum_partial T p, sum_exact double wide",
                            .map = "wide = e = p = x;"),
                     LKS_F64, true);
}

/* Long rows, interleaved columns, short rows and narrow matrices. */
static void check_large_shapes(const lks_kernel *kernel, lks_type type, int count,
                               const lks_op *ops)
{
    static const struct {
        struct shape shape;
        uint32_t axes;
    } cases[] = {{{1, {(1 << 20) + 1023}}, 1}, {{2, {3, 140001}}, 2}, {{2, {140001, 3}}, 1},
                 {{3, {3, 9001, 15}}, 2},      {{2, {3001, 100}}, 2}, {{2, {301, 1025}}, 3},
                 {{2, {20011, 19}}, 1}};
    FOR_EACH(c, cases)
        for (int round = 0; round < 2; round++) {
            struct kernel_trial trial = {kernel, c->axes, .count = 0};
            const lks_array x =
                new_array(type, c->shape.rank, c->shape.extents, round ? INTERIOR : DENSE);
            fill_with_spread(x, 8);
            add_input(&trial, x);
            for (int i = 0; i < count; i++)
                add_reduced(&trial,
                            (struct signature){ops[i], type, ops[i] == LKS_ARGMAX ? LKS_I64 : type},
                            x, c->shape);
            check_kernel(&trial);
        }
}

Test(kernel_reduce, takes_large_shapes_in_the_trees_order)
{
    for (lks_type type = LKS_F32; type <= LKS_F64; type++)
        check_large_shapes(KERNEL("T x, sum T s", .map = "s = x;"), type, 1, (lks_op[]){LKS_SUM});
}

/* A GPU gives a warp several tiles of these, and the first takes three passes. */
Test(kernel_reduce, takes_millions_of_light_terms)
{
    static const struct shape shapes[] = {
        {2, {1, (1 << 24) + 8191}}, {2, {3, 1500001}}, {2, {2200, 2601}}};
    const lks_kernel *kernel = KERNEL("T x, sum T s", .map = "s = x;");
    FOR_EACH(shape, shapes) {
        struct kernel_trial trial = {kernel, 2, .count = 0};
        const lks_array x = new_array(LKS_F32, shape->rank, shape->extents, DENSE);
        fill_with_spread(x, 8);
        add_input(&trial, x);
        add_reduced(&trial, (struct signature){LKS_SUM, LKS_F32, LKS_F32}, x, *shape);
        check_kernel(&trial);
    }
}

Test(kernel_reduce, takes_large_shapes_in_any_order)
{
    check_large_shapes(KERNEL("T x, sum_exact T e, max T top, argmax T at, sum_exact T again",
                              .map = "e = top = at = again = x;"),
                       LKS_F32, 4, (lks_op[]){LKS_SUM_EXACT, LKS_MAX, LKS_ARGMAX, LKS_SUM_EXACT});
}

/* An operator that neither commutes nor associates, and that divides by zero if it is given
 * an operand of no elements. */
static const lks_kernel *tree_printer(void)
{
    return KERNEL("uint32_t x, uint32_t salt, out uint32_t copy, reduce uint32_t hash,"
                  "acc int32_t count, result double mean",
                  .map = "hash = x; count = 1; copy = ~x;",
                  .reduce = "hash = (hash ^ hash >> 15) * 2654435761u + right.hash * salt;\n"
                            "count += right.count;\n"
                            "hash += 7 / left.count + 7 / right.count;",
                  .identity = "hash = 12345; count = -1;",
                  .post = "mean = (double)salt / count; hash += 1;");
}

enum { SALT = 40503 };

struct node {
    uint32_t hash;
    int64_t count;
};

static struct node joined(struct node left, struct node right)
{
    return (struct node){(left.hash ^ left.hash >> 15) * 2654435761U + right.hash * SALT +
                             (uint32_t)(7 / left.count + 7 / right.count),
                         left.count + right.count};
}

static struct node prefix_of(const uint32_t *x, int64_t n)
{
    if (n == 1)
        return (struct node){*x, 1};
    const int64_t last = last_block_of(n);
    return joined(prefix_of(x, n - last), prefix_of(x + n - last, last));
}

static void check_tree(const lks_kernel *kernel, struct shape shape, uint32_t axes,
                       enum layout layout)
{
    static const uint32_t salt = SALT;
    struct kernel_trial trial = {kernel, axes, .count = 0};
    const lks_array x = new_array(LKS_U32, shape.rank, shape.extents, DENSE);
    fill_with_bits(x);
    add_input(&trial, layout == DENSE ? x : new_copy(x, layout));
    add_input(&trial, LKS_SCALAR(&salt));
    const lks_array copy =
        add_output(&trial, new_array(LKS_U32, shape.rank, shape.extents, layout));
    for (int64_t i = 0; i < size_of(&x); i++)
        set_bits(&copy, i, ~get_bits(&x, i));

    const struct shape kept = shape_without(shape, axes);
    const lks_array hash = add_output(&trial, new_array(LKS_U32, kept.rank, kept.extents, layout));
    const lks_array mean = add_output(&trial, new_vector(LKS_F64, size_of(&hash)));
    const lks_array rows = new_unmirrored_copy(with_axes_last(&x, axes));
    const int64_t length = size_along(&x, axes);
    for (int64_t line = 0; line < size_of(&hash); line++) {
        const uint32_t *row = part_of(&rows, line * length, length).data;
        const struct node node = length > 0 ? prefix_of(row, length) : (struct node){12345, -1};
        set_bits(&hash, line, node.hash + 1);
        set_real(&mean, line, SALT / (double)node.count);
    }
    check_kernel(&trial);
}

Test(kernel_reduce, follows_the_tree_at_every_size)
{
    const lks_kernel *kernel = tree_printer();
    FOR_EACH_SIZE(n, 19)
        check_tree(kernel, (struct shape){1, {n}}, 1, DENSE);
    check_tree(kernel, (struct shape){1, {(1 << 22) - 1}}, 1, DENSE);
}

Test(kernel_reduce, follows_the_tree_over_any_axes)
{
    const lks_kernel *kernel = tree_printer();
    for (int round = 0; round < 300; round++) {
        const struct shape shape = random_shape(round % 6 ? 11 : 17);
        check_tree(kernel, shape, random_axes(shape), (enum layout)random_below(LAYOUTS));
    }
}

Test(kernel_reduce, follows_the_tree_in_large_rows_and_columns)
{
    static const struct shape shapes[] = {
        {2, {300001, 3}}, {2, {9001, 101}}, {2, {301, 3001}}, {2, {17, 50001}}};
    const lks_kernel *kernel = tree_printer();
    FOR_EACH(shape, shapes)
        for (uint32_t axes = 1; axes <= 3; axes++)
            check_tree(kernel, *shape, axes, axes == 3 ? INTERIOR : DENSE);
}

Test(kernel_reduce, runs_post_on_built_in_results_and_starts_terms_neutral)
{
    const lks_kernel *kernel = KERNEL(
        "double x, sum double norm, min double least, argmax double at, all bool sound,"
        "sum_exact double mean, result int32_t rows",
        .map = "mean = x; if (x > 0) { norm = x * x; least = at = x; } if (x < -5) sound = false;",
        .post =
            "norm = sqrt(norm); at += 10; mean /= lks_extent(1); rows = lks_extent(0) + sound;");
    const double x[][3] = {{3, -1, 4}, {-6, -2, -1}};
    double norm[2], least[2], mean[2];
    int64_t at[2];
    uint8_t sound[2];
    int32_t rows[2];
    for (int columns = 3; columns >= 0; columns -= 3) {
        ASSERT_OK(
            lks_kernel_run(NULL, kernel, 2,
                           ARGUMENTS(lks_matrix(x, LKS_F64, 2, columns), LKS_VECTOR(norm, 2),
                                     LKS_VECTOR(least, 2), LKS_VECTOR(at, 2), LKS_VECTOR(sound, 2),
                                     LKS_VECTOR(mean, 2), LKS_VECTOR(rows, 2))));
        EXPECT_ELEMENTS(norm, columns ? 5 : 0, 0);
        EXPECT_ELEMENTS(least, columns ? 3 : INFINITY, INFINITY);
        EXPECT_ELEMENTS(at, columns ? 12 : 9, columns ? 10 : 9);
        EXPECT_ELEMENTS(sound, 1, !columns);
        EXPECT_ELEMENTS(mean, columns ? 2 : NAN, columns ? -3 : NAN);
        EXPECT_ELEMENTS(rows, 3, 2 + !columns);
    }
}

Test(kernel_reduce, needs_an_identity_only_for_no_elements)
{
    const lks_kernel *kernel =
        KERNEL("T x, reduce T last", .map = "last = x;", .reduce = "last = right.last;");
    const float x[] = {1, 2, -0.0F};
    float last[1] = {7};
    EXPECT_REFUSAL(lks_kernel_run(NULL, kernel, 1, ARGUMENTS(LKS_VECTOR(x, 0), LKS_SCALAR(last))),
                   "no identity");
    ASSERT_OK(lks_kernel_run(NULL, kernel, 2, ARGUMENTS(LKS_MATRIX(x, 0, 3), LKS_VECTOR(last, 0))));
    EXPECT_ELEMENTS(last, 7);
    ASSERT_OK(lks_kernel_run(NULL, kernel, 1, ARGUMENTS(LKS_VECTOR(x, 3), LKS_SCALAR(last))));
    EXPECT_ELEMENTS(last, -0.0F);
    ASSERT_OK(lks_kernel_run(NULL, kernel, 0, ARGUMENTS(LKS_SCALAR(x), LKS_SCALAR(last))));
    EXPECT_ELEMENTS(last, 1);
}
