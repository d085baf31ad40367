/* Calls in which everything is drawn at random, valid or not, against the serial reference.
 * Case i has the seed LOCKSTEP_TEST_SEED + i. So the seed that a failure names repeats it alone,
 * with LOCKSTEP_TEST_CASES=1. */
#include "support/faults.h"
#include "support/flaws.h"
#include "support/histograms.h"
#include "support/orderings.h"
#include "support/origin.h"

#include <math.h>
#include <stdlib.h>

static bool one_in(int64_t n)
{
    return random_below(n) == 0;
}

/* Most are small, since most of the paths are. A few are large enough for several threads. */
static int64_t random_size(enum primitive_id primitive)
{
    const int64_t largest = !one_in(60) ? 12 : primitive == MATMUL ? 16 : 19;
    const int64_t power = (int64_t)1 << (largest - random_below(largest > 12 ? 6 : 13));
    return one_in(3) ? power - 1 + random_below(3) : random_below(2 * power);
}

/* An operand from `first` up to `end` that has elements, or -1. */
static int any_operand(const struct trial *trial, int first, int end)
{
    const int start = (int)random_below(end - first);
    for (int i = 0; i < end - first; i++) {
        const int operand = first + (start + i) % (end - first);
        if (size_of(&trial->operands[operand]) > 0)
            return operand;
    }
    return -1;
}

/* What random_trial leaves alone: operands that are absent or short, and special numbers. */
static void vary_arguments(struct trial *trial)
{
    static const double factors[] = {0, -0.0, 1, -1, 0.7, 1e-40};
    const enum primitive_id primitive = trial->primitive;
    lks_array *x = trial->operands;
    if (primitive == MATMUL) {
        trial->alpha = RANDOM_ENTRY(factors);
        trial->beta = RANDOM_ENTRY(factors);
    }
    if ((primitive == NONZERO || primitive == SELECT) && one_in(3))
        x[OUT].shape[0] = random_below(x[OUT].shape[0] + 1);
    if ((primitive == SPLIT || primitive == SORT) && one_in(3)) {
        x[VALUES] = LKS_NONE;
        x[VALUES_OUT] =
            new_array(random_index_type(), x[VALUES_OUT].rank, x[VALUES_OUT].shape, DENSE);
    }
    if (primitive == DIGEST && one_in(2))
        x[IDS] = LKS_NONE;
    const int output = any_operand(trial, OUT, OPERANDS);
    if (output >= 0 && is_optional(primitive, output) && one_in(3))
        x[output] = LKS_NONE;
    if (is_ordering(primitive) && !x[VALUES_OUT].type)
        x[VALUES] = LKS_NONE;
    if (is_float(x[IN].type) && size_of(&x[IN]) > 0 && one_in(4))
        sprinkle_special_floats(x[IN], 1 + (int)random_below(4));
}

static void vary_layouts(struct trial *trial)
{
    for (int i = 0; i < OPERANDS; i++)
        if (!one_in(3))
            rearrange(trial, i, 1 + (int)random_below(one_in(4) ? LKS_MAX_RANK : 3),
                      one_in(3) ? SCRAMBLED : (enum layout)random_below(LAYOUTS));
    lks_array *in = &trial->operands[IN];
    if (in->rank > 0 && one_in(10))
        in->stride[random_below(in->rank - (trial->primitive == ROUND_PARTIAL))] = 0;
}

static void vary_memory(struct trial *trial)
{
    if (uses_gpu() && one_in(2))
        FOR_EACH(memory, trial->memory)
            *memory = (enum memory)(HOST + random_below(MEMORIES - HOST));
}

/* The configuration's own context, or on a GPU at times one that routes differently. */
static void vary_context(struct trial *trial)
{
    static lks_context *others[2];
    if (uses_gpu() && !others[0]) {
        others[0] = new_context("auto");
        others[1] = new_context("cpu");
    }
    trial->context = one_in(4) ? RANDOM_ENTRY(others) : NULL;
    ASSERT_OK(lks_context_set_threads(trial->context, 1 + (int)random_below(8)));
    ASSERT_OK(lks_context_set_stream(trial->context, NULL, !one_in(3)));
    ASSERT_OK(lks_context_set_origin(trial->context, 0, NULL));
}

