/* Threads. No other file knows that they come from OpenMP, or whether there are any. */
#ifndef LKS_CPU_TEAM_H
#define LKS_CPU_TEAM_H

#include "core/common.h"

#include <stdatomic.h>

struct team {
    int threads; /* 0 follows OpenMP's setting */
};

/* The most threads that a call made from here would use. */
int lks_team_size(const struct team *team);

/* How many threads some work repays. A grain is about what it costs to start a team. */
int lks_team_repaid(const struct team *team, int64_t grains);

/* Into how many parts to cut `work`: one per thread at most, and none smaller than `grain`. */
LKS_INLINE int lks_team_parts(const struct team *team, int64_t work, int64_t grain)
{
    return work < 2 * grain ? 1 : lks_team_repaid(team, work / grain);
}

typedef void part_function(void *job, int part, int parts);

/* Calls `function` once for each part, in the contract's float mode, and waits for them all.
 * Threads may be fewer than parts, so no part may wait for another to start. */
void lks_team_run(const struct team *team, int parts, part_function *function, void *job);

struct range {
    int64_t begin, end;
};

/* A part's even share of [0, n). */
LKS_INLINE struct range lks_share(int64_t n, int64_t part, int64_t parts)
{
    const int64_t size = n / parts, larger = n % parts;
    const int64_t begin = part * size + lks_min(part, larger);
    return (struct range){begin, begin + size + (part < larger)};
}

/* Hands out 0, 1, 2 ... Whoever holds an earlier ticket has started, and so can be waited for.
 * It first gives the other threads a moment to take the tickets before `wanted`. */
int64_t lks_take_ticket(_Atomic int64_t *tickets, int64_t wanted);

/* Returns once another thread has set `flag`, with release order. */
void lks_wait_for(const atomic_bool *flag);

#endif
