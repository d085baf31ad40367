/* Every primitive takes its operands in logical order, whatever their strides and their memory. */
#include "support/inputs.h"

enum { EIGHT_FACTORS = 2 * 2 * 2 * 2 * 3 * 3 * 5 * 7 };

Test(layouts, of_one_operand_at_a_time)
{
    static const int ranks[] = {1, 2, LKS_MAX_RANK};
    FOR_EACH_PRIMITIVE(primitive)
        for (int i = 0; i < OPERANDS; i++)
            FOR_EACH_LAYOUT(layout)
                FOR_EACH(rank, ranks)
                    if (operand_name(primitive, i)) {
                        struct trial trial = random_trial_with(primitive, EIGHT_FACTORS, i);
                        rearrange(&trial, i, *rank, layout);
                        check(trial);
                    }
}

Test(layouts, of_large_operands)
{
    FOR_EACH_PRIMITIVE(primitive)
        FOR_EACH_LAYOUT(layout) {
            struct trial trial = random_trial(primitive, 33 * EIGHT_FACTORS);
            rearrange_all(&trial, 3, layout);
            check(trial);
        }
}

/* Offsets and parents must still rise, and each partial stay whole. Edges cannot repeat at all. */
static int64_t axis_to_broadcast(const struct trial *trial, int operand)
{
    switch (trial->primitive) {
    case REDUCE_SEGMENTS:
    case REDUCE_PARENTS:
    case SCAN_SEGMENTS: return operand == IN ? random_below(3) : trial->operands[operand].rank - 1;
    case ROUND_PARTIAL: return 0;
    default: return random_below(3);
    }
}

Test(layouts, inputs_may_have_strides_of_zero)
{
    FOR_EACH_PRIMITIVE(primitive)
        for (int round = 0; round < 20; round++) {
            struct trial trial = random_trial(primitive, EIGHT_FACTORS);
            rearrange_all(&trial, 1 + round % 3, DENSE);
            for (int i = 0; i < EDGES; i++)
                trial.operands[i].stride[axis_to_broadcast(&trial, i)] = 0;
            check(trial);
        }
}

Test(layouts, an_axis_of_one_entry_may_have_any_stride)
{
    static const int64_t strides[] = {0, -1, INT64_MAX, INT64_MIN};
    FOR_EACH_PRIMITIVE(primitive)
        FOR_EACH(stride, strides) {
            struct trial trial = random_trial(primitive, 30);
            rearrange_all(&trial, 5, random_below(2) ? DENSE : SPACED);
            FOR_EACH(view, trial.operands)
                for (int axis = 0; axis < view->rank; axis++)
                    if (view->shape[axis] == 1)
                        view->stride[axis] = *stride;
            check(trial);
        }
}

Test(layouts, an_empty_array_needs_no_data)
{
    FOR_EACH_PRIMITIVE(primitive) {
        struct trial trial = random_trial(primitive, 0);
        FOR_EACH(view, trial.operands)
            if (size_of(view) == 0)
                view->data = NULL;
        check(trial);
    }
}

Test(layouts, a_scalar_is_one_element)
{
    FOR_EACH_PRIMITIVE(primitive) {
        struct trial trial = random_trial(primitive, 1);
        if (!shape_matters(&trial, IN))
            trial.operands[IN].rank = 0;
        check(trial);
    }
}

Test(layouts, at_random)
{
    FOR_EACH_PRIMITIVE(primitive)
        for (int round = 0; round < 200; round++)
            check(wild_trial(primitive));
}

Test(layouts, at_random_in_every_kind_of_memory)
{
    require_gpu();
    FOR_EACH_PRIMITIVE(primitive)
        for (int round = 0; round < 60; round++) {
            struct trial trial = wild_trial(primitive);
            FOR_EACH(memory, trial.memory)
                *memory = (enum memory)(HOST + random_below(MEMORIES - HOST));
            check(trial);
        }
}

Test(layouts, from_each_kind_of_memory_to_each)
{
    require_gpu();
    FOR_EACH_PRIMITIVE(primitive)
        for (enum memory from = HOST; from < MEMORIES; from++)
            for (enum memory to = HOST; to < MEMORIES; to++) {
                struct trial trial = random_trial(primitive, ragged_size(from == to ? 19 : 14));
                for (int i = 0; i < OPERANDS; i++)
                    trial.memory[i] = i < OUT ? from : to;
                check(trial);
            }
}
