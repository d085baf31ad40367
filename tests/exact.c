/* Exact sums on the inputs that are hard for them. Each input goes to MPFR, to the reference, and
 * to the library in every form. */
#include "support/inputs.h"
#include "support/oracle.h"
#include "support/reference.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* Fills a dense vector of floats, which has FEW elements at least. */
typedef void pattern(lks_array line);
enum { FEW = 4 };

static lks_array new_positions(int64_t n, int64_t numerator, int64_t denominator)
{
    const lks_array positions = new_vector(LKS_I32, n);
    for (int64_t i = 0; i < n; i++)
        set_bits(&positions, i, i * numerator / denominator);
    return positions;
}

/* The forms that give the results of all rows, then those that give the first. */
enum { ROWS, COLUMNS, BY_OFFSETS, BY_PARENTS, FLAT, TIMES_ONE, FORMS };

static void check_every_form(struct signature signature, lks_array rows)
{
    const int64_t count = rows.shape[0], length = rows.shape[1];
    const lks_array in = new_copy(rows, random_below(2) ? DENSE : MISALIGNED);
    const lks_array first = part_of(&in, 0, length), ones = new_vector(in.type, length);
    for (int64_t i = 0; i < length; i++)
        set_real(&ones, i, 1);
    struct trial trials[FORMS] = {
        [ROWS] = {REDUCE_AXES, .axes = 2, .operands = {in}},
        [COLUMNS] = {REDUCE_AXES, .axes = 1,
                     .operands = {new_copy(lks_transpose(rows, 0, 1), DENSE)}},
        [BY_OFFSETS] = {REDUCE_SEGMENTS, .operands = {in, new_positions(count + 1, length, 1)}},
        [BY_PARENTS] = {REDUCE_PARENTS, .operands = {in, new_positions(count * length, 1, length)}},
        [FLAT] = {REDUCE, .operands = {first}},
        [TIMES_ONE] = {DOT, .operands = {first, ones}},
    };
    for (int form = ROWS; form < FORMS; form++) {
        trials[form].op = signature.op;
        trials[form].operands[OUT] =
            new_results(signature, (struct shape){1, {form < FLAT ? count : 1}});
    }
    solve(&trials[ROWS]);
    for (int form = COLUMNS; form < FORMS; form++)
        trials[form].expected[OUT] = trials[ROWS].expected[OUT];
    check_together(trials, FORMS);
}

static void check_rounding(lks_array rows)
{
    FOR_EACH_FLOAT_TYPE(type) {
        const struct signature partial = {LKS_SUM_PARTIAL, rows.type, LKS_I64};
        const lks_array words = new_results(partial, (struct shape){1, {rows.shape[0]}});
        reference_reduce_axes(LKS_SUM_PARTIAL, rows, 2, words);
        check((struct trial){ROUND_PARTIAL,
                             .operands = {words, [OUT] = new_vector(type, rows.shape[0])}});
    }
}

static void check_rows_of(pattern *fill, lks_type type, int64_t count, int64_t length)
{
    const lks_array rows = lks_matrix(malloc(count * length * width_of(type)), type, count, length);
    cr_assert(rows.data);
    for (int64_t i = 0; i < count; i++) {
        fill(part_of(&rows, i * length, length));
        assert_mpfr_agrees_on_sum(part_of(&rows, i * length, length));
    }
    FOR_EACH_SIGNATURE(signature, EXACT_SUMS | PARTIALS)
        if (signature.in == type)
            check_every_form(signature, rows);
    if (length < 100)
        check_rounding(rows);
    free(rows.data);
}

static void check_pattern(pattern *fill)
{
    FOR_EACH_FLOAT_TYPE(type) {
        check_rows_of(fill, type, 300, FEW);
        check_rows_of(fill, type, 70, 21);
        check_rows_of(fill, type, 20, 201);
        check_rows_of(fill, type, 5, 2500);
        check_rows_of(fill, type, 2, ragged_size(uses_gpu() ? 18 : 14));
    }
}

