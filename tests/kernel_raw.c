/* Raw arrays in users' kernels, and their checks. */
#include "support/kernels.h"

static const lks_kernel *look_up(void)
{
    return KERNEL("raw T table, I i, out T y", .map = "y = 1000 / table[i];");
}

Test(kernel_raw, takes_logical_positions_in_any_layout)
{
    const lks_kernel *kernel = look_up();
    FOR_EACH_LAYOUT(layout) {
        const int64_t n = ragged_size(3 + 2 * (int)layout);
        const lks_array table = new_array(LKS_I32, 2, (int64_t[]){7, 9}, DENSE),
                        i = new_vector(LKS_I64, n);
        struct kernel_trial trial = {.kernel = kernel};
        for (int64_t j = 0; j < 63; j++)
            set_bits(&table, j, j + 1);
        add_input(&trial, new_copy(table, layout));
        add_input(&trial, i);
        const lks_array y = add_output(&trial, new_vector(LKS_I32, n));
        for (int64_t j = 0; j < n; j++) {
            set_bits(&i, j, random_below(63));
            set_bits(&y, j, 1000 / (get_index(&i, j) + 1));
        }
        check_kernel(&trial);
    }
}

/* Had the kernel gone on with a value that was made up, it would have divided by it. */
Test(kernel_raw, reports_a_subscript_outside_and_works_on)
{
    enum { N = 100000 };
    static int64_t i[N];
    static int32_t y[N];
    static const struct {
        int64_t at, value, size;
        const char *words;
    } cases[] = {
        {0, 3, 3, "table[3] is outside the 3 elements of table"},
        {N - 1, -1, 3, "table[-1] is outside the 3 elements"},
        {N / 2, INT64_MIN, 3, "table[-9223372036854775808]"},
        {7, (int64_t)1 << 32, 3, "table[4294967296]"},
        {0, 0, 0, "table[0] is outside the 0 elements"},
    };
    const lks_kernel *kernel = look_up();
    const int32_t table[] = {1, 2, 4};
    ASSERT_OK(lks_context_set_threads(NULL, 3));
    FOR_EACH(c, cases) {
        i[c->at] = c->value;
        EXPECT_FAILURE(lks_kernel_run(NULL, kernel, 0,
                                      ARGUMENTS(LKS_VECTOR(table, c->size), LKS_VECTOR(i, N),
                                                LKS_VECTOR(y, N))),
                       LKS_ERROR_DATA, c->words);
        i[c->at] = 0;
        i[1] = c->size > 0 ? 2 : 0;
        if (c->size > 0) {
            ASSERT_OK(lks_kernel_run(
                NULL, kernel, 0,
                ARGUMENTS(LKS_VECTOR(table, 3), LKS_VECTOR(i, N), LKS_VECTOR(y, N))));
            EXPECT_ELEMENTS(y, 1000, 250, 1000);
        }
        i[1] = 0;
    }
}

