#include "inputs.h"

#include <math.h>
#include <string.h>

/* The low bits of a linear congruential generator have short periods, so the high ones are folded
 * onto them. */
static uint64_t next_random(uint64_t *state)
{
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return *state ^ *state >> 32;
}

/* Only the conversion of the integer rounds; scaling by powers of two is exact. */
static double random_float(uint64_t bits, int spread)
{
    return (double)(int64_t)bits * 0x1p-63 * (double)((int64_t)1 << (bits & (uint64_t)spread));
}

static bool create_data(const struct problem *problem, struct array *input)
{
    if (!array_create_vector(input, dtype_of(problem->in_type), problem->in_count))
        return false;
    void *data = input->view.data;
    uint64_t state = 0;
    for (int64_t i = 0; i < problem->in_count; i++) {
        const uint64_t bits = next_random(&state);
        switch (problem->in_type) {
        case LKS_F32: ((float *)data)[i] = (float)random_float(bits, problem->spread); break;
        case LKS_F64: ((double *)data)[i] = random_float(bits, problem->spread); break;
        default: ((uint32_t *)data)[i] = (uint32_t)bits;
        }
    }
    return true;
}

lks_type guide_type(enum guide guide)
{
    return guide == BY_MASK ? LKS_U8 : guide == BY_EDGES ? LKS_F64 : LKS_U32;
}

int64_t segments_in(int64_t size)
{
    return size / 512 + 1;
}

int64_t kept_of(int64_t size)
{
    return size / 2;
}

/* Lengths have every magnitude from 0 to 4095. The last segment takes the rest, about half. */
static void fill_segments(const struct problem *problem, uint32_t *guide, uint64_t *state)
{
    const int64_t size = problem->size, count = segments_in(size);
    guide[0] = 0;
    for (int64_t i = 0, start = 0; i < count; i++) {
        const uint64_t bits = next_random(state);
        const int64_t length = (int64_t)(bits >> 52 >> (bits & 15));
        const int64_t end = i + 1 < count && start + length < size ? start + length : size;
        if (problem->guide == BY_OFFSETS)
            guide[i + 1] = (uint32_t)end;
        else
            for (int64_t j = start; j < end; j++)
                guide[j] = (uint32_t)i;
        start = end;
    }
}

/* It keeps one of each two elements, so that the size of the output is known. */
static void fill_mask(int64_t size, uint8_t *mask, uint64_t *state)
{
    memset(mask, 0, (size_t)size);
    for (int64_t i = 0; i < kept_of(size); i++)
        mask[2 * i + (int64_t)(next_random(state) & 1)] = 1;
}

static void fill_indices(const struct problem *problem, uint32_t *indices, uint64_t *state)
{
    for (int64_t i = 0; i < problem->guide_count; i++)
        indices[i] = (uint32_t)(next_random(state) % (uint64_t)problem->size);
}

/* Cubes, which crowd around zero and start above the lowest samples. The last edge is infinite. */
static void fill_edges(int64_t count, double *edges)
{
    for (int64_t i = 0; i < count; i++) {
        const int64_t root = 2 * i - count;
        edges[i] = i + 1 < count ? (double)(root * root * root) / 1.1e9 : INFINITY;
    }
}

/* Bins of every magnitude, so that the lowest are hot. A few lie beyond the last. */
static void fill_skewed_bins(const struct problem *problem, uint32_t *bins, uint64_t *state)
{
    const uint64_t limit = (uint64_t)(problem->out_count + problem->out_count / 8);
    for (int64_t i = 0; i < problem->guide_count; i++) {
        const uint64_t bits = next_random(state);
        bins[i] = (uint32_t)((bits >> 32) % limit >> (bits & 15));
    }
}

bool create_inputs(const struct problem *problem, struct array *data, struct array *guide)
{
    if (!create_data(problem, data) ||
        !array_create_vector(guide, dtype_of(guide_type(problem->guide)), problem->guide_count))
        return false;
    uint64_t state = 1;
    switch (problem->guide) {
    case UNGUIDED: break;
    case BY_OFFSETS:
    case BY_PARENTS: fill_segments(problem, guide->view.data, &state); break;
    case BY_MASK: fill_mask(problem->size, guide->view.data, &state); break;
    case BY_INDICES: fill_indices(problem, guide->view.data, &state); break;
    case BY_EDGES: fill_edges(problem->guide_count, guide->view.data); break;
    case BY_BINS: fill_skewed_bins(problem, guide->view.data, &state); break;
    }
    return true;
}
