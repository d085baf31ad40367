/* Segments by offsets and by parents: each is an array of its own, whatever lies beside it. */
#include "support/inputs.h"
#include "support/reference.h"

static void check_segments(enum primitive_id primitive, struct signature signature,
                           struct segments segments)
{
    struct trial trial = segments_trial(primitive, signature, segments);
    if (random_below(4) == 0)
        rearrange_all(&trial, 1, MISALIGNED);
    check(maybe_in_place(trial));
}

static enum family operators_of(enum primitive_id primitive)
{
    return primitive == SCAN_SEGMENTS ? SCAN_OPERATORS : ALL_OPERATORS;
}

/* For the families of sums, one on floats: there the order shows. */
static struct signature telling_signature(enum family family)
{
    struct signature signature;
    do
        signature = random_signature(family);
    while (!(family & ~DOT_OPERATORS) && !is_float(signature.in));
    return signature;
}

#define TEST_ALL_THREE(name, function)                                                             \
    Test(reduce_segments, name)                                                                    \
    {                                                                                              \
        function(REDUCE_SEGMENTS);                                                                 \
    }                                                                                              \
    Test(reduce_parents, name)                                                                     \
    {                                                                                              \
        function(REDUCE_PARENTS);                                                                  \
    }                                                                                              \
    Test(scan_segments, name)                                                                      \
    {                                                                                              \
        function(SCAN_SEGMENTS);                                                                   \
    }

static void check_every_signature(enum primitive_id primitive, enum family family)
{
    static const int64_t sizes[][2] = {{300, 8}, {3000, 200}, {20000, 5000}};
    FOR_EACH_SIGNATURE(signature, family)
        FOR_EACH(size, sizes)
            check_segments(primitive, signature, random_segments((*size)[0], (*size)[1]));
}

TEST_REDUCE_FAMILIES(reduce_segments, mixed_lengths, check_every_signature, REDUCE_SEGMENTS)
TEST_REDUCE_FAMILIES(reduce_parents, mixed_lengths, check_every_signature, REDUCE_PARENTS)
TEST_SCAN_FAMILIES(scan_segments, mixed_lengths, check_every_signature, SCAN_SEGMENTS)

/* Long segments meet each other and short ones, anywhere in a tile. */
static void check_long_segments(enum primitive_id primitive, enum family family)
{
    for (int round = 0; round < (uses_gpu() ? 8 : 2); round++) {
        const int exponent = uses_gpu() ? 14 + round : 15 + 2 * round;
        struct segments segments = new_segments(8);
        for (int i = 0; i < segments.count; i++)
            segments.lengths[i] = random_below(1 << (random_below(2) ? exponent - 2 : 6));
        segments.lengths[random_below(segments.count)] = ragged_size(exponent);
        check_segments(primitive, telling_signature(family), segments);
    }
}

TEST_REDUCE_FAMILIES(reduce_segments, long_ones, check_long_segments, REDUCE_SEGMENTS)
TEST_FAMILY(reduce_parents, long_ones, check_long_segments, REDUCE_PARENTS, ALL_OPERATORS)
TEST_SCAN_FAMILIES(scan_segments, long_ones, check_long_segments, SCAN_SEGMENTS)

/* A GPU cuts these into longer pieces than it does other types. */
Test(scan_segments, long_ones_of_narrow_integers_that_widen)
{
    FOR_EACH_SIGNATURE(signature, SUMS | PRODUCTS)
        if (width_of(signature.in) <= 2 && width_of(signature.out) == 8) {
            struct segments segments = new_segments(12);
            for (int i = 0; i < segments.count; i++)
                segments.lengths[i] =
                    random_below(4) * 2048 + random_below(3) * (1 + random_below(2) * 700);
            segments.lengths[random_below(segments.count)] = ragged_size(uses_gpu() ? 18 : 14);
            check_segments(SCAN_SEGMENTS, signature, segments);
        }
}

/* Each length in a run of its own, between two segments that shift its start. */
static void check_boundary_lengths(enum primitive_id primitive)
{
    static const int64_t runs[] = {1, 30, 31, 32, 65};
    FOR_EACH_SIZE(length, uses_gpu() ? 20 : 16) {
        struct segments segments = new_segments(2 + (length > 1100 ? 2 : RANDOM_ENTRY(runs)));
        for (int i = 0; i < segments.count; i++)
            segments.lengths[i] = i == 0 || i == segments.count - 1 ? random_below(8) : length;
        check_segments(primitive, RANDOM_ENTRY(float_sums), segments);
    }
}

