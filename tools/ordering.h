/* What split, sort and top-k share: the choice between keys, values and positions as the result. */
#ifndef TOOLS_ORDERING_H
#define TOOLS_ORDERING_H

#include "command.h"

enum { KEYS, VALUES };                        /* the inputs */
enum { ORDERED, KEYS_OUT, FIRST_OWN_RESULT }; /* the results */

extern struct option values_option, positions_option, keys_out_option;

/* If --values is given, loads one for each key, or reports why not. */
bool load_values(struct job *job);

/* Makes results of this shape, and has `order` fill them. Either of its outputs may be LKS_NONE. */
bool order_keys(struct job *job, int rank, const int64_t *shape,
                lks_status (*order)(const struct job *job, lks_array keys_out,
                                    lks_array values_out));

#endif
