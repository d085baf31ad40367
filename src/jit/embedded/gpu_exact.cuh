// A thread's exact sum. Two doubles hold nearly all of it, and whatever they would lose goes to a
// long integer in local memory, which most threads never touch.

// Apart from the doubles, since an array that is indexed at run time keeps its struct in memory.
struct lks_long_sum {
    int64_t words[LKS_PARTIAL_WORDS];
};

// Returns the next `room`: how many terms the words can take before a carry. It is 0 until they are
// first used.
LKS_OUTLINE int lks_spill(lks_long_sum *sum, int room, double x)
{
    if (room == 0) {
        LKS_ROLLED
        for (int i = 0; i < LKS_PARTIAL_WORDS; i++)
            sum->words[i] = 0;
    }
    if (room == 1)
        lks_exact_carry(sum->words, 1, 0, LKS_DIGITS - 1);
    lks_exact_add(sum->words, 1, __double_as_longlong(x));
    return room > 1 ? room - 1 : LKS_ADDS_PER_CARRY;
}

template <class T>
LKS_OUTLINE T lks_rounded(const int64_t *words)
{
    const uint64_t bits =
        lks_exact_round(words, 1, 0, LKS_DIGITS - 1, sizeof(T) == 8 ? LKS_F64 : LKS_F32);
    return sizeof(T) == 8 ? (T)__longlong_as_double(bits) : (T)__uint_as_float((unsigned)bits);
}

LKS_OUTLINE void lks_write_partial(const int64_t *words, int64_t *out)
{
    const exact_sum sum = {words, words + LKS_DIGITS, 1, 0, LKS_DIGITS - 1, 0};
    lks_exact_write_partial(&sum, out);
}

struct lks_exact {
    lks_long_sum *rest;
    double high = 0, low = 0;
    int room = 0;

    // Adds x to `total`, and returns the rounding error (Knuth's two-sum).
    static __device__ double absorb(double &total, double x)
    {
        const double before = total;
        total += x;
        const double taken = total - before;
        return (before - (total - taken)) + (x - taken);
    }

    // A piece has too few terms for those below the limit to overflow. A NaN is not below it.
    __device__ void add(double x)
    {
        if (x < 0x1p960 && x > -0x1p960)
            x = absorb(low, absorb(high, x));
        if (x != 0)
            room = lks_spill(rest, room, x);
    }

    // Leaves the whole sum in the long integer, carried.
    __device__ int64_t *lengthen()
    {
        room = lks_spill(rest, lks_spill(rest, room, high), low);
        high = low = 0;
        lks_exact_carry(rest->words, 1, 0, LKS_DIGITS - 1);
        return rest->words;
    }

    // The first of a group of lanes receives the sum of them all.
    __device__ void gather(unsigned group, int lane, int lanes)
    {
        for (int distance = lanes / 2; distance > 0; distance /= 2) {
            const double parts[] = {__shfl_down_sync(group, high, distance),
                                    __shfl_down_sync(group, low, distance)};
            if (lane < distance) {
                add(parts[0]);
                add(parts[1]);
            }
        }
        if (lanes == 1 || !__any_sync(group, room != 0))
            return;
        room = lks_spill(rest, room, 0);
        lks_exact_carry(rest->words, 1, 0, LKS_DIGITS - 1);
#pragma unroll 8
        for (int i = 0; i < LKS_PARTIAL_WORDS; i++) {
            int64_t word = rest->words[i];
            if (!__any_sync(group, word != 0))
                continue;
            for (int distance = lanes / 2; distance > 0; distance /= 2)
                word += __shfl_down_sync(group, word, distance);
            rest->words[i] = word;
        }
        room = 1;
    }

    // Adds the sum to a long integer that other threads add to, by under 2^32 in each word.
    __device__ void add_to(int64_t *shared)
    {
        const auto add_word = [=](int i, int64_t word) {
            if (word != 0)
                atomicAdd((unsigned long long *)shared + i, word);
        };
        const double parts[] = {high, low};
        for (const double part : parts) {
            const exact_term term = lks_exact_term(__double_as_longlong(part));
            add_word(term.digit, term.low);
            add_word(term.digit + 1, (uint32_t)term.high);
            add_word(term.digit + 2, term.high >> 32);
        }
        // Signed digits keep a negative sum short.
        int64_t carry = 0;
        LKS_ROLLED
        for (int i = 0; i < LKS_PARTIAL_WORDS && room != 0; i++) {
            const int64_t word = rest->words[i] + carry;
            const int64_t digit = i < LKS_DIGITS - 1 ? (int32_t)word : word;
            carry = (word - digit) >> 32;
            add_word(i, digit);
        }
    }

    template <class T>
    __device__ T rounded()
    {
        return room == 0 && (sizeof(T) == 8 || low == 0) ? (T)(high + low)
                                                         : lks_rounded<T>(lengthen());
    }
};
