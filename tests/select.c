/* Nonzero and select keep the same elements, and so share their tests. */
#include "support/inputs.h"
#include "support/reference.h"

#define TEST_BOTH(name, function)                                                                  \
    Test(nonzero, name)                                                                            \
    {                                                                                              \
        function(NONZERO);                                                                         \
    }                                                                                              \
    Test(select, name)                                                                             \
    {                                                                                              \
        function(SELECT);                                                                          \
    }

static struct trial make(enum primitive_id primitive, int64_t n, double fraction)
{
    const lks_type mask_type = random_below(2) ? LKS_U8 : random_type();
    return primitive == NONZERO ? nonzero_trial(mask_type, random_index_type(), n, fraction)
                                : select_trial(random_type(), mask_type, n, fraction);
}

static int mask_of(const struct trial *trial)
{
    return trial->primitive == NONZERO ? IN : MASK;
}

static const double fractions[] = {0, 0.002, 0.1, 0.5, 0.5, 0.97, 1};

static void check_every_pair_of_types(enum primitive_id primitive)
{
    FOR_EACH_TYPE(mask)
        FOR_EACH_TYPE(out)
            for (int exponent = 5; exponent <= 14; exponent += 9) {
                if (primitive == SELECT)
                    check(select_trial(out, mask, ragged_size(exponent), 0.5));
                else if (width_of(out) >= 4 && !is_float(out))
                    check(nonzero_trial(mask, out, ragged_size(exponent), 0.5));
            }
}

TEST_BOTH(every_pair_of_types, check_every_pair_of_types)

static void check_boundary_sizes(enum primitive_id primitive)
{
    FOR_EACH_SIZE(n, uses_gpu() ? 21 : 16)
        for (int round = 0; round < (n > 1 << 17 ? 1 : 3); round++) {
            struct trial trial = make(primitive, n, round ? RANDOM_ENTRY(fractions) : 0.5);
            if (random_below(2))
                rearrange(&trial, (int)random_below(COUNT), 1, MISALIGNED);
            check(trial);
        }
}

TEST_BOTH(boundary_sizes, check_boundary_sizes)

/* Whole tiles keep nothing or everything. */
static void check_runs(enum primitive_id primitive)
{
    for (int round = 0; round < 2; round++) {
        const int64_t n = ragged_size(uses_gpu() ? 22 + round : 19);
        const struct trial trial = make(primitive, n, 0);
        for (int64_t start = 0, length; start < n; start += length) {
            length = random_below(2 << random_below(17));
            length = length < n - start ? length : n - start;
            fill_mask(part_of(&trial.operands[mask_of(&trial)], start, length),
                      RANDOM_ENTRY(fractions));
        }
        check_on_all_threads(trial);
    }
}

TEST_BOTH(long_runs_of_each_density, check_runs)

static int64_t count_kept(const struct trial *trial)
{
    int64_t found;
    reference_reduce(LKS_COUNT_NONZERO, trial->operands[mask_of(trial)], LKS_SCALAR(&found));
    return found;
}

/* The output is written directly, or staged for its strides or for its memory. */
static void check_capacities(enum primitive_id primitive)
{
    enum { CAPACITIES = 7, WAYS = 3 };
    for (int exponent = 4; exponent <= 16; exponent += 6)
        for (int round = 0; round < CAPACITIES * WAYS; round++) {
            const int64_t n = ragged_size(exponent);
            struct trial trial = make(primitive, n, 0.6);
            const int64_t found = count_kept(&trial);
            const int64_t capacities[CAPACITIES] = {
                0, 1, random_below(found + 1), found - (found > 0), found, found + 1, n + 100};
            lks_array *out = &trial.operands[OUT];
            *out = new_vector(out->type, capacities[round / WAYS]);
            fill_with_bits(*out);
            if (round % WAYS == 1)
                rearrange(&trial, OUT, 2, SCRAMBLED);
            if (round % WAYS == 2)
                trial.memory[OUT] = HOST;
            if (random_below(4) == 0)
                trial.operands[COUNT] = LKS_NONE;
            check(trial);
        }
}

TEST_BOTH(writes_no_more_than_fits_and_keeps_the_rest, check_capacities)

static void check_counts(enum primitive_id primitive)
{
    static const int64_t sizes[] = {0, 1, 1000, 100000};
    FOR_EACH(n, sizes)
        for (int round = 0; round < 3; round++) {
            struct trial trial = make(primitive, *n, 0.5);
            if (round == 1)
                trial.memory[COUNT] = HOST;
            if (round == 2)
                trial.operands[COUNT] = LKS_NONE;
            check(trial);
        }
}

TEST_BOTH(the_count_goes_to_any_memory_or_nowhere, check_counts)

static void check_special_floats(enum primitive_id primitive)
{
    FOR_EACH_FLOAT_TYPE(type) {
        const struct trial trial = primitive == NONZERO ? nonzero_trial(type, LKS_I32, 5000, 0)
                                                        : select_trial(type, type, 5000, 0);
        sprinkle_special_floats(trial.operands[IN], 5000);
        sprinkle_special_floats(trial.operands[mask_of(&trial)], 5000);
        check(trial);
    }
}

TEST_BOTH(nan_is_kept_and_negative_zero_is_not, check_special_floats)

static void check_strided(enum primitive_id primitive)
{
    FOR_EACH_LAYOUT(layout)
        for (int rank = 1; rank <= 4; rank++) {
            struct trial trial =
                make(primitive, 210 * (1 + random_below(rank == 2 ? 900 : 90)), 0.5);
            rearrange(&trial, mask_of(&trial), rank, layout);
            if (primitive == SELECT)
                rearrange(&trial, IN, 1 + (int)random_below(3), (enum layout)random_below(LAYOUTS));
            check(trial);
        }
}

TEST_BOTH(strided_masks_count_in_logical_order, check_strided)

Test(select, an_array_may_be_its_own_mask_and_its_own_output)
{
    FOR_EACH_TYPE(type) {
        struct trial trial = select_trial(type, type, ragged_size(16), 0.5);
        trial.operands[IN] = trial.operands[MASK];
        if (type % 2)
            trial.operands[OUT] = trial.operands[IN];
        check(trial);
    }
}
