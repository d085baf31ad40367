// Exact sums. Each lane adds to a long integer of its own in shared memory, so the time does not
// depend on the values. Sums that span warps meet in global memory, by integer atomics.
#pragma once

#include "core/exact.h"
#include "cuda/launch.cuh"
#include "cuda/tile.cuh"

namespace lks
{

// The digits that may be other than zero.
struct Digits {
    int first = LKS_DIGITS, last = 0;

    __device__ void include(int low, int high)
    {
        first = min(first, low);
        last = max(last, high);
    }
};

// What becomes of a finished sum: a float of `type`, or with LKS_I64 a partial.
__device__ inline void write_sum(const exact_sum &sum, lks_type type, char *out)
{
    if (type == LKS_I64)
        lks_exact_write_partial(&sum, reinterpret_cast<int64_t *>(out));
    else
        store_bits(out, lks_width(type), lks_exact_round_sum(&sum, type));
}

// The long integers of a warp's lanes, interleaved. An F32 has few digits, and fits in one.
template <class T>
class LaneSums
{
    static constexpr bool kSingle = sizeof(T) == 4;
    static constexpr int kFirst = kSingle ? 28 : 0, kLast = kSingle ? 38 : LKS_DIGITS - 1;
    static constexpr int kWords = kLast - kFirst + 1 + LKS_SPECIALS;

public:
    using Bits = Word<sizeof(T)>;
    static constexpr int kAddsPerCarry = kSingle ? 128 : LKS_ADDS_PER_CARRY;

    __device__ void clear()
    {
#pragma unroll 1
        for (int i = 0; i < kWords; i++)
            words[i][lane_id()] = 0;
    }

    __device__ void clear(Digits digits)
    {
        for (int i = digits.first; i <= digits.last; i++)
            digit(i) = 0;
        for (int i = 0; i < LKS_SPECIALS; i++)
            special(i) = 0;
    }

    __device__ static bool is_finite(Bits bits)
    {
        return fabs(Element<T>::from_bits(bits)) < T(INFINITY);
    }

    // Returns the lowest digit that it has added to.
    __device__ int add_finite(Bits bits)
    {
        if constexpr (kSingle) {
            const int exponent = max(bits >> 23 & 0xff, 1U);
            const int size = (bits & 0x7fffffff) - ((exponent - 1) << 23);
            const int position = exponent - 1 + 1074 - 149;
            const int64_t mantissa = int(bits) < 0 ? -size : size;
            digit(position >> 5) += int64_t(uint64_t(mantissa) << (position & 31));
            return position >> 5;
        } else {
            const exact_term term = lks_exact_term(bits);
            digit(term.digit) += term.low;
            digit(term.digit + 1) += term.high;
            return term.digit;
        }
    }

    __device__ void add(Bits bits, Digits *touched)
    {
        if (!is_finite(bits)) {
            const double value = Element<T>::from_bits(bits);
            special(lks_special_word(Element<double>::to_bits(value)) - LKS_DIGITS)++;
        } else if (bits << 1 != 0) {
            const int lowest = add_finite(bits);
            touched->include(lowest, lowest + !kSingle);
        }
    }

    // Adds value(0) ... value(N - 1). One test spares them a branch each.
    template <int N, class Value>
    __device__ void add_all(Value value)
    {
        Bits bits[N];
        bool finite = true;
#pragma unroll
        for (int j = 0; j < N; j++) {
            bits[j] = value(j);
            finite &= is_finite(bits[j]);
        }
        if (!finite) {
#pragma unroll
            for (int j = 0; j < N; j++)
                bits[j] = take_special(bits[j]);
        }
#pragma unroll
        for (int j = 0; j < N; j++)
            add_finite(bits[j]);
    }

    // Makes room for kAddsPerCarry more. Digits keep a sign, so that zeros above a sum stay zeros.
    __device__ void carry(Digits digits = {kFirst, kLast})
    {
        int64_t carry = 0;
#pragma unroll 4
        for (int i = digits.first; i < digits.last; i++) {
            const int64_t word = digit(i), kept = int32_t(word);
            digit(i) = kept + carry;
            carry = (word - kept) >> 32;
        }
        digit(digits.last) += carry;
    }

