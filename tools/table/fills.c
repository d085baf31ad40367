#include "fills.h"

#include <lockstep/lockstep.h>

#include <stdlib.h>
#include <string.h>

/* What a pattern knows. It is asked for elements 0, 1, 2 ... in turn, and gives their bits. */
struct source {
    int bits;
    int fraction, bias; /* the bits of a float's fraction, and its exponent's bias; else 0 */
    uint64_t seed;
    int64_t count, n;     /* the elements, and the number after the pattern's name */
    int64_t segment, end; /* how far the offsets or the parents have come */
};

static uint64_t draw(const struct source *s, int64_t i)
{
    return scramble(s->seed + (uint64_t)i * 0x9e3779b97f4a7c15);
}

/* A second random number for the same element. */
static int64_t pick(const struct source *s, int64_t i, int64_t choices)
{
    return (int64_t)((scramble(draw(s, i)) >> 32) * (uint64_t)choices >> 32);
}

static uint64_t sign_of(const struct source *s)
{
    return (uint64_t)1 << (s->bits - 1);
}

static uint64_t fraction_of(const struct source *s)
{
    return ((uint64_t)1 << s->fraction) - 1;
}

/* numerator / denominator, both below 2^11 in magnitude, as the nearest float. It is never a tie.
 */
static uint64_t quotient(const struct source *s, int64_t numerator, int64_t denominator)
{
    uint64_t top = (uint64_t)llabs(numerator), bottom = (uint64_t)denominator;
    if (top == 0)
        return 0;
    int exponent = s->bias;
    for (; top < bottom; top *= 2)
        exponent--;
    for (; top >= 2 * bottom; bottom *= 2)
        exponent++;
    const uint64_t mantissa = ((top << (s->fraction + 1)) / bottom + 1) / 2;
    return (numerator < 0 ? sign_of(s) : 0) + ((uint64_t)(exponent - 1) << s->fraction) + mantissa;
}

/* A float of either sign, with one of `choices` biased exponents from `lowest` up. */
static uint64_t in_range(const struct source *s, int64_t i, int lowest, int choices)
{
    if (!s->fraction)
        return draw(s, i);
    const uint64_t exponent = (uint64_t)(lowest + pick(s, i, choices));
    return (draw(s, i) & (sign_of(s) | fraction_of(s))) | exponent << s->fraction;
}

static uint64_t zero(const struct source *s, int64_t i)
{
    return s->fraction ? draw(s, i) & sign_of(s) : 0;
}

static uint64_t one_bit(const struct source *s, int64_t i)
{
    return (uint64_t)1 << draw(s, i) % (uint64_t)s->bits;
}

static uint64_t any_bits(struct source *s, int64_t i)
{
    return draw(s, i);
}

static uint64_t mixed(struct source *s, int64_t i)
{
    return in_range(s, i, s->bias - 8, 16);
}

static uint64_t tiny(struct source *s, int64_t i)
{
    return in_range(s, i, 0, 2);
}

static uint64_t huge(struct source *s, int64_t i)
{
    return in_range(s, i, 2 * s->bias - 3, 4);
}

static uint64_t wide(struct source *s, int64_t i)
{
    return in_range(s, i, 0, 2 * s->bias + 1);
}

static uint64_t cancelling(struct source *s, int64_t i)
{
    const int64_t partner = s->count - 1 - i;
    const uint64_t other = wide(s, partner), one = (uint64_t)s->bias << s->fraction;
    if (partner > i)
        return wide(s, i);
    return partner < i && (other & (sign_of(s) - 1)) >= one ? other ^ sign_of(s) : mixed(s, i);
}

static uint64_t factors(struct source *s, int64_t i)
{
    if (!s->fraction)
        return draw(s, i) | 1;
    const uint64_t reach = fraction_of(s) >> 9, one = (uint64_t)s->bias << s->fraction;
    const uint64_t step = draw(s, i) & reach; /* below 1, floats lie twice as close */
    return zero(s, i) | (pick(s, i, 2) ? one + step : one - 2 * step);
}

static uint64_t ties(struct source *s, int64_t i)
{
    const int64_t value = pick(s, i, 7) - 3;
    return !s->fraction ? (uint64_t)value : value ? quotient(s, value, 1) : zero(s, i);
}

static uint64_t special(struct source *s, int64_t i)
{
    const uint64_t sign = sign_of(s), lowest_normal = fraction_of(s) + 1;
    const uint64_t infinity = sign - lowest_normal;
    const uint64_t integers[] = {0, 0, 1, UINT64_MAX, sign, sign - 1, sign + 1, 2};
    const uint64_t floats[] = {
        0, 0, 1, lowest_normal, infinity - 1, infinity, infinity + 1, sign - 1 - draw(s, i) % 256};
    const int64_t choice = pick(s, i, 24);
    if (choice >= 8)
        return choice < 16 ? ties(s, -1 - i) : mixed(s, -1 - i);
    return s->fraction ? floats[choice] | zero(s, i) : integers[choice];
}

static uint64_t zeros(struct source *s, int64_t i)
{
    return zero(s, i);
}

static uint64_t sparse(struct source *s, int64_t i)
{
    return pick(s, i, s->n) ? zero(s, i) : one_bit(s, i);
}

static uint64_t full(struct source *s, int64_t i)
{
    return pick(s, i, s->n) ? UINT64_MAX : ~one_bit(s, i);
}

static uint64_t holes(struct source *s, int64_t i)
{
    return pick(s, i, s->n) ? draw(s, i) | 1 : zero(s, i);
}

