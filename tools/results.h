/* Hands a command's results to the user, as files or as text. */
#ifndef TOOLS_RESULTS_H
#define TOOLS_RESULTS_H

#include "command.h"

/* Delivers each result that has an array. Files change only if all of them can be delivered. */
bool deliver(struct result results[MAX_RESULTS]);

#endif
