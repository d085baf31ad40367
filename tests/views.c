/* Views of views pick the right elements, and a failed one carries its cause to the call. */
#include "support/inputs.h"

Test(views, types_have_sizes_and_names)
{
    static const char *const names[] = {NULL,  "I8",  "U8",  "I16", "U16", "I32",
                                        "U32", "I64", "U64", "F32", "F64"};
    FOR_EACH_TYPE(type) {
        cr_expect_eq(lks_type_size(type), (size_t)width_of(type));
        cr_expect_str_eq(lks_type_name(type), names[type]);
    }
    static const int32_t others[] = {0, -1, LKS_F64 + 1, INT32_MIN, INT32_MAX};
    FOR_EACH(type, others)
        cr_expect(lks_type_size(*type) == 0 && !lks_type_name(*type));
}

static char *address_of(const lks_array *view, int64_t position)
{
    return (char *)view->data + offset_of(view, position) * width_of(view->type);
}

static void assert_slice(lks_array matrix, int64_t start, int64_t stop, int64_t step)
{
    const lks_array slice = lks_slice(matrix, 1, start, stop, step);
    const int64_t columns = matrix.shape[1];
    const bool valid = step > 0 ? 0 <= start && start <= stop && stop <= columns
                                : step < 0 && columns > start && start >= stop && stop >= -1;
    cr_assert_eq(slice.type > 0, valid, "%" PRId64 ":%" PRId64 ":%" PRId64, start, stop, step);
    if (!valid)
        return;
    int64_t taken = 0;
    for (int64_t row = 0; row < matrix.shape[0]; row++)
        for (int64_t i = start; step > 0 ? i < stop : i > stop; i += step)
            cr_assert_eq(address_of(&slice, taken++), address_of(&matrix, row * columns + i));
    cr_assert_eq(size_of(&slice), taken);
}

Test(views, every_slice_of_an_axis)
{
    const lks_array matrix = new_array(LKS_I16, 2, (int64_t[]){3, 7}, SCRAMBLED);
    for (int start = -2; start <= 8; start++)
        for (int stop = -2; stop <= 8; stop++)
            for (int step = -8; step <= 8; step++)
                assert_slice(matrix, start, stop, step);
}

Test(views, a_huge_step_takes_one_entry)
{
    const lks_array vector = new_array(LKS_F64, 1, (int64_t[]){5}, SPACED);
    const lks_array slices[] = {lks_slice(vector, 0, 2, 5, INT64_MAX),
                                lks_slice(vector, 0, 2, -1, INT64_MIN)};
    FOR_EACH(slice, slices)
        cr_expect(size_of(slice) == 1 && slice->data == address_of(&vector, 2));
}

Test(views, transpose_swaps_two_axes)
{
    const lks_array view = new_array(LKS_F32, 3, (int64_t[]){2, 3, 4}, DENSE);
    const lks_array swapped = lks_transpose(view, 2, 0);
    cr_expect(swapped.data == view.data && swapped.type == LKS_F32 && swapped.rank == 3);
    EXPECT_ELEMENTS(swapped.shape, 4, 3, 2);
    EXPECT_ELEMENTS(swapped.stride, 1, 4, 12);
}

/* The only strides that could work are the distances from the first element along each axis. */
static bool strides_can_express(const lks_array *view, lks_array shaped)
{
    int64_t position = 1;
    for (int axis = shaped.rank - 1; axis >= 0; position *= shaped.shape[axis--])
        shaped.stride[axis] = shaped.shape[axis] > 1 ? offset_of(view, position) : 0;
    for (int64_t i = 0; i < size_of(view); i++)
        if (offset_of(&shaped, i) != offset_of(view, i))
            return false;
    return true;
}

