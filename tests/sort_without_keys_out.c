/* Without keys_out, keys have no array to alternate with, so long rows go ways of their own. */
#include "support/orderings.h"

static struct split_types values_of(lks_type keys, lks_type values)
{
    return without_keys_out(with_values(keys, values));
}

/* A GPU has no room for a second copy of so many keys of 4 or 8 bytes. */
static struct shape one_long_row(void)
{
    return rows_of(1, ragged_size(uses_gpu() ? 20 : 15));
}

static void check_every_pattern(struct split_types types)
{
    FOR_EACH_KEY_PATTERN(pattern)
    check(placed_anyhow(sort_trial(types, one_long_row(), pattern)));
}

Test(sort_without_keys_out, positions_of_4_byte_keys)
{
    check_every_pattern(positions_of(LKS_F32, LKS_I32));
    check_every_pattern(positions_of(LKS_I32, LKS_U64));
}

Test(sort_without_keys_out, positions_of_8_byte_keys)
{
    check_every_pattern(positions_of(LKS_F64, LKS_I64));
    check_every_pattern(positions_of(LKS_I64, LKS_U32));
}

Test(sort_without_keys_out, values_of_4_byte_keys)
{
    check_every_pattern(values_of(LKS_F32, LKS_U8));
    check_every_pattern(values_of(LKS_I32, LKS_I16));
}

Test(sort_without_keys_out, values_of_8_byte_keys)
{
    check_every_pattern(values_of(LKS_F64, LKS_F32));
    check_every_pattern(values_of(LKS_I64, LKS_U8));
}

/* Either half of an 8-byte key may have no pass, or one that only evens their number. */
static void check_agreeing_bytes(struct split_types types, enum placement placement)
{
    static const unsigned subsets[] = {0x01, 0x0f, 0x1e, 0x22, 0x36, 0x7f, 0x8f,
                                       0xd0, 0xe2, 0xf0, 0xf4, 0xfe, 0xff};
    FOR_EACH(bytes, subsets) {
        const struct trial trial = sort_trial(types, one_long_row(), NO_PATTERN);
        make_agree(trial.operands[KEYS], *bytes);
        check(placed(trial, placement));
    }
}

Test(sort_without_keys_out, positions_of_keys_that_agree_on_some_bytes)
{
    check_agreeing_bytes(positions_of(LKS_U64, LKS_I32), APART_FROM_INPUTS);
}

Test(sort_without_keys_out, values_in_place_of_keys_that_agree_on_some_bytes)
{
    check_agreeing_bytes(values_of(LKS_F64, LKS_I64), VALUES_IN_PLACE);
    check_agreeing_bytes(values_of(LKS_U32, LKS_U8), VALUES_IN_PLACE);
}

/* A GPU merges two pieces of a shorter row, and three of these. */
Test(sort_without_keys_out, values_of_millions_of_keys)
{
    static const enum key_pattern patterns[] = {SOME_LIMITS, FEW_DISTINCT, FALLING_KEYS};
    require_gpu_backend();
    FOR_EACH(pattern, patterns) {
        const struct shape shape = rows_of(1, ragged_size(22));
        check(placed(sort_trial(values_of(LKS_F64, LKS_U16), shape, *pattern), VALUES_IN_PLACE));
    }
    check(sort_trial(values_of(LKS_I32, LKS_U8), rows_of(1, ragged_size(23)), ONE_COMMON_KEY));
}

/* On a CPU, a second scatter needs a second copy of its keys. */
Test(sort_without_keys_out, nested_clusters)
{
    for (int64_t rows = 1; rows <= 4; rows++) {
        const struct shape shape = rows_of(rows, ragged_size(rows > 1 ? 16 : 19));
        check_on_all_threads(sort_trial(positions_of(LKS_I64, LKS_I32), shape, NESTED_CLUSTERS));
        check_on_all_threads(placed(sort_trial(values_of(LKS_F32, LKS_U8), shape, NESTED_CLUSTERS),
                                    VALUES_IN_PLACE));
    }
}

/* Each is too large for a leaf, and small enough for one thread. */
Test(sort_without_keys_out, many_clusters)
{
    const struct split_types types = positions_of(LKS_U64, LKS_U32);
    const struct trial trial = sort_trial(types, rows_of(1, 600001), NO_PATTERN);
    for (int64_t i = 0; i < 600001; i++)
        set_bits(&trial.operands[KEYS], i, (uint64_t)random_below(16) << 60 | random_bits() >> 40);
    check_on_all_threads(trial);
}

/* A CPU has no room for a second copy of these, and reads the input again. */
Test(sort_without_keys_out, clusters_of_a_million_keys)
{
    const struct shape shape = rows_of(1, ragged_size(20));
    check_on_all_threads(
        placed(sort_trial(values_of(LKS_F64, LKS_U8), shape, NESTED_CLUSTERS), VALUES_IN_PLACE));
    check_on_all_threads(sort_trial(positions_of(LKS_I32, LKS_I32), shape, NESTED_CLUSTERS));

    struct trial over_keys = sort_trial(positions_of(LKS_I64, LKS_I64), shape, NESTED_CLUSTERS);
    over_keys.operands[VALUES_OUT] = over_keys.operands[KEYS];
    check(over_keys);
}

/* The cluster holds both zeros, and lies in the first part of the row. */
Test(sort_without_keys_out, a_cluster_round_zero)
{
    const int64_t n = ragged_size(20), clustered = n / 8 * 7;
    FOR_EACH_ORDER(order)
    {
        const struct trial trial =
            sort_trial(positions_of(LKS_F64, LKS_I32), rows_of(1, n), SOME_LIMITS);
        fill_keys(part_of(&trial.operands[KEYS], 0, clustered), CLOSE_TO_ZERO);
        check_on_all_threads(in_order(trial, order));
    }
}
