/* Bad offsets, parents and indices give LKS_ERROR_DATA, and no stray access, hang or lasting harm.
 */
#include "support/faults.h"

TestSuite(bad_data, .init = end_a_hang);

#define TEST_ALL_FOUR(name, function)                                                              \
    Test(bad_data, name##_in_reduce_segments)                                                      \
    {                                                                                              \
        function(REDUCE_SEGMENTS);                                                                 \
    }                                                                                              \
    Test(bad_data, name##_in_reduce_parents)                                                       \
    {                                                                                              \
        function(REDUCE_PARENTS);                                                                  \
    }                                                                                              \
    Test(bad_data, name##_in_scan_segments)                                                        \
    {                                                                                              \
        function(SCAN_SEGMENTS);                                                                   \
    }                                                                                              \
    Test(bad_data, name##_in_gather)                                                               \
    {                                                                                              \
        function(GATHER);                                                                          \
    }

/* About n elements, in segments or entries of up to `longest`. */
static struct trial sound_trial(enum primitive_id primitive, lks_type type, int64_t n,
                                int64_t longest)
{
    if (primitive == GATHER)
        return gather_trial(random_type(), (struct shape){2, {7, longest / 8 + 1}}, type,
                            8 * n / (longest + 8));
    struct segments segments = random_segments(n, longest);
    segments.index_type = type;
    const enum family family = primitive == SCAN_SEGMENTS ? SCAN_OPERATORS
                               : longest < 100            ? ALL_OPERATORS & ~PARTIALS
                                                          : ALL_OPERATORS;
    return maybe_in_place(segments_trial(primitive, random_signature(family), segments));
}

/* Tries each wrong value at one place, and leaves the trial sound. Returns how many were faults. */
static int spoil_entry(const struct trial *trial, int64_t i)
{
    const lks_array *positions = &trial->operands[POSITIONS];
    const uint64_t right = get_bits(positions, i), limit = limit_of(trial);
    const uint64_t sign = sign_bit(positions->type);
    const uint64_t values[] = {
        limit,
        UINT64_MAX,
        sign,
        sign - 1,
        right + sign,
        right + ((uint64_t)1 << 32),
        limit - 1,
        0,
        get_bits(positions, i - (i > 0)) - 1,
    };
    int faults = 0;
    FOR_EACH(value, values) {
        set_bits(positions, i, *value);
        if ((size_of(&trial->operands[IN]) < 10000 || uses_gpu() || value == values ||
             random_below(3) == 0) &&
            has_fault(trial)) {
            assert_fault(trial);
            faults++;
        }
    }
    set_bits(positions, i, right);
    return faults;
}

/* Afterwards the mended trial gives its right result. */
static void check_single_entries(enum primitive_id primitive)
{
    static const int64_t sizes[][2] = {
        {20, 4}, {5000, 5}, {5000, 2000}, {150000, 150000}, {70000, 6}};
    FOR_EACH(size, sizes)
        FOR_EACH_INDEX_TYPE(type) {
            if ((*size)[0] > 10000 && !uses_gpu() && type != LKS_I32 + (*size)[1] / 2 % 4)
                continue;
            const struct trial trial = sound_trial(primitive, type, (*size)[0], (*size)[1]);
            const int64_t count = size_of(&trial.operands[POSITIONS]);
            const int64_t edge = (int64_t)1 << (63 - __builtin_clzll((count - 1) | 1));
            const int64_t places[] = {
                0, count - 1, random_below(count), random_below(count), edge % count, edge - 1};
            FOR_EACH(i, places)
                cr_assert_gt(spoil_entry(&trial, *i), 0);
            check(trial);
        }
}

TEST_ALL_FOUR(one_entry, check_single_entries)

/* The last segment looks sound, and seems to have begun where other segments lie. */
Test(bad_data, an_offset_that_falls_in_front_of_a_long_segment)
{
    for (int scan = 0; scan <= 1; scan++) {
        struct segments segments = new_segments(4);
        segments.before = segments.after = 0;
        memcpy(segments.lengths, (int64_t[]){100000, 10, 10, 200000}, 4 * sizeof(int64_t));
        const struct trial trial = segments_trial(scan ? SCAN_SEGMENTS : REDUCE_SEGMENTS,
                                                  random_signature(1 << LKS_SUM), segments);
        set_bits(&trial.operands[POSITIONS], 3, 5);
        check_fault(trial);
    }
}

/* The last three stay in range, so only their order is wrong. If each segment of a zigzag were
 * worked through, that would take the square of the time. */
enum garbage { RANDOM_BITS, ALL_BEYOND, SHUFFLED, FALLING, ZIGZAG, GARBAGES };

static void fill_with_garbage(const struct trial *trial, enum garbage garbage)
{
    const lks_array *positions = &trial->operands[POSITIONS];
    const int64_t count = size_of(positions), limit = limit_of(trial);
    for (int64_t i = 0; i < count; i++) {
        const uint64_t values[GARBAGES] = {random_bits(), limit + i, random_below(limit),
                                           (limit - 1) * (count - i) / count,
                                           (limit - 1) * (i % 2)};
        set_bits(positions, i, values[garbage]);
    }
}

static void check_garbage(enum primitive_id primitive)
{
    for (enum garbage garbage = RANDOM_BITS; garbage < (primitive == GATHER ? SHUFFLED : GARBAGES);
         garbage++)
        for (int round = 0; round < (uses_gpu() ? 9 : 3); round++) {
            const int64_t n = round % 3 == 0                    ? 3000
                              : garbage == ZIGZAG || uses_gpu() ? 300000
                                                                : 50000;
            const struct trial trial =
                sound_trial(primitive, random_index_type(), n, round % 3 == 1 ? n / 10 : 20);
            fill_with_garbage(&trial, garbage);
            check_fault(trial);
            check(sound_trial(primitive, LKS_I32, uses_gpu() ? n : 3000, n / 10));
        }
}

TEST_ALL_FOUR(garbage_throughout, check_garbage)

static struct trial with_positions(struct trial trial, int64_t count, uint64_t last)
{
    const lks_array positions = trial.operands[POSITIONS] = new_vector(random_index_type(), count);
    fill_with(positions, 0);
    set_bits(&positions, count - 1, last);
    return trial;
}

/* Of `count` empty segments, in front of n elements. */
static struct trial uncovered(enum primitive_id primitive, struct signature signature,
                              int64_t count, int64_t n)
{
    struct segments segments = new_segments(count);
    segments.before = 0;
    segments.after = n;
    return segments_trial(primitive, signature, segments);
}

Test(bad_data, is_found_without_results_or_without_elements)
{
    for (lks_op op = LKS_SUM; op <= LKS_ALL; op++) {
        const struct signature signature = random_signature(1 << op);
        for (int scan = 0; scan <= (SCAN_OPERATORS >> op & 1); scan++) {
            const enum primitive_id primitive = scan ? SCAN_SEGMENTS : REDUCE_SEGMENTS;
            check_fault(with_positions(uncovered(primitive, signature, 0, 10), 1, 11));
            check_fault(with_positions(uncovered(primitive, signature, 0, 0), 1, UINT64_MAX));
            check_fault(with_positions(uncovered(primitive, signature, 40, 0), 41, 1));
        }
        struct trial orphans = with_positions(uncovered(REDUCE_SEGMENTS, signature, 0, 10), 10, 0);
        orphans.primitive = REDUCE_PARENTS;
        check_fault(orphans);
    }

    struct trial trial = gather_trial(LKS_F32, (struct shape){1, {1}}, LKS_I32, 3);
    trial.operands[IN].shape[0] = 0;
    check_fault(trial);
    check_fault(with_positions(gather_trial(LKS_F32, (struct shape){2, {5, 0}}, LKS_I32, 3), 3, 5));
}

Test(bad_data, is_found_in_any_layout_and_memory)
{
    FOR_EACH(primitive, checking_primitives)
        FOR_EACH_LAYOUT(layout) {
            struct trial trial = faulty_trial(*primitive, 3000);
            rearrange_all(&trial, 2, layout);
            FOR_EACH(memory, trial.memory)
                *memory = random_below(2) ? HOST : NATIVE;
            check_fault(trial);
            check(random_trial(*primitive, 3000));
        }
}

Test(bad_data, is_found_under_verify)
{
    lks_context *context = new_context("verify");
    FOR_EACH(primitive, checking_primitives) {
        struct trial bad = faulty_trial(*primitive, 3000);
        bad.context = context;
        check_fault(bad);
        struct trial sound = random_trial(*primitive, 3000);
        sound.context = context;
        check(sound);
    }
    lks_context_destroy(context);
}

Test(bad_data, is_described_with_its_bound)
{
    const int32_t x[5] = {0}, falling[] = {0, 4, 3}, beyond[] = {0, 1, 6},
                  parents[] = {0, 1, 0, 1, 1};
    int32_t out[3];
    const lks_array in = LKS_VECTOR(x, 5), two = LKS_VECTOR(out, 2);
    EXPECT_FAILURE(lks_reduce_segments(NULL, LKS_SUM, in, LKS_VECTOR(falling, 3), two),
                   LKS_ERROR_DATA, "offsets[2] is 3, which falls from the 4");
    EXPECT_FAILURE(lks_reduce_segments(NULL, LKS_SUM, in, LKS_VECTOR(beyond, 3), two),
                   LKS_ERROR_DATA, "offsets[2] is 6, outside the 5 elements");
    EXPECT_FAILURE(lks_reduce_parents(NULL, LKS_SUM, in, LKS_VECTOR(parents, 5), two),
                   LKS_ERROR_DATA, "parents[2] is 0, which falls from the 1");
    EXPECT_FAILURE(lks_reduce_parents(NULL, LKS_SUM, LKS_VECTOR(x, 3), LKS_VECTOR(beyond, 3), two),
                   LKS_ERROR_DATA, "parents[2] is 6, outside the 2 segments");
    EXPECT_FAILURE(lks_gather(NULL, in, LKS_VECTOR(beyond, 3), LKS_VECTOR(out, 3)), LKS_ERROR_DATA,
                   "indices[2] is 6, outside the 5 entries");
}
