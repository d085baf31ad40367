#include "support/orderings.h"

/* On a digit anywhere in the key, of as many of these bits as the key has. */
static struct trial any_digit(struct split_types types, int64_t n, int bits)
{
    const int key_bits = 8 * width_of(types.keys);
    bits = bits < key_bits ? bits : key_bits;
    return split_trial(types, n, (int)random_below(key_bits - bits + 1), bits);
}

Test(split, boundary_sizes)
{
    FOR_EACH_INTEGER_TYPE(keys)
        FOR_EACH_SIZE(n, 17) {
            check(any_digit(with_anything(keys), n, 8));
            struct trial trial = any_digit(with_anything(keys), n, (int)random_below(17));
            rearrange_all(&trial, 1, MISALIGNED);
            check(trial);
        }
}

Test(split, every_digit_size_at_both_ends_of_the_key)
{
    FOR_EACH_INTEGER_TYPE(keys) {
        const int key_bits = 8 * width_of(keys);
        for (int bits = 0; bits <= 16 && bits <= key_bits; bits++) {
            check(split_trial(with_anything(keys), ragged_size(15), 0, bits));
            check(split_trial(with_anything(keys), ragged_size(15), key_bits - bits, bits));
        }
    }
}

static const int digit_sizes[] = {0, 1, 5, 8, 11, 16};

Test(split, values_of_every_type)
{
    FOR_EACH(keys, every_width)
        FOR_EACH_TYPE(values)
            FOR_EACH(bits, digit_sizes)
                check(any_digit(with_values(*keys, values), ragged_size(14), *bits));
}

Test(split, positions_and_offsets_of_every_type)
{
    FOR_EACH(keys, every_width)
        FOR_EACH_INDEX_TYPE(positions)
            FOR_EACH_INDEX_TYPE(offsets)
                FOR_EACH(bits, digit_sizes)
                    check(any_digit((struct split_types){*keys, 0, *keys, positions, offsets},
                                    ragged_size(13), *bits));
}

Test(split, any_operand_but_the_keys_may_be_absent)
{
    static const int64_t sizes[] = {0, 1, 20001, 300001};
    FOR_EACH(n, sizes)
        FOR_EACH(bits, digit_sizes)
            for (int given = 0; given < 16; given++) {
                const lks_type keys = RANDOM_ENTRY(every_width), values = random_index_type();
                const struct split_types types = {keys, given & 1 ? values : 0,
                                                  given & 2 ? keys : 0, given & 4 ? values : 0,
                                                  given & 8 ? random_index_type() : 0};
                check(any_digit(types, *n, *bits));
            }
}

Test(split, in_place)
{
    static const struct {
        int keys_to, values_to;
    } places[] = {{KEYS, VALUES}, {KEYS, VALUES_OUT}, {KEYS_OUT, VALUES}, {VALUES, KEYS}};
    FOR_EACH(keys, every_width)
        FOR_EACH(bits, digit_sizes)
            FOR_EACH(place, places) {
                struct trial trial = any_digit(with_values(*keys, *keys), ragged_size(15), *bits);
                trial.operands[KEYS_OUT] = trial.operands[place->keys_to];
                trial.operands[VALUES_OUT] = trial.operands[place->values_to];
                check(trial);
            }
}

enum skew { ALL_FIRST, ALL_LAST, MOSTLY_ONE, FEW_BITS_SET, RISING, FALLING, CYCLING, SKEWS };

static uint64_t skewed_digit(enum skew skew, int64_t i, int64_t n, int bits)
{
    switch (skew) {
    case ALL_FIRST: return 0;
    case ALL_LAST: return UINT64_MAX;
    case MOSTLY_ONE: return random_below(100) ? 1 : random_bits();
    case FEW_BITS_SET: return (uint64_t)1 << random_below(16);
    case RISING: return (i << bits) / n;
    case FALLING: return ((n - 1 - i) << bits) / n;
    default: return i;
    }
}

static struct trial skewed(struct trial trial, enum skew skew)
{
    const int64_t n = size_of(&trial.operands[KEYS]);
    for (int64_t i = 0; i < n; i++)
        set_bits(&trial.operands[KEYS], i,
                 skewed_digit(skew, i, n, trial.bits) << trial.first_bit % 64);
    return trial;
}

Test(split, skewed_keys)
{
    for (enum skew skew = ALL_FIRST; skew < SKEWS; skew++)
        FOR_EACH(bits, digit_sizes)
            check(
                skewed(any_digit(with_positions(RANDOM_ENTRY(every_width)), ragged_size(18), *bits),
                       skew));
}

/* A CPU gathers such outputs in buffers that follow their alignment, and that rare digits leave
 * half full. */
Test(split, misaligned_outputs_of_many_megabytes)
{
    FOR_EACH(keys, every_width)
        FOR_EACH(values, every_width) {
            const int widest = width_of(*keys > *values ? *keys : *values);
            struct trial trial = any_digit(with_values(*keys, *values), ragged_size(22) / widest,
                                           5 + (int)random_below(5));
            if (random_below(2))
                trial = skewed(trial, MOSTLY_ONE);
            rearrange_all(&trial, 1, MISALIGNED);
            check(trial);
        }
}

Test(split, large_ragged_sizes)
{
    const int exponent = uses_gpu() ? 24 : 20;
    check_on_all_threads(any_digit(with_values(LKS_U32, LKS_F32), ragged_size(exponent), 8));
    check_on_all_threads(any_digit(with_positions(LKS_I64), ragged_size(exponent - 1), 16));
    check_on_all_threads(any_digit(with_values(LKS_U16, LKS_I8), ragged_size(exponent), 11));
    check_on_all_threads(any_digit(with_values(LKS_U8, 0), ragged_size(exponent + 1), 1));
    check_on_all_threads(any_digit(with_values(LKS_I32, 0), ragged_size(exponent + 1), 8));
}

Test(split, large_and_skewed_inputs_in_place)
{
    FOR_EACH(bits, digit_sizes)
        for (enum placement placement = KEYS_IN_PLACE; placement < PLACEMENTS; placement++) {
            const lks_type keys = RANDOM_ENTRY(every_width);
            struct split_types types =
                placement == KEYS_IN_PLACE ? with_anything(keys) : with_values(keys, random_type());
            if (placement == VALUES_IN_PLACE && random_below(2))
                types.keys_out = 0;
            struct trial trial = any_digit(types, ragged_size(18), *bits);
            if (random_below(2))
                trial = skewed(trial, (enum skew)random_below(SKEWS));
            check_on_all_threads(placed(placed_anyhow(trial), placement));
        }
}
