/* What the CPU backend calls in the compiled code of a user's kernel. That code has this text too.
 */
#ifndef LKS_CPU_KERNEL_LOOPS_H
#define LKS_CPU_KERNEL_LOOPS_H

#include "core/kernel_abi.h"

/* `fields` has an array of n for each field. So has `others`, or else one for each slot. */
typedef void lks_loop(const struct lks_call *call, int64_t n, void *const *fields,
                      void *const *others);

/* For each slot, contiguous rows that start a pitch of elements apart. */
struct lks_plane {
    int64_t rows, columns;
    void *const *slots;
    const int64_t *pitches;
};

typedef void lks_plane_loop(const struct lks_call *call, const struct lks_plane *plane,
                            void *const *fields);

/* A kernel that reduces nothing has only the first. */
struct lks_loops {
    lks_loop *map;      /* from slots to slots and fields */
    lks_loop *absorb;   /* likewise, but fields[i] = fields[i] op what the slots give */
    lks_loop *map_sums; /* with float sums, map for 2^k >= 2 tiles that leaves only their totals */
    lks_loop *halve;    /* fields[i] = others[2 i] op others[2 i + 1], where they have no `op` */
    lks_loop *join;     /* fields[i] = fields[i] op others[i] */
    lks_loop *identity; /* fills fields */
    lks_loop *post;     /* from fields to slots */

    /* These exist where jit/program.h gives them a size. The last two need rows of that size. */
    lks_plane_loop *pool;       /* absorbs all elements into a pool of nodes, in any order */
    lks_plane_loop *sum_rows;   /* leaves each row's last vector, then each whole vector's total */
    lks_plane_loop *fold_bands; /* leaves a row of nodes over 2^k bands, and uses k more */
};

#endif