static lks_status run_to_end(const struct trial *trial)
{
    const struct trial loaded = load(trial);
    const lks_status status = run(&loaded);
    return status == LKS_OK ? lks_synchronize(trial->context) : status;
}

static void check_valid(struct trial *trial, bool from_one)
{
    if (from_one)
        make_room_to_count(trial);
    solve(trial);
    if (from_one) {
        count_from_one(trial);
        ASSERT_OK(lks_context_set_origin(trial->context, 1, NULL));
    }
    if (run_to_end(trial) != LKS_OK)
        cr_assert_fail("%s%s", lks_last_error(), describe_trial(trial));
    assert_outputs(trial);
}

static void assert_refused(lks_status status, const struct trial *trial)
{
    if (status != LKS_ERROR_ARGUMENT ||
        !mentions(lks_last_error(), function_name(trial->primitive)))
        cr_assert_fail("status %d, \"%s\"%s", status, lks_last_error(), describe_trial(trial));
    assert_nothing_written(trial);
}

/* The bytes in front of a view's data that it reaches, or with a `side` of 1 those from there on.
 */
static int64_t reach_of(const lks_array *view, int side)
{
    int64_t reach = side > 0;
    for (int axis = 0; axis < view->rank; axis++)
        if (side * view->stride[axis] > 0)
            reach += side * view->stride[axis] * (view->shape[axis] - 1);
    return reach * width_of(view->type);
}

/* Moves two operands to one new place, where they start `shift` bytes apart. */
static void superpose(struct trial *trial, int first, int second, int64_t shift)
{
    lks_array *a = &trial->operands[first], *b = &trial->operands[second];
    const lks_array old = *a;
    const int64_t behind = (reach_of(a, -1) + reach_of(b, -1) + llabs(shift)) / 8 + 1;
    const int64_t ahead = (reach_of(a, 1) + reach_of(b, 1) + llabs(shift)) / 8 + 1;
    a->data = (uint64_t *)new_vector(LKS_U64, behind + ahead).data + behind;
    b->data = (char *)a->data + shift;
    copy_elements(&old, a);
    trial->memory[second] = trial->memory[first];
}

static bool is_broadcast(const lks_array *view)
{
    for (int axis = 0; axis < view->rank; axis++)
        if (view->stride[axis] == 0)
            return true;
    return false;
}

static bool can_take_the_layout(const struct trial *trial, int output, const lks_array *in)
{
    const lks_array *out = &trial->operands[output];
    const bool same_shape =
        in->rank == out->rank && memcmp(in->shape, out->shape, in->rank * sizeof *in->shape) == 0;
    return !is_broadcast(in) &&
           (same_shape || (size_of(in) == size_of(out) && !shape_matters(trial, output)));
}

static void check_overlap(struct trial *trial)
{
    const int first = any_operand(trial, IN, one_in(4) ? OPERANDS : OUT);
    const int second = any_operand(trial, OUT, OPERANDS);
    if (first >= 0 && second >= 0 && first != second) {
        lks_array *in = &trial->operands[first], *out = &trial->operands[second];
        const bool refused = first >= OUT || (trial->primitive == MATMUL && trial->alpha != 0);
        const bool exactly = one_in(2);
        if (exactly && can_take_the_layout(trial, second, in)) {
            out->rank = in->rank;
            memcpy(out->shape, in->shape, sizeof in->shape);
            memcpy(out->stride, in->stride, sizeof in->stride);
        }
        const int64_t elements = random_below(2 * size_of(out) + 1) - size_of(out);
        superpose(trial, first, second, refused || exactly ? 0 : elements * width_of(out->type));
        if (refused) {
            assert_refused(run_to_end(trial), trial);
            return;
        }
    }
    check_valid(trial, false);
}

