/* Shapes whose products overflow. A view that is too large is refused, and one without elements may
 * have any other extents. */
#include "support/faults.h"
#include "support/kernels.h"

TestSuite(huge_shapes, .init = end_a_hang);

static const int64_t huge_extents[] = {(int64_t)1 << 31, (int64_t)1 << 32, (int64_t)1 << 58,
                                       (int64_t)1 << 62, INT64_MAX};

enum bulk { EMPTY, SMALL, LARGE, TOO_LARGE };

static enum bulk bulk_of(const lks_array *view)
{
    double bytes = view->type ? width_of(view->type) : 0;
    for (int axis = 0; axis < view->rank; axis++)
        bytes *= (double)view->shape[axis];
    return bytes == 0 ? EMPTY : bytes < 0x1p31 ? SMALL : bytes <= 0x1p60 ? LARGE : TOO_LARGE;
}

/* Extents that were equal mostly stay so, and so the shapes often still fit each other. */
static void inflate(struct trial *trial)
{
    int64_t extents[5];
    FOR_EACH(extent, extents)
        *extent = random_below(3) == 0 ? 0 : random_below(3) ? RANDOM_ENTRY(huge_extents) : -1;
    FOR_EACH(view, trial->operands)
        for (int axis = 0; axis < view->rank; axis++) {
            const int64_t extent = extents[view->shape[axis] % COUNT_OF(extents)];
            if (extent >= 0 && view->shape[axis] > 1)
                view->shape[axis] = random_below(10) ? extent : 0;
        }
}

Test(huge_shapes, are_refused_unless_they_are_empty)
{
    FOR_EACH_PRIMITIVE(primitive) {
        int refusals = 0;
        for (int round = 0; round < 1000; round++) {
            clear_arena();
            struct trial sound = random_trial(primitive, 2 * 3 * 5 * 7);
            rearrange_all(&sound, 2 + (int)random_below(3), DENSE);
            struct trial trial = load(&sound);
            inflate(&trial);
            enum bulk bulk = EMPTY;
            FOR_EACH(view, trial.operands)
                bulk = bulk_of(view) > bulk ? bulk_of(view) : bulk;
            if (bulk == LARGE) /* the call could not know that the memory is not there */
                continue;
            const lks_status status = run(&trial);
            if (status == LKS_ERROR_ARGUMENT) {
                refusals += mentions(lks_last_error(), "overflows");
                assert_nothing_written(&sound);
                continue;
            }
            if (bulk == TOO_LARGE || (status != LKS_OK && status != LKS_ERROR_DATA))
                cr_assert_fail("status %d%s", status, describe_trial(&trial));
            assert_only_outputs_written(&sound);
        }
        cr_expect_gt(refusals, 0, "%s", function_name(primitive));
    }
}

/* Each operand is valid, and what they ask for together overflows. */
Test(huge_shapes, of_a_result_do_not_wrap_round_to_that_of_the_output)
{
    const int64_t half = (int64_t)1 << 32;
    float x = 1, y = 0;
    const lks_array none = LKS_VECTOR(&y, 0), one = LKS_SCALAR(&y);
    const lks_array hollow = {&x, LKS_F32, 3, {half, half, 0}, {0}};
    EXPECT_REFUSAL(lks_reduce_axes(NULL, LKS_SUM, hollow, 1 << 2, none), "out");

    const lks_array lines = {&x, LKS_F32, 2, {(int64_t)1 << 61, 0}, {0}};
    EXPECT_REFUSAL(
        lks_reduce_axes(NULL, LKS_SUM_PARTIAL, lines, 1 << 1, lks_vector(&y, LKS_I64, 0)), "out");

    const lks_array wide = {&x, LKS_F32, 2, {1, half}, {0}};
    const lks_array indices = {&(int32_t){0}, LKS_I32, 1, {half}, {0}};
    EXPECT_REFUSAL(lks_gather(NULL, wide, indices, none), "out");

    const lks_kernel *kernel = KERNEL("float a, float b, sum float s", .map = "s = a * b;");
    EXPECT_REFUSAL(lks_kernel_run(NULL, kernel, 3, ARGUMENTS(wide, lks_transpose(wide, 0, 1), one)),
                   "overflows");
    cr_expect_eq(y, 0);
}
