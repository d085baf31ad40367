#include "inputs.h"

#include "histogram_inputs.h"
#include "key_inputs.h"
#include "random.h"

static void fill(const struct problem *problem, enum operand operand, uint64_t limit)
{
    const lks_array vector = problem->operands[operand];
    const bool spread = problem->row->form == SPREAD;
#pragma omp parallel for
    for (int64_t i = 0; i < vector.shape[0]; i++) {
        const uint64_t bits = random_bits(operand, i);
        store_uniform(vector, i, bits, limit, spread ? random_scale(bits) : 1);
    }
}

static void fill_ids(lks_array ids)
{
#pragma omp parallel for
    for (int64_t i = 0; i < ids.shape[0]; i++)
        ((uint64_t *)ids.data)[i] = random_bits(EXTRA, i);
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
    if (has_bins(row)) {
        fill_histogram_inputs(problem);
        return;
    }
    if (has_keys(row)) {
        fill_key_inputs(problem);
        return;
    }
    fill(problem, IN, row->kind == NONZERO ? 2 : (uint64_t)1 << 32);
    if (row->form == SEGMENTS || row->form == PARENTS)
        fill_segments(problem);
    else if (row->form == EQUAL)
        memcpy(problem->operands[EXTRA].data, problem->operands[IN].data,
               (size_t)row->n * lks_type_size(row->type));
    else if (row->form == IDS)
        fill_ids(problem->operands[EXTRA]);
    else
        fill(problem, EXTRA,
             row->kind == GATHER    ? (uint64_t)row->n
             : row->kind == LOOK_UP ? (uint64_t)row->detail
                                    : 2);
}
