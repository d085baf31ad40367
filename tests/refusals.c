/* A refusal names the function and the argument, and writes nothing. */
#include "support/flaws.h"
#include "support/histograms.h"
#include "support/orderings.h"
#include "support/reference.h"

#include <math.h>
#include <stdio.h>

enum { N = 100 };

Test(refusals, of_any_flawed_view)
{
    FOR_EACH_PRIMITIVE(primitive)
        for (int i = 0; i < OPERANDS; i++)
            for (enum flaw flaw = UNKNOWN_TYPE; flaw < FLAWS; flaw++) {
                clear_arena();
                if (!operand_name(primitive, i))
                    continue;
                struct trial trial = random_trial_with(primitive, N, i);
                if (spoil(&trial, i, flaw))
                    check_spoilt(trial, i);
            }
}

/* The trial with one operand replaced. */
static struct trial with(struct trial trial, int operand, lks_array view)
{
    trial.operands[operand] = view;
    return trial;
}

static struct trial with_vector(struct trial trial, int operand, lks_type type, int64_t n)
{
    return with(trial, operand, new_vector(type, n));
}

Test(refusals, of_copy)
{
    CHECK_REFUSAL(with_vector(copy_trial(LKS_I32, N), OUT, LKS_U32, N), "out has type U32");
    CHECK_REFUSAL(with_vector(copy_trial(LKS_I32, N), OUT, LKS_I32, N + 1), "out has 101");
}

/* Of N elements, in one line or segment, with any signature. */
static struct trial fold(enum primitive_id primitive, struct signature signature)
{
    const bool scans = primitive >= SCAN;
    const lks_array in = new_vector(signature.in, N);
    const lks_array out = new_vector(signature.out, scans ? N : result_size(signature.op));
    struct trial trial = {primitive, signature.op, LKS_INCLUSIVE, .axes = 1,
                          .operands = {in, [OUT] = out}};
    if (operand_name(primitive, POSITIONS))
        trial.operands[POSITIONS] =
            primitive == DOT ? in : new_vector(LKS_I32, primitive == REDUCE_PARENTS ? N : 2);
    return trial;
}

static const struct {
    enum primitive_id primitive;
    enum family operators;
} folds[] = {
    {REDUCE, ALL_OPERATORS},
    {REDUCE_AXES, ALL_OPERATORS},
    {REDUCE_SEGMENTS, ALL_OPERATORS},
    {REDUCE_PARENTS, ALL_OPERATORS},
    {DOT, DOT_OPERATORS},
    {SCAN, SCAN_OPERATORS},
    {SCAN_AXIS, SCAN_OPERATORS},
    {SCAN_SEGMENTS, SCAN_OPERATORS},
};

/* It names `op` if that cannot apply to the input, and else `out`. */
static void check_signature(enum primitive_id primitive, enum family operators,
                            struct signature signature)
{
    const bool listed = operators >> signature.op & 1;
    if (listed && is_allowed(signature))
        return;
    const bool applies =
        listed && !((is_float(signature.in) ? BITWISE : PARTIALS) >> signature.op & 1);
    struct trial trial = fold(primitive, signature);
    place_all(&trial, HOST);
    CHECK_REFUSAL(trial, applies ? "out" : "op");
}

Test(refusals, of_every_signature_that_the_contract_lacks)
{
    FOR_EACH(entry, folds)
        for (lks_op op = LKS_SUM; op <= LKS_ALL; op++)
            FOR_EACH_TYPE(in)
                FOR_EACH_TYPE(out)
                    check_signature(entry->primitive, entry->operators,
                                    (struct signature){op, in, out});
}

static const struct signature sum = {LKS_SUM, LKS_I32, LKS_I32},
                              partial = {LKS_SUM_PARTIAL, LKS_F32, LKS_I64};

