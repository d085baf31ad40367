/* Points to fit a line to, each as y and then x on a line of text. They may follow the header of
 * one of NIST's Statistical Reference Datasets. */
#ifndef EXAMPLES_NIST_H
#define EXAMPLES_NIST_H

#include "reader.h"

/* Keeps a record of two doubles for each point: y and x. `certified` receives the header's B0 and
 * B1, or NaN for what it lacks. */
void read_nist(struct reader *reader, double certified[2]);

#endif
