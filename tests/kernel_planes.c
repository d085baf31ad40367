/* Users' reductions over matrices whose rows are contiguous, at the sizes where a CPU changes
 * loops. */
#include "support/kernels.h"

static const int64_t lengths[] = {2,   3,   4,    7,    8,    15,   16,  17,  31,
                                  47,  49,  63,   64,   100,  127,  255, 256, 257,
                                  271, 272, 1023, 4100, 8191, 8192, 8197};

static lks_array random_plane(lks_op op, lks_type type, struct shape shape)
{
    const lks_array dense = new_array(type, shape.rank, shape.extents, DENSE);
    fill_for(op, dense);
    return random_below(2) ? dense : new_copy(dense, INTERIOR);
}

/* Of over 2^17 elements at times, which threads share. */
static int64_t random_rows(int64_t length)
{
    return 16 + random_below(40) + (random_below(3) == 0) * (140000 / length);
}

/* The second input is one row for all. Rows lie in several planes if there are three axes. */
static void check_sums(lks_type type, bool of_columns)
{
    const lks_kernel *kernel = KERNEL("T x, T row, sum T s, prod T p", .map = "s = x; p = row;");
    FOR_EACH(length, lengths)
        for (int64_t planes = 1; planes <= 3; planes += 2) {
            const struct shape shape = {3, {planes, random_rows(planes * *length), *length}};
            struct kernel_trial trial = {kernel, of_columns ? 3 : 4, .count = 0};
            const lks_array x = random_plane(LKS_SUM, type, shape);
            const lks_array row = random_plane(LKS_PROD, type, (struct shape){1, {*length}});
            add_input(&trial, x);
            add_input(&trial, row);
            add_reduced(&trial, (struct signature){LKS_SUM, type, type}, x, shape);
            add_reduced(&trial, (struct signature){LKS_PROD, type, type}, row, shape);
            check_kernel(&trial);
        }
}

Test(kernel_planes, sums_rows_of_each_length)
{
    check_sums(LKS_F32, false);
    check_sums(LKS_F64, false);
}

Test(kernel_planes, sums_columns_of_each_width)
{
    check_sums(LKS_F32, true);
    check_sums(LKS_F64, true);
}

/* An input of bytes takes more columns at a time than the last bundle may have. */
Test(kernel_planes, takes_narrow_inputs_in_columns)
{
    static const int64_t widths[] = {16, 63, 64, 65, 130, (1 << 19) + 20};
    const lks_kernel *kernel = KERNEL("T x, sum int64_t s, max T top", .map = "s = top = x;");
    FOR_EACH(width, widths) {
        const struct shape shape = {2, {*width > 130 ? 9 : random_rows(*width), *width}};
        struct kernel_trial trial = {kernel, 1, .count = 0};
        const lks_array x = random_plane(LKS_MAX, LKS_I8, shape);
        add_input(&trial, x);
        add_reduced(&trial, (struct signature){LKS_SUM, LKS_I8, LKS_I64}, x, shape);
        add_reduced(&trial, (struct signature){LKS_MAX, LKS_I8, LKS_I8}, x, shape);
        check_kernel(&trial);
    }
}

/* An element that was taken twice would show in the count, the exact sum and the tally. */
Test(kernel_planes, takes_each_element_once_where_order_is_free)
{
    const lks_kernel *kernel =
        KERNEL("T x, inout int32_t tally, min T least, count_nonzero T count, sum_exact T total",
               .map = "tally += 1; least = count = total = x;");
    const lks_kernel *without_terms =
        KERNEL("T x, inout int32_t tally, min T least, count_nonzero T count",
               .map = "tally += 1; least = count = x;");
    FOR_EACH(length, lengths)
        for (int exact = 0; exact < 2; exact++) {
            const struct shape shape = {3, {2, random_rows(2 * *length), *length}};
            struct kernel_trial trial = {exact ? kernel : without_terms, random_below(2) ? 6 : 7,
                                         .count = 0};
            const lks_array x = random_plane(exact ? LKS_SUM : LKS_MIN, LKS_F32, shape);
            add_input(&trial, x);
            const lks_array tally = add_output(&trial, random_plane(LKS_SUM, LKS_I32, shape));
            for (int64_t i = 0; i < size_of(&tally); i++)
                set_bits(&tally, i, get_bits(&tally, i) + 1);
            add_reduced(&trial, (struct signature){LKS_MIN, LKS_F32, LKS_F32}, x, shape);
            add_reduced(&trial, (struct signature){LKS_COUNT_NONZERO, LKS_F32, LKS_I64}, x, shape);
            if (exact)
                add_reduced(&trial, (struct signature){LKS_SUM_EXACT, LKS_F32, LKS_F32}, x, shape);
            check_kernel(&trial);
        }
}

static uint32_t hash_of(const uint32_t *x, int64_t stride, int64_t n)
{
    if (n == 1)
        return *x;
    const int64_t last = last_block_of(n);
    const uint32_t left = hash_of(x, stride, n - last);
    return (left ^ left >> 15) * 2654435761U + hash_of(x + (n - last) * stride, stride, last);
}

Test(kernel_planes, follows_the_tree_down_columns_with_a_cheap_operator)
{
    const lks_kernel *kernel = KERNEL("uint32_t x, reduce uint32_t h", .map = "h = x;",
                                      .reduce = "h = (h ^ h >> 15) * 2654435761u + right.h;");
    FOR_EACH(width, lengths) {
        const int64_t rows = random_rows(*width) - 10;
        struct kernel_trial trial = {kernel, 1, .count = 0};
        const lks_array x = random_plane(LKS_BIT_XOR, LKS_U32, (struct shape){2, {rows, *width}});
        add_input(&trial, x);
        const lks_array h = add_output(&trial, new_vector(LKS_U32, *width));
        for (int64_t j = 0; j < *width; j++)
            set_bits(&h, j, hash_of((const uint32_t *)x.data + j, x.stride[0], rows));
        check_kernel(&trial);
    }
}