Test(refusals, of_unknown_operators_and_kinds)
{
    static const int unknown[] = {0, -1, LKS_ALL + 1, 99};
    FOR_EACH(entry, folds)
        FOR_EACH(value, unknown) {
            CHECK_REFUSAL(fold(entry->primitive, (struct signature){*value, LKS_I32, LKS_I32}),
                          "op");
            if (entry->operators != SCAN_OPERATORS)
                continue;
            struct trial trial = fold(entry->primitive, sum);
            trial.kind = *value;
            CHECK_REFUSAL(trial, "kind");
        }
}

Test(refusals, of_reduce_and_scan)
{
    CHECK_REFUSAL(with_vector(fold(REDUCE, partial), OUT, LKS_I64, 1), "out has 1");
    CHECK_REFUSAL(with_vector(fold(REDUCE, sum), OUT, LKS_I32, 0), "out has 0");
    CHECK_REFUSAL(with_vector(fold(REDUCE, sum), OUT, LKS_I32, 2), "out has 2");
    CHECK_REFUSAL(with_vector(fold(SCAN, sum), OUT, LKS_I32, N - 1), "out has 99");
    CHECK_REFUSAL(with_vector(fold(SCAN, sum), OUT, LKS_I32, N + 1), "out has 101");
    CHECK_REFUSAL(with_vector(scan_trial(sum, EXCLUSIVE, N), OUT, LKS_I32, N - 1), "out has 99");
    CHECK_REFUSAL(with_vector(scan_trial(sum, EXCLUSIVE, N), OUT, LKS_I32, N + 2), "out has 102");
}

static struct trial with_matrix(struct trial trial, int operand, int64_t rows, int64_t columns)
{
    const lks_type type = trial.operands[operand].type;
    return with(trial, operand, new_array(type, 2, (int64_t[]){rows, columns}, DENSE));
}

/* Along the middle axis of 2 x 3 x 4. */
static struct trial over_axes(enum primitive_id primitive, struct signature signature)
{
    return axes_trial(primitive, signature, (struct shape){3, {2, 3, 4}}, 1 << 1);
}

Test(refusals, of_reduce_axes_and_scan_axis)
{
    static const uint32_t sets[] = {1 << 3, 0xa, 1U << 31, UINT32_MAX};
    FOR_EACH(axes, sets) {
        struct trial trial = over_axes(REDUCE_AXES, sum);
        trial.axes = *axes;
        CHECK_REFUSAL(trial, "axes");
    }
    CHECK_REFUSAL(with_vector(over_axes(REDUCE_AXES, sum), OUT, LKS_I32, 7), "out has 7");
    CHECK_REFUSAL(with_matrix(over_axes(REDUCE_AXES, sum), OUT, 4, 2), "out has shape (4, 2)");
    CHECK_REFUSAL(with_matrix(over_axes(REDUCE_AXES, partial), OUT, 2, 4), "out has 8");
    CHECK_REFUSAL(with_matrix(over_axes(REDUCE_AXES, partial), OUT, 72, 8),
                  "out has shape (72, 8)");

    static const int outside[] = {-1, 3, 32, INT_MIN};
    FOR_EACH(axis, outside) {
        struct trial trial = over_axes(SCAN_AXIS, sum);
        trial.axis = *axis;
        CHECK_REFUSAL(trial, "axis");
    }
    CHECK_REFUSAL(with_vector(over_axes(SCAN_AXIS, sum), OUT, LKS_I32, 25), "out has 25");
    CHECK_REFUSAL(with_matrix(over_axes(SCAN_AXIS, sum), OUT, 6, 4), "out has shape (6, 4)");
    struct trial scalar = with_vector(fold(SCAN_AXIS, sum), OUT, LKS_I32, 1);
    scalar.operands[IN].rank = 0;
    CHECK_REFUSAL(scalar, "rank 0");
}

Test(refusals, of_positions_of_a_narrow_or_float_type)
{
    static const enum primitive_id primitives[] = {REDUCE_SEGMENTS, REDUCE_PARENTS, SCAN_SEGMENTS,
                                                   NONZERO, GATHER};
    FOR_EACH(primitive, primitives)
        FOR_EACH_TYPE(type) {
            if (width_of(type) >= 4 && !is_float(type))
                continue;
            const int i = *primitive == NONZERO ? OUT : POSITIONS;
            const struct trial trial = random_trial(*primitive, N);
            char words[64];
            (void)snprintf(words, sizeof words, "%s has type %s", operand_name(*primitive, i),
                           lks_type_name(type));
            CHECK_REFUSAL(with_vector(trial, i, type, size_of(&trial.operands[i])), words);
        }
}

