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

// What the passes work in. Keys and values alternate between a spare and their output.
struct RadixScratch {
    char *tables = nullptr, *spare_keys = nullptr, *spare_values = nullptr;
    char *more_keys = nullptr;                        // stands in for a missing keys_out
    char *second_digits = nullptr, *uppers = nullptr; // for ShedKeys

    uint64_t *starts() const { return reinterpret_cast<uint64_t *>(tables); }
};

// A sort by the `bits` bits of the ranks from `first_bit` on: all of them, or up to 16 of an
// integer. For a split, the task may be empty or have no output.
class RadixSort
{
public:
    RadixSort(const gpu &gpu, const sort_task &task, KeyOrder order, int first_bit, int bits);

    // By whole keys.
    RadixSort(const gpu &gpu, const sort_task &task)
        : RadixSort(gpu, task, KeyOrder::of(task.key_type, task.descending), 0,
                    8 * lks_width(task.key_type))
    {
    }

    int64_t table_bytes() const { return batch * row_table_bytes(); }

    lks_status take_scratch(const Queue &queue, RadixScratch *scratch) const;

    // On one row and up to kDigitBits bits, it leaves the buckets' starts, each plus 1, in the
    // scratch's `starts`.
    lks_status run(const Queue &queue, const RadixScratch &scratch) const;

private:
    // The bytes of each array of RadixScratch, for one key.
    struct Spares {
        int keys, values, more_keys, second_digits, uppers;

        int all() const { return keys + values + more_keys + second_digits + uppers; }
    };

    Spares spares() const;
    int64_t row_table_bytes() const;

    template <class Key, class Value>
    lks_status run_batch(const Queue &queue, const RadixScratch &scratch, int64_t first_row,
                         int64_t rows) const;

    sort_task task;
    KeyOrder order;
    Digit digits[kMostPasses] = {};
    int digit_count, passes;
    bool in_place, sheds;
    int key_width; // in a tile

    int groups;          // of a tile
    int64_t tiles, legs; // of a row
    int64_t batch;       // rows that are sorted at a time
};

// The scratch that a sort may plan with: a seventh more than its keys and values, and 3 MiB.
inline int64_t allowed_scratch(const sort_task &task)
{
    return task.rows * task.length * (lks_width(task.key_type) + task.value_width) / 7 * 8 +
           (3 << 20);
}

// Whether a sort would need two copies of a row's keys, and has no room for them and a byte a key
// for its tables. That happens only to a single row.
inline bool lacks_room_for_keys(const sort_task &task)
{
    const int width = lks_width(task.key_type);
    return !task.keys_out && task.values_out && width >= 4 &&
           task.length * (2 * width + task.value_width + 1) > allowed_scratch(task);
}

// Narrower values leave too little room even for keys that shed their digits.
constexpr int kNarrowestShedding = 4;

template <class T>
T *advanced(T *array, int64_t bytes)
{
    return array ? const_cast<char *>(static_cast<const char *>(array)) + bytes : nullptr;
}

} // namespace lks