#define TEST_PATTERN(fill)                                                                         \
    Test(exact, fill)                                                                              \
    {                                                                                              \
        check_pattern(fill);                                                                       \
    }

static double either_sign(double x)
{
    return random_below(2) ? x : -x;
}

static double largest_of(lks_type type)
{
    return type == LKS_F32 ? FLT_MAX : DBL_MAX;
}

/* Powers of two that the type holds have exponents from the first up to, but without, the second.
 */
static int least_exponent(lks_type type)
{
    return type == LKS_F32 ? -149 : -1074;
}

static int exponent_limit(lks_type type)
{
    return type == LKS_F32 ? FLT_MAX_EXP : DBL_MAX_EXP;
}

static int between(int first, int limit)
{
    return first + (int)random_below(limit - first);
}

/* The line sums to these few terms. The rest are zeros, or cancel. */
static void hide_terms(lks_array line, const double terms[FEW])
{
    const int64_t n = size_of(&line), noise = random_below(4) ? (n - FEW) / 2 * 2 : 0;
    fill_with(line, 0);
    const lks_array pairs = part_of(&line, FEW, noise / 2);
    if (random_below(2))
        fill_with_reals(pairs);
    else
        fill_with_spread(pairs, 4 << random_below(10));
    for (int64_t i = 0; i < noise / 2; i++)
        set_real(&line, FEW + noise / 2 + i, -get_real(&pairs, i));
    const double sign = either_sign(1);
    for (int i = 0; i < FEW; i++)
        set_real(&line, i, sign * terms[i]);
    shuffle(line);
}

/* Nothing, or a bit anywhere below 2^exponent. */
static double sticky_bit(lks_type type, int exponent)
{
    if (exponent <= least_exponent(type) || random_below(3) == 0)
        return 0;
    const int least = random_below(2) ? least_exponent(type) : exponent - 70;
    return either_sign(ldexp(1, random_below(4) ? between(least, exponent) : least));
}

static void partial_sums_that_overflow(lks_array line)
{
    const int64_t n = size_of(&line);
    const double sign = either_sign(1);
    for (int64_t i = 0; i < (n + 1) / 2; i++) {
        const double x = sign * largest_of(line.type) * (1 - random_fraction() / 4);
        set_real(&line, n - 1 - i, i == 0 ? -x / 2 : -x);
        set_real(&line, i, x);
    }
}

static void cancellation_across_all_exponents(lks_array line)
{
    fill_with_spread(line, INT_MAX);
    make_cancel(line);
}

static void subnormals(lks_array line)
{
    const uint64_t sign = special_float(line.type, ZERO + 1) * random_below(2);
    const uint64_t kept = (2 * special_float(line.type, LEAST_NORMAL) - 1) >> random_below(20);
    for (int64_t i = 0, n = size_of(&line); i < n; i++)
        set_bits(&line, i, random_bits() & (sign | kept));
}

/* Halfway between two floats of either type, or just off. Some lie next to a power of two. */
static void ties_and_near_ties(lks_array line)
{
    const int precision = random_below(2) ? FLT_MANT_DIG : DBL_MANT_DIG;
    const lks_type range = precision == FLT_MANT_DIG ? LKS_F32 : line.type;
    const int unit = between(least_exponent(range) + 1, exponent_limit(range) - precision);
    const int64_t leads[] = {1 << 23, (1 << 24) - 1, between(1 << 23, 1 << 24)};
    const double terms[FEW] = {
        ldexp((double)RANDOM_ENTRY(leads), unit + precision - 24),
        ldexp((double)random_below(2), unit),
        either_sign(ldexp(1, unit - 1 - (random_below(8) == 0))),
        sticky_bit(line.type, unit - 2),
    };
    hide_terms(line, terms);
}

