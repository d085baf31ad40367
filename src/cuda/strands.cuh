// Dealing out lines to threads, for folds to which order is nothing.
//
// A line is cut into strands: elements at a constant distance along one of its axes, which a thread
// reads straight from memory. Neighbouring threads take strands that lie side by side, whether
// those belong to one line or to several.
#pragma once

#include "core/backend.h"
#include "cuda/layout.cuh"
#include "cuda/tree.cuh"

namespace lks
{

// Which thread works on which line. In the order of threads, a line has `inner` neighbours, then
// come the other lines of its band, and then it has `outer` - 1 more such turns.
struct Seating {
    int64_t inner = 1, band = 1, outer = 1;
    int team = 1;              // how many warps, a whole block, share their lines
    bool spans_blocks = false; // a line's threads do

    __host__ __device__ int64_t per_line() const { return inner * outer; }
    int64_t threads(int64_t lines) const { return lks_divide_up(lines, band) * band * per_line(); }

    // Returns the line, and finds the thread's number among those of the line.
    __device__ int64_t line_of(int64_t thread, int64_t *number) const
    {
        *number = 0;
        if (per_line() == 1)
            return thread;
        *number = peel(&thread, inner);
        const int64_t place = peel(&thread, band);
        *number += peel(&thread, outer) * inner;
        return thread * band + place;
    }
};

// What the kernel offers.
struct Crew {
    int warps;        // in a block, a power of two
    int64_t resident; // threads
    bool may_span_blocks;
};

class Strands
{
public:
    static constexpr int kBatch = 16; // loads that a thread has in flight

    // The lines have elements, and their axes are ordered by address.
    Strands(const lines &in, Crew crew);

    // Whether lines that are not columns have strands that repay a thread's start.
    static bool are_long(const lines &in);

    // Calls f(words) on batches of the elements that fall to thread `number` of a line. Zeros fill
    // the last batch of each strand.
    template <class W, class F>
    __device__ void for_each_batch(int64_t line, int64_t number, F f) const
    {
        for (int64_t strand = number; line < count && strand < per_line;
             strand += seating.per_line()) {
            const bool is_longer = longer > 0 && strand / per_phase % phases < longer;
            follow<W>(data + across.offset_of(line) + starts.offset_of(strand), length + is_longer,
                      f);
        }
    }

    int64_t count; // of lines
    Seating seating;

private:
    // Each batch is used while the next is on its way.
    template <class W, class F>
    __device__ void follow(const char *next, int64_t left, F f) const
    {
        struct Batch {
            W words[kBatch];
        };
        const auto load = [&](Batch *batch) {
            const auto word = [&](int j) {
                return __ldg(reinterpret_cast<const W *>(next + j * step));
            };
            if (left >= kBatch) {
#pragma unroll
                for (int j = 0; j < kBatch; j++)
                    batch->words[j] = word(j);
            } else if (left > 0) {
#pragma unroll
                for (int j = 0; j < kBatch; j++)
                    batch->words[j] = j < int(left) ? word(j) : 0;
            }
            next += kBatch * step;
        };
        Batch ahead;
        load(&ahead);
        while (left > 0) {
            const Batch batch = ahead;
            left -= kBatch;
            load(&ahead);
            f(batch.words);
        }
    }

    // The axis is dealt out like cards, to as many strands as it has phases.
    const char *data;
    Layout across, starts;     // of the lines, and of a line's strands
    int64_t per_line;          // strands
    int64_t step;              // the bytes between the elements of a strand
    int64_t phases, per_phase; // that many strands in a row have one phase
    int64_t length, longer;    // strands of the first `longer` phases have one more element
};

} // namespace lks
