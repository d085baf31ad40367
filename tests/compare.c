#include "reference_compare.h"
#include "support/inputs.h"

#include <math.h>

static void expect_difference(lks_difference seen, lks_difference expected, const lks_array *a)
{
    cr_assert(seen.count == expected.count && seen.first == expected.first &&
                  seen.max_ulps == expected.max_ulps && seen.max_absolute == expected.max_absolute,
              "of %" PRId64 " %s, %" PRId64 " differ from %" PRId64 " on, by %" PRIu64
              " ulps and %a; not %" PRId64 ", %" PRId64 ", %" PRIu64 " and %a",
              size_of(a), lks_type_name(a->type), expected.count, expected.first, expected.max_ulps,
              expected.max_absolute, seen.count, seen.first, seen.max_ulps, seen.max_absolute);
}

static void check_comparison(lks_array a, lks_array b)
{
    const enum memory memory = uses_gpu() ? DEVICE : HOST;
    char *mirror = load_mirror(memory);
    lks_difference seen;
    memset(&seen, 0x5a, sizeof seen);
    ASSERT_OK(lks_context_set_threads(NULL, 1 + (int)random_below(7)));
    ASSERT_OK(lks_compare(NULL, in_mirror(mirror, a), in_mirror(mirror, b), &seen));
    expect_difference(seen, reference_compare(&a, &b), &a);
    cr_assert_eq(first_change(fetch_mirror(memory)), -1);
    clear_arena();
}

/* Two arrays, of which the second has `changes` elements moved by a few steps. */
static void check_changes(lks_type type, int64_t n, int64_t changes)
{
    const lks_array a = new_array(type, 1, &n, random_below(2) ? DENSE : MISALIGNED);
    fill_with_bits(a);
    const lks_array b = new_copy(a, random_below(2) ? DENSE : MISALIGNED);
    for (int64_t change = 0; change < changes && n > 0; change++) {
        const int64_t i = random_below(4) ? random_below(n) : n - 1;
        set_bits(&b, i, get_bits(&b, i) + (uint64_t)(random_below(200) - 100));
    }
    check_comparison(a, b);
}

Test(compare, boundary_sizes)
{
    FOR_EACH_TYPE(type)
        FOR_EACH_SIZE(n, 15)
            check_changes(type, n, random_below(3) ? random_below(4) : n);
}

Test(compare, large_ragged_sizes)
{
    const int exponent = uses_gpu() ? 23 : 20;
    check_changes(LKS_I8, ragged_size(exponent + 1), 5);
    check_changes(LKS_F32, ragged_size(exponent), 1 << 20);
    check_changes(LKS_F64, ragged_size(exponent), 3);
}

Test(compare, unrelated_arrays_of_any_layout)
{
    FOR_EACH_TYPE(type)
        FOR_EACH_LAYOUT(layout) {
            const lks_array a = new_array(type, 3, (int64_t[]){5, 7, 33}, DENSE);
            const lks_array b = new_array(type, 2, (int64_t[]){77, 15}, DENSE);
            (is_float(type) ? fill_with_reals : fill_with_bits)(a);
            (is_float(type) ? fill_with_reals : fill_with_bits)(b);
            check_comparison(new_copy(a, layout), new_copy(b, SCRAMBLED));
        }
}

Test(compare, every_pair_of_special_floats)
{
    FOR_EACH_FLOAT_TYPE(type)
        for (int pair = 0; pair < SPECIAL_FLOATS * SPECIAL_FLOATS; pair++) {
            const lks_array a = new_vector(type, 300);
            fill_with_reals(a);
            const lks_array b = new_copy(a, DENSE);
            const int64_t i = random_below(300);
            set_bits(&a, i, special_float(type, pair / SPECIAL_FLOATS));
            set_bits(&b, i, special_float(type, pair % SPECIAL_FLOATS));
            check_comparison(a, b);
        }
}

static void expect_of(lks_array a, lks_array b, lks_difference expected)
{
    lks_difference seen;
    ASSERT_OK(lks_compare(NULL, a, b, &seen));
    expect_difference(seen, expected, &a);
}

Test(compare, known_answers)
{
    const float a[] = {NAN, 1, 0.0F, 2, 5}, b[] = {-NAN, 1, -0.0F, 0x1.000006p1F, NAN};
    expect_of(LKS_VECTOR(a, 0), LKS_VECTOR(b, 0), (lks_difference){0, -1, 0, 0});
    expect_of(LKS_VECTOR(a, 2), LKS_VECTOR(b, 2), (lks_difference){0, -1, 0, 0});
    expect_of(LKS_VECTOR(a, 3), LKS_VECTOR(b, 3), (lks_difference){1, 2, 1, 0});
    expect_of(LKS_VECTOR(a, 4), LKS_VECTOR(b, 4), (lks_difference){2, 2, 3, 0x3p-22});
    expect_of(LKS_VECTOR(a, 5), LKS_VECTOR(b, 5), (lks_difference){3, 2, UINT64_MAX, INFINITY});
    const int64_t least = INT64_MIN, most = INT64_MAX;
    expect_of(LKS_SCALAR(&least), LKS_SCALAR(&most), (lks_difference){1, 0, UINT64_MAX, 0x1p64});
}

Test(compare, refusals)
{
    const float a[3] = {0};
    const double b[3] = {0};
    lks_difference seen = {.count = 7};
    EXPECT_REFUSAL(lks_compare(NULL, LKS_VECTOR(a, 3), LKS_VECTOR(b, 3), &seen), "b has type F64");
    EXPECT_REFUSAL(lks_compare(NULL, LKS_VECTOR(a, 3), LKS_VECTOR(a, 2), &seen), "b has 2");
    EXPECT_REFUSAL(lks_compare(NULL, LKS_NONE, LKS_VECTOR(a, 3), &seen), "a is LKS_NONE");
    EXPECT_REFUSAL(lks_compare(NULL, LKS_VECTOR(a, 3), LKS_VECTOR(a, 3), NULL),
                   "difference is NULL");
    cr_expect_eq(seen.count, 7);
}

Test(compare, is_queued_with_its_result_on_the_device)
{
    require_gpu_backend();
    lks_context *context = new_context("cuda");
    const lks_array a = new_vector(LKS_F64, 100001), b = new_vector(LKS_F64, 100001);
    const lks_array words = new_vector(LKS_U64, 4);
    fill_with_reals(a);
    fill_with_reals(b);
    char *mirror = load_mirror(DEVICE);
    ASSERT_OK(lks_context_set_stream(context, NULL, 0));
    ASSERT_OK(lks_compare(context, in_mirror(mirror, a), in_mirror(mirror, b),
                          in_mirror(mirror, words).data));
    lks_difference seen;
    ASSERT_OK(lks_copy(context, in_mirror(mirror, words), LKS_VECTOR((uint64_t *)&seen, 4)));
    expect_difference(seen, reference_compare(&a, &b), &a);
    lks_context_destroy(context);
}
