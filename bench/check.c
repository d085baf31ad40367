#include "check.h"

#include "random.h"

#include <math.h>
#include <string.h>

enum { BLOCK = 1 << 16 };

int64_t first_difference(lks_array expected, const void *seen)
{
    const char *a = expected.data, *b = seen;
    const int64_t size = (int64_t)lks_type_size(expected.type), bytes = expected.shape[0] * size;
    int64_t first = bytes;
#pragma omp parallel for reduction(min : first)
    for (int64_t at = 0; at < bytes; at += BLOCK)
        if (at < first && memcmp(a + at, b + at, bytes - at < BLOCK ? bytes - at : BLOCK) != 0)
            first = at;
    while (first < bytes && a[first] == b[first])
        first++;
    return first < bytes ? first / size : -1;
}

double value_at(const void *data, int32_t type, int64_t i)
{
    switch (type) {
    case LKS_F32: return ((const float *)data)[i];
    case LKS_F64: return ((const double *)data)[i];
    case LKS_I64: return (double)((const int64_t *)data)[i];
    default: return ((const uint32_t *)data)[i];
    }
}

static bool is_close(lks_array expected, const void *seen, int32_t seen_type)
{
    const double tolerance = seen_type == LKS_F32 ? 1e-2 : seen_type == LKS_F64 ? 1e-10 : 0;
    double largest = 0, error = 0;
#pragma omp parallel for reduction(max : largest, error)
    for (int64_t i = 0; i < expected.shape[0]; i++) {
        const double value = value_at(expected.data, expected.type, i);
        const double difference = fabs(value - value_at(seen, seen_type, i));
        largest = fmax(largest, fabs(value));
        error = fmax(error, isnan(difference) ? INFINITY : difference);
    }
    return error <= tolerance * largest;
}

/* Compares 32-bit keys as multisets, by a sum of hashes. Positions stand for their keys. */
static bool has_same_keys(const struct problem *solved, enum operand output, const uint32_t *seen)
{
    const uint32_t *in = solved->operands[IN].data, *expected = solved->operands[OUT].data;
    uint64_t balance = 0, strays = 0;
#pragma omp parallel for reduction(+ : balance, strays)
    for (int64_t i = 0; i < solved->operands[output].shape[0]; i++)
        if (output == PAYLOAD && seen[i] >= solved->row->n)
            strays++;
        else
            balance += scramble(expected[i]) - scramble(output == PAYLOAD ? in[seen[i]] : seen[i]);
    return balance == 0 && strays == 0;
}

bool peer_agrees(const struct problem *solved, enum operand output, const void *seen)
{
    const struct row *row = solved->row;
    const lks_array expected = solved->operands[output];
    if (row->kind == TOP_K && row->side == GPU)
        return has_same_keys(solved, output, seen);
    switch (row->kind) {
    case SUM:
    case EXACT:
    case DOT:
    case AXPY:
    case SQUARES:
    case SCAN:
    case MATMUL: return is_close(expected, seen, expected.type);
    case BINCOUNT:
    case HISTOGRAM: return is_close(expected, seen, row->weight_type ? expected.type : LKS_U32);
    default: return first_difference(expected, seen) < 0;
    }
}
