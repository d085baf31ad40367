// Dealing out lines to threads, for folds to which order is nothing.
//
// A line is cut into strands: elements at a constant distance along one of its axes, which a thread
// reads straight from memory. Neighbouring threads take strands that lie side by side, whether
// those belong to one line or to several.
#pragma once

#include "cuda/launch.cuh"
#include "cuda/layout.cuh"
#include "cuda/tree.cuh"

#include <optional>

namespace lks
{

// For extents that are mostly powers of two.
__device__ inline int64_t peel_quickly(int64_t *position, int64_t extent)
{
    if (extent & (extent - 1))
        return peel(position, extent);
    const int64_t index = *position & (extent - 1);
    *position >>= 63 - lks_leading_zeros(extent);
    return index;
}

// Which thread works on which line. In the order of threads, a line has `inner` neighbours, then
// come the other lines of its band, and then it has `outer` - 1 more such turns.
struct Seating {
    int64_t inner = 1, band = 1, outer = 1;
    int team = 1;              // how many warps, a whole block, share their lines
    bool spans_blocks = false; // a line's threads do

    __host__ __device__ int64_t per_line() const { return inner * outer; }
    int64_t threads(int64_t lines) const { return lks_divide_up(lines, band) * band * per_line(); }

    // Also finds the thread's number among those of its line.
    __device__ int64_t own_line(int64_t *number) const
    {
        int64_t thread = int64_t(blockIdx.x) * blockDim.x + threadIdx.x;
        *number = peel_quickly(&thread, inner);
        if (outer == 1)
            return thread;
        const int64_t place = peel_quickly(&thread, band);
        *number += peel_quickly(&thread, outer) * inner;
        return thread * band + place;
    }

    __device__ Peers peers_of(int64_t line) const
    {
        return Peers(per_line() > 1 ? __match_any_sync(kAllLanes, line) : 1U << lane_id());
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

    // Zeros follow the elements of a strand's last batch.
    template <class W>
    struct Batch {
        W words[kBatch];
        int count;
        int64_t position, apart; // within the line

        __device__ int64_t position_of(int j) const { return position + j * apart; }
    };

    // The lines have elements. They are read well if their axes are in the order of memory.
    Strands(const lines &in, Crew crew);

    // Whether strands repay a thread's start.
    static bool are_long(const lines &in);

    // Calls f on batches of the elements that fall to thread `number` of a line.
    template <class W, class F>
    __device__ void for_each_batch(int64_t line, int64_t number, F f) const
    {
        for (int64_t strand = number; line < count && strand < per_line;
             strand += seating.per_line()) {
            int64_t rest = strand;
            const int64_t inside = peel_quickly(&rest, per_phase),
                          phase = peel_quickly(&rest, phases);
            follow<W>(data + across.offset_of(line) + starts.offset_of(strand),
                      length + (phase < longer),
                      (rest * (length * phases + longer) + phase) * per_phase + inside, f);
        }
    }

    int64_t count; // of lines
    Seating seating;

private:
    // Each batch is used while the next is on its way.
    template <class W, class F>
    __device__ void follow(const char *next, int64_t left, int64_t position, F f) const
    {
        const auto load = [&](W *words) {
            const auto take = [&](int count) {
#pragma unroll
                for (int j = 0; j < kBatch; j++) {
                    words[j] = j < count ? __ldg(reinterpret_cast<const W *>(next)) : 0;
                    next += step;
                    asm("" : "+l"(next)); // or each address costs a multiplication
                }
            };
            if (left >= kBatch)
                take(kBatch);
            else if (left > 0)
                take(left);
        };
        Batch<W> ahead = {{}, 0, position, phases * per_phase};
        load(ahead.words);
        while (left > 0) {
            ahead.count = lks_min(left, kBatch);
            const Batch<W> batch = ahead;
            left -= kBatch;
            ahead.position += kBatch * ahead.apart;
            load(ahead.words);
            f(batch);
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

// For a reduction that is not exact. It has no status, and does nothing, if strands suit it ill.
std::optional<lks_status> try_reduce_strands(const Queue &queue, const axes_task &task);
lks_status sum_strands_exactly(const Queue &queue, const axes_task &task);

} // namespace lks
