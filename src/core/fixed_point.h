/* Exact sums of float weights, in bins too many to give each a whole long integer.
 *
 * A survey finds which bits the weights use, and a bin's record has just the digits that hold them:
 * two or three for ordinary data, and 66 for the whole range of doubles. If any weight is not
 * finite, LKS_SPECIALS counts come in front of them. Digits are as in exact.h, but start at the
 * lowest bit in use. */
#ifndef LKS_CORE_FIXED_POINT_H
#define LKS_CORE_FIXED_POINT_H

#include "core/exact.h"

enum {
    LKS_BIT_POSITIONS = 2098, /* of doubles; position p stands for 2^(p - 1074) */
    LKS_TERM_PIECES = 3,
    LKS_ROUND_BITS = 28, /* records are carried after 2^28 terms */
};

/* Zeros stand for no weights, and the survey of two sets is the maximum of each field. */
struct weight_survey {
    int depth;   /* LKS_BIT_POSITIONS less the position of the lowest bit that is set */
    int height;  /* a position that every finite weight lies below */
    int special; /* 1 if some weight is not finite */
};

/* A finite double's size is mantissa * 2^(position - 1074). */
struct unpacked {
    uint64_t mantissa;
    int position;
};

LKS_INLINE struct unpacked lks_unpack(uint64_t bits)
{
    const int exponent = (int)(bits >> 52 & 0x7ff);
    const struct unpacked size = {bits << 12 >> 12 | (uint64_t)(exponent > 0) << 52,
                                  exponent - (exponent > 0)};
    return size;
}

LKS_INLINE void lks_survey_weight(struct weight_survey *survey, uint64_t bits)
{
    if (!lks_is_finite_bits(bits)) {
        survey->special = 1;
    } else if (bits << 1 != 0) {
        const struct unpacked size = lks_unpack(bits);
        const int depth = LKS_BIT_POSITIONS - size.position - lks_trailing_zeros(size.mantissa);
        const int height = size.position + 53;
        survey->depth = depth > survey->depth ? depth : survey->depth;
        survey->height = height > survey->height ? height : survey->height;
    }
}

/* The survey of all the values of a float type. */
LKS_INLINE struct weight_survey lks_widest_survey(lks_type type)
{
    const struct weight_survey single = {LKS_BIT_POSITIONS - (1074 - 149), 1074 + 128, 1};
    const struct weight_survey twice = {LKS_BIT_POSITIONS, LKS_BIT_POSITIONS, 1};
    return type == LKS_F32 ? single : twice;
}

/* The format of a record of `words` words: `specials` counts, then at least one digit. */
struct fixed_point {
    int base; /* the position of the first digit's lowest bit, from -31 up */
    int specials, words;
};

/* For n weights. The top digit is never carried, so each doubling past a round takes a bit more. */
LKS_INLINE struct fixed_point lks_fixed_point(struct weight_survey survey, int64_t n)
{
    const int base = survey.depth > 0 ? LKS_BIT_POSITIONS - survey.depth : 0;
    const int room = 63 - lks_leading_zeros((uint64_t)n >> LKS_ROUND_BITS | 1);
    const int digits = (int)lks_max(1, lks_divide_up(survey.height - base + room, 32));
    const int specials = survey.special ? LKS_SPECIALS : 0;
    const struct fixed_point format = {base, specials, specials + digits};
    return format;
}

/* What a weight adds to a record, from `word` on. Each piece is under 2^32 in size, and those that
 * lie past the record are 0. */
struct fixed_term {
    int word;
    int64_t pieces[LKS_TERM_PIECES];
};

/* Of a weight that the format's survey has seen. A term starts as low as it must to end within the
 * record, so that ordinary weights all start at one word. */
LKS_INLINE struct fixed_term lks_fixed_term(struct fixed_point format, uint64_t bits)
{
    if (!lks_is_finite_bits(bits)) {
        const struct fixed_term count = {lks_special_word(bits) - LKS_DIGITS, {1, 0, 0}};
        return count;
    }
    const struct unpacked size = lks_unpack(bits);
    const int offset = size.position - format.base, up = offset > 0 ? offset : 0;
    const int room = format.words - format.specials - LKS_TERM_PIECES, last = room > 0 ? room : 0;
    const int digit = up >> 5 < last ? up >> 5 : last, shift = up - 32 * digit;
    /* Only zeros are shifted out. For the weight 0, any distance will do. */
    const uint64_t mantissa = size.mantissa >> ((up - offset) & 63);
    const uint64_t low = mantissa << shift, high = mantissa >> 1 >> (63 - shift);
    const int64_t sign = bits >> 63 ? -1 : 1;
    const struct fixed_term term = {
        format.specials + digit,
        {sign * (uint32_t)low, sign * (int64_t)(low >> 32), sign * (int64_t)high}};
    return term;
}

/* Makes room for another round of terms. */
LKS_INLINE void lks_fixed_carry(struct fixed_point format, int64_t *record)
{
    lks_exact_carry(record, 1, format.specials, format.words - 1);
}

/* A record as a sum, which refers to it and to `specials`, less the zero digits at either end. */
LKS_INLINE struct exact_sum lks_fixed_sum(struct fixed_point format, const int64_t *record,
                                          int64_t specials[LKS_SPECIALS])
{
    for (int i = 0; i < LKS_SPECIALS; i++)
        specials[i] = format.specials ? record[i] : 0;
    const int64_t *digits = record + format.specials;
    int first = INT32_MAX, last = 0;
    for (int i = 0; i < format.words - format.specials; i++) {
        first = digits[i] != 0 && i < first ? i : first;
        last = digits[i] != 0 ? i : last;
    }
    const struct exact_sum sum = {digits, specials,   1, first < last ? first : last,
                                  last,   format.base};
    return sum;
}

#endif
