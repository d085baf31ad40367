/* The format of the FIMI repository: a transaction on each line, as the numbers of its items. */
#ifndef EXAMPLES_FIMI_H
#define EXAMPLES_FIMI_H

#include "reader.h"

/* Keeps a record of two uint64_t for each word: the item, and its transaction. Transactions count
 * from 0, and a blank line is none. Items may come in any order, and more than once. */
void read_fimi(struct reader *reader);

#endif
