#include "bars.h"

#include <langinfo.h>
#include <locale.h>
#include <math.h>
#include <string.h>

enum { EIGHTHS = 8 };

/* A tip is what ends a bar that has some eighths of a column left over. */
struct glyphs {
    const char *axis, *block, *left_tips[EIGHTHS], *right_tips[EIGHTHS];
};

static const struct glyphs ascii = {
    "|",
    "#",
    {"", ".", ".", ".", "#", "#", "#", "#"},
    {"", ".", ".", ".", "#", "#", "#", "#"},
};
static const struct glyphs unicode = {
    "│",
    "█",
    {"", "▕", "▕", "▐", "▐", "▐", "█", "█"},
    {"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"},
};

/* The program's own locale stays "C", in which it reads and writes numbers. */
static bool user_reads_utf8(void)
{
    locale_t locale = newlocale(LC_CTYPE_MASK, "", (locale_t)0);
    if (!locale)
        return false;
    const bool utf8 = strcmp(nl_langinfo_l(CODESET, locale), "UTF-8") == 0;
    freelocale(locale);
    return utf8;
}

static double largest_finite(const struct array *values)
{
    double largest = 0;
    for (int64_t i = 0; i < values->count; i++)
        if (isfinite(array_float_at(values, i)))
            largest = fmax(largest, fabs(array_float_at(values, i)));
    return largest;
}

/* How far the values reach on the side of `sign`, in units of `largest`. It is 0 only if there are
 * none on that side. */
static double reach_of(const struct array *values, double sign, double largest)
{
    double reach = 0;
    for (int64_t i = 0; i < values->count; i++) {
        const double value = sign * array_float_at(values, i);
        if (value > 0)
            reach = fmax(reach, isinf(value) ? 0.25 : fmax(value / largest, 1e-6));
    }
    return reach;
}

struct bars fit_bars(const struct array *values, int columns)
{
    struct bars bars = {.largest = largest_finite(values),
                        .glyphs = user_reads_utf8() ? &unicode : &ascii};
    const double left = reach_of(values, -1, bars.largest),
                 right = reach_of(values, 1, bars.largest);

    /* With two sides, a column is kept back so that each can be rounded up. */
    const int room = columns - 1, shared = room - (left > 0 && right > 0);
    if (left + right > 0)
        bars.length = shared / (left + right);
    bars.left = (int)fmin(ceil(left * bars.length), shared);
    bars.right = room - bars.left;
    return bars;
}

static void repeat(FILE *stream, const char *glyph, int times)
{
    for (int i = 0; i < times; i++)
        (void)fputs(glyph, stream);
}

/* The length of a bar in eighths of a column, on a side that has `columns`. */
static int eighths_of(const struct bars *bars, double value, int columns)
{
    if (!(value > 0))
        return 0;
    const double eighths = round(value / bars->largest * bars->length * EIGHTHS);
    return (int)fmin(fmax(eighths, 1), columns * EIGHTHS);
}

void draw_bar(FILE *stream, const struct bars *bars, double value)
{
    const struct glyphs *glyphs = bars->glyphs;
    const int left = eighths_of(bars, -value, bars->left),
              right = eighths_of(bars, value, bars->right);
    repeat(stream, " ", bars->left - (left + EIGHTHS - 1) / EIGHTHS);
    (void)fputs(glyphs->left_tips[left % EIGHTHS], stream);
    repeat(stream, isinf(value) ? "<" : glyphs->block, left / EIGHTHS);
    (void)fputs(glyphs->axis, stream);
    repeat(stream, isinf(value) ? ">" : glyphs->block, right / EIGHTHS);
    (void)fputs(glyphs->right_tips[right % EIGHTHS], stream);
}
