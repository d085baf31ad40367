#include "support/orderings.h"

/* A GPU packs rows of up to 32 keys into warps, gives a block to those of up to 4096 or 8192, and
 * takes longer ones in radix passes over tiles of up to 16384. */
enum { LONG_ROW = 8193 };

static struct shape short_rows(void)
{
    const int64_t length = 2 + random_below(31);
    return rows_of(20 + random_below(200), length);
}

static struct shape middling_rows(void)
{
    const int64_t length = ragged_size(5 + (int)random_below(7));
    return rows_of(2 + random_below(4 + 4000 / length), length);
}

static struct shape one_long_row(void)
{
    return rows_of(1, ragged_size(15));
}

/* The length is odd, so each row is aligned differently. */
static struct shape long_rows(void)
{
    return rows_of(3, ragged_size(13));
}

static struct shape (*const row_kinds[])(void) = {short_rows, middling_rows, one_long_row,
                                                  long_rows};

static void check_anyhow(lks_type type, struct shape shape, enum key_pattern pattern)
{
    check(placed_anyhow(sort_trial(with_anything(type), shape, pattern)));
}

Test(sort, boundary_sizes)
{
    FOR_EACH_TYPE(type)
        FOR_EACH_SIZE(n, 16)
            check_anyhow(type, rows_of(1, n), ANY_PATTERN);
}

Test(sort, rows_of_boundary_sizes)
{
    FOR_EACH_TYPE(type)
        FOR_EACH_SIZE(n, 14)
            check_anyhow(type, rows_of(2 + random_below(3 + 10000 / (n + 1)), n), ANY_PATTERN);
}

Test(sort, rows_of_every_short_length)
{
    FOR_EACH(width, every_width)
        for (int64_t n = 1; n <= 70; n++) {
            const lks_type type = width_of(*width) >= 4 && n % 2 ? random_float_type() : *width;
            check_anyhow(type, rows_of(1 + random_below(300), n), ANY_PATTERN);
        }
}

static void check_every_pattern(lks_type type)
{
    FOR_EACH_KEY_PATTERN(pattern)
    FOR_EACH(kind, row_kinds)
        FOR_EACH_ORDER(order)
        {
            const struct split_types types = with_anything(type);
            check(placed_anyhow(in_order(sort_trial(types, (*kind)(), pattern), order)));
        }
}

Test(sort, every_pattern_of_integers)
{
    FOR_EACH_INTEGER_TYPE(type)
        check_every_pattern(type);
}

Test(sort, every_pattern_of_floats)
{
    FOR_EACH_FLOAT_TYPE(type)
        check_every_pattern(type);
}

/* Keys alone may go another way than pairs, and among floats equal keys still differ in bits. */
Test(sort, zeros_and_nans_keep_their_order_and_bits)
{
    static const enum key_pattern patterns[] = {CLOSE_TO_ZERO, LIMITS,       SOME_LIMITS,
                                                ALL_LARGEST,   ALL_SMALLEST, MOSTLY_AT_ENDS};
    FOR_EACH_FLOAT_TYPE(type)
        FOR_EACH(pattern, patterns)
            FOR_EACH(kind, row_kinds)
                FOR_EACH_ORDER(order)
                {
                    const struct split_types types = with_values(type, 0);
                    check(placed_anyhow(in_order(sort_trial(types, (*kind)(), *pattern), order)));
                }
}

/* What fills up a tile ties with such keys, so only their positions tell them from it. */
Test(sort, the_limits_of_a_type_are_not_taken_for_padding)
{
    FOR_EACH_TYPE(type)
        FOR_EACH(kind, row_kinds)
            FOR_EACH_ORDER(order)
            {
                const struct split_types types = with_positions(type);
                check(in_order(sort_trial(types, (*kind)(), MOSTLY_AT_ENDS), order));
            }
}

Test(sort, values_of_every_width_in_every_placement)
{
    FOR_EACH(keys, every_width)
        FOR_EACH(values, every_width)
            FOR_EACH(kind, row_kinds)
                FOR_EACH_PLACEMENT(placement)
                {
                    const struct split_types types = with_values(*keys, *values);
                    check(placed(sort_trial(types, (*kind)(), ANY_PATTERN), placement));
                }
}

Test(sort, positions_of_every_type_with_and_without_keys_out)
{
    FOR_EACH_TYPE(keys)
        FOR_EACH_INDEX_TYPE(positions)
            FOR_EACH(kind, row_kinds) {
                const bool keys_out = is_signed_integer(positions);
                const struct split_types types = {keys, 0, keys_out ? keys : 0, positions, 0};
                check(placed_anyhow(sort_trial(types, (*kind)(), ANY_PATTERN)));
            }
}