static void sums_at_the_edge_of_overflow(lks_array line)
{
    const lks_type type = random_below(2) ? LKS_F32 : line.type;
    const int half = exponent_limit(type) - (type == LKS_F32 ? FLT_MANT_DIG : DBL_MANT_DIG) - 1;
    const double terms[FEW] = {largest_of(type), ldexp(1, half - (random_below(4) == 0)),
                               sticky_bit(line.type, half), random_below(8) ? 0 : largest_of(type)};
    hide_terms(line, terms);
}

/* In F64 they have bits that the least F32 lacks. */
static void sums_at_the_edge_of_underflow(lks_array line)
{
    const double terms[FEW] = {random_below(2) ? 0 : FLT_MIN,
                               either_sign(0x1p-150 * (double)random_below(6)),
                               sticky_bit(line.type, -150)};
    hide_terms(line, terms);
}

/* A borrow runs through every digit between the two. */
static void a_small_term_taken_from_a_large_one(lks_array line)
{
    const int least = least_exponent(line.type),
              large = between(least + 1, exponent_limit(line.type));
    hide_terms(line, (double[FEW]){ldexp(1, large), -ldexp(1, between(least, large))});
}

static void zero_sums(lks_array line)
{
    if (random_below(2))
        fill_with(line, special_float(line.type, ZERO + 1));
    else
        hide_terms(line, (double[FEW]){0});
}

/* One or two kinds among ordinary numbers, from once to nearly everywhere. */
static void nans_and_infinities(lks_array line)
{
    const int64_t n = size_of(&line);
    (random_below(2) ? fill_with_reals : partial_sums_that_overflow)(line);
    for (int64_t kinds = 1 + random_below(2); kinds > 0; kinds--) {
        const int which = between(INFINITE, random_below(3) ? SIGNALLING_NAN : SPECIAL_FLOATS);
        for (int64_t left = random_below(2) ? 1 : 1 + random_below(n); left > 0; left--)
            set_bits(&line, random_below(n), special_float(line.type, which));
    }
}

/* They fill a digit, or a float that gathers them, as fast as anything can. */
static void the_largest_mantissa_of_one_sign(lks_array line)
{
    const int limit = exponent_limit(line.type);
    const int below[] = {0, limit, between(0, 2 * limit), 18 + 32 * between(0, 6),
                         19 + 32 * between(0, 6)};
    const int shift = RANDOM_ENTRY(below);
    set_real(&line, 0, either_sign(ldexp(largest_of(line.type), -shift)));
    fill_with(line, get_bits(&line, 0));
    /* A small first element sets a scale that the others only just fit, or outgrow. */
    set_real(&line, 0, ldexp(get_real(&line, 0), random_below(2) ? 0 : -between(0, 40)));
}

static void sizes_that_drift(lks_array line)
{
    const int64_t n = size_of(&line);
    const int least = least_exponent(line.type), limit = exponent_limit(line.type);
    const int from = between(least, limit), to = between(least, limit);
    for (int64_t i = 0; i < n; i++)
        set_real(&line, i, ldexp(random_fraction() - 0.25, from + (int)((to - from) * i / n)));
}

static void rare_outliers(lks_array line)
{
    fill_with_reals(line);
    const int reach = 8 << random_below(5);
    for (int i = 0; i < 3; i++)
        set_real(&line, random_below(size_of(&line)),
                 ldexp(random_fraction() - 0.5, between(-reach, reach)));
    if (random_below(4) == 0)
        fill_with_spread(part_of(&line, random_below(size_of(&line)), 1), INT_MAX);
}

TEST_PATTERN(partial_sums_that_overflow)
TEST_PATTERN(cancellation_across_all_exponents)
TEST_PATTERN(subnormals)
TEST_PATTERN(ties_and_near_ties)
TEST_PATTERN(sums_at_the_edge_of_overflow)
TEST_PATTERN(sums_at_the_edge_of_underflow)
TEST_PATTERN(a_small_term_taken_from_a_large_one)
TEST_PATTERN(zero_sums)
TEST_PATTERN(nans_and_infinities)
TEST_PATTERN(the_largest_mantissa_of_one_sign)
TEST_PATTERN(sizes_that_drift)
TEST_PATTERN(rare_outliers)

