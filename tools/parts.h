/* The parts of its input that reduce or scan takes one by one: along axes, or between offsets. */
#ifndef TOOLS_PARTS_H
#define TOOLS_PARTS_H

#include "command.h"

extern struct option axes_option, axis_option, offsets_option;

/* Sets the bit of each axis of the job's input that `option` names, or reports why not. */
bool find_axes(const struct job *job, const struct option *option, uint32_t *axes);

/* Makes the file in --offsets the job's second input, in a type that the library takes, or reports
 * why not. */
bool load_offsets(struct job *job);

/* Like succeeded(), for a call that took those offsets. */
bool succeeded_on_segments(const struct job *job, lks_status status);

#endif
