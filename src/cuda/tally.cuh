// Adds an input's terms to records in global memory.
//
// A thread first joins the terms of a run of equal bins, and then adds them to its block's table.
// That is a window on all of a bucket's bins or on one of a few slices of them, or else a cache.
#pragma once

#include "cuda/bin_table.cuh"

namespace lks
{

// The chunks in flight of a partitioned input must have records that fit in the L2 cache.
constexpr int kSortedChunk = 1 << 14;

// Blocks take all the shared memory that they can have.
inline Grid tally_grid(const Queue &queue, int64_t work)
{
    return {queue.resident_blocks(work, kQuad * kTallyThreads, 1), kTallyThreads,
            size_t(queue.gpu().shared_bytes)};
}

// The windows that a bucket of `span` bins takes in `room` words, or 0 if a cache is faster. Those
// of a partition's counts cost the least.
template <class Kind>
__host__ __device__ int slices_for(Kind kind, const Input &input, unsigned span, int room)
{
    const int64_t slices = lks_divide_up(span, lks_max(Table<Kind>::window_slots(kind, room), 1));
    return slices <= (input.starts && !Kind::kCarries ? 2 : 1) * kMostSlices ? slices : 0;
}

// A block's state, for the length of a kernel.
template <class Kind>
class Tally
{
public:
    __device__ Tally(const Input &given, Kind terms, int shared_bytes)
        : input(given), kind(terms), edges(input.samples.edges.copied_to(dynamic_shared<char>())),
          memory(dynamic_shared<unsigned>() + edges.shared_bytes / 4),
          room((shared_bytes - edges.shared_bytes) / 4)
    {
    }

    // Does one of `items` shares of the samples [begin, end) that belong to the records' bins.
    __device__ void add(Records records, int64_t begin, int64_t end, int item, int items) const
    {
        const unsigned last = records.first + records.count - 1;
        begin = lks_max(begin, input.start_of(records.first >> input.shift));
        end = lks_min(end, input.start_of((last >> input.shift) + 1));

        const unsigned span = min(records.count, 1U << input.shift);
        const int needed = slices_for(kind, input, span, room);
        const bool cached = needed == 0 || needed > items;
        const int slices = cached ? 1 : needed, shares = items / slices;
        const unsigned width = (span - 1) / slices + 1;
        int64_t size = lks_divide_up(end - begin, shares * kQuad) * kQuad;
        if (cached)
            size = lks_min(size, input.starts ? kSortedChunk : kChunk);
        if (item >= shares * slices || size <= 0)
            return;

        for (int64_t at = begin + item / slices * size; at < end; at += shares * size) {
            const int64_t stop = lks_min(at + size, end);
            int64_t from = at;
            for (unsigned bucket = bucket_at(at); from < stop; bucket++) {
                const int64_t to = lks_min(input.start_of(bucket + 1), stop);
                const unsigned zero = bucket << input.shift;
                const unsigned first = max(zero, records.first) + item % slices * width;
                const unsigned limit =
                    min(min(zero + (1U << input.shift), last + 1), first + width);
                if (from < to && first < limit) {
                    const Records part = {records.words + (first - records.first) * kind.pitch(),
                                          first - zero, limit - first};
                    cached ? add_part<true>(part, from, to) : add_part<false>(part, from, to);
                }
                from = to;
            }
        }
    }

private:
    // A cache is emptied after a chunk, so that it follows hot bins that move.
    static constexpr int kChunk = 1 << 16, kSamplesPerSlot = 8;

    __device__ unsigned bucket_at(int64_t position) const
    {
        return __syncthreads_count(threadIdx.x < input.buckets() &&
                                   input.start_of(threadIdx.x + 1) <= position);
    }

    template <bool CACHED>
    __device__ Table<Kind> new_table(Records part, int64_t begin, int64_t end) const
    {
        const unsigned few = lks_min((end - begin) / kSamplesPerSlot + 1, room);
        // Two hot bins that collide in one chunk do not in the next.
        if constexpr (CACHED)
            return {kind,   part,
                    memory, min(Table<Kind>::cache_slots(kind, room), few),
                    0,      (0x9e3779b9 + unsigned(begin / kQuad) * 0x85ebca6b) | 1};
        const unsigned copies = min(Table<Kind>::window_slots(kind, room), few) / part.count;
        return {kind, part, memory, part.count, min(31 - __clz(copies | 1), kLaneBits), 0};
    }

    template <bool CACHED>
    __device__ void add_part(Records part, int64_t begin, int64_t end) const
    {
        using Batch = typename Kind::Batch;
        const Table<Kind> table = new_table<CACHED>(part, begin, end);
        typename Kind::Term run = {};
        unsigned run_bin = kNoBin;
        const unsigned first = part.first + input.samples.origin;
        const int64_t origin = begin & -kQuad;
        for (Batch batch = {origin, int(begin - origin), int(end - origin)}; batch.end > 0;
             batch = batch.next()) {
            unsigned bins[Batch::kSize];
            uint64_t weights[Batch::kSize] = {};
            input.samples.find_raised_bins(edges, batch, bins);
            kind.read(input.weights, batch, weights);
#pragma unroll
            for (int j = 0; j < Batch::kSize; j++) {
                const unsigned bin = bins[j] - first;
                auto term = kind.term_of(weights[j]);
                // Lanes that count in one word of shared memory do not wait for each other.
                if constexpr (!CACHED && !Kind::kCarries) {
                    table.template add<false>(bin < part.count, bin, term);
                    continue;
                }
                const bool joins = bin == run_bin && term.word == run.word;
                table.template add<CACHED>(!joins && run_bin < part.count, run_bin, run);
                if (joins)
                    for (int i = 0; i < Kind::Term::kPieces; i++)
                        term.pieces[i] += run.pieces[i];
                run = term;
                run_bin = bin;
            }
        }
        table.template add<CACHED>(run_bin < part.count, run_bin, run);
        table.flush();
    }

    const Input &input;
    const Kind kind;
    const EdgeTable edges;
    unsigned *const memory;
    const int room;
};

} // namespace lks