Test(kernel_raw, goes_through_functions_macros_and_nested_subscripts)
{
    const lks_kernel *kernel =
        KERNEL("raw T grid, raw uint8_t next, int shift, int axis, out T y",
               "#define BELOW(i, j) grid[next[i]][j]\n"
               "struct holder { T grid[2]; };\n"
               "T at(raw const T g, int64_t i, int64_t j, int axis);\n"
               "T first(const T *g, const T *grid) { return g[0] + grid[0]; }\n"
               "T at(raw const T g, int64_t i, int64_t j, int axis)\n"
               "{\n"
               "    return g[i]\n"
               "            [j % lks_shape(g, axis)];\n"
               "}",
               "int64_t i = lks_index(0), j = lks_index(1);\n"
               "struct holder h = {{100, 0}};\n"
               "y = at(grid, i, j + 1, axis) + 10 * BELOW(i, j + shift) + first(h.grid, "
               "&h.grid[1]) * (7 & next[0]);\n"
               "y += 1000 * lks_size(grid);");
    int32_t grid[] = {1, 2, 3, 4, 5, 6};
    const uint8_t next[] = {1, 0};
    int32_t shift = 0, axis = 1;
    lks_array arguments[] = {LKS_MATRIX(grid, 2, 3), LKS_VECTOR(next, 2), LKS_SCALAR(&shift),
                             LKS_SCALAR(&axis), LKS_MATRIX(grid, 2, 3)};
    ASSERT_OK(lks_kernel_run(NULL, kernel, 0, 5, arguments));
    EXPECT_ELEMENTS(grid, 6142, 6153, 6161, 6115, 6126, 6134);

    shift = 1;
    EXPECT_FAILURE(lks_kernel_run(NULL, kernel, 0, 5, arguments), LKS_ERROR_DATA,
                   "the subscript 3 is outside the 3 entries of axis 1 of grid");
    shift = 0;
    axis = 2;
    EXPECT_FAILURE(lks_kernel_run(NULL, kernel, 0, 5, arguments), LKS_ERROR_DATA,
                   "grid has rank 2, and lks_shape asks for axis 2");
    axis = 0;
    arguments[0] = LKS_VECTOR(grid, 6);
    EXPECT_FAILURE(lks_kernel_run(NULL, kernel, 0, 5, arguments), LKS_ERROR_DATA,
                   "grid has rank 1, and is read with 2 subscripts");
}

/* The count is looked up, so that a short table fails at any height of the tree. */
Test(kernel_raw, is_checked_in_every_part_of_a_reduction)
{
    const lks_kernel *kernel =
        KERNEL("raw int64_t t, int64_t x, int64_t end, reduce int64_t n, sum_exact double e",
               .map = "n = t[x]; e = n;", .reduce = "n = t[left.n + right.n];",
               .identity = "n = t[end];", .post = "n += t[end];");
    enum { N = 70001 };
    static int64_t table[N + 1];
    for (int64_t i = 0; i <= N; i++)
        table[i] = i;
    static const struct {
        int64_t table, n, x, end;
    } cases[] = {{N + 1, N, N + 1, 0}, {3, N, 1, 0}, {5000, N, 1, 0}, {N, N, 1, 0},
                 {N + 1, N, 1, -1},    {9, 0, 1, 9}, {N + 1, N, 1, 2}};
    ASSERT_OK(lks_context_set_threads(NULL, 2));
    FOR_EACH(c, cases) {
        int64_t n = 0;
        double e = 0;
        const lks_array x = broadcast_to(LKS_SCALAR(&c->x), (struct shape){1, {c->n}});
        const lks_status status =
            lks_kernel_run(NULL, kernel, 1,
                           ARGUMENTS(LKS_VECTOR(table, c->table), x, LKS_SCALAR(&c->end),
                                     LKS_SCALAR(&n), LKS_SCALAR(&e)));
        if (c->end == 2)
            cr_expect(status == LKS_OK && n == N + 2 && e == N, "%s", lks_last_error());
        else
            EXPECT_FAILURE(status, LKS_ERROR_DATA, "elements of t");
    }
}

Test(kernel_raw, a_directives_last_word_does_not_reach_into_the_next_line)
{
    const lks_kernel *kernel = KERNEL("raw int t, out int y",
                                      "static const int own[] = {100, 200};\n"
                                      "#define KIND raw\n"
                                      "int thousand(void) { return 1000; }",
                                      .map = "y = thousand() + own\n"
                                             "#define TABLE t\n"
                                             "[1] +\n"
                                             "#define DOT .\n"
                                             "t[0] +\n"
                                             "#define BOTH(a) a, &\n"
                                             "t[1];");
    int32_t t[] = {30, 4}, y = 0;
    ASSERT_OK(lks_kernel_run(NULL, kernel, 0, ARGUMENTS(LKS_VECTOR(t, 2), LKS_SCALAR(&y))));
    cr_expect_eq(y, 1234);
}