static void check_flaw(struct trial *trial)
{
    const int operand = any_operand(trial, IN, OPERANDS);
    struct trial flawed = *trial;
    flawed.alpha = 1; /* factors that are not read may lie anywhere */
    if (operand >= 0 && spoil(&flawed, operand, (enum flaw)random_below(FLAWS)))
        assert_refused(run_to_end(&flawed), &flawed);
    else
        check_valid(trial, false);
}

static bool checks_data(const struct trial *trial)
{
    FOR_EACH(primitive, checking_primitives)
        if (*primitive == trial->primitive)
            return true;
    return false;
}

/* One change that keeps each view inside its memory. */
static void tamper(struct trial *trial)
{
    const int operand = any_operand(trial, IN, OPERANDS);
    lks_array *view = &trial->operands[operand < 0 ? IN : operand];
    const lks_type type = random_type();
    const int axis = view->rank > 0 ? (int)random_below(view->rank) : 0;
    if (checks_data(trial) && size_of(checked_operand(trial)) > 1 && one_in(2)) {
        const lks_array *entries = checked_operand(trial);
        set_bits(entries, offset_of(entries, random_below(size_of(entries))),
                 random_bits() >> random_below(64));
        return;
    }
    switch (random_below(6)) {
    case 0: view->type = width_of(type) <= width_of(view->type) ? (int32_t)type : view->type; break;
    case 1: view->shape[axis] = one_in(2) && operand >= 0 ? view->shape[axis] - 1 : 0; break;
    case 2: view->rank -= operand >= 0 && view->rank > 0; break;
    case 3: *view = view->rank > 1 ? lks_transpose(*view, 0, axis) : *view; break;
    case 4:
        trial->op = trial->op ? (lks_op)random_below(LKS_ALL + 2) : 0;
        trial->order = trial->order ? (lks_order)random_below(4) : 0;
        trial->bits = (int)random_below(19) - 1;
        trial->hi = one_in(2) ? trial->lo : trial->lo + ldexp(1, (int)random_below(2100) - 1074);
        break;
    default:
        trial->kind = trial->kind ? (lks_scan_kind)random_below(4) : 0;
        trial->axes = (uint32_t)random_below(32);
        trial->axis = (int)random_below(6) - 1;
        trial->first_bit = (int)random_below(66) - 1;
    }
}

/* The call may or may not still be valid. Whatever it says must hold. */
static void check_tampered(struct trial *trial)
{
    tamper(trial);
    const lks_status status = run_to_end(trial);
    if (status == LKS_ERROR_DATA && checks_data(trial)) {
        assert_fault_reported(status, trial);
        assert_only_outputs_written(trial);
    } else if (status != LKS_OK) {
        assert_refused(status, trial);
    } else {
        cr_assert(!checks_data(trial) || !has_fault(trial), "bad data%s", describe_trial(trial));
        solve(trial);
        assert_outputs(trial);
    }
}

static void check_cases(void (*check_case)(struct trial *trial))
{
    const uint64_t first = test_seed(), cases = number_in("LOCKSTEP_TEST_CASES", 2000);
    for (uint64_t i = 0; i < cases; i++) {
        draw_from(first + i);
        const enum primitive_id primitive = (enum primitive_id)random_below(PRIMITIVES);
        struct trial trial = random_trial(primitive, random_size(primitive));
        vary_arguments(&trial);
        vary_layouts(&trial);
        vary_memory(&trial);
        vary_context(&trial);
        check_case(&trial);
        clear_arena();
    }
}

static void check_sound(struct trial *trial)
{
    if (one_in(3))
        check_overlap(trial);
    else
        check_valid(trial, one_in(4) && !is_broadcast(&trial->operands[IN]));
}

static void check_doubtful(struct trial *trial)
{
    (one_in(4) ? check_flaw : check_tampered)(trial);
}

Test(random, sound_calls)
{
    check_cases(check_sound);
}

Test(random, doubtful_calls)
{
    check_cases(check_doubtful);
}