Test(refusals, of_segments)
{
    CHECK_REFUSAL(with_vector(fold(REDUCE_SEGMENTS, sum), POSITIONS, LKS_I32, 0), "offsets has 0");
    CHECK_REFUSAL(with_vector(fold(SCAN_SEGMENTS, sum), POSITIONS, LKS_I32, 0), "offsets has 0");
    CHECK_REFUSAL(with_vector(fold(REDUCE_SEGMENTS, sum), OUT, LKS_I32, 0), "out has 0");
    CHECK_REFUSAL(with_vector(fold(REDUCE_SEGMENTS, sum), OUT, LKS_I32, 2), "out has 2");
    CHECK_REFUSAL(with_matrix(fold(REDUCE_SEGMENTS, partial), OUT, 2, 72), "offsets has 2");
    CHECK_REFUSAL(with_vector(fold(SCAN_SEGMENTS, sum), OUT, LKS_I32, N + 1), "out has 101");
    CHECK_REFUSAL(with_vector(fold(REDUCE_PARENTS, sum), POSITIONS, LKS_I32, N - 1),
                  "parents has 99");
    for (enum primitive_id id = REDUCE_SEGMENTS; id <= REDUCE_PARENTS; id++) {
        CHECK_REFUSAL(with_vector(fold(id, partial), OUT, LKS_I64, 71), "out has 71");
        CHECK_REFUSAL(with_matrix(fold(id, partial), OUT, 2, 36), "last extent of 36");
    }
}

Test(refusals, of_dot_and_round_partial)
{
    CHECK_REFUSAL(with_vector(fold(DOT, sum), Y, LKS_I32, N - 1), "y has 99");
    CHECK_REFUSAL(with_vector(fold(DOT, sum), Y, LKS_I16, N), "I16 of y");
    CHECK_REFUSAL(with_vector(fold(DOT, sum), X, LKS_F32, N), "F32 of x");
    CHECK_REFUSAL(with_vector(fold(DOT, partial), Y, LKS_I32, N), "y has type I32");
    CHECK_REFUSAL(with_vector(fold(DOT, sum), OUT, LKS_I32, 2), "out has 2");
    CHECK_REFUSAL(with_vector(fold(DOT, partial), OUT, LKS_I64, 1), "out has 1");

    CHECK_REFUSAL(with_vector(round_trial(LKS_F32, 1), IN, LKS_U64, 72), "words has type U64");
    CHECK_REFUSAL(with_vector(round_trial(LKS_F32, 1), IN, LKS_I64, 73), "words has 73");
    CHECK_REFUSAL(with_matrix(round_trial(LKS_F32, 2), IN, 72, 2), "last extent of 2");
    CHECK_REFUSAL(round_trial(LKS_I64, 1), "out has type I64");
    CHECK_REFUSAL(with_vector(round_trial(LKS_F32, 2), OUT, LKS_F32, 3), "out has 3");
}

Test(refusals, of_nonzero_select_and_gather)
{
    for (enum primitive_id id = NONZERO; id <= SELECT; id++) {
        CHECK_REFUSAL(with_vector(random_trial(id, N), COUNT, LKS_U64, 1), "count has type U64");
        CHECK_REFUSAL(with_vector(random_trial(id, N), COUNT, LKS_I64, 0), "count has 0");
        CHECK_REFUSAL(with_vector(random_trial(id, N), COUNT, LKS_I64, 2), "count has 2");
        const struct trial trial = random_trial(id, N);
        CHECK_REFUSAL(with(trial, COUNT, lks_scalar(trial.operands[OUT].data, LKS_I64)),
                      "overlaps");
    }
    CHECK_REFUSAL(with_vector(random_trial(SELECT, N), MASK, LKS_U8, N + 1), "mask has 101");
    CHECK_REFUSAL(with_vector(select_trial(LKS_I32, LKS_U8, N, 1), OUT, LKS_F32, N),
                  "out has type F32");

    const struct shape shape = {2, {5, 3}};
    CHECK_REFUSAL(with_vector(gather_trial(LKS_I8, shape, LKS_I32, 4), OUT, LKS_U8, 12),
                  "out has type U8");
    CHECK_REFUSAL(with_vector(gather_trial(LKS_I8, shape, LKS_I32, 4), OUT, LKS_I8, 4),
                  "out has 4");
    struct trial scalar = gather_trial(LKS_I8, (struct shape){1, {1}}, LKS_I32, 1);
    scalar.operands[IN].rank = 0;
    CHECK_REFUSAL(scalar, "rank 0");
}

