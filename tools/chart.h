/* A histogram as a bar chart, for people to read. */
#ifndef TOOLS_CHART_H
#define TOOLS_CHART_H

#include "binning.h"

/* Makes *text, which the caller frees, a chart of `sums` as wide as the terminal. Each row has a
 * bin, or the sum of several if there are many, which a note then says. */
bool draw_chart(lks_context *context, const struct binning *binning, const struct array *sums,
                char **text);

#endif
