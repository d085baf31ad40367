/* The long integer behind exact sums, in the format of a partial: digit i counts units of
 * 2^(32 i - 1074). Digits have 64 bits, so carries can wait.
 *
 * Word i lies at words[i * stride], which lets the lanes of a GPU interleave theirs. A function
 * that takes `first` and `last` looks at those digits alone, and the others must be zero. */
#ifndef LKS_CORE_EXACT_H
#define LKS_CORE_EXACT_H

#include "core/types.h"

enum {
    LKS_DIGITS = 68,
    LKS_NAN_WORD = 68,
    LKS_PLUS_INFINITY_WORD = 69,
    LKS_MINUS_INFINITY_WORD = 70,
    LKS_SPECIALS = 3,
    LKS_ADDS_PER_CARRY = 1024, /* how many terms a carried digit has room for */
};

/* A finite double: `low` belongs to digit `digit`, and `high` to the next. */
struct exact_term {
    int digit;
    int64_t low, high; /* at most 2^32 and 2^52 in size */
};

LKS_INLINE bool lks_is_finite_bits(uint64_t bits)
{
    return (bits >> 52 & 0x7ff) != 0x7ff;
}

/* The word that counts a double that is not finite. */
LKS_INLINE int lks_special_word(uint64_t bits)
{
    return bits << 12 ? LKS_NAN_WORD : LKS_PLUS_INFINITY_WORD + (int)(bits >> 63);
}

LKS_INLINE struct exact_term lks_exact_term(uint64_t bits)
{
    const int exponent = (int)(bits >> 52 & 0x7ff), position = exponent - (exponent > 0);
    const int64_t size = (int64_t)(bits << 12 >> 12 | (uint64_t)(exponent > 0) << 52);
    const int64_t mantissa = bits >> 63 ? -size : size;
    const struct exact_term term = {position >> 5, (uint32_t)mantissa << (position & 31),
                                    mantissa >> (32 - (position & 31))};
    return term;
}

/* Adds the double with these bits, whether it is finite or not. */
LKS_INLINE void lks_exact_add(int64_t *words, int64_t stride, uint64_t bits)
{
    if (!lks_is_finite_bits(bits)) {
        words[lks_special_word(bits) * stride]++;
        return;
    }
    const struct exact_term term = lks_exact_term(bits);
    words[term.digit * stride] += term.low;
    words[(term.digit + 1) * stride] += term.high;
}

/* The low 32 bits of word + *carry. The rest becomes the carry, and no word can overflow it. */
LKS_INLINE uint32_t lks_next_digit(int64_t word, int64_t *carry)
{
    const int64_t low = (int64_t)(uint32_t)word + *carry;
    *carry = (word >> 32) + (low >> 32);
    return (uint32_t)low;
}

/* Brings the digits below `last` into [0, 2^32). With last == LKS_DIGITS - 1, that is a partial. */
LKS_INLINE void lks_exact_carry(int64_t *words, int64_t stride, int first, int last)
{
    int64_t carry = 0;
    for (int i = first; i < last; i++)
        words[i * stride] = lks_next_digit(words[i * stride], &carry);
    words[last * stride] += carry;
}

/* A nonzero magnitude: bit 63 of `bits` is set and stands for 2^exponent, and bit 0 is set if any
 * bit further down is. `bits` is 0 for zero. */
struct exact_head {
    bool negative;
    int exponent;
    uint64_t bits;
};

LKS_INLINE struct exact_head lks_exact_head(const int64_t *words, int64_t stride, int first,
                                            int last)
{
    int64_t carry = 0;
    for (int i = first; i <= last; i++)
        lks_next_digit(words[i * stride], &carry);
    const bool negative = carry < 0;

    /* The magnitude of a negative sum is its complement plus 1. */
    uint64_t increment = negative, recent = 0, top_two = 0;
    uint32_t older = 0, third = 0, sticky = 0;
    int top = 0;
    carry = 0;
    for (int i = first; i <= last + 1; i++) {
        const uint32_t raw = lks_next_digit(i <= last ? words[i * stride] : 0, &carry);
        const uint64_t sum = (negative ? ~raw : raw) + increment;
        const uint32_t dropped = (uint32_t)recent;
        increment = sum >> 32;
        recent = sum << 32 | recent >> 32;
        if ((uint32_t)sum != 0) {
            top = i;
            top_two = recent;
            third = dropped;
            sticky = older;
        }
        older |= dropped;
    }

    const int zeros = lks_leading_zeros(top_two | 1U << 31);
    const uint64_t rest = (uint64_t)third << zeros;
    const struct exact_head head = {negative, 32 * top + 31 - zeros - 1074,
                                    top_two << zeros | rest >> 32 |
                                        (((uint32_t)rest | sticky) != 0)};
    return head;
}

