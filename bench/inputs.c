#include "inputs.h"

#include <string.h>

static uint64_t random_bits(enum operand operand, int64_t i)
{
    uint64_t bits = (((uint64_t)operand << 40) + (uint64_t)i + 1) * 0x9e3779b97f4a7c15;
    for (int round = 0; round < 2; round++)
        bits = (bits ^ bits >> 32) * 0xd6e8feb86659fd93;
    return bits;
}

/* One of the 200 powers of two around 1, chosen by the low bits. */
static double random_scale(uint64_t bits)
{
    const uint64_t exponent = 1023 - 100 + (uint32_t)(bits ^ bits >> 32) % 200,
                   power = exponent << 52;
    double scale;
    memcpy(&scale, &power, sizeof scale);
    return scale;
}

/* Integers lie below `limit`, which is at most 2^32. */
static void fill(const struct problem *problem, enum operand operand, uint64_t limit)
{
    const lks_array vector = problem->operands[operand];
    const bool spread = problem->row->form == SPREAD;
#pragma omp parallel for
    for (int64_t i = 0; i < vector.shape[0]; i++) {
        const uint64_t bits = random_bits(operand, i), word = (bits >> 32) * limit >> 32;
        const double scale = spread ? random_scale(bits) : 1;
        switch (vector.type) {
        case LKS_F32:
            ((float *)vector.data)[i] = (float)((double)((int64_t)bits >> 40) * 0x1p-23 * scale);
            break;
        case LKS_F64:
            ((double *)vector.data)[i] = (double)((int64_t)bits >> 11) * 0x1p-52 * scale;
            break;
        case LKS_U8: ((uint8_t *)vector.data)[i] = (uint8_t)word; break;
        default: ((uint32_t *)vector.data)[i] = (uint32_t)word;
        }
    }
}

static double random_weight(int64_t segment)
{
    return (double)(int64_t)(random_bits(EXTRA, segment) >> 44);
}

/* Each segment gets a share of the elements in proportion to a random weight. The weights are
 * whole numbers, so their sums are exact and the last segment ends with the last element. */
static void fill_segments(const struct problem *problem)
{
    const struct row *row = problem->row;
    int32_t *data = problem->operands[EXTRA].data;
    const int64_t count = row->form == PARENTS ? problem->operands[OUT].shape[0]
                                               : problem->operands[EXTRA].shape[0] - 1;
    const int64_t giant = row->detail == SKEWED ? count / 3 : -1;
    double others = 0, passed = 0;
    for (int64_t i = 0; i < count; i++)
        others += i == giant ? 0 : random_weight(i);
    const double total = giant < 0 ? others : 2 * others;

    data[0] = 0;
    for (int32_t i = 0, position = 0; i < count; i++) {
        passed += i == giant ? others : random_weight(i);
        const int32_t end = (int32_t)(passed / total * (double)row->n);
        if (row->form == SEGMENTS)
            data[i + 1] = end;
        else
            while (position < end)
                data[position++] = i;
    }
}

void fill_inputs(const struct problem *problem)
{
    const struct row *row = problem->row;
    const uint64_t any_word = (uint64_t)1 << 32;
    fill(problem, IN,
         row->kind == BINCOUNT  ? (uint64_t)row->detail
         : row->kind == NONZERO ? 2
                                : any_word);
    if (row->form == SEGMENTS || row->form == PARENTS)
        fill_segments(problem);
    else
        fill(problem, EXTRA, row->kind == GATHER ? (uint64_t)row->n : 2);
}
