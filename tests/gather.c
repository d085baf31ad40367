#include "support/inputs.h"

static struct trial random_gather(struct shape shape, int64_t count)
{
    const lks_type index_type = random_index_type();
    return gather_trial(random_type(), shape, index_type, count);
}

Test(gather, every_pair_of_types)
{
    FOR_EACH_TYPE(type)
        FOR_EACH_INDEX_TYPE(index_type) {
            check(gather_trial(type, (struct shape){1, {1000}}, index_type, 5001));
            check(gather_trial(type, (struct shape){2, {100, 3}}, index_type, 701));
        }
}

Test(gather, boundary_counts)
{
    FOR_EACH_SIZE(count, uses_gpu() ? 20 : 16)
        check(random_gather((struct shape){1, {1 + random_below(70000)}}, count));
}

/* Entries that can be moved in wider words than their elements, and some that cannot. */
Test(gather, entries_of_boundary_sizes_at_any_alignment)
{
    static const int operands[] = {IN, POSITIONS, OUT};
    FOR_EACH_SIZE(size, 15)
        FOR_EACH(misaligned, operands) {
            struct trial trial = random_gather((struct shape){2, {5, size}}, size > 1000 ? 3 : 70);
            rearrange(&trial, *misaligned, 1, MISALIGNED);
            check(trial);
        }
}

Test(gather, from_every_layout)
{
    static const struct shape shapes[] = {
        {1, {300}}, {2, {40, 16}}, {3, {9, 5, 33}}, {3, {9, 1, 1}}, {8, {3, 2, 1, 2, 3, 2, 2, 2}}};
    FOR_EACH(shape, shapes)
        FOR_EACH_LAYOUT(layout) {
            struct trial trial = random_gather(*shape, 120);
            rearrange(&trial, IN, 1, layout);
            check(trial);
        }
}

Test(gather, many_megabytes)
{
    const int scale = uses_gpu() ? 3 : 0;
    check_on_all_threads(random_gather((struct shape){1, {300001}}, ragged_size(19 + scale)));
    check_on_all_threads(random_gather((struct shape){2, {1000, 24}}, ragged_size(14 + scale)));
    check_on_all_threads(random_gather((struct shape){2, {2, ragged_size(17 + scale)}}, 3));
}

Test(gather, nothing_from_nothing)
{
    check(random_gather((struct shape){1, {0}}, 0));
    check(random_gather((struct shape){2, {0, 7}}, 0));
    check(random_gather((struct shape){3, {4, 0, 7}}, 9));
}

Test(gather, may_permute_in_place)
{
    struct trial trial = random_gather((struct shape){1, {70001}}, 70001);
    trial.operands[OUT] = trial.operands[IN];
    check(trial);
}