Test(views, reshape_fails_only_if_no_strides_would_do)
{
    enum { ROUNDS = 3000 };
    int failed = 0;
    for (int round = 0; round < ROUNDS; round++) {
        struct trial pair = copy_trial(LKS_I32, 1 + random_below(100));
        rearrange(&pair, IN, 1 + (int)random_below(4), (enum layout)random_below(LAYOUTS));
        rearrange(&pair, OUT, 1 + (int)random_below(LKS_MAX_RANK), DENSE);
        const lks_array *view = &pair.operands[IN], *shaped = &pair.operands[OUT];

        const lks_array result = lks_reshape(*view, shaped->rank, shaped->shape);
        cr_assert_eq(result.type > 0, strides_can_express(view, *shaped));
        failed += result.type < 0;
        if (result.type > 0) {
            cr_assert_eq(result.rank, shaped->rank);
            cr_assert_arr_eq(result.shape, shaped->shape, result.rank * sizeof *result.shape);
            for (int64_t i = 0; i < size_of(view); i++)
                cr_assert_eq(address_of(&result, i), address_of(view, i));
        }
        clear_arena();
    }
    cr_expect(failed > ROUNDS / 20 && failed < ROUNDS / 2, "%d failed", failed);
}

Test(views, reshape_takes_scalars_and_empty_arrays)
{
    const lks_array scalar = lks_reshape(new_vector(LKS_U8, 1), 0, NULL);
    cr_expect(scalar.type == LKS_U8 && scalar.rank == 0);
    const lks_array empty = lks_reshape(new_vector(LKS_U8, 0), 3, (int64_t[]){5, 0, 7});
    cr_expect(empty.type == LKS_U8 && empty.rank == 3);
    EXPECT_ELEMENTS(empty.shape, 5, 0, 7);
}

/* The failure is reported at once, and again by a call, however deeply it is nested. */
static void expect_failed(lks_array view, const char *words, const char *function)
{
    cr_expect(view.type < 0 && mentions(lks_last_error(), words), "%s", lks_last_error());
    const lks_array nested = lks_reshape(lks_transpose(lks_slice(view, 0, 0, 1, 1), 0, 0), 0, NULL);
    uint64_t digest = 0;
    EXPECT_REFUSAL(lks_digest(NULL, nested, LKS_NONE, LKS_SCALAR(&digest)), function);
}

Test(views, refusals)
{
    const lks_array matrix = new_array(LKS_F32, 2, (int64_t[]){4, 6}, DENSE);
    expect_failed(lks_slice(matrix, 2, 0, 1, 1), "axis 2", "lks_slice");
    expect_failed(lks_slice(matrix, -1, 0, 1, 1), "axis -1", "lks_slice");
    expect_failed(lks_slice(matrix, 0, 0, 1, 0), "step", "lks_slice");
    expect_failed(lks_slice(matrix, 0, 0, 5, 1), "stop 5", "lks_slice");
    expect_failed(lks_slice(LKS_NONE, 0, 0, 0, 1), "LKS_NONE", "lks_slice");
    expect_failed(lks_transpose(matrix, 0, 2), "axis 2", "lks_transpose");
    expect_failed(lks_transpose(matrix, -1, 0), "axis -1", "lks_transpose");
    expect_failed(lks_reshape(matrix, 1, (int64_t[]){25}), "25", "lks_reshape");
    expect_failed(lks_reshape(matrix, 2, (int64_t[]){-4, -6}), "negative", "lks_reshape");
    expect_failed(lks_reshape(matrix, 2, (int64_t[]){INT64_MAX, 4}), "too large", "lks_reshape");
    expect_failed(lks_reshape(matrix, 9, (int64_t[9]){24}), "rank 9", "lks_reshape");
    expect_failed(lks_reshape(matrix, -1, NULL), "rank -1", "lks_reshape");
    expect_failed(lks_reshape(matrix, 1, NULL), "shape", "lks_reshape");
    expect_failed(lks_reshape(lks_transpose(matrix, 0, 1), 1, (int64_t[]){24}), "stride",
                  "lks_reshape");
}