/* A sum whose counts of what is not finite need not follow its digits. Each digit counts units that
 * are 2^shift times those of a partial's. If the shift is negative, the sum is still a whole number
 * of the latter. */
struct exact_sum {
    const int64_t *digits, *specials;
    int64_t stride;
    int first, last, shift;
};

/* Writes the sum as a partial, to words that are not its own. */
LKS_INLINE void lks_exact_write_partial(const struct exact_sum *sum, int64_t *words)
{
    const int places = sum->shift >> 5, bits = sum->shift & 31;
    int64_t carry = 0;
    uint64_t spill = 0;
    LKS_ROLLED
    for (int i = places < 0 ? places : 0; i < LKS_DIGITS; i++) {
        const int own = i - places;
        const int64_t word =
            own >= sum->first && own <= sum->last ? sum->digits[own * sum->stride] : 0;
        const bool top = i == LKS_DIGITS - 1;
        const uint64_t digit = top ? (uint64_t)(word + carry) : lks_next_digit(word, &carry);
        const uint64_t shifted = digit << bits | spill;
        if (i >= 0)
            words[i] = (int64_t)(top ? shifted : (uint32_t)shifted);
        spill = shifted >> 32;
    }
    for (int i = 0; i < LKS_PARTIAL_WORDS - LKS_DIGITS; i++)
        words[LKS_DIGITS + i] = i < LKS_SPECIALS ? sum->specials[i * sum->stride] : 0;
}

/* The bits of the F32 or F64 that is nearest to the sum, with ties to even. */
LKS_INLINE uint64_t lks_exact_round_sum(const struct exact_sum *sum, lks_type type)
{
    const int fraction = type == LKS_F32 ? 23 : 52, lowest = type == LKS_F32 ? -126 : -1022;
    const uint64_t infinity = (uint64_t)(3 - 2 * lowest) << fraction;
    const uint64_t sign = (uint64_t)1 << (type == LKS_F32 ? 31 : 63);
    const bool plus = sum->specials[(LKS_PLUS_INFINITY_WORD - LKS_DIGITS) * sum->stride] != 0;
    const bool minus = sum->specials[(LKS_MINUS_INFINITY_WORD - LKS_DIGITS) * sum->stride] != 0;
    if (sum->specials[LKS_NAN_WORD - LKS_DIGITS] != 0 || (plus && minus))
        return infinity | (uint64_t)1 << (fraction - 1);
    if (plus || minus)
        return minus ? sign | infinity : infinity;

    const struct exact_head head = lks_exact_head(sum->digits, sum->stride, sum->first, sum->last);
    const int leading = head.exponent + sum->shift, exponent = leading > lowest ? leading : lowest;
    const int dropped = 63 - fraction + exponent - leading;
    uint64_t bits = 0;
    if (head.bits != 0 && dropped <= 64) {
        /* The leading bit, and a carry out of the mantissa, each raise the exponent's field. */
        const uint64_t kept = head.bits >> 1 >> (dropped - 1), rest = head.bits << (64 - dropped);
        bits = ((uint64_t)(exponent - lowest) << fraction) + kept +
               ((rest | (kept & 1)) > (uint64_t)1 << 63);
    }
    return (bits < infinity ? bits : infinity) | (head.negative ? sign : 0);
}

LKS_INLINE uint64_t lks_exact_round(const int64_t *words, int64_t stride, int first, int last,
                                    lks_type type)
{
    const struct exact_sum sum = {words, words + LKS_DIGITS * stride, stride, first, last, 0};
    return lks_exact_round_sum(&sum, type);
}

#endif