enum { BINS = 5 };

static struct trial counted(enum primitive_id rule)
{
    return rule_trial(rule, LKS_I32, N, BINS);
}

static struct trial weighed(enum primitive_id rule, lks_type type)
{
    return with_vector(counted(rule), WEIGHTS, type, N);
}

static struct trial with_rows(struct trial trial, lks_type type, int64_t rows, int64_t columns)
{
    return with(trial, OUT, new_array(type, 2, (int64_t[]){rows, columns}, DENSE));
}

Test(refusals, of_counts)
{
    FOR_EACH_RULE(rule) {
        CHECK_REFUSAL(with_vector(counted(rule), OUT, LKS_U64, BINS), "out has type U64");
        CHECK_REFUSAL(with_vector(counted(rule), OUT, LKS_F64, BINS), "out has type F64");
        CHECK_REFUSAL(with_vector(counted(rule), OUT, LKS_I64, 0), "out has 0");
        CHECK_REFUSAL(with_rows(counted(rule), LKS_I64, BINS, LKS_PARTIAL_WORDS), "out has rank 2");
        struct trial trial = counted(rule);
        trial.operands[OUT].rank = 0;
        CHECK_REFUSAL(trial, "out has rank 0");
        trial = counted(rule);
        trial.operands[OUT].shape[0] = (int64_t)INT32_MAX + 1;
        CHECK_REFUSAL(trial, "out has 2147483648 bins");
    }
    CHECK_REFUSAL(with_vector(counted(BINCOUNT), IN, LKS_F32, N), "in has type F32");
    CHECK_REFUSAL(with_vector(counted(BINCOUNT), IN, LKS_F64, N), "in has type F64");
}

Test(refusals, of_weights)
{
    FOR_EACH_RULE(rule) {
        CHECK_REFUSAL(with_vector(counted(rule), WEIGHTS, LKS_I64, N + 1), "weights has 101");
        CHECK_REFUSAL(with_vector(counted(rule), WEIGHTS, LKS_I64, 1), "weights has 1");
        CHECK_REFUSAL(with_vector(counted(rule), WEIGHTS, LKS_I64, 0), "weights has 0");
        FOR_EACH_TYPE(from)
            FOR_EACH_TYPE(to)
                if (!widens(from, to))
                    CHECK_REFUSAL(with_vector(weighed(rule, from), OUT, to, BINS), "out has type");

        CHECK_REFUSAL(with_vector(weighed(rule, LKS_F64), OUT, LKS_I64, BINS * LKS_PARTIAL_WORDS),
                      "(bins, 72)");
        CHECK_REFUSAL(with_rows(weighed(rule, LKS_F32), LKS_I64, BINS, 71), "(bins, 72)");
        CHECK_REFUSAL(with_rows(weighed(rule, LKS_F32), LKS_I64, 0, LKS_PARTIAL_WORDS),
                      "out has 0");
        CHECK_REFUSAL(with_rows(weighed(rule, LKS_I64), LKS_I64, BINS, LKS_PARTIAL_WORDS),
                      "out has rank 2");
        CHECK_REFUSAL(with_rows(weighed(rule, LKS_F64), LKS_F64, BINS, 1), "out has rank 2");
    }
}

