#include "support/inputs.h"

Test(copy, boundary_sizes)
{
    FOR_EACH_TYPE(type)
        FOR_EACH_SIZE(n, 13)
            check(copy_trial(type, n));
}

Test(copy, between_any_two_layouts)
{
    static const lks_type types[] = {LKS_U8, LKS_I16, LKS_F32, LKS_F64};
    FOR_EACH(type, types)
        FOR_EACH_LAYOUT(from)
            FOR_EACH_LAYOUT(to) {
                struct trial trial = copy_trial(*type, 2520);
                if (is_float(*type))
                    sprinkle_special_floats(trial.operands[IN], 100);
                rearrange(&trial, IN, 1 + (int)random_below(4), from);
                rearrange(&trial, OUT, 1 + (int)random_below(4), to);
                check(trial);
            }
}

Test(copy, large_arrays)
{
    FOR_EACH_LAYOUT(layout) {
        struct trial trial = copy_trial(random_type(), 1001 * 1020);
        rearrange(&trial, random_below(2) ? IN : OUT, 2, layout);
        check_on_all_threads(trial);
    }
}

Test(copy, onto_its_own_transpose_or_reverse)
{
    enum { SIZE = 301 };
    for (int which = 0; which < 3; which++) {
        struct trial trial = copy_trial(LKS_F32, SIZE * SIZE);
        const lks_array square = lks_matrix(trial.operands[IN].data, LKS_F32, SIZE, SIZE);
        const lks_array outs[] = {square, lks_transpose(square, 0, 1),
                                  lks_slice(square, 0, SIZE - 1, -1, -1)};
        trial.operands[OUT] = outs[which];
        check(trial);
    }
}
