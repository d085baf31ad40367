// A block's sums of terms in shared memory, in front of their records in global memory.
//
// Shared atomics have 32 bits, so each adder passes its own overflow on to the next word. The table
// is a window on a range of bins or, for more bins than it holds, a cache whose slots go to the
// first bins that ask. Hot bins are among those, and the others take global atomics.
#pragma once

#include "cuda/count.cuh"
#include "cuda/terms.cuh"

namespace lks
{

// Bins [first, first + count) have their records at `words`, of which there are fewer than 2^32.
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
    static constexpr int kPieces = Term::kPieces;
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
    __host__ __device__ static unsigned window_slots(Kind kind, int room)
    {
        return room / depth(kind);
    }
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
        bool hits = wanted && kind.is_in_table(term);
        if constexpr (CACHED) {
            slot = __umulhi(bin * multiplier, slots);
            hits = hits && claims(slot, bin);
            add_globally(wanted && !hits, bin, term);
        } else if (wanted && !hits) {
#pragma unroll
            for (int i = 0; i < kPieces; i++)
                add_count(records.words, bin * kind.pitch() + term.word + i, term.pieces[i]);
        }
        if (hits)
            add_privately(own + (slot << spread) + (term.word - kind.first_word()) * stride, term);
        // Lanes that leave the loop of carries first would else go on alone.
        if constexpr (kPieces > 1)
            __syncwarp();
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
            const unsigned bin = multiplier ? tags[slot] : slot;
            if (total != 0)
                add_count(records.words, bin * kind.pitch() + kind.first_word() + word, total);
        }
        __syncthreads();
    }

private:
    __host__ __device__ static int depth(Kind kind)
    {
        return kind.words() + Kind::kCarries;
    }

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
            for (int i = 0; i < kPieces; i++, word += stride) {
                pending += term.pieces[i];
                pass_on();
            }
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

} // namespace lks
