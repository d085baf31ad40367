/* A call acts as if it had read every input first, and refuses exactly the outputs that overlap. */
#include "support/inputs.h"

/* Moves a dense operand, with its elements, to another place. */
static void move_to(struct trial *trial, int operand, char *place)
{
    lks_array *view = &trial->operands[operand];
    const lks_array old = *view;
    view->data = place;
    copy_elements(&old, view);
}

Test(overlap, an_output_may_lie_anywhere_on_an_input)
{
    enum { N = 70001, ROOM = 1 << 17 };
    static const int shifts[] = {0, 8, -8, 40000, -ROOM / 2};
    FOR_EACH_PRIMITIVE(primitive)
        for (int input = 0; input < OUT && primitive != MATMUL; input++)
            for (int output = OUT; output < OPERANDS; output++)
                FOR_EACH(shift, shifts) {
                    if (!operand_name(primitive, input) || !operand_name(primitive, output))
                        continue;
                    struct trial trial = random_trial_with(primitive, N, input);
                    char *place = (char *)new_vector(LKS_U64, N + ROOM).data + ROOM;
                    move_to(&trial, input, place);
                    trial.operands[output].data = place + *shift;
                    check(trial);
                }
}

Test(overlap, a_scan_may_widen_or_turn_round_in_place)
{
    enum { N = 300001 };
    struct trial trial = scan_trial((struct signature){LKS_SUM, LKS_I16, LKS_I64}, EXCLUSIVE, N);
    move_to(&trial, IN, trial.operands[OUT].data);
    check(trial);

    trial = in_place_trial(N);
    trial.operands[OUT] = lks_slice(trial.operands[OUT], 0, N - 1, -1, -1);
    check(trial);
}

Test(overlap, outputs_may_be_fields_of_one_array)
{
    enum { N = 20001, FIELDS = 3 };
    struct trial trial =
        split_trial((struct split_types){LKS_I32, 0, LKS_I32, LKS_I32, LKS_I32}, N, 3, 6);
    const lks_array records = new_vector(LKS_I32, FIELDS * N);
    for (int field = 0; field < FIELDS; field++) {
        lks_array *out = &trial.operands[KEYS_OUT + field];
        *out = lks_slice(records, 0, field, FIELDS * size_of(out), FIELDS);
    }
    check(trial);
}

/* The rest draws small views in one pool, and settles their overlaps byte by byte. */
enum { POOL_BYTES = 2048, ROUNDS = 1500 };

struct footprint {
    bool covers[POOL_BYTES], overlaps_itself;
};

static lks_array random_view(lks_array pool, lks_type type, int rank, const int64_t *shape)
{
    lks_array view = {.type = type, .rank = rank};
    view.data = (char *)pool.data + POOL_BYTES / 2 + (random_below(31) - 15) * width_of(type);
    for (int axis = 0; axis < rank; axis++) {
        view.shape[axis] = shape[axis];
        view.stride[axis] = random_below(21) - 10;
    }
    return view;
}

static struct footprint footprint_of(const lks_array *view, const lks_array *pool)
{
    struct footprint footprint = {0};
    const int width = width_of(view->type);
    for (int64_t i = 0; i < size_of(view); i++) {
        bool *first =
            footprint.covers + (place_of(view) - place_of(pool) + offset_of(view, i) * width);
        footprint.overlaps_itself |= *first;
        memset(first, true, width);
    }
    return footprint;
}

static bool meet(const struct footprint *a, const struct footprint *b)
{
    for (int byte = 0; byte < POOL_BYTES; byte++)
        if (a->covers[byte] && b->covers[byte])
            return true;
    return false;
}

static bool must_be_refused(const struct trial *trial, const lks_array *pool)
{
    struct footprint footprints[OPERANDS];
    for (int i = 0; i < OPERANDS; i++) {
        footprints[i] = footprint_of(&trial->operands[i], pool);
        for (int other = trial->primitive == MATMUL ? A : OUT; other < i && i >= OUT; other++)
            if (meet(&footprints[i], &footprints[other]))
                return true;
        if (i >= OUT && footprints[i].overlaps_itself)
            return true;
    }
    return false;
}

static void check_against_brute_force(struct trial (*make)(lks_array pool))
{
    int refused = 0;
    for (int round = 0; round < ROUNDS; round++) {
        const lks_array pool = new_vector(LKS_F32, POOL_BYTES / 4);
        fill_with_reals(pool);
        const struct trial trial = make(pool);
        if (must_be_refused(&trial, &pool)) {
            CHECK_REFUSAL(trial, "overlaps");
            refused++;
        } else {
            check(trial);
        }
    }
    cr_expect(refused > ROUNDS / 10 && refused < ROUNDS - ROUNDS / 10, "%d refused", refused);
}

static struct trial split_in(lks_array pool)
{
    const int64_t shape[] = {1 + random_below(3), 1 + random_below(3), 1 + random_below(4)};
    const lks_type types[] = {random_integer_type(), random_type()};
    struct trial trial = {SPLIT, .bits = 2};
    for (int i = KEYS; i <= VALUES; i++) {
        trial.operands[i] = random_view(pool, types[i], 3, shape);
        trial.operands[KEYS_OUT + i] = random_view(pool, types[i], 3, shape);
    }
    return trial;
}

static struct trial matmul_in(lks_array pool)
{
    const int64_t batch = 1 + random_below(2), m = 1 + random_below(3), n = 1 + random_below(3);
    const int64_t k = 1 + random_below(3);
    struct trial trial = {MATMUL, .alpha = 1, .beta = (double)random_below(2)};
    trial.operands[A] = random_view(pool, LKS_F32, 3, (int64_t[]){batch, m, k});
    trial.operands[B] = random_view(pool, LKS_F32, 3, (int64_t[]){batch, k, n});
    trial.operands[C] = random_view(pool, LKS_F32, 3, (int64_t[]){batch, m, n});
    return trial;
}

Test(overlap, of_a_splits_outputs_is_exact)
{
    check_against_brute_force(split_in);
}
Test(overlap, of_c_with_a_or_b_is_exact)
{
    check_against_brute_force(matmul_in);
}