/* Each spread fills, or just overfills, some number of floats or digits. */
Test(exact, every_spread_of_exponents)
{
    FOR_EACH_FLOAT_TYPE(type)
        for (int spread = 0; spread < 260; spread += 1 + spread / 40) {
            const struct trial trial =
                reduce_trial((struct signature){LKS_SUM_PARTIAL, type, LKS_I64}, 2500);
            const lks_array *in = &trial.operands[IN];
            fill_with_spread(*in, spread);
            for (int64_t i = 0; i < size_of(in) && spread % 2; i++)
                set_real(in, i, fabs(get_real(in, i)));
            check(trial);
        }
}

static int gap;

/* Three in four lie near 2^gap, and the others near 1. */
static void two_sizes(lks_array line)
{
    for (int64_t i = 0; i < size_of(&line); i++)
        set_real(&line, i, ldexp(1.5 + random_fraction() / 2, random_below(4) ? gap : 0));
}

/* Short lines are first summed in doubles, which hold these sums just or not quite. */
Test(exact, short_lines_at_the_limit_of_a_double)
{
    static const int64_t lengths[] = {7, 127, 1023};
    for (gap = 16; gap < 62; gap += gap < 30 ? 1 : 3)
        FOR_EACH(length, lengths)
            check_rows_of(two_sizes, gap < 30 ? LKS_F32 : LKS_F64, 8, *length);
}

Test(exact, lines_of_many_shapes_and_strides)
{
    require_gpu_backend();
    pattern *const patterns[] = {the_largest_mantissa_of_one_sign, fill_with_reals,
                                 nans_and_infinities, sizes_that_drift, rare_outliers};
    FOR_EACH(shape, seating_shapes)
        for (uint32_t axes = 1; axes < 1U << shape->rank; axes++) {
            const lks_type type = random_float_type();
            const bool in_parts = shape->rank == 2 && random_below(4) == 0;
            const struct signature signature = {in_parts ? LKS_SUM_PARTIAL : LKS_SUM_EXACT, type,
                                                in_parts ? LKS_I64 : type};
            struct trial trial = axes_trial(REDUCE_AXES, signature, *shape, axes);
            RANDOM_ENTRY(patterns)(part_of(&trial.operands[IN], 0, size_of(&trial.operands[IN])));
            rearrange(&trial, IN, 1, random_below(2) ? INTERIOR : MISALIGNED);
            check(trial);
        }
}

Test(exact, arrays_that_many_threads_share)
{
    pattern *const patterns[] = {the_largest_mantissa_of_one_sign, fill_with_reals,
                                 nans_and_infinities, sizes_that_drift};
    FOR_EACH_FLOAT_TYPE(type)
        FOR_EACH(fill, patterns) {
            const lks_array in = new_vector(type, ragged_size(uses_gpu() ? 23 : 19));
            (*fill)(in);
            const lks_array words = new_vector(LKS_I64, LKS_PARTIAL_WORDS);
            check_on_all_threads(
                (struct trial){REDUCE, LKS_SUM_PARTIAL, .operands = {in, [OUT] = words}});
        }
}

Test(exact_heavy, digits_hold_two_to_the_32_of_the_largest_mantissa)
{
    require_heavy();
    FOR_EACH_FLOAT_TYPE(type) {
        const lks_array x = new_vector(type, 1);
        set_real(&x, 0, -ldexp(largest_of(type), -50));
        const lks_array repeated = {x.data, type, 1, {(int64_t)1 << 32}, {0}};
        double sum = 0;
        ASSERT_OK(lks_reduce(NULL, LKS_SUM_EXACT, repeated, LKS_SCALAR(&sum)));
        cr_expect_eq(sum, ldexp(get_real(&x, 0), 32));
    }
}

