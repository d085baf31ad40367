/* The pseudo-random inputs of `lockstep check`, which have the same bits on every machine. */
#ifndef TOOLS_INPUTS_H
#define TOOLS_INPUTS_H

#include "workloads.h"

/* Allocates and fills a problem's data and its guide, which may be empty. */
bool create_inputs(const struct problem *problem, struct array *data, struct array *guide);

lks_type guide_type(enum guide guide);

/* How many segments a guide cuts `size` elements into, and how many of them a mask keeps. */
int64_t segments_in(int64_t size);
int64_t kept_of(int64_t size);

#endif
