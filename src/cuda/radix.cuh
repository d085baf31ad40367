// Stable passes over the digits of keys, the least significant first: what a split and a sort of
// long rows have in common.
#pragma once

#include "cuda/key_order.cuh"
#include "cuda/launch.cuh"

namespace lks
{

constexpr int kDigitBits = 8, kBuckets = 1 << kDigitBits, kMostPasses = 8;

// Some bits of a rank.
struct Digit {
    int first_bit;
    unsigned mask;

    static Digit of(int first_bit, int bits) { return {first_bit, (1u << bits) - 1}; }

    template <class Word>
    __device__ unsigned operator()(Word rank) const
    {
        return unsigned(rank >> first_bit) & mask;
    }
};

// A sort by the `bits` bits of the ranks from `first_bit` on: all of them, or up to 16 of an
// integer. For a split, the task may be empty or have no output.
class RadixSort
{
public:
    RadixSort(const sort_task &task, KeyOrder order, int first_bit, int bits);

    lks_status take_scratch(const Queue &queue);
    lks_status run(const Queue &queue) const;

    // After a run on one row and up to kDigitBits bits: where each bucket starts, plus 1.
    const uint64_t *starts() const { return reinterpret_cast<const uint64_t *>(tables); }

private:
    template <class Key, class Value>
    lks_status run_batch(const Queue &queue, int64_t first_row, int64_t rows) const;

    sort_task task;
    KeyOrder order;
    Digit digits[kMostPasses] = {};
    int digit_count, passes;
    bool in_place;

    int groups = 0;              // of a tile
    int64_t tiles = 0, legs = 0; // of a row
    int64_t batch = 0;           // rows that are sorted at a time
    char *tables = nullptr, *spare_keys[2] = {}, *spare_values = nullptr;
};

} // namespace lks
