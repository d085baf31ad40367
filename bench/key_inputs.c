#include "key_inputs.h"

#include "random.h"

#include <math.h>

/* Where key i lies in the range of its type, as a fraction of 2^64. */
static uint64_t place_of(const struct row *row, int64_t i)
{
    const uint64_t bits = random_bits(IN, i);
    const int n_bits = __builtin_ctzll((uint64_t)row->n);
    switch (row->form) {
    case SORTED: return with_top_bits(bits, (uint64_t)i, n_bits);
    case REVERSED: return ~with_top_bits(bits, (uint64_t)i, n_bits);
    case EQUAL: return scramble(0);
    case FEW: return scramble(bits >> 60);
    case NARROW: return bits >> 16;
    default: return bits;
    }
}

static void store(lks_array vector, int64_t i, uint64_t place)
{
    const double real = (double)(int64_t)(place ^ (uint64_t)1 << 63) * 0x1p-63;
    switch (vector.type) {
    case LKS_F32: ((float *)vector.data)[i] = (float)real; break;
    case LKS_F64: ((double *)vector.data)[i] = real; break;
    case LKS_U8: ((uint8_t *)vector.data)[i] = (uint8_t)(place >> 56); break;
    case LKS_U16: ((uint16_t *)vector.data)[i] = (uint16_t)(place >> 48); break;
    case LKS_U64: ((uint64_t *)vector.data)[i] = place; break;
    default: ((uint32_t *)vector.data)[i] = (uint32_t)(place >> 32);
    }
}

/* The method of Box and Muller. */
static float normal(uint64_t bits)
{
    const double uniform = ((double)(uint32_t)bits + 0.5) * 0x1p-32;
    const float angle = (float)(int32_t)(bits >> 32) * (float)(M_PI * 0x1p-31);
    return (float)sqrt(-2 * log(uniform)) * cosf(angle);
}

void fill_key_inputs(const struct problem *problem)
{
    const struct row *row = problem->row;
    const lks_array keys = problem->operands[IN], values = problem->operands[VALUES];
#pragma omp parallel for
    for (int64_t i = 0; i < row->n; i++)
        if (row->form == NORMAL)
            ((float *)keys.data)[i] = normal(random_bits(IN, i));
        else
            store(keys, i, place_of(row, i));

    const uint32_t length = (uint32_t)line_length(row);
#pragma omp parallel for
    for (int64_t i = 0; i < values.shape[0]; i++)
        if (row->payload == PAIRS)
            store(values, i, random_bits(VALUES, i));
        else
            ((uint32_t *)values.data)[i] = (uint32_t)i % length;
}
