/* Horizontal bars of text, to one scale, on either side of an axis at zero. */
#ifndef TOOLS_BARS_H
#define TOOLS_BARS_H

#include "array.h"

#include <stdio.h>

enum { LEAST_BAR_COLUMNS = 3 }; /* the axis, and one on each side */

struct bars {
    int left, right; /* the columns on each side of the axis */
    double largest;  /* of the finite magnitudes */
    double length;   /* of the bar of `largest`, in columns */
    const struct glyphs *glyphs;
};

/* A scale at which the bars of all `values` fit in `columns`, in the locale's characters. */
struct bars fit_bars(const struct array *values, int columns);

/* Only 0 and NaN get no mark. An infinity fills its side with arrows. */
void draw_bar(FILE *stream, const struct bars *bars, double value);

#endif
