#include "origin.h"

#include "reference.h"

static void increment(const lks_array *view, int64_t n)
{
    for (int64_t i = 0; i < n; i++)
        set_bits(view, offset_of(view, i), get_bits(view, offset_of(view, i)) + 1);
}

static void increment_all(const lks_array *view)
{
    increment(view, size_of(view));
}

/* Its type is 0 if there is none. */
static lks_array input_of_positions(const struct trial *trial)
{
    switch (trial->primitive) {
    case REDUCE_SEGMENTS:
    case REDUCE_PARENTS:
    case SCAN_SEGMENTS:
    case GATHER:
    case DIGEST: return trial->operands[POSITIONS];
    case BINCOUNT: return trial->operands[IN];
    default: return LKS_NONE;
    }
}

void make_room_to_count(const struct trial *trial)
{
    const lks_array in = input_of_positions(trial);
    if (!in.type)
        return;
    for (int64_t i = 0; i < size_of(&in); i++) {
        const uint64_t sign = sign_bit(in.type);
        if (get_bits(&in, offset_of(&in, i)) + 1 == (is_signed_integer(in.type) ? sign : 2 * sign))
            set_bits(&in, offset_of(&in, i), 0);
    }
}

void count_from_one(const struct trial *trial)
{
    const lks_array in = input_of_positions(trial), *expected = trial->expected;
    increment_all(&in);
    switch (trial->primitive) {
    case REDUCE:
    case REDUCE_AXES:
    case REDUCE_SEGMENTS:
    case REDUCE_PARENTS:
        if (trial->op == LKS_ARGMIN || trial->op == LKS_ARGMAX)
            increment_all(&expected[OUT]);
        break;
    case NONZERO: {
        int64_t found;
        reference_reduce(LKS_COUNT_NONZERO, expected[IN], LKS_SCALAR(&found));
        const int64_t room = size_of(&expected[OUT]);
        increment(&expected[OUT], found < room ? found : room);
        break;
    }
    case SPLIT: increment_all(&expected[OFFSETS]); __attribute__((fallthrough));
    case SORT:
        if (!trial->operands[VALUES].type)
            increment_all(&expected[VALUES_OUT]);
        break;
    case TOP_K: increment_all(&expected[INDICES]); break;
    default: break;
    }
}
