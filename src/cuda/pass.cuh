// What one pass of a radix sort is given.
#pragma once

#include "cuda/radix.cuh"

namespace lks
{

// How many of a plan's passes come before one of them, and after it.
struct Progress {
    int done, left;

    __device__ Progress(unsigned plan, int pass)
    {
        done = __popc(plan & ((1 << pass) - 1));
        left = __popc(plan >> pass) - 1;
    }
};

// Where an array lies before the first pass, between passes, and after the last. The passes
// alternate between `even` and `odd`, by how many are still to come.
struct Route {
    const void *in;
    void *even, *odd, *out;

    __device__ const void *source(Progress now) const
    {
        return now.done == 0 ? in : now.left % 2 ? even : odd;
    }
    __device__ void *target(Progress now) const
    {
        return now.left == 0 ? out : now.left % 2 ? odd : even;
    }
};

struct Pass {
    KeyOrder order;
    Digit digit;
    int pass;
    int64_t length, size; // of a row, and of all
    unsigned tiles;       // of a row
    int groups;           // of a tile
    int value_width;
    Route keys, values; // keys.out may be null; without values.in, positions are moved

    unsigned *ticket;
    const unsigned *plans; // for each row, a bit for each pass that it takes
    uint64_t *starts;      // [row][leg][bucket]: where the leg's keys go, plus 1; 0 until known
    unsigned *statuses;    // [row][tile][bucket]

    // For ShedKeys.
    bool float_keys, moves_uppers;
    uint8_t *second_digits;
    const uint32_t *uppers; // null for keys of 4 bytes
};

} // namespace lks
