#include "support/orderings.h"

/* Leaves out one output or the other, half of the times. */
static void check_anyhow(struct trial trial)
{
    if (random_below(2))
        trial.operands[random_below(4) ? OUT : INDICES] = LKS_NONE;
    check(placed_anyhow(trial));
}

Test(top_k, boundary_sizes)
{
    FOR_EACH_TYPE(type)
        FOR_EACH_SIZE(n, 16) {
            const int64_t rows = random_below(2) ? 1 : 2 + random_below(2 + 10000 / (n + 1));
            check_anyhow(top_k_trial(type, rows_of(rows, n), random_k(n), ANY_PATTERN));
        }
}

Test(top_k, boundary_values_of_k)
{
    FOR_EACH(type, every_width)
        FOR_EACH_SIZE(k, 14) {
            const int64_t n = k + ragged_size(k < 1024 && random_below(2) ? 16 : 14);
            check_anyhow(top_k_trial(*type, rows_of(1 + random_below(2), n), k, ANY_PATTERN));
        }
}

Test(top_k, k_at_its_ends)
{
    static const int64_t lengths[] = {1, 2, 31, 1000, 8193, 20001};
    FOR_EACH_TYPE(type)
        FOR_EACH(n, lengths) {
            const int64_t ks[] = {0, 1, *n - 1, *n};
            FOR_EACH(k, ks)
                check_anyhow(top_k_trial(type, rows_of(1 + random_below(3), *n), *k, ANY_PATTERN));
        }
}

/* A GPU first selects among the best keys of chunks if a row has 64 keys or more for each winner.
 * One block takes a row, or several do. */
static const struct {
    int64_t rows, length, k;
} sizes[] = {{50, 29, 5}, {5, 1001, 300}, {3, 5003, 9}, {1, 40001, 9000}, {1, 70001, 100}};

static void check_every_pattern(lks_type type)
{
    FOR_EACH_KEY_PATTERN(pattern)
    FOR_EACH(size, sizes) {
        const struct trial trial =
            top_k_trial(type, rows_of(size->rows, size->length), size->k, pattern);
        check_anyhow(trial);
    }
}

Test(top_k, every_pattern_of_integers)
{
    FOR_EACH_INTEGER_TYPE(type)
        check_every_pattern(type);
}

Test(top_k, every_pattern_of_floats)
{
    for (int round = 0; round < 2; round++)
        FOR_EACH_FLOAT_TYPE(type)
            check_every_pattern(type);
}

Test(top_k, indices_of_every_type_and_either_output_alone)
{
    FOR_EACH(type, every_width)
        FOR_EACH(size, sizes)
            for (lks_type indices = LKS_U16; indices <= LKS_U64; indices++) {
                struct trial trial =
                    top_k_trial(*type, rows_of(size->rows, size->length), size->k, ANY_BITS);
                lks_array *x = trial.operands;
                x[INDICES] = indices == LKS_U16
                                 ? LKS_NONE
                                 : new_array(indices, x[OUT].rank, x[OUT].shape, DENSE);
                if (is_signed_integer(indices))
                    x[OUT] = LKS_NONE;
                check(trial);
            }
}

Test(top_k, shapes_of_any_rank_or_without_elements)
{
    static const struct shape shapes[] = {
        {1, {0}},        {2, {0, 5}},
        {2, {5, 0}},     {3, {4, 0, 3}},
        {2, {700, 1}},   {2, {1, 700}},
        {3, {5, 7, 30}}, {3, {2, 3, 9001}},
        {3, {6, 1, 99}}, {8, {2, 1, 2, 3, 1, 2, 2, 40}},
    };
    FOR_EACH(shape, shapes)
        for (int round = 0; round < 4; round++) {
            const int64_t k = random_k(shape->extents[shape->rank - 1]);
            check_anyhow(top_k_trial(random_type(), *shape, k, ANY_PATTERN));
        }

    struct trial trial = top_k_trial(LKS_F32, rows_of(1, 100), 1, ANY_BITS);
    trial.operands[OUT].rank = trial.operands[INDICES].rank = 0;
    check(trial);
    trial = top_k_trial(LKS_F32, rows_of(3, 100), 5, ANY_BITS);
    trial.operands[OUT] = trial.operands[INDICES] = LKS_NONE;
    check(trial);
}

/* Writes a key that is the better, the higher its merit, which lies between 0 and 1. */
static void set_merit(const struct trial *trial, int64_t i, double merit)
{
    set_level(&trial->operands[IN], i, trial->order == LKS_DESCENDING ? merit : 1 - merit);
}

enum winners {
    AT_THE_START,
    IN_ONE_STRETCH,
    AT_THE_END,
    EVENLY_SPREAD,
    IN_PAIRS,
    TOO_FEW,   /* so that the cut falls among all the other keys, which tie */
    LATE_TIES, /* a few early winners, and many more than k equal keys in the later half */
    WINNERS,
};

/* Where winner i of k goes. `shift` lies from 0 to n - k. */
static int64_t place_of_winner(enum winners winners, int64_t i, int64_t k, int64_t n, int64_t shift)
{
    switch (winners) {
    case AT_THE_START: return i;
    case IN_ONE_STRETCH: return shift + i;
    case AT_THE_END: return n - 1 - i;
    case EVENLY_SPREAD: return i * (n / k) + shift % (n / k);
    case IN_PAIRS: return i / 2 * 2 * (n / k) + i % 2;
    default: return random_below(n);
    }
}

