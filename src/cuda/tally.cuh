// Adds an input's terms to records of 64-bit words in global memory. Counts, integer weights and
// float weights differ only in their terms.
//
// A thread first joins the terms of a run of equal bins. They then go to a table in shared memory,
// whose atomics have 32 bits: each adder passes its own overflow on to the next word. The table is
// a window on all of a bucket's bins or on one of a few slices of them. For more bins than that it
// is a cache, whose slots go to the first bins that ask. Hot bins are among those, and the others
// take global atomics.
#pragma once

#include "core/fixed_point.h"
#include "cuda/count.cuh"
#include "cuda/samples.cuh"

namespace lks
{

constexpr int kTallyThreads = 1024;

// Blocks take all the shared memory that they can have.
inline Grid tally_grid(const Queue &queue, int64_t work)
{
    return {queue.resident_blocks(work, kQuad * kTallyThreads, 1), kTallyThreads,
            size_t(queue.gpu().shared_bytes)};
}

// What to add to a bin's record, from `word` on.
template <class Piece, int PIECES>
struct Term {
    int word;
    Piece pieces[PIECES];
};

// A kind of terms has records of words() words, which lie pitch() apart. With kCarries, a table has
// one more word for the overflow of the last.
struct Counts {
    using Term = lks::Term<unsigned, 1>;
    using Batch = lks::Batch<kTallyThreads, 2>;
    static constexpr bool kCarries = false;

    __device__ int words() const { return 1; }
    __device__ int pitch() const { return 1; }
    __device__ void read(const Column &, const Batch &, uint64_t *) const {}
    __device__ Term term_of(uint64_t) const { return {0, {1}}; }
};

struct Integers {
    using Term = lks::Term<uint64_t, 1>;
    using Batch = lks::Batch<kTallyThreads, 2>;
    static constexpr bool kCarries = true;

    __device__ int words() const { return 1; }
    __device__ int pitch() const { return 1; }
    __device__ void read(const Column &weights, const Batch &batch, uint64_t *bits) const
    {
        weights.read_integers(batch, [&](int j, auto weight) { bits[j] = weight; });
    }
    __device__ Term term_of(uint64_t bits) const { return {0, {bits}}; }
};

struct Floats {
    using Term = lks::Term<int64_t, LKS_TERM_PIECES>;
    using Batch = lks::Batch<kTallyThreads, 1>;
    static constexpr bool kCarries = true;
    fixed_point format;

    __host__ __device__ int words() const { return format.words; }
    // Atomics cost by the sector, so a record that fits in one must not straddle two.
    __host__ __device__ int pitch() const { return words() == 3 ? 4 : words(); }
    __device__ void read(const Column &weights, const Batch &batch, uint64_t *bits) const
    {
        weights.read_floats(batch, [&](int j, double weight) { bits[j] = lks_bits_of(weight); });
    }
    __device__ Term term_of(uint64_t bits) const
    {
        const fixed_term term = lks_fixed_term(format, bits);
        return {term.word, {term.pieces[0], term.pieces[1], term.pieces[2]}};
    }
};

// Bins [first, first + count) have their records at `words`, fewer than 2^32 in all.
struct Records {
    int64_t *words;
    unsigned first, count;
};

// A block's table. Word w of a slot's copy lies at w * stride + (slot << spread) + copy. Words that
// carry start half way up, so that a sum near zero borrows from no other.
template <class Kind>
class Table
{
    using Term = typename Kind::Term;
    static constexpr int kPieces = sizeof Term::pieces / sizeof *Term::pieces;
    static constexpr unsigned kBias = Kind::kCarries ? 1U << 31 : 0;

    // Where a warp lays out its terms, so that neighbouring lanes add the pieces of each: the
    // atomics of one instruction on one sector cost little more than a single one.
    struct Stage {
        int64_t pieces[kLanes * kPieces];
        unsigned places[kLanes];
    };
    static constexpr int kStageWords = kPieces > 1 ? sizeof(Stage) / 4 * kTallyThreads / kLanes : 0;

public:
    // `room` is in words, like the sizes below.
    __device__ static unsigned window_slots(Kind kind, int room) { return room / depth(kind); }
    __device__ static unsigned cache_slots(Kind kind, int room)
    {
        return lks_max(room - kStageWords, 0) / (depth(kind) + 1);
    }

    __device__ Table(Kind terms, Records target, unsigned *memory, unsigned slot_count, int copies,
                     unsigned hash)
        : kind(terms), records(target), slots(slot_count), spread(copies), multiplier(hash),
          stride(slots << spread), words(memory + (hash ? kStageWords : 0)),
          own(words + threadIdx.x % (1U << spread)), tags(words + depth(kind) * stride)
    {
        for (unsigned i = threadIdx.x; i < depth(kind) * stride; i += kTallyThreads)
            words[i] = kBias;
        for (unsigned i = threadIdx.x; multiplier && i < slots; i += kTallyThreads)
            tags[i] = kNoBin;
        __syncthreads();
    }