Test(refusals, of_edges)
{
    CHECK_REFUSAL(with_vector(counted(HISTOGRAM_EDGES), EDGES, LKS_F64, 0), "edges has 0");
    CHECK_REFUSAL(with_vector(counted(HISTOGRAM_EDGES), EDGES, LKS_F64, BINS), "edges has 5");
    CHECK_REFUSAL(with_vector(counted(HISTOGRAM_EDGES), EDGES, LKS_I8, BINS + 2), "edges has 7");

    static const struct {
        double lo, hi;
        const char *words;
    } ranges[] = {
        {NAN, 1, "finite"},      {0, NAN, "finite"},          {-INFINITY, 0, "finite"},
        {0, INFINITY, "finite"}, {1, 1, "below hi"},          {2, 1, "below hi"},
        {-0.0, 0, "below hi"},   {-1e308, 1e308, "too wide"},
    };
    FOR_EACH(range, ranges) {
        struct trial trial = random_trial(HISTOGRAM, N);
        trial.lo = range->lo;
        trial.hi = range->hi;
        CHECK_REFUSAL(trial, range->words);
    }
}

/* Of I16 keys, into 8 buckets. With `values` 0, it writes positions. */
static struct trial split_of(lks_type values)
{
    return split_trial((struct split_types){LKS_I16, values, LKS_I16, LKS_I32, LKS_I32}, N, 0, 3);
}

Test(refusals, of_a_digit_outside_the_key)
{
    static const struct {
        int first_bit, bits;
        const char *words;
    } digits[] = {
        {0, -1, "bits is -1"},   {0, 17, "bits is 17"},   {-1, 3, "first_bit -1"},
        {14, 3, "first_bit 14"}, {17, 0, "first_bit 17"}, {INT_MAX, 3, "first_bit"},
    };
    FOR_EACH(digit, digits) {
        struct trial trial = with(split_of(0), OFFSETS, LKS_NONE);
        trial.first_bit = digit->first_bit;
        trial.bits = digit->bits;
        CHECK_REFUSAL(trial, digit->words);
    }
}

Test(refusals, of_split)
{
    CHECK_REFUSAL(with_vector(split_of(0), KEYS, LKS_F32, N), "keys has type F32");
    CHECK_REFUSAL(with_vector(split_of(0), VALUES, LKS_I32, N - 1), "values has 99");
    CHECK_REFUSAL(with_vector(split_of(0), KEYS_OUT, LKS_I16, N + 1), "keys_out has 101");
    CHECK_REFUSAL(with_vector(split_of(0), KEYS_OUT, LKS_U16, N), "keys_out has type U16");
    CHECK_REFUSAL(with_vector(split_of(0), VALUES_OUT, LKS_I32, N - 1), "values_out has 99");
    CHECK_REFUSAL(with_vector(split_of(0), VALUES_OUT, LKS_U16, N), "values_out has type U16");
    CHECK_REFUSAL(with_vector(split_of(0), VALUES_OUT, LKS_F64, N), "values_out has type F64");
    CHECK_REFUSAL(split_of(LKS_F32), "values_out has type I32");
    CHECK_REFUSAL(with_vector(split_of(0), OFFSETS, LKS_I32, 8), "offsets has 8");
    CHECK_REFUSAL(with_vector(split_of(0), OFFSETS, LKS_I16, 9), "offsets has type I16");
    CHECK_REFUSAL(with_vector(split_of(0), OFFSETS, LKS_F32, 9), "offsets has type F32");

    struct trial trial = split_of(0);
    trial.operands[OFFSETS].data = (int32_t *)trial.operands[VALUES_OUT].data + N - 1;
    CHECK_REFUSAL(trial, "offsets");
}

/* Of 4 rows of 25 F32 keys. With `values` 0, it writes positions. */
static struct trial sort_of(lks_type values)
{
    return sort_trial((struct split_types){LKS_F32, values, LKS_F32, LKS_I32, 0}, rows_of(4, 25),
                      ANY_BITS);
}

/* The top 5 of such rows. */
static struct trial top_five(void)
{
    return top_k_trial(LKS_F32, rows_of(4, 25), 5, ANY_BITS);
}

