#include "histogram_inputs.h"

#include "random.h"

#include <math.h>

enum { LOG_OCTAVES = 20 };

/* A rank from 1 to 2^bin_bits. Each octave is as likely, and so is each rank in it; accepting rank
 * k with the chance (the octave's first rank) / k then leaves a chance in proportion to 1 / k. */
static uint32_t zipf_rank(uint64_t bits, int bin_bits)
{
    for (;;) {
        bits = scramble(bits);
        const uint64_t first = (uint64_t)1 << ((bits >> 48) * (uint64_t)(bin_bits + 1) >> 16);
        const uint64_t rank = first + (bits >> 20 & (first - 1)), chance = bits & 0xfffff;
        if ((rank <= (uint64_t)1 << bin_bits) & (chance * rank < first << 20))
            return (uint32_t)rank;
    }
}

/* Each step permutes the numbers of `bin_bits` bits. */
static uint64_t bin_of_rank(uint32_t rank, int bin_bits)
{
    const uint32_t mask = (1U << bin_bits) - 1, bin = rank * 0x9e3779b1 & mask;
    return (bin ^ bin >> bin_bits / 2) * 0x85ebca6b & mask;
}

/* Where sample i lies in the range, as a fraction of 2^64. So its top bits are its bin. */
static uint64_t place_of(const struct row *row, enum form form, int64_t i)
{
    const uint64_t bits = random_bits(IN, i);
    const int bin_bits = __builtin_ctz((unsigned)row->detail);
    switch (form) {
    case ONE_BIN: return with_top_bits(bits, bin_of_rank(1, bin_bits), bin_bits);
    case SORTED: return with_top_bits(bits, (uint64_t)i, __builtin_ctzll((uint64_t)row->n));
    case ZIPF:
        return with_top_bits(bits, bin_of_rank(zipf_rank(bits, bin_bits), bin_bits), bin_bits);
    default: return bits;
    }
}

static void fill_samples(const struct row *row, enum form form, lks_array samples)
{
#pragma omp parallel for
    for (int64_t i = 0; i < samples.shape[0]; i++)
        store_uniform(samples, i, place_of(row, form, i), (uint64_t)row->detail, 1);
}

static double random_gap(int bin)
{
    return 1 + 31 * 0x1p-32 * (double)(random_bits(EXTRA, bin) >> 32);
}

static void fill_uneven_edges(float *edges, int bins)
{
    double total = 0, passed = 0;
    for (int bin = 0; bin < bins; bin++)
        total += random_gap(bin);
    edges[0] = -1;
    for (int bin = 0; bin < bins; bin++) {
        passed += random_gap(bin);
        edges[bin + 1] = (float)(2 * passed / total - 1);
    }
}

/* No sample reaches the last edge, which the peers leave out of the last bin. */
static void fill_logarithmic(float *samples, int64_t n, float *edges, int bins)
{
    for (int i = 0; i <= bins; i++)
        edges[i] = exp2f(LOG_OCTAVES * ((float)i / (float)bins - 1));
#pragma omp parallel for
    for (int64_t i = 0; i < n; i++)
        samples[i] =
            exp2f(-LOG_OCTAVES * 0x1p-24F * (float)(int32_t)((random_bits(IN, i) >> 40) + 1));
}

/* The sum of four uniform numbers. Rounding its product with the root fills the mantissa of a small
 * weight too. */
static double roughly_normal(uint64_t a, uint64_t b)
{
    const int64_t sum = (int64_t)(int32_t)a + (int32_t)(a >> 32) + (int32_t)b + (int32_t)(b >> 32);
    return (double)sum * (sqrt(3) * 0x1p-32);
}

static void fill_weights(lks_array weights, bool spread)
{
#pragma omp parallel for
    for (int64_t i = 0; i < weights.shape[0]; i++) {
        const uint64_t bits = random_bits(EXTRA, i), more = scramble(bits);
        const double weight =
            roughly_normal(bits, more) * (spread ? random_scale(scramble(more)) : 1);
        switch (weights.type) {
        case LKS_F32: ((float *)weights.data)[i] = (float)weight; break;
        case LKS_F64: ((double *)weights.data)[i] = weight; break;
        default: ((int32_t *)weights.data)[i] = (int32_t)(bits >> 32);
        }
    }
}

void fill_histogram_inputs(const struct problem *problem)
{
    const struct row *row = problem->row;
    const lks_array *at = problem->operands;
    if (row->form == LOG_EDGES) {
        fill_logarithmic(at[IN].data, row->n, at[EXTRA].data, row->detail);
        return;
    }
    fill_samples(row, row->form, at[IN]);
    fill_samples(row, FLAT, at[UNIFORM]);
    if (row->form == EDGES)
        fill_uneven_edges(at[EXTRA].data, row->detail);
    else if (row->weight_type)
        fill_weights(at[EXTRA], row->form == SPREAD);
}
