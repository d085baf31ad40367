/* Inputs that steer the CPU's sort onto paths that random ones seldom take. They are valid for any
 * backend. */
#include "support/orderings.h"

#include <math.h>

/* Seven keys in eight share one more byte with the centre, and so on, so that one bucket is too
 * large at every level. */
static struct trial nested(struct split_types types, struct shape shape)
{
    const struct trial trial = sort_trial(types, shape, NO_PATTERN);
    const int bits = 8 * width_of(types.keys);
    const uint64_t centre = random_bits() >> (66 - bits);
    for (int64_t i = 0, n = size_of(&trial.operands[KEYS]); i < n; i++) {
        int shared = 0;
        while (shared < bits - 8 && random_below(8))
            shared += 8;
        set_bits(&trial.operands[KEYS], i, centre ^ random_bits() >> (64 - bits + shared));
    }
    return trial;
}

Test(sort_cpu_paths, nested_clusters_in_every_placement)
{
    FOR_EACH_PLACEMENT(placement)
    {
        const lks_type type = placement % 2 ? LKS_U64 : LKS_F64;
        const struct shape shape = rows_of(1, ragged_size(18));
        check_on_all_threads(placed(nested(with_values(type, random_type()), shape), placement));
    }
}

/* Without keys_out, a second scatter needs a second copy of its keys. */
Test(sort_cpu_paths, nested_clusters_without_keys_out)
{
    for (int64_t rows = 1; rows <= 4; rows++) {
        const struct shape shape = rows_of(rows, ragged_size(rows > 1 ? 16 : 19));
        check_on_all_threads(nested((struct split_types){LKS_I64, 0, 0, LKS_I32, 0}, shape));
        check_on_all_threads(placed(
            nested((struct split_types){LKS_F32, LKS_U8, 0, LKS_U8, 0}, shape), VALUES_IN_PLACE));
    }
}

/* Each is too large for a leaf, and small enough for one thread. */
Test(sort_cpu_paths, many_clusters_without_keys_out)
{
    const struct split_types types = {LKS_U64, 0, 0, LKS_U32, 0};
    const struct trial trial = sort_trial(types, rows_of(1, 600001), NO_PATTERN);
    for (int64_t i = 0; i < 600001; i++)
        set_bits(&trial.operands[KEYS], i, (uint64_t)random_below(16) << 60 | random_bits() >> 40);
    check_on_all_threads(trial);
}

/* Floats spread evenly by value, and a few that no sample is likely to hold. */
Test(sort_cpu_paths, rare_special_floats_among_even_ones)
{
    static const double specials[] = {INFINITY, -INFINITY, NAN,   -NAN, 0.0,
                                      -0.0,     1e38,      -1e38, 1e-44};
    FOR_EACH_FLOAT_TYPE(type)
        for (int round = 0; round < 8; round++) {
            const int64_t n = round < 4 ? 100003 : 300007;
            const struct split_types types =
                round & 1 ? with_positions(type) : with_values(type, 0);
            const struct trial trial = sort_trial(types, rows_of(1, n), NO_PATTERN);
            for (int64_t i = 0; i < n; i++)
                set_real(&trial.operands[KEYS], i, (double)random_below(1 << 30) * 0x1p-28 - 1);
            for (int i = 0; i < 2 * COUNT_OF(specials); i++)
                set_real(&trial.operands[KEYS], random_below(n), specials[i / 2]);
            check_on_all_threads(in_order(trial, round & 2 ? LKS_DESCENDING : LKS_ASCENDING));
        }
}

/* Positions in these rows take 16 or 17 bits of a word. */
Test(sort_cpu_paths, the_longest_leaves)
{
    static const int64_t lengths[] = {65536, 65537, 131072, 131073};
    FOR_EACH(length, lengths) {
        const struct shape shape = rows_of(2, *length);
        check_on_all_threads(sort_trial(with_positions(LKS_I8), shape, ANY_BITS));
        check_on_all_threads(sort_trial(with_positions(LKS_U16), shape, ANY_BITS));
        check_on_all_threads(sort_trial(with_values(LKS_F32, 0), shape, SOME_LIMITS));
    }
}