    // Adds the same lane's sum of another warp. Both have been carried.
    __device__ void absorb(const LaneSums &other)
    {
#pragma unroll 7
        for (int i = 0; i < kWords; i++)
            words[i][lane_id()] += other.words[i][lane_id()];
    }

    // Moves the sums of each set of peers into the first of them.
    __device__ Digits merge(Peers peers)
    {
        Digits digits = survey();
        if (digits.first <= digits.last) {
            digits.last = min(digits.last + 1, kLast);
            carry(digits);
        }
#pragma unroll 1
        for (int i = digits.first; i <= digits.last; i++)
            gather(digit(i), peers);
#pragma unroll 1
        for (int i = 0; i < LKS_SPECIALS; i++)
            gather(special(i), peers);
        return digits;
    }

    // These two use this lane's sum up.

    __device__ __noinline__ void write(Digits digits, lks_type type, char *out)
    {
        __builtin_assume(__isShared(this));
        const int64_t *const zeroth = &words[0][lane_id()];
        write_sum({zeroth - kFirst * kLanes, &special(0), kLanes, digits.first, digits.last, 0},
                  type, out);
        clear(digits);
    }

    __device__ void add_to(Digits digits, int64_t *total)
    {
        const auto add_word = [&](int i, int64_t word) {
            if (word != 0)
                atomicAdd(reinterpret_cast<unsigned long long *>(total) + i, word);
        };
        for (int i = digits.first; i <= digits.last; i++)
            add_word(i, digit(i));
        for (int i = 0; i < LKS_SPECIALS; i++)
            add_word(LKS_DIGITS + i, special(i));
        clear(digits);
    }

private:
    // The digits that any lane of the warp uses.
    __device__ Digits survey()
    {
        Digits digits;
#pragma unroll 17
        for (int i = kFirst; i <= kLast; i++)
            if (digit(i) != 0)
                digits.include(i, i);
#pragma unroll
        for (int distance = 1; distance < kLanes; distance *= 2)
            digits.include(__shfl_xor_sync(kAllLanes, digits.first, distance),
                           __shfl_xor_sync(kAllLanes, digits.last, distance));
        return digits;
    }

    __device__ static void gather(int64_t &word, Peers peers)
    {
        if (!__any_sync(kAllLanes, word != 0))
            return;
        const int64_t sum = peers.fold<Operator<uint64_t, LKS_SUM>>(uint64_t(word));
        word = peers.is_first ? sum : 0;
    }

    __device__ int64_t &digit(int i)
    {
        return words[i - kFirst][lane_id()];
    }
    __device__ int64_t &special(int i)
    {
        return words[kWords - LKS_SPECIALS + i][lane_id()];
    }

    // Counts what is not finite, and leaves a zero in its place.
    __device__ __noinline__ Bits take_special(Bits bits)
    {
        Digits unused;
        if (is_finite(bits))
            return bits;
        add(bits, &unused);
        return 0;
    }

    int64_t words[kWords][kLanes];
};

// Sums in global memory, of LKS_PARTIAL_WORDS each, and where their results go.
struct Totals {
    static constexpr int64_t kBytes = LKS_PARTIAL_WORDS * sizeof(int64_t);
    int64_t *words;
    int64_t count;
    bool labelled; // a sum's last word is 1 more than its position in `out`, or 0 if it is unused
    lks_type type; // of the results
    char *out;
    Layout layout;

    // Calls that ask for the same `room`, in sums, share their scratch.
    lks_status prepare(const Queue &queue, int64_t room)
    {
        workspace scratch;
        LKS_TRY(queue.workspace(0, room * kBytes, &scratch));
        words = static_cast<int64_t *>(scratch.plain);
        return queue.zero(words, count * LKS_PARTIAL_WORDS);
    }

    __device__ int64_t *operator[](int64_t i) const { return words + i * LKS_PARTIAL_WORDS; }
    __device__ char *result_of(int64_t position) const { return out + layout.offset_of(position); }
};

lks_status write_totals(const Queue &queue, const Totals &totals);

template <class F>
lks_status with_float(bool wide, F f)
{
    return wide ? f(double()) : f(float());
}

} // namespace lks
