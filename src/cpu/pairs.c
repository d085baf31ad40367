#include "cpu/pairs.h"

#include "core/digest.h"
#include "core/error.h"

enum { COPY_GRAIN = 32 << 10 };

lks_status lks_take_array(struct scratch_pool *pool, int64_t bytes, char **array)
{
    void *memory = NULL;
    if (bytes > 0)
        LKS_TRY(lks_scratch_take(pool, (size_t)bytes, &memory));
    *array = memory;
    return LKS_OK;
}

void lks_put_positions(void *positions, int width, int64_t first, int64_t n)
{
    uint32_t narrow = (uint32_t)first;
    for (int64_t i = 0; i < n; i++, narrow++)
        lks_put_position(positions, width, i, width == sizeof narrow ? narrow : first + i);
}

struct copy_job {
    struct widths widths;
    struct pairs from, to;
    int64_t n;
};

static void copy_part(void *data, int part, int parts)
{
    const struct copy_job *job = data;
    const struct range share = lks_share(job->n, part, parts);
    const int64_t n = share.end - share.begin;
    const struct pairs from = lks_pairs_from(job->from, job->widths, share.begin);
    const struct pairs to = lks_pairs_from(job->to, job->widths, share.begin);
    if (to.keys && from.keys && to.keys != from.keys)
        memcpy(to.keys, from.keys, (size_t)(n * job->widths.key));
    if (to.values && !from.values)
        lks_put_positions(to.values, job->widths.value, share.begin, n);
    else if (to.values && to.values != from.values)
        memcpy(to.values, from.values, (size_t)(n * job->widths.value));
}

void lks_copy_pairs(const struct team *team, int parts, struct widths widths, struct pairs from,
                    struct pairs to, int64_t n)
{
    struct copy_job job = {widths, from, to, n};
    if (parts == 1 || n < 2 * COPY_GRAIN)
        copy_part(&job, 0, 1);
    else
        lks_team_run(team, (int)lks_min(parts, n / COPY_GRAIN), copy_part, &job);
}

LKS_INLINE void pick(const uint32_t *sources, uint32_t mask, int64_t n, int64_t width,
                     const char *from, char *to)
{
#pragma GCC unroll 8
    for (int64_t i = 0; i < n; i++)
        memcpy(to + i * width, from + (sources[i] & mask) * width, (size_t)width);
}

void lks_permute(const uint32_t *sources, uint32_t mask, int64_t n, int width, const void *from,
                 void *to, void *room)
{
    if (!from) {
        for (int64_t i = 0; i < n; i++)
            lks_put_position(to, width, i, sources[i] & mask);
        return;
    }
    if (from == to)
        from = memcpy(room, from, (size_t)(n * width));
    switch (width) {
    case 1: pick(sources, mask, n, 1, from, to); break;
    case 2: pick(sources, mask, n, 2, from, to); break;
    case 4: pick(sources, mask, n, 4, from, to); break;
    default: pick(sources, mask, n, 8, from, to); break;
    }
}

LKS_INLINE void draw(const char *keys, int64_t n, int64_t width, int64_t count, char *sample)
{
    const int64_t stretch = n / count, longer = n % count;
    const uint64_t reach = (uint64_t)lks_min(stretch, UINT32_MAX);
    for (int64_t i = 0; i < count; i++) {
        const int64_t within = (int64_t)((lks_mix((uint64_t)(n + i)) >> 32) * reach >> 32);
        memcpy(sample + i * width, keys + (i * stretch + lks_min(i, longer) + within) * width,
               (size_t)width);
    }
}

void lks_sample(const void *keys, int64_t n, int width, int64_t count, void *sample)
{
    switch (width) {
    case 1: draw(keys, n, 1, count, sample); break;
    case 2: draw(keys, n, 2, count, sample); break;
    case 4: draw(keys, n, 4, count, sample); break;
    default: draw(keys, n, 8, count, sample); break;
    }
}
