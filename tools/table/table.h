/* Holds backends against the table of digests, which the tests' serial reference made. */
#ifndef TOOLS_TABLE_TABLE_H
#define TOOLS_TABLE_TABLE_H

#include "../backends.h"

struct score {
    int identical, different, errors;
};

/* How many rows contain `text`. */
int table_count(const char *text);

/* Runs those rows on each backend, on the CPU with several numbers of threads. It prints a line for
 * each of these, reports the rows that fail, and adds to `score`. */
void table_check(const struct backend *backends, int count, const char *text, struct score *score);

#endif