static struct trial with_winners(struct trial trial, enum winners winners)
{
    const lks_array *in = &trial.operands[IN];
    const int64_t n = in->shape[in->rank - 1], k = trial.operands[OUT].shape[in->rank - 1];
    for (int64_t start = 0; start < size_of(in); start += n) {
        for (int64_t i = 0; i < n; i++) {
            const bool ties =
                winners == TOO_FEW || (winners == LATE_TIES && i > n / 2 && !random_below(8));
            set_merit(&trial, start + i, ties ? 0.6 : 0.1 + 0.4 * random_fraction());
        }
        const int64_t shift = random_below(n - k + 1);
        for (int64_t i = 0; i < (winners < TOO_FEW ? k : k / 2); i++)
            set_merit(&trial, start + place_of_winner(winners, i, k, n, shift),
                      0.7 + 0.2 * random_fraction());
    }
    return trial;
}

/* The ratios of the length to k give chunks of every size from 16 keys to 2048. */
Test(top_k, winners_anywhere_among_the_chunks)
{
    static const int64_t ks[] = {1, 2, 7, 33, 200};
    for (int64_t ratio = 32; ratio <= 1 << 16; ratio *= 2)
        FOR_EACH(k, ks)
            for (enum winners winners = AT_THE_START; winners < WINNERS; winners++) {
                const int64_t n = *k * ratio + random_below(ratio);
                const int64_t rows = n < 20000 ? 1 + random_below(3) : 1;
                if (n < 300000)
                    check_anyhow(with_winners(
                        top_k_trial(random_type(), rows_of(rows, n), *k, NO_PATTERN), winners));
            }
}

Test(top_k, rows_about_64_times_as_long_as_k)
{
    static const int64_t ks[] = {1, 3, 128, 129, 1000};
    FOR_EACH(k, ks)
        for (int64_t n = 64 * *k - 1; n <= 64 * *k + 1; n++)
            FOR_EACH(type, every_width)
                check_anyhow(top_k_trial(*type, rows_of(2, n), *k, ANY_PATTERN));
}

/* Fewer than k keys are better than the special floats, of which one kind then fills the rest. */
Test(top_k, special_floats_at_the_cut)
{
    static const int specials[] = {ZERO, LEAST_SUBNORMAL, INFINITE, SIGNALLING_NAN};
    FOR_EACH_FLOAT_TYPE(type)
        FOR_EACH(special, specials)
            FOR_EACH(size, sizes)
                FOR_EACH_ORDER(order)
                {
                    const struct shape shape = rows_of(size->rows, size->length);
                    const struct trial trial =
                        in_order(top_k_trial(type, shape, size->k, NO_PATTERN), order);
                    const lks_array *in = &trial.operands[IN];
                    for (int64_t i = 0, n = size_of(in); i < n; i++) {
                        const int which = random_below(3) ? *special : NAN_WITH_PAYLOAD;
                        set_bits(in, i, special_float(type, which + (int)random_below(2)));
                        if (random_below(2 * size->length) < size->k)
                            set_merit(&trial, i, 0.7 + 0.2 * random_fraction());
                    }
                    check(trial);
                }
}

Test(top_k, a_great_many_rows)
{
    static const struct {
        int64_t rows, length, k;
    } batches[] = {{70001, 9, 2}, {5001, 130, 2}, {1001, 1000, 100}, {150, 9001, 20}};
    FOR_EACH(batch, batches) {
        const struct shape shape = rows_of(batch->rows, batch->length);
        check_on_all_threads(top_k_trial(random_type(), shape, batch->k, ANY_PATTERN));
    }
}

Test(top_k, thousands_of_long_rows)
{
    require_gpu_backend();
    check(top_k_trial(LKS_I16, rows_of(2500, 8195), 5, ANY_PATTERN));
    check(top_k_trial(LKS_F32, rows_of(600, 9001), 200, ANY_PATTERN));
    check(top_k_trial(LKS_U8, rows_of(300, 9001), 8500, ANY_PATTERN));
}

Test(top_k, large_rows_of_every_pattern)
{
    FOR_EACH_KEY_PATTERN(pattern)
    {
        const int64_t n = ragged_size(19), ks[] = {1 + random_below(2000), n / 40};
        FOR_EACH(k, ks)
            check_on_all_threads(top_k_trial(random_type(), rows_of(1, n), *k, pattern));
    }
}

Test(top_k, winners_anywhere_among_millions)
{
    for (enum winners winners = AT_THE_START; winners < WINNERS; winners++) {
        const struct shape shape = rows_of(1, ragged_size(winners == AT_THE_END ? 22 : 20));
        check_on_all_threads(
            with_winners(top_k_trial(random_type(), shape, 1024, NO_PATTERN), winners));
    }
}

Test(top_k, most_of_a_large_row)
{
    FOR_EACH(type, every_width) {
        const int64_t n = ragged_size(18), k = n / 2 + random_below(n / 2);
        check_on_all_threads(top_k_trial(*type, rows_of(1 + random_below(2), n), k, ANY_PATTERN));
    }
}
