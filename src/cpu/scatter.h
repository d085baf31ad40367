/* A stable counting sort by any digit: the whole of a split, and one level of a sort. */
#ifndef LKS_CPU_SCATTER_H
#define LKS_CPU_SCATTER_H

#include "cpu/kernels.h"
#include "cpu/pairs.h"

struct scatter {
    const struct team *team;
    const struct kernels *kernels;
    digits_kernel *digits;
    const void *rule;
    digits_kernel *sieve; /* if given, keys go alone, and only those whose digit by it is not 0 */
    const void *sieve_rule;
    int64_t n, buckets;
    struct widths widths;
    struct pairs from, to; /* apart from each other */
    int parts;
    char *rooms;                /* each part's, aligned to a cache line */
    int64_t room_bytes, stride; /* of each, and from one to the next */
};

/* The room that a part should have for its n pairs. With n = 0, the least that will do. */
int64_t lks_scatter_room(int64_t buckets, struct widths widths, int64_t n);

/* Counts the keys, and returns where each bucket will start. That lasts until they are moved. */
const int64_t *lks_scatter_count(struct scatter *scatter);

void lks_scatter_move(struct scatter *scatter);

#endif
