/* Random numbers that depend on their position alone, so that threads can draw them in any order.
 */
#ifndef LKS_BENCH_RANDOM_H
#define LKS_BENCH_RANDOM_H

#include "bench.h"

#include <string.h>

static inline uint64_t scramble(uint64_t bits)
{
    bits = (bits + 1) * 0x9e3779b97f4a7c15;
    for (int round = 0; round < 2; round++)
        bits = (bits ^ bits >> 32) * 0xd6e8feb86659fd93;
    return bits;
}

static inline uint64_t random_bits(enum operand operand, int64_t i)
{
    return scramble(((uint64_t)operand << 40) + (uint64_t)i);
}

static inline uint64_t with_top_bits(uint64_t bits, uint64_t top, int count)
{
    return top << (64 - count) | bits >> count;
}

/* One of the 200 powers of two around 1, chosen by the low bits. */
static inline double random_scale(uint64_t bits)
{
    const uint64_t exponent = 1023 - 100 + (uint32_t)(bits ^ bits >> 32) % 200,
                   power = exponent << 52;
    double scale;
    memcpy(&scale, &power, sizeof scale);
    return scale;
}

/* Sets element i to a value that rises with `bits`: a float in [-scale, scale), or an integer below
 * `limit`, which is at most 2^32. */
static inline void store_uniform(lks_array vector, int64_t i, uint64_t bits, uint64_t limit,
                                 double scale)
{
    const uint64_t word = (bits >> 32) * limit >> 32;
    switch (vector.type) {
    case LKS_F32:
        ((float *)vector.data)[i] = (float)(((double)(int64_t)(bits >> 40) * 0x1p-23 - 1) * scale);
        break;
    case LKS_F64:
        ((double *)vector.data)[i] = ((double)(int64_t)(bits >> 11) * 0x1p-52 - 1) * scale;
        break;
    case LKS_U8: ((uint8_t *)vector.data)[i] = (uint8_t)word; break;
    case LKS_U16: ((uint16_t *)vector.data)[i] = (uint16_t)word; break;
    default: ((uint32_t *)vector.data)[i] = (uint32_t)word;
    }
}

#endif