static uint64_t below(struct source *s, int64_t i)
{
    return (uint64_t)pick(s, i, s->n);
}

static uint64_t skewed(struct source *s, int64_t i)
{
    return below(s, i) >> draw(s, i) % 16;
}

/* Each float lies a random number of steps above the one before, from -2^-8 or 2^-8 outwards. */
static uint64_t rising(struct source *s, int64_t i)
{
    const int64_t half = s->count / 2, place = i < half ? half - 1 - i : i - half;
    const uint64_t step = ((uint64_t)15 << s->fraction) / (uint64_t)(half + 1);
    return (i < half ? sign_of(s) : 0) + ((uint64_t)(s->bias - 8) << s->fraction) +
           (uint64_t)place * step + draw(s, i) % (step + 1) / 2;
}

/* Moves to the end of the next segment. The last one takes the rest, about a fifth of all. */
static void cut(struct source *s, int64_t elements, int64_t segments)
{
    const int64_t longest = 8 * elements / segments >> draw(s, s->segment) % 10;
    s->end += pick(s, s->segment, longest + 1);
    if (++s->segment == segments || s->end > elements)
        s->end = elements;
}

static uint64_t offsets(struct source *s, int64_t i)
{
    if (i > 0)
        cut(s, s->n, s->count - 1);
    return (uint64_t)s->end;
}

static uint64_t parents(struct source *s, int64_t i)
{
    while (s->end <= i)
        cut(s, s->count, s->n);
    return (uint64_t)s->segment - 1;
}

/* Three digits with carries still in them, of either sign, and now and then a count. */
static uint64_t partials(struct source *s, int64_t i)
{
    enum { SIGN_WORD = 67 };
    const int64_t word = i % LKS_PARTIAL_WORDS, first = i - word, top = pick(s, first, SIGN_WORD);
    const bool negative = draw(s, first) & 1;
    if (word > SIGN_WORD)
        return word < LKS_PARTIAL_WORDS - 1 && pick(s, i, 16) == 0;
    if (word > top)
        return !negative ? 0 : word == SIGN_WORD ? UINT64_MAX : UINT32_MAX;
    return word + 3 > top ? draw(s, i) >> (24 + pick(s, i, 32)) : 0;
}

static uint64_t g(struct source *s, int64_t i)
{
    i += s->n;
    return quotient(s, i * 7919 % 2003 - 1001, i % 97 + 1);
}

static const struct pattern {
    const char *name; /* with a colon if it takes a number */
    uint64_t (*element)(struct source *source, int64_t i);
} patterns[] = {
    {"bits", any_bits},    {"mixed", mixed},           {"tiny", tiny},         {"huge", huge},
    {"wide", wide},        {"cancelling", cancelling}, {"factors", factors},   {"ties", ties},
    {"special", special},  {"zeros", zeros},           {"sparse:", sparse},    {"full:", full},
    {"holes:", holes},     {"below:", below},          {"skewed:", skewed},    {"rising", rising},
    {"offsets:", offsets}, {"parents:", parents},      {"partials", partials}, {"g:", g},
};

static void put(void *data, int bits, int64_t i, uint64_t value)
{
    switch (bits) {
    case 8: ((uint8_t *)data)[i] = (uint8_t)value; break;
    case 16: ((uint16_t *)data)[i] = (uint16_t)value; break;
    case 32: ((uint32_t *)data)[i] = (uint32_t)value; break;
    default: ((uint64_t *)data)[i] = value;
    }
}

/* The C library rounds a float's digits correctly. */
static uint64_t read_number(lks_type type, const char *text, char **end)
{
    const bool in_bits = strncmp(text, "0x", 2) == 0;
    if (in_bits || (type != LKS_F32 && type != LKS_F64))
        return strtoull(text, end, in_bits ? 16 : 10);
    union {
        float f32;
        double f64;
        uint32_t u32;
        uint64_t u64;
    } number;
    if (type == LKS_F32)
        number.f32 = strtof(text, end);
    else
        number.f64 = strtod(text, end);
    return type == LKS_F32 ? number.u32 : number.u64;
}

static bool fill_with_list(const lks_array *array, int64_t count, const char *text)
{
    enum { LONGEST = 32 };
    uint64_t list[LONGEST];
    int length = 0;
    char *end;
    do {
        list[length++] = read_number(array->type, text, &end);
        if (end == text)
            return false;
        text = end + 1;
    } while (*end == ',' && length < LONGEST);
    for (int64_t i = 0; i < count; i++)
        put(array->data, type_bits(array->type), i, list[i % length]);
    return *end == 0;
}

bool fill(const lks_array *array, int64_t count, const char *text, int stream)
{
    const lks_type type = array->type;
    struct source source = {
        .bits = type_bits(type),
        .fraction = type == LKS_F32   ? 23
                    : type == LKS_F64 ? 52
                                      : 0,
        .bias = type == LKS_F32   ? 127
                : type == LKS_F64 ? 1023
                                  : 0,
        .seed = scramble((uint64_t)count << 8 | (uint64_t)stream << 4 | (uint64_t)type),
        .count = count,
    };
    for (size_t p = 0; p < sizeof patterns / sizeof *patterns; p++) {
        const size_t length = strlen(patterns[p].name);
        if (strncmp(text, patterns[p].name, length) != 0)
            continue;
        char *end = (char *)text + length;
        if (end[-1] == ':')
            source.n = strtoll(text + length, &end, 10);
        for (int64_t i = 0; i < count; i++)
            put(array->data, source.bits, i, patterns[p].element(&source, i));
        return *end == 0 && end[-1] != ':';
    }
    return fill_with_list(array, count, text);
}
