/* Inputs that steer the CPU's sort onto paths that random ones seldom take. They are valid for any
 * backend. */
#include "support/orderings.h"

#include <math.h>

Test(sort_cpu_paths, nested_clusters_in_every_placement)
{
    FOR_EACH_PLACEMENT(placement)
    {
        const lks_type type = placement % 2 ? LKS_U64 : LKS_F64;
        const struct shape shape = rows_of(1, ragged_size(18));
        check_on_all_threads(placed(
            sort_trial(with_values(type, random_type()), shape, NESTED_CLUSTERS), placement));
    }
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