TEST_ALL_THREE(boundary_lengths, check_boundary_lengths)

static void check_every_short_length(enum primitive_id primitive)
{
    FOR_EACH(signature, float_sums)
        for (int rising = 0; rising < 2; rising++) {
            struct segments segments = new_segments(300);
            for (int i = 0; i < segments.count; i++)
                segments.lengths[i] = rising ? i : i * 7 % segments.count;
            check_segments(primitive, *signature, segments);
        }
}

TEST_ALL_THREE(every_short_length, check_every_short_length)

static void check_boundary_counts(enum primitive_id primitive)
{
    FOR_EACH_SIZE(count, uses_gpu() ? 16 : 12) {
        struct segments segments = new_segments(count);
        const int64_t longest = 1 << random_below(6);
        for (int i = 0; i < count; i++)
            segments.lengths[i] = random_below(longest + 1);
        check_segments(primitive, random_signature(operators_of(primitive)), segments);
    }
}

TEST_ALL_THREE(boundary_counts, check_boundary_counts)

static void check_empty_segments(enum primitive_id primitive)
{
    FOR_EACH_SIGNATURE(signature, operators_of(primitive))
        check_segments(primitive, signature, new_segments(random_below(3) * 35));
}

TEST_ALL_THREE(only_empty_ones_or_none, check_empty_segments)

static void check_index_types(enum primitive_id primitive)
{
    FOR_EACH_INDEX_TYPE(type)
        for (int64_t longest = 4; longest < 100000; longest *= 20) {
            struct segments segments = random_segments(2000 + 2 * longest, longest);
            segments.index_type = type;
            check_segments(primitive, RANDOM_ENTRY(float_sums), segments);
        }
}

TEST_ALL_THREE(every_index_type, check_index_types)

/* Most segments are empty or tiny, and one holds half of the elements. */
static void check_skewed(enum primitive_id primitive, int64_t count, int64_t tiny)
{
    struct segments segments = new_segments(count);
    int64_t rest = 0;
    for (int64_t i = 0; i < count; i++)
        rest += segments.lengths[i] = random_below(tiny + 1);
    const int64_t places[] = {0, count - 1, random_below(count)};
    segments.lengths[RANDOM_ENTRY(places)] = rest > 0 ? rest : count;
    check_on_all_threads(
        maybe_in_place(segments_trial(primitive, RANDOM_ENTRY(float_sums), segments)));
}

static void check_one_giant(enum primitive_id primitive)
{
    check_skewed(primitive, ragged_size(uses_gpu() ? 21 : 17), 0);
    check_skewed(primitive, ragged_size(uses_gpu() ? 21 : 16), 3);
}

TEST_ALL_THREE(one_giant_among_very_many, check_one_giant)

Test(reduce_segments_heavy, millions_beside_a_giant_by_every_operator)
{
    require_heavy();
    static const enum primitive_id primitives[] = {REDUCE_SEGMENTS, REDUCE_PARENTS, SCAN_SEGMENTS};
    FOR_EACH(primitive, primitives) {
        check_skewed(*primitive, ragged_size(22), 2);
        for (lks_op op = LKS_SUM; op <= LKS_ALL; op++) {
            if (!(operators_of(*primitive) >> op & 1))
                continue;
            struct segments segments = new_segments(ragged_size(op == LKS_SUM_PARTIAL ? 16 : 20));
            for (int64_t i = 0; i < segments.count; i++)
                segments.lengths[i] = random_below(3);
            segments.lengths[random_below(segments.count)] = ragged_size(20);
            check_segments(*primitive, telling_signature(1 << op), segments);
        }
    }
}