Test(refusals, of_unknown_orders_and_of_keys_without_an_axis)
{
    static const int unknown[] = {0, -1, 3};
    for (enum primitive_id id = SORT; id <= TOP_K; id++) {
        FOR_EACH(value, unknown) {
            char words[32];
            (void)snprintf(words, sizeof words, "order is %d", *value);
            CHECK_REFUSAL(in_order(random_trial(id, N), *value), words);
        }
        struct trial scalar = random_trial(id, 1);
        scalar.operands[KEYS].rank = 0;
        CHECK_REFUSAL(scalar, id == SORT ? "keys has rank 0" : "in has rank 0");
    }
}

Test(refusals, of_sort)
{
    CHECK_REFUSAL(with_vector(sort_of(0), VALUES, LKS_I32, N - 1), "values has 99");
    CHECK_REFUSAL(with_vector(sort_of(0), KEYS_OUT, LKS_F32, N + 1), "keys_out has 101");
    CHECK_REFUSAL(with_vector(sort_of(0), VALUES_OUT, LKS_I32, 25), "values_out has 25");
    CHECK_REFUSAL(with_matrix(sort_of(LKS_I32), VALUES, 2, 50), "values has shape (2, 50)");
    CHECK_REFUSAL(with_matrix(sort_of(0), KEYS_OUT, 25, 4), "keys_out has shape (25, 4)");
    CHECK_REFUSAL(with_matrix(sort_of(0), VALUES_OUT, 25, 4), "values_out has shape (25, 4)");
    CHECK_REFUSAL(with_vector(sort_of(0), KEYS_OUT, LKS_U32, N), "keys_out has type U32");
    CHECK_REFUSAL(with_vector(sort_of(0), VALUES_OUT, LKS_U16, N), "values_out has type U16");
    CHECK_REFUSAL(with_vector(sort_of(0), VALUES_OUT, LKS_F64, N), "values_out has type F64");
    CHECK_REFUSAL(sort_of(LKS_U32), "values_out has type I32");

    struct trial trial = sort_of(0);
    trial.operands[VALUES_OUT].data = trial.operands[KEYS_OUT].data;
    CHECK_REFUSAL(trial, "overlaps values_out");
}

Test(refusals, of_top_k)
{
    CHECK_REFUSAL(top_k_trial(LKS_F32, rows_of(4, 25), 26, ANY_BITS), "extent of out, is 26");
    CHECK_REFUSAL(with(top_k_trial(LKS_F32, rows_of(1, 0), 1, ANY_BITS), OUT, LKS_NONE),
                  "extent of indices, is 1");
    CHECK_REFUSAL(with_matrix(top_five(), OUT, 3, 5), "out has 15");
    CHECK_REFUSAL(with_matrix(top_five(), INDICES, 4, 6), "indices has 24");
    CHECK_REFUSAL(with_matrix(top_five(), INDICES, 5, 4), "indices has shape (5, 4)");
    CHECK_REFUSAL(with_vector(top_five(), OUT, LKS_F32, 20), "out has 20");
    CHECK_REFUSAL(with_rows(top_five(), LKS_F64, 4, 5), "out has type F64");
    CHECK_REFUSAL(with_vector(top_five(), INDICES, LKS_I16, 20), "indices has type I16");
    CHECK_REFUSAL(with_vector(top_five(), INDICES, LKS_F32, 20), "indices has type F32");

    struct trial trial = top_five();
    trial.operands[OUT].data = trial.operands[INDICES].data;
    CHECK_REFUSAL(trial, "overlaps indices");
}

/* It is refused before the memory that it claims is touched. */
static lks_array imaginary(lks_type type, int64_t n)
{
    return lks_vector(new_vector(type, 1).data, type, n);
}

