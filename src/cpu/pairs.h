/* Keys and the values that move with them. */
#ifndef LKS_CPU_PAIRS_H
#define LKS_CPU_PAIRS_H

#include "cpu/scratch.h"
#include "cpu/team.h"

struct widths {
    int key, value; /* in bytes */
};

/* Where they are read, NULL values stand for positions. Where they are written, either array may be
 * NULL, and is then left out. */
struct pairs {
    char *keys, *values;
};

LKS_INLINE struct pairs lks_pairs(const void *keys, const void *values)
{
    return (struct pairs){(char *)keys, (char *)values};
}

LKS_INLINE struct pairs lks_pairs_from(struct pairs pairs, struct widths widths, int64_t first)
{
    return (struct pairs){pairs.keys ? pairs.keys + first * widths.key : NULL,
                          pairs.values ? pairs.values + first * widths.value : NULL};
}

/* A width of 0 writes nothing. */
LKS_INLINE void lks_put_position(void *positions, int width, int64_t i, int64_t position)
{
    if (width == sizeof(uint32_t))
        ((uint32_t *)positions)[i] = (uint32_t)position;
    else if (width == sizeof(int64_t))
        ((int64_t *)positions)[i] = position;
}

/* The scratch that the parts may take beyond one copy, for pairs of `bytes` in all. */
LKS_INLINE int64_t lks_allowed_rooms(int64_t bytes)
{
    return (3 << 20) + bytes / 8;
}

/* An array of no bytes is NULL. */
lks_status lks_take_array(struct scratch_pool *pool, int64_t bytes, char **array);

/* Writes the n positions from `first` on. */
void lks_put_positions(void *positions, int width, int64_t first, int64_t n);

/* Copies n pairs with up to `parts` threads. An array may be copied onto itself. */
void lks_copy_pairs(const struct team *team, int parts, struct widths widths, struct pairs from,
                    struct pairs to, int64_t n);

/* to[i] = from[sources[i] & mask], or without `from` that index itself. `to` may be `from`, and
 * only then is `room` used, for n elements. */
void lks_permute(const uint32_t *sources, uint32_t mask, int64_t n, int width, const void *from,
                 void *to, void *room);

/* Takes one key at random from each of `count` even stretches of keys[0..n). */
void lks_sample(const void *keys, int64_t n, int width, int64_t count, void *sample);

#endif
