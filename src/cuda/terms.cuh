// What a sample adds to the record of its bin. Counts, integer weights and float weights differ
// only in that.
#pragma once

#include "core/anchors.h"
#include "core/fixed_point.h"
#include "cuda/samples.cuh"

namespace lks
{

constexpr int kTallyThreads = 1024;

// The pieces go to a record's 64-bit words, from `word` on.
template <class Piece, int PIECES>
struct Term {
    static constexpr int kPieces = PIECES;
    int word;
    Piece pieces[PIECES];
};

// A kind of terms has records that lie pitch() words apart. A block's table has words() of them,
// from first_word() on, and with kCarries one more for the overflow of the last.
template <class Piece>
struct SingleWords {
    using Term = lks::Term<Piece, 1>;
    using Batch = lks::Batch<kTallyThreads, 2>;

    __device__ int pitch() const { return 1; }
    __device__ int first_word() const { return 0; }
    __host__ __device__ int words() const { return 1; }
    __device__ bool is_in_table(const Term &) const { return true; }
};

struct Counts : SingleWords<unsigned> {
    static constexpr bool kCarries = false;

    __device__ void read(const Column &, const Batch &, uint64_t *) const {}
    __device__ Term term_of(uint64_t) const { return {0, {1}}; }
};

struct Integers : SingleWords<uint64_t> {
    static constexpr bool kCarries = true;

    __device__ void read(const Column &weights, const Batch &batch, uint64_t *bits) const
    {
        weights.read_integers(batch, [&](int j, auto weight) { bits[j] = weight; });
    }
    __device__ Term term_of(uint64_t bits) const { return {0, {bits}}; }
};

// A weight that lies within the three digits below the position `top` is cut up by the float units,
// at a fraction of the cost of shifting it.
class Floats
{
public:
    using Term = lks::Term<int64_t, LKS_TERM_PIECES>;
    using Batch = lks::Batch<kTallyThreads, 1>;
    static constexpr bool kCarries = true;
    fixed_point format;

    // The records have two digits at least, so that a table has a word for each piece.
    __device__ Floats(fixed_point of_records, int top) : format(of_records), count(format.words)
    {
        const int digits = format.words - format.specials;
        const int digit = max(min((top - format.base + 31) >> 5, digits) - Term::kPieces, 0);
        const int exponent = 1023 + 1074 - (format.base + 32 * digit);
        cut_word = format.specials + digit;
        scale = __hiloint2double(unsigned(exponent) << 20, 0);
        // Rounding must not reach a digit that the record lacks.
        const int bits = digits < Term::kPieces ? 32 * digits - 1 : 32 * Term::kPieces;
        limit = exponent > 0 && exponent < 2047 ? (1023 + bits) << 20 : 0;
    }

    // Leaves in the table only the terms that start at these words.
    __device__ void narrow_table(int lowest, int highest)
    {
        first = lowest;
        reach = highest - lowest;
        count = reach + Term::kPieces;
    }

    // Atomics cost by the sector, so a record that fits in one must not straddle two.
    __device__ int pitch() const { return format.words == 3 ? 4 : format.words; }
    __device__ int first_word() const { return first; }
    __host__ __device__ int words() const { return count; }
    __device__ bool is_in_table(const Term &term) const
    {
        return unsigned(term.word - first) <= reach;
    }

    __device__ void read(const Column &weights, const Batch &batch, uint64_t *bits) const
    {
        weights.read_floats(batch, [&](int j, double weight) { bits[j] = lks_bits_of(weight); });
    }

    __device__ Term term_of(uint64_t bits) const
    {
        const double weight = lks_double_of(bits), scaled = weight * scale;
        Term cut = {cut_word, {}};
        double rest = scaled;
#pragma unroll
        for (int i = Term::kPieces - 1; i >= 0; i--) {
            const uint64_t anchor = lks_anchor_bits(1074 + 32 * i);
            const double rounded = rest + lks_double_of(anchor);
            cut.pieces[i] = lks_bits_of(rounded) - anchor;
            rest -= rounded - lks_double_of(anchor);
        }
        if ((rest == 0) & ((__double2hiint(scaled) & INT32_MAX) < limit) &
            ((scaled != 0) | (weight == 0)))
            return cut;
        const fixed_term term = lks_fixed_term(format, bits);
        return {term.word, {term.pieces[0], term.pieces[1], term.pieces[2]}};
    }

private:
    int first = 0, count;
    unsigned reach = ~0U;
    int cut_word;
    double scale; // to units of that word
    int limit;    // the upper half of a double that is too large to cut
};

} // namespace lks
