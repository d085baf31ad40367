#include "chart.h"

#include "bars.h"
#include "message.h"
#include "number.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum {
    MOST_ROWS = 100,
    USUAL_WIDTH = 80,
    MOST_WIDTH = 1000,
    FAIR_BAR_COLUMNS = 12, /* with fewer, the numbers are made brief */
    EDGE_DIGITS = 6,
    BRIEF_DIGITS = 3,
};

struct chart {
    const struct binning *binning;
    int rows;
    int64_t starts[MOST_ROWS + 1]; /* each row's first bin, then the number of bins */
    struct array sums;             /* of each row */

    bool brief; /* a row shows only its lower end, and its floats have few digits */
    struct row {
        struct number_text lower, upper, sum; /* `upper` is empty if there is none to show */
    } texts[MOST_ROWS];
    int lower_width, upper_width, sum_width;
};

static int terminal_width(void)
{
    const char *columns = getenv("COLUMNS");
    long width = columns ? strtol(columns, NULL, 10) : 0;
    struct winsize window;
    if (width <= 0 && ioctl(STDOUT_FILENO, TIOCGWINSZ, &window) == 0)
        width = window.ws_col;
    return width <= 0 ? USUAL_WIDTH : width < MOST_WIDTH ? (int)width : MOST_WIDTH;
}

/* A number that divides the bins is preferred, since a short last row looks like a dip. */
static int64_t bins_a_row(int64_t bins)
{
    const int64_t least = (bins + MOST_ROWS - 1) / MOST_ROWS;
    for (int rows = MOST_ROWS; least > 1 && rows >= MOST_ROWS / 2; rows--)
        if (bins % rows == 0)
            return bins / rows;
    return least;
}

static bool sum_rows(lks_context *context, struct chart *chart, const struct array *sums)
{
    const int64_t group = bins_a_row(sums->count);
    for (int64_t start = 0; start < sums->count; start += group)
        chart->starts[chart->rows++] = start;
    chart->starts[chart->rows] = sums->count;
    if (group > 1)
        report("note: a row sums %" PRId64 " of the %" PRId64 " bins; --no-chart prints each",
               group, sums->count);
    return array_create_vector(&chart->sums, sums->dtype, chart->rows) &&
           succeeded(lks_reduce_segments(context, LKS_SUM_EXACT, sums->view,
                                         LKS_VECTOR(chart->starts, chart->rows + 1),
                                         chart->sums.view));
}

/* What would round to an infinity stays as it is. */
static double round_to_digits(double value, int digits)
{
    char text[32];
    (void)snprintf(text, sizeof text, "%.*e", digits - 1, value);
    const double rounded = strtod(text, NULL);
    return isinf(rounded) ? value : rounded;
}

/* The edge below a row, without the noise of 0.30000000000000004, but with every digit before the
 * point and enough after it to tell the edge from its neighbours. */
static struct number_text format_edge(const struct chart *chart, int row)
{
    const double edge = edge_at(chart->binning, chart->starts[row]);
    double gap = INFINITY;
    for (int other = row - 1; other <= row + 1; other += 2)
        if (other >= 0 && other <= chart->rows)
            gap = fmin(gap, fabs(edge - edge_at(chart->binning, chart->starts[other])));

    const bool computed = chart->binning->rule == EVEN && row > 0 && row < chart->rows;
    if (computed && fabs(edge) < 1e-12 * gap)
        return format_float(0, LKS_F64);
    const double tolerance = fmin(gap / 100, fabs(edge) < 1e16 ? 0.5 : INFINITY);
    int digits = chart->brief ? BRIEF_DIGITS : EDGE_DIGITS;
    while (digits < DBL_DECIMAL_DIG && fabs(round_to_digits(edge, digits) - edge) > tolerance)
        digits++;
    return format_float(round_to_digits(edge, digits), LKS_F64);
}

static struct row format_row(const struct chart *chart, int row)
{
    struct row text = {.lower = format_edge(chart, row), .sum = format_element(&chart->sums, row)};
    const int64_t last = chart->starts[row + 1] - 1;
    if (chart->brief && chart->sums.dtype->kind == FLOATING)
        text.sum =
            format_float(round_to_digits(array_float_at(&chart->sums, row), BRIEF_DIGITS), LKS_F64);
    if (!chart->brief && chart->binning->rule != BY_INTEGER)
        text.upper = format_edge(chart, row + 1);
    else if (!chart->brief && last > chart->starts[row])
        text.upper = format_float((double)last, LKS_F64);
    return text;
}

static void make_fit(int *width, const struct number_text *number)
{
    const int length = (int)strlen(number->text);
    *width = length > *width ? length : *width;
}

/* Writes what stands before a row's bar, as snprintf does. It is as long in every row. */
static int write_caption(char *line, size_t size, const struct chart *chart, int row)
{
    const struct row *text = &chart->texts[row];
    const bool interval = chart->binning->rule != BY_INTEGER && !chart->brief;
    const char *between = interval              ? ", "
                          : text->upper.text[0] ? " to "
                          : chart->upper_width  ? "    "
                                                : "";
    const char *end = !interval ? "" : row + 1 < chart->rows ? ")" : "]";
    return snprintf(line, size, "%s%*s%s%*s%s  %*s", interval ? "[" : "", chart->lower_width,
                    text->lower.text, between, chart->upper_width, text->upper.text, end,
                    chart->sum_width, text->sum.text);
}

/* Returns the columns that are left for the bars, after a space. */
static int lay_out(struct chart *chart, bool brief)
{
    chart->brief = brief;
    chart->lower_width = chart->upper_width = chart->sum_width = 0;
    for (int row = 0; row < chart->rows; row++) {
        chart->texts[row] = format_row(chart, row);
        make_fit(&chart->lower_width, &chart->texts[row].lower);
        make_fit(&chart->upper_width, &chart->texts[row].upper);
        make_fit(&chart->sum_width, &chart->texts[row].sum);
    }
    return terminal_width() - write_caption(NULL, 0, chart, 0) - 1;
}

static void draw_rows(FILE *stream, struct chart *chart)
{
    int columns = lay_out(chart, false);
    if (columns < FAIR_BAR_COLUMNS)
        columns = lay_out(chart, true);
    const bool has_bars = columns >= LEAST_BAR_COLUMNS;
    const struct bars bars = has_bars ? fit_bars(&chart->sums, columns) : (struct bars){0};
    for (int row = 0; row < chart->rows; row++) {
        char caption[sizeof(struct row) + 16];
        write_caption(caption, sizeof caption, chart, row);
        (void)fprintf(stream, has_bars ? "%s " : "%s", caption);
        if (has_bars)
            draw_bar(stream, &bars, array_float_at(&chart->sums, row));
        (void)fputc('\n', stream);
    }
}

static bool draw_in_memory(struct chart *chart, char **text)
{
    size_t length;
    FILE *stream = open_memstream(text, &length);
    if (!stream)
        return false;
    draw_rows(stream, chart);
    const bool written = !ferror(stream);
    return fclose(stream) == 0 && written && *text;
}

bool draw_chart(lks_context *context, const struct binning *binning, const struct array *sums,
                char **text)
{
    struct chart chart = {.binning = binning};
    const bool ok = sum_rows(context, &chart, sums) &&
                    (draw_in_memory(&chart, text) || FAIL("not enough memory for the chart"));
    array_free(&chart.sums);
    return ok;
}