/* Two kinds of partial, 2^31 in all. One may have every digit at its largest. */
Test(exact, partials_may_be_added_two_to_the_31_times)
{
    enum { SUMS_OF_PARTIALS = 600 };
    pattern *const patterns[] = {a_small_term_taken_from_a_large_one, ties_and_near_ties,
                                 subnormals, nans_and_infinities, the_largest_mantissa_of_one_sign};
    FOR_EACH_FLOAT_TYPE(type) {
        const struct trial trial = round_trial(type, SUMS_OF_PARTIALS);
        fill_with(trial.operands[IN], 0);
        for (int i = 0; i < SUMS_OF_PARTIALS; i++) {
            int64_t *sum = (int64_t *)trial.operands[IN].data + i * LKS_PARTIAL_WORDS;
            const int64_t all = (int64_t)1 << 31,
                          some = random_below(2) ? random_below(all) : random_below(2);
            for (int kind = 0; kind < 2; kind++) {
                int64_t words[LKS_PARTIAL_WORDS];
                const lks_array terms = new_unmirrored(random_float_type(), FEW);
                RANDOM_ENTRY(patterns)(terms);
                reference_partial(i % 10 ? terms : LKS_SCALAR(&(double){-DBL_TRUE_MIN}), words);
                for (int word = 0; word < LKS_PARTIAL_WORDS; word++)
                    sum[word] += words[word] * (kind ? some : all - some);
            }
            assert_mpfr_agrees_on_rounding(sum);
        }
        check(trial);
    }
}

Test(exact, many_partials_are_rounded_at_once)
{
    FOR_EACH_SIZE(count, uses_gpu() ? 14 : 10)
        check(round_trial(random_float_type(), count));
}

/* The factors span half of the exponents, so some products underflow and a few overflow. */
Test(exact, dots_agree_with_mpfr)
{
    require_mpfr();
    FOR_EACH_SIGNATURE(signature, EXACT_SUMS | PARTIALS)
        for (int round = 0; round < 30 && is_float(signature.in); round++) {
            const int64_t n = 1 + random_below(2 << round % 13);
            struct trial trial = dot_trial(signature, signature.in, n);
            const lks_array *factors = trial.operands;
            fill_with_spread(factors[Y], exponent_limit(signature.in) >> random_below(8));
            const lks_array products = new_vector(signature.out == LKS_F32 ? LKS_F32 : LKS_F64, n);
            for (int64_t i = 0; i < n; i++)
                set_real(&products, i, get_real(&factors[X], i) * get_real(&factors[Y], i));
            assert_mpfr_agrees_on_sum(products);
            trial.expected[OUT] = new_unmirrored_copy(trial.operands[OUT]);
            reference_reduce(signature.op, products, trial.expected[OUT]);
            check_together(&trial, 1);
        }
}

static double exact_sum_of_file(const char *name, int first_line, int64_t expected_count)
{
    char path[4096], text[256];
    (void)snprintf(path, sizeof path, "%s/nist/%s", require_path("LOCKSTEP_TEST_DATA"), name);
    FILE *file = fopen(path, "r");
    if (!file)
        cr_skip_test("LOCKSTEP_TEST_DATA has no nist/%s", name);
    double values[2000], sum = 0;
    int64_t count = 0;
    for (int line = 1; fgets(text, sizeof text, file) && count < COUNT_OF(values); line++) {
        char *end;
        values[count] = strtod(text, &end);
        count += line >= first_line && end != text;
    }
    (void)fclose(file);
    cr_assert_eq(count, expected_count);
    ASSERT_OK(lks_reduce(NULL, LKS_SUM_EXACT, LKS_VECTOR(values, count), LKS_SCALAR(&sum)));
    return sum;
}

Test(exact, nist_data_have_their_known_sums)
{
    cr_expect_eq(exact_sum_of_file("NumAcc4.dat", 45, 1001), 10010000200.2);
    cr_expect_eq(exact_sum_of_file("Michelso.dat", 31, 100), 29985.24);
}