/* A few clusters of elements, with long runs of empty segments before, between and after them. */
static void check_long_gaps(enum primitive_id primitive)
{
    for (int round = 0; round < (uses_gpu() ? 8 : 1); round++) {
        struct segments segments = new_segments(ragged_size(19 + round % 2));
        for (int cluster = 0; cluster < 6; cluster++) {
            const int64_t first = random_below(segments.count - 50);
            for (int64_t i = first; i < first + 50; i += 1 + random_below(5))
                segments.lengths[i] = random_below(2 << random_below(13));
        }
        segments.lengths[0] = round / 2 % 2;
        segments.lengths[segments.count - 1] = round / 4;
        const enum family family = operators_of(primitive) & ~(PARTIALS | EXACT_SUMS);
        check_segments(primitive, random_signature(family), segments);
    }
}

TEST_ALL_THREE(long_gaps, check_long_gaps)

/* Where the mean is long, a GPU gives even an empty segment much weight. Many warps then get
 * shares without an element. */
static void check_crowds_between_long_ones(enum primitive_id primitive)
{
    for (int round = 0; round < (uses_gpu() ? 8 : 1); round++) {
        struct segments segments = new_segments(100 + random_below(uses_gpu() ? 900 : 50));
        for (int64_t i = 0; i < segments.count; i++)
            segments.lengths[i] = i % 50 < 45 ? random_below(2 * round + 1) : ragged_size(15);
        check_segments(primitive, RANDOM_ENTRY(float_sums), segments);
    }
}

TEST_ALL_THREE(crowds_between_long_ones, check_crowds_between_long_ones)

static void check_partial_cover(enum primitive_id primitive)
{
    for (int round = 0; round < 16; round++) {
        struct segments segments = random_segments(random_below(2 << round), 3000);
        segments.before = round & 1 ? random_below(50000) : 0;
        segments.after = round & 2 ? random_below(50000) : 0;
        struct trial trial = segments_trial(primitive, RANDOM_ENTRY(float_sums), segments);
        if (round % 3 == 0)
            rearrange(&trial, OUT, 2, SCRAMBLED);
        else
            trial = maybe_in_place(trial);
        if (round % 5 == 0)
            trial.memory[OUT] = HOST;
        check(trial);
    }
}

Test(reduce_segments, may_cover_only_part_of_the_input)
{
    check_partial_cover(REDUCE_SEGMENTS);
}
Test(scan_segments, leave_what_they_do_not_cover)
{
    check_partial_cover(SCAN_SEGMENTS);
}

static void check_special_floats(enum primitive_id primitive)
{
    FOR_EACH_SIGNATURE(signature, operators_of(primitive))
        for (int round = 0; round < 6 && is_float(signature.in); round++) {
            const int64_t longest = 4 << 5 * (round / 2);
            const struct segments segments = random_segments(500 + 2 * longest, longest);
            const struct trial trial = segments_trial(primitive, signature, segments);
            if (round % 2)
                fill_with(trial.operands[IN], special_float(signature.in, ZERO + 1));
            sprinkle_special_floats(trial.operands[IN], (int)segments.count / 2 + 1);
            check(trial);
        }
}

TEST_ALL_THREE(special_floats, check_special_floats)

/* Here the library's own flat call stands in for the reference. */
static void check_against_flat_calls(enum primitive_id primitive)
{
    for (int round = 0; round < 8; round++) {
        const struct segments segments = random_segments(40000, 20000);
        struct trial trial =
            segments_trial(primitive, random_signature(operators_of(primitive)), segments);
        trial.expected[OUT] = new_unmirrored_copy(trial.operands[OUT]);
        const int64_t size = result_size(trial.op);
        int64_t start = primitive == REDUCE_PARENTS ? 0 : segments.before;
        for (int64_t i = 0; i < segments.count; start += segments.lengths[i++]) {
            const lks_array in = part_of(&trial.operands[IN], start, segments.lengths[i]);
            const lks_array *out = &trial.expected[OUT];
            if (primitive == SCAN_SEGMENTS)
                ASSERT_OK(
                    lks_scan(NULL, trial.op, trial.kind, in, part_of(out, start, size_of(&in))));
            else
                ASSERT_OK(lks_reduce(NULL, trial.op, in, part_of(out, i * size, size)));
        }
        const struct trial loaded = load(&trial);
        ASSERT_OK(run(&loaded));
        assert_outputs(&trial);
        clear_arena();
    }
}

TEST_ALL_THREE(each_has_the_bits_of_the_flat_call, check_against_flat_calls)