Test(sort, any_operand_but_the_keys_may_be_absent)
{
    FOR_EACH(keys, every_width)
        FOR_EACH(kind, row_kinds)
            for (int given = 0; given < 8; given++) {
                const lks_type values = given & 1 ? random_type() : random_index_type();
                const struct split_types types = {*keys, given & 1 ? values : 0,
                                                  given & 2 ? *keys : 0, given & 4 ? values : 0, 0};
                check(placed_anyhow(sort_trial(types, (*kind)(), ANY_PATTERN)));
            }
}

Test(sort, an_output_may_lie_on_the_other_input)
{
    static const struct {
        int values, keys_to, values_to;
    } places[] = {{VALUES, VALUES, KEYS},   {VALUES, KEYS_OUT, KEYS}, {VALUES, VALUES, VALUES_OUT},
                  {KEYS, KEYS, VALUES_OUT}, {KEYS, KEYS_OUT, KEYS},   {OFFSETS, KEYS_OUT, KEYS}};
    FOR_EACH(place, places)
        FOR_EACH(kind, row_kinds) {
            const lks_type type = random_index_type();
            const struct trial apart = sort_trial(with_values(type, type), (*kind)(), ANY_BITS);
            struct trial trial = apart;
            trial.operands[VALUES] = apart.operands[place->values]; /* OFFSETS is left out */
            trial.operands[KEYS_OUT] = apart.operands[place->keys_to];
            trial.operands[VALUES_OUT] = apart.operands[place->values_to];
            check(trial);
        }
}

Test(sort, shapes_of_any_rank_or_without_elements)
{
    static const struct shape shapes[] = {
        {1, {0}},
        {2, {0, 5}},
        {2, {5, 0}},
        {3, {4, 0, 3}},
        {2, {700, 1}},
        {2, {1, 700}},
        {3, {5, 7, 30}},
        {3, {2, 3, LONG_ROW}},
        {3, {6, 1, 99}},
        {3, {6, 99, 1}},
        {8, {2, 1, 2, 3, 1, 2, 2, 40}},
    };
    FOR_EACH(shape, shapes)
        for (int round = 0; round < 6; round++) {
            const struct split_types types = with_anything(random_type());
            struct trial trial = placed_anyhow(sort_trial(types, *shape, ANY_PATTERN));
            for (int i = VALUES; round % 2 && i <= VALUES_OUT; i++)
                if (trial.operands[i].type)
                    trial.operands[i] = part_of(&trial.operands[i], 0, size_of(&trial.operands[i]));
            check(trial);
        }
}

/* It visits every subset of the bytes of a key, or for 8 of them, some of each size. */
static unsigned next_subset(unsigned bytes, lks_type type)
{
    static const unsigned sample[] = {0x01, 0x0f, 0x18, 0x3f, 0x55, 0x7e, 0x7f,
                                      0x80, 0x92, 0xd5, 0xf0, 0xfe, 0xff};
    FOR_EACH(subset, sample)
        if (width_of(type) == 8 && *subset > bytes)
            return *subset;
    return bytes + 1;
}

/* A pass that is skipped changes which buffer each later one must write. */
Test(sort, keys_that_agree_on_any_of_their_bytes)
{
    FOR_EACH_TYPE(type)
        for (unsigned bytes = 0; bytes < 1U << width_of(type); bytes = next_subset(bytes, type)) {
            const lks_type values = random_type(), positions = random_index_type();
            const struct {
                struct split_types types;
                enum placement placement;
            } forms[] = {
                {with_anything(type), APART_FROM_INPUTS},
                {with_values(type, 0), KEYS_IN_PLACE},
                {with_positions(type), KEYS_IN_PLACE},
                {with_values(type, values), BOTH_IN_PLACE},
                {with_values(type, values), random_below(2) ? KEYS_IN_PLACE : VALUES_IN_PLACE},
                {{type, 0, 0, positions, 0}, APART_FROM_INPUTS},
                {{type, values, 0, values, 0}, VALUES_IN_PLACE},
            };
            FOR_EACH(form, forms) {
                const struct shape shape = rows_of(1, ragged_size(random_below(4) ? 13 : 15));
                const struct trial trial = sort_trial(form->types, shape, NO_PATTERN);
                make_agree(trial.operands[KEYS], bytes);
                check(placed(trial, form->placement));
            }
        }
}

static struct trial with_rows_that_agree(struct split_types types, int64_t rows, int64_t length)
{
    const struct trial trial = sort_trial(types, rows_of(rows, length), NO_PATTERN);
    const unsigned first = (unsigned)random_bits(), step = (unsigned)random_bits() | 1;
    for (unsigned row = 0; row < rows; row++)
        make_agree(part_of(&trial.operands[KEYS], row * length, length), first + row * step);
    return trial;
}