Test(refusals, of_indices_that_their_type_cannot_hold)
{
    static const struct {
        lks_type type;
        int64_t largest;
    } limits[] = {{LKS_I32, INT32_MAX}, {LKS_U32, UINT32_MAX}};
    FOR_EACH(limit, limits) {
        const struct trial split = {SPLIT, .bits = 1};
        const int64_t n = limit->largest + 1;
        CHECK_REFUSAL(with_vector(with(split, KEYS, imaginary(LKS_U8, n)), OFFSETS, limit->type, 3),
                      "cannot hold");
        CHECK_REFUSAL(with(with(split, KEYS, imaginary(LKS_U8, n + 1)), VALUES_OUT,
                           imaginary(limit->type, n + 1)),
                      "cannot hold");
        const struct trial sort = {SORT, .order = LKS_ASCENDING};
        CHECK_REFUSAL(with(with(sort, KEYS, imaginary(LKS_U8, n + 1)), VALUES_OUT,
                           imaginary(limit->type, n + 1)),
                      "cannot hold");
        const struct trial top_k = {TOP_K, .order = LKS_ASCENDING};
        CHECK_REFUSAL(
            with_vector(with(top_k, IN, imaginary(LKS_U8, n + 1)), INDICES, limit->type, 1),
            "cannot hold");
        CHECK_REFUSAL(with(nonzero_trial(LKS_U8, limit->type, 1, 0), IN, imaginary(LKS_U8, n + 1)),
                      "cannot hold");
    }
}

/* 2 batches of 3 x 5 times 5 x 4, but for one operand. */
static struct trial product_with(int operand, lks_type type, int rank, const int64_t *shape)
{
    return with(matmul_trial(LKS_F32, (struct matmul_shape){3, 4, 5, 2}), operand,
                new_array(type, rank, shape, DENSE));
}

Test(refusals, of_matmul)
{
    CHECK_REFUSAL(product_with(A, LKS_I32, 3, (int64_t[]){2, 3, 5}), "a has type I32");
    CHECK_REFUSAL(product_with(B, LKS_F64, 3, (int64_t[]){2, 5, 4}), "b has type F64");
    CHECK_REFUSAL(product_with(C, LKS_F64, 3, (int64_t[]){2, 3, 4}), "c has type F64");
    CHECK_REFUSAL(product_with(A, LKS_F32, 1, (int64_t[]){5}), "ranks 1, 3 and 3");
    CHECK_REFUSAL(product_with(B, LKS_F32, 2, (int64_t[]){5, 4}), "ranks 3, 2 and 3");
    CHECK_REFUSAL(product_with(C, LKS_F32, 4, (int64_t[]){1, 2, 3, 4}), "ranks 3, 3 and 4");
    CHECK_REFUSAL(product_with(B, LKS_F32, 3, (int64_t[]){1, 5, 4}), "batches of 2, 1 and 2");
    CHECK_REFUSAL(product_with(C, LKS_F32, 3, (int64_t[]){3, 3, 4}), "batches of 2, 2 and 3");
    CHECK_REFUSAL(product_with(B, LKS_F32, 3, (int64_t[]){2, 6, 4}), "b has 6 rows");
    CHECK_REFUSAL(product_with(C, LKS_F32, 3, (int64_t[]){2, 4, 4}), "c is 4 x 4");
    CHECK_REFUSAL(product_with(C, LKS_F32, 3, (int64_t[]){2, 3, 5}), "c is 3 x 5");
    for (int input = A; input <= B; input++) {
        const struct trial square = matmul_trial(LKS_F64, (struct matmul_shape){4, 4, 4, 0});
        CHECK_REFUSAL(with(square, C, square.operands[input]),
                      input == A ? "overlaps a" : "overlaps b");
    }
}

Test(refusals, of_digest)
{
    CHECK_REFUSAL(digest_trial(LKS_F32, LKS_I16, N), "ids has type I16");
    CHECK_REFUSAL(digest_trial(LKS_F32, LKS_F64, N), "ids has type F64");
    CHECK_REFUSAL(with_vector(random_trial(DIGEST, N), IDS, LKS_I64, N + 1), "ids has 101");
    CHECK_REFUSAL(with_vector(random_trial(DIGEST, N), OUT, LKS_I64, 1), "out has type I64");
    CHECK_REFUSAL(with_vector(random_trial(DIGEST, N), OUT, LKS_U64, 2), "out has 2");
}
