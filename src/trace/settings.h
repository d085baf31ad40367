/* What the environment says about a trace, besides its name. */
#ifndef LKS_TRACE_SETTINGS_H
#define LKS_TRACE_SETTINGS_H

#include "core/common.h"

/* The process's place in a parallel job. The library has no MPI to ask, but launchers tell. */
struct place {
    int rank, ranks; /* ranks is 0 if the launcher does not say */
    uint64_t job;    /* the same on all ranks, and another in the next run; or 0 */
};

lks_status lks_find_place(struct place *place);

/* The record that LOCKSTEP_DUMP names on one rank. */
struct chosen_record {
    int64_t number; /* 0 for none */
    bool global;    /* whether the number counts only the records that are not local */
};

lks_status lks_read_dump_setting(int rank, struct chosen_record *chosen);

#endif