Test(sort, rows_that_agree_on_different_bytes)
{
    FOR_EACH_TYPE(type)
        FOR_EACH_PLACEMENT(placement)
        {
            const struct split_types types = placement < VALUES_IN_PLACE
                                                 ? with_anything(type)
                                                 : with_values(type, random_type());
            const int64_t rows = width_of(type) >= 4 ? 16 : 4;
            check(placed(with_rows_that_agree(types, rows, ragged_size(13)), placement));
            check(placed(with_rows_that_agree(types, 16, middling_rows().extents[1]), placement));
        }
}

/* In one row it is the first, in one the last, and in one anywhere. */
Test(sort, a_lone_key_breaks_the_agreement)
{
    FOR_EACH_TYPE(type)
        for (int byte = 0; byte < width_of(type); byte++)
            for (int round = 0; round < 3; round++) {
                const int64_t n = ragged_size(round ? 12 + round : 9);
                const int64_t places[] = {0, n - 1, random_below(n)};
                const struct trial trial =
                    sort_trial(with_anything(type), rows_of(COUNT_OF(places), n), NO_PATTERN);
                FOR_EACH(place, places) {
                    const lks_array row = part_of(&trial.operands[KEYS], (place - places) * n, n);
                    make_agree(row, random_below(2) ? 0xff : (unsigned)random_bits() | 1U << byte);
                    const uint64_t bit = (uint64_t)1 << (8 * byte + random_below(8));
                    set_bits(&row, *place, get_bits(&row, *place) ^ bit);
                }
                check(placed_anyhow(trial));
            }
}

Test(sort, a_great_many_short_rows)
{
    static const struct shape shapes[] = {
        {2, {200001, 3}}, {2, {70001, 17}}, {2, {20001, 32}}, {2, {7001, 100}}, {2, {301, 3000}}};
    FOR_EACH(shape, shapes) {
        const struct split_types types = with_anything(random_type());
        check_on_all_threads(placed_anyhow(sort_trial(types, *shape, ANY_PATTERN)));
    }
}

/* A GPU takes them in batches. */
Test(sort, hundreds_of_long_rows)
{
    const int64_t rows = uses_gpu() ? 700 : 100;
    check(
        placed(with_rows_that_agree(with_values(LKS_F32, LKS_I16), rows, LONG_ROW), BOTH_IN_PLACE));
    check(with_rows_that_agree(with_positions(LKS_I64), rows / 2, LONG_ROW + 2));
}

Test(sort, thousands_of_long_rows)
{
    require_gpu_backend();
    check(placed(with_rows_that_agree(with_values(LKS_I16, 0), 2500, LONG_ROW), KEYS_IN_PLACE));
}

/* Threads share such a row, and must share its large buckets too. */
static void check_large_rows(lks_type type, int exponent, enum key_pattern first)
{
    for (enum key_pattern pattern = first; pattern < KEY_PATTERNS; pattern += 2) {
        const struct split_types types = with_anything(type);
        const struct shape shape = rows_of(1, ragged_size(exponent));
        check_on_all_threads(placed_anyhow(sort_trial(types, shape, pattern)));
    }
}

Test(sort, large_rows_of_narrow_keys)
{
    check_large_rows(LKS_I8, 18, 0);
    check_large_rows(LKS_U16, 18, 1);
}

Test(sort, large_rows_of_4_byte_keys)
{
    check_large_rows(LKS_I32, 19, 0);
    check_large_rows(LKS_F32, 19, 1);
}

Test(sort, large_rows_of_8_byte_keys)
{
    check_large_rows(LKS_F64, 18, 0);
    check_large_rows(LKS_U64, 18, 1);
}

Test(sort, a_few_large_rows)
{
    for (int64_t rows = 2; rows <= 5; rows++) {
        const struct split_types types = with_anything(random_type());
        const struct shape shape = rows_of(rows, ragged_size(17));
        check_on_all_threads(placed_anyhow(sort_trial(types, shape, ANY_PATTERN)));
    }
}

Test(sort, millions_of_keys)
{
    check_on_all_threads(
        sort_trial(with_values(LKS_U32, 0), rows_of(1, ragged_size(22)), ANY_BITS));
    const struct shape shape = rows_of(1, ragged_size(21));
    check_on_all_threads(
        placed(sort_trial(with_values(LKS_F64, 0), shape, SOME_LIMITS), KEYS_IN_PLACE));
}

Test(sort, millions_of_pairs)
{
    const struct shape shape = rows_of(1, ragged_size(21));
    check_on_all_threads(
        placed(sort_trial(with_values(LKS_F32, LKS_U32), shape, BELL_CURVE), BOTH_IN_PLACE));
    check_on_all_threads(sort_trial(with_positions(LKS_I64), shape, ONE_COMMON_PREFIX));
}
