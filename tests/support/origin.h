/* Trials whose positions count from 1. */
#ifndef TESTS_ORIGIN_H
#define TESTS_ORIGIN_H

#include "trial.h"

/* Turns a trial that is solved into one for an origin of 1, with the same meaning: in its inputs
 * and in what it expects. Samples and ids that are the largest of their type must not occur. */
void count_from_one(const struct trial *trial);

/* Changes such samples and ids, before the trial is solved. */
void make_room_to_count(const struct trial *trial);

#endif