    // Run by a whole warp. Bins count from the first of the records.
    template <bool CACHED>
    __device__ void add(bool wanted, unsigned bin, const Term &term) const
    {
        unsigned slot = bin;
        bool hits = wanted;
        if constexpr (CACHED) {
            slot = __umulhi(bin * multiplier, slots);
            hits = wanted && claims(slot, bin);
            add_globally(wanted && !hits, bin, term);
        }
        if (hits)
            add_privately(own + (slot << spread) + term.word * stride, term);
    }

    __device__ void flush() const
    {
        __syncthreads();
        const unsigned count = kind.words();
        for (unsigned i = threadIdx.x; i < slots * count; i += kTallyThreads) {
            const unsigned slot = i / count, word = i % count;
            uint64_t total = total_of(slot, word);
            if (Kind::kCarries && word == count - 1)
                total += total_of(slot, count) << 32;
            if (total != 0)
                add_count(records.words, (multiplier ? tags[slot] : slot) * kind.pitch() + word,
                          total);
        }
        __syncthreads();
    }

private:
    __device__ static int depth(Kind kind) { return kind.words() + Kind::kCarries; }

    __device__ bool claims(unsigned slot, unsigned bin) const
    {
        unsigned tag = *static_cast<volatile unsigned *>(tags + slot);
        if (tag == kNoBin)
            tag = atomicCAS(tags + slot, kNoBin, bin);
        return tag == bin || tag == kNoBin;
    }

    __device__ void add_privately(unsigned *word, const Term &term) const
    {
        if constexpr (!Kind::kCarries) {
            atomicAdd(word, term.pieces[0]);
        } else if constexpr (kPieces == 1) {
            const uint64_t sum = atomicAdd(word, unsigned(term.pieces[0])) + term.pieces[0];
            if (sum >> 32)
                atomicAdd(word + stride, sum >> 32);
        } else {
            int64_t pending = 0;
            const auto pass_on = [&] {
                pending = (atomicAdd(word, unsigned(pending)) + pending) >> 32;
            };
#pragma unroll
            for (int i = 0; i < kPieces; i++, word += stride)
                if (pending += term.pieces[i]; pending != 0)
                    pass_on();
            for (; pending != 0; word += stride)
                pass_on();
        }
    }

    __device__ void add_globally(bool wanted, unsigned bin, const Term &term) const
    {
        if constexpr (kPieces == 1) {
            if (wanted)
                add_count(records.words, bin, term.pieces[0]);
        } else if (__any_sync(kAllLanes, wanted)) {
            Stage &stage = reinterpret_cast<Stage *>(words - kStageWords)[warp_id()];
            stage.places[lane_id()] = bin * kind.pitch() + term.word;
#pragma unroll
            for (int i = 0; i < kPieces; i++)
                stage.pieces[lane_id() * kPieces + i] = wanted ? term.pieces[i] : 0;
            __syncwarp();
#pragma unroll
            for (int step = 0; step < kPieces; step++)
                if (const unsigned i = step * kLanes + lane_id(); stage.pieces[i] != 0)
                    add_count(records.words, stage.places[i / kPieces] + i % kPieces,
                              stage.pieces[i]);
            __syncwarp();
        }
    }

    __device__ uint64_t total_of(unsigned slot, unsigned word) const
    {
        const unsigned copies = 1 << spread;
        uint64_t total = 0;
        for (unsigned copy = 0; copy < copies; copy++)
            total += words[word * stride + slot * copies + ((threadIdx.x + copy) & (copies - 1))];
        return total - uint64_t(kBias) * copies;
    }

    const Kind kind;
    const Records records;
    const unsigned slots;
    const int spread;
    const unsigned multiplier; // of a cache's hash, and 0 in a window
    const unsigned stride;
    unsigned *const words, *const own, *const tags;
};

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
        const unsigned needed = (span - 1) / max(Table<Kind>::window_slots(kind, room), 1U) + 1;
        const bool cached = needed > min(kMostSlices, items);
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
    // A cache is emptied after a chunk, so that it follows hot bins that move. The chunks in flight
    // of a partitioned input must have records that fit in the L2 cache.
    static constexpr int kChunk = 1 << 16, kSortedChunk = 1 << 14, kSamplesPerSlot = 8;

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
        for (int64_t at = begin & -kQuad; at < end; at += Batch::kOfBlock) {
            if (!CACHED)
                input.prefetch(at + Batch::kOfBlock, lks_min(at + 2 * Batch::kOfBlock, end));
            const Batch batch(at, begin, end);
            unsigned bins[Batch::kSize];
            uint64_t weights[Batch::kSize] = {};
            input.samples.find_bins(edges, batch, bins);
            kind.read(input.weights, batch, weights);
#pragma unroll
            for (int j = 0; j < Batch::kSize; j++) {
                const unsigned bin = bins[j] - part.first;
                auto term = kind.term_of(weights[j]);
                const bool joins = bin == run_bin && term.word == run.word;
                table.template add<CACHED>(!joins && run_bin < part.count, run_bin, run);
                if (joins)
                    for (int i = 0; i < int(LKS_COUNT_OF(term.pieces)); i++)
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
