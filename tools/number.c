/* The C library converts exactly in both directions, so the shortest form is found by trying
 * lengths: a binary search, since a longer form reads back whenever a shorter one does. */
#include "number.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* digits * 10^exponent */
struct decimal {
    uint64_t digits;
    int exponent;
};

static struct decimal round_to(double value, int length)
{
    char text[32], *at = text;
    (void)snprintf(text, sizeof text, "%.*e", length - 1, value);
    uint64_t digits = 0;
    for (; *at != 'e'; at++)
        if (*at != '.')
            digits = 10 * digits + (uint64_t)(*at - '0');
    return (struct decimal){digits, (int)strtol(at + 1, NULL, 10) - (length - 1)};
}

static double read_back(struct decimal decimal, lks_type type)
{
    char text[40];
    (void)snprintf(text, sizeof text, "%" PRIu64 "e%d", decimal.digits, decimal.exponent);
    return type == LKS_F32 ? strtof(text, NULL) : strtod(text, NULL);
}

/* Finds a decimal of `length` digits that reads back as the positive `value`. */
static bool fits(double value, lks_type type, int length, struct decimal *decimal)
{
    *decimal = round_to(value, length);
    const double nearest = read_back(*decimal, type);
    if (nearest >= value)
        return nearest == value;
    /* Above a power of two floats lie twice as far apart, so the farther decimal may still do. */
    decimal->digits++;
    return read_back(*decimal, type) == value;
}

static struct decimal shortest(double value, lks_type type)
{
    int too_few = 0, enough = type == LKS_F32 ? FLT_DECIMAL_DIG : DBL_DECIMAL_DIG;
    struct decimal best = round_to(value, enough), candidate;
    while (enough - too_few > 1) {
        const int length = (too_few + enough) / 2;
        if (fits(value, type, length, &candidate)) {
            best = candidate;
            enough = length;
        } else {
            too_few = length;
        }
    }
    for (; best.digits % 10 == 0; best.digits /= 10)
        best.exponent++;
    return best;
}

struct number_text format_float(double value, lks_type type)
{
    static const char zeros[] = "000000000000000";
    struct number_text number;
    char *const text = number.text;
    const size_t size = sizeof number.text;
    if (value == 0 || !isfinite(value)) {
        (void)snprintf(text, size, "%g", isnan(value) ? fabs(value) : value);
        return number;
    }

    const struct decimal decimal = shortest(fabs(value), type);
    const char *sign = value < 0 ? "-" : "";
    char digits[21];
    const int length = snprintf(digits, sizeof digits, "%" PRIu64, decimal.digits);
    const int point = length + decimal.exponent; /* how many digits stand before it */

    /* Python's choice between plain and scientific notation. */
    if (point < -3 || point > 16)
        (void)snprintf(text, size, "%s%c%s%se%+03d", sign, digits[0], length > 1 ? "." : "",
                       digits + 1, point - 1);
    else if (point <= 0)
        (void)snprintf(text, size, "%s0.%.*s%s", sign, -point, zeros, digits);
    else if (point >= length)
        (void)snprintf(text, size, "%s%s%.*s", sign, digits, point - length, zeros);
    else
        (void)snprintf(text, size, "%s%.*s.%s", sign, point, digits, digits + point);
    return number;
}

struct number_text format_element(const struct array *array, int64_t index)
{
    if (array->dtype->kind == FLOATING)
        return format_float(array_float_at(array, index), array->dtype->type);

    struct number_text number;
    if (array->dtype->kind == SIGNED)
        (void)snprintf(number.text, sizeof number.text, "%" PRId64, array_signed_at(array, index));
    else
        (void)snprintf(number.text, sizeof number.text, "%" PRIu64,
                       array_unsigned_at(array, index));
    return number;
}
