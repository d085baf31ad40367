/* The contents of the table's arrays, which digests.txt describes. The digests depend on them, so
 * they never change. No compiler's arithmetic has a say: floats are put together from their bits.
 */
#ifndef TOOLS_TABLE_FILLS_H
#define TOOLS_TABLE_FILLS_H

#include <lockstep/array.h>

#include <stdbool.h>

/* Fills the `count` elements of a contiguous array. Each `stream` has random numbers of its own.
 * False if `text` is neither a pattern nor a list of numbers. */
bool fill(const lks_array *array, int64_t count, const char *text, int stream);

static inline int type_bits(lks_type type)
{
    static const int bits[] = {0, 8, 8, 16, 16, 32, 32, 64, 64, 32, 64};
    return bits[type];
}

/* As in the contract's digest. */
static inline uint64_t scramble(uint64_t z)
{
    z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9;
    z = (z ^ z >> 27) * 0x94d049bb133111eb;
    return z ^ z >> 31;
}

#endif
